#include "Expose.h"

#include "Parallelism.h"
#include "hmppc/Analysis/Cooperation.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Transform/Distribute.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;
using transform::Distribution;

namespace {

/// The search for cuts is cubic in the number of statements.
constexpr size_t longestBodyToCut = 32;

/// Whether a directive has fixed the shape of the loop.
bool isPinned(const Stmt &loop) {
  auto leavesShapeOpen = [](const Request &request) {
    return request.as<request::Parallel>() || request.as<request::BlockSize>() ||
           request.as<request::Registers>();
  };
  return !llvm::all_of(loopOf(loop).requests, leavesShapeOpen) || contains<UpdateScratch>({loop}) ||
         analysis::isWrittenForThreads({loop});
}

/// Statements `first` to just before `end` of a loop's body, as a loop of their own.
struct Part {
  size_t first;
  size_t end;
  bool isParallel = false;
  bool gainsInnerLoop = false;
};

class Exposer {
public:
  explicit Exposer(Draft &draft) : draft(draft) {}

  Block expose(const Stmt &original, const Context &context) {
    if (isPinned(original) || draft.keptWhole.contains(loopOf(original).id) ||
        loopOf(original).body.size() > longestBodyToCut)
      return {original};
    size_t recorded = cut.size();
    auto exposeChild = [&](const Stmt &stmt, const Context &here) {
      return stmt->is<For>() ? expose(stmt, here) : Block{stmt};
    };
    Stmt loop = withBody(original,
                         context.inside(loopOf(original)).map(loopOf(original).body, exposeChild));
    if (loopOf(loop).body.size() <= 1)
      return {loop};

    Distribution distribution(loop, context);
    std::vector<Part> parts =
        merged(finestParts(loop, distribution, context), distribution, context);
    if (parts.size() == 1 && !parts.front().gainsInnerLoop) {
      cut.resize(recorded);
      return {original};
    }
    if (parts.size() > 1)
      cut.push_back(loop);
    Block result;
    for (const Part &part : parts) {
      Stmt piece = distribution.slice(part.first, part.end);
      result.push_back(part.gainsInnerLoop ? *Distribution(piece, context).sinkDeclarations()
                                           : piece);
      if (part.first > 0)
        result.back() = withOwnVariables(result.back(), context);
    }
    return result;
  }

  Band cut;

private:
  Stmt withOwnVariables(const Stmt &loop, const Context &context) {
    Block copy = clone({loop}, {}, draft.ids);
    context.learn(copy);
    return copy.front();
  }

  std::vector<Part> finestParts(const Stmt &loop, const Distribution &distribution,
                                const Context &context) const {
    const Block &body = loopOf(loop).body;
    analysis::Dependences dependences(loop, context);
    std::vector<Part> parts{{0, body.size()}};
    for (size_t position = 1; position < body.size(); ++position) {
      if (body[position - 1]->is<Declare>() || !distribution.variablesAcross(position).empty() ||
          !dependences.cutting(position, analysis::Asker::Planner).isSafe())
        continue;
      parts.back().end = position;
      parts.push_back({position, body.size()});
    }
    return parts;
  }

  Part assessed(Part part, const Distribution &distribution, const Context &context) const {
    Stmt piece = distribution.slice(part.first, part.end);
    auto sunk = Distribution(piece, context).sinkDeclarations();
    BandParallelism parallelism(sunk.value_or(piece), context, draft);
    for (size_t depth : parallelism.parallelLoops(false)) {
      part.isParallel |= depth == 0;
      // One parallel loop is all that the CPU needs, unless a third loop may make a contraction.
      bool isWanted = draft.isForGpu() || !part.isParallel || parallelism.band().size() > 2 ||
                      contains<For>(loopOf(parallelism.band().back()).body);
      part.gainsInnerLoop |= depth > 0 && isWanted && !isShort(loopOf(parallelism.band()[depth]));
    }
    return part;
  }

  std::vector<Part> merged(const std::vector<Part> &finest, const Distribution &distribution,
                           const Context &context) const {
    std::vector<Part> parts;
    for (const Part &unassessed : finest) {
      Part part = assessed(unassessed, distribution, context);
      if (!parts.empty() && !part.gainsInnerLoop && !parts.back().gainsInnerLoop &&
          part.isParallel == parts.back().isParallel) {
        Part both{parts.back().first, part.end, part.isParallel};
        if (!part.isParallel || assessed(both, distribution, context).isParallel) {
          parts.back() = both;
          continue;
        }
      }
      parts.push_back(part);
    }
    return parts;
  }

  Draft &draft;
};

} // namespace

Block exposeParallelism(const Stmt &loop, const Context &context, Draft &draft) {
  Exposer exposer(draft);
  Block result = exposer.expose(loop, context);
  for (const Stmt &distributed : exposer.cut)
    draft.record(Author::Planner, distributed, "distribute", counterNames({distributed}));
  return result;
}

} // namespace hmppc::schedule
