#include "Fusion.h"

#include "hmppc/IR/Build.h"
#include "hmppc/Transform/Fuse.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Asker;
using analysis::Context;
using transform::Checked;
using transform::Objection;

namespace {

using Requests = std::vector<Request>;

template <class... Kinds> bool isAnyOf(const Request &request) {
  return (request.as<Kinds>() || ...);
}

/// A loop's requests: the marks that stand before its first `fuse`, and the rest.
std::pair<Requests, Requests> partedAtFuse(const Stmt &loop) {
  const Requests &all = loopOf(loop).requests;
  auto fuse = llvm::find_if(all, isAnyOf<request::Fuse>);
  return {{all.begin(), fuse}, {fuse, all.end()}};
}

/// Whether the order of two pieces of code matters.
bool interferes(const Block &earlier, const Block &later, const analysis::PointsTo &pointsTo) {
  auto affects = [&](const Block &writer, const Block &user) {
    analysis::VariableSet written = pointsTo.objectsWritten(writer);
    for (const Stmt &stmt : writer)
      if (const auto *declaration = stmt->as<Declare>();
          declaration && mentions(user, declaration->variable))
        return true;
    analysis::VariableSet used = pointsTo.objectsRead(user);
    used.merge(pointsTo.objectsWritten(user));
    return llvm::any_of(used, [&](const Variable &object) { return written.contains(object); });
  };
  return affects(earlier, later) || affects(later, earlier);
}

bool isProvedParallel(const Stmt &loop, const Context &context,
                      const analysis::VariableSet &reduced = {}) {
  return analysis::Dependences(loop, context, reduced).independence(0, {}, Asker::Planner).isSafe();
}

class Fuser {
public:
  Fuser(const Request &request, const Context &context, Draft &draft)
      : request(request), context(context), draft(draft) {}

  Checked<Block> fuse(const Stmt &first, const Block &between, const Stmt &second) {
    if (transform::worksAsBlock({first, second}))
      return Objection{"the threads of a block work together in one of the loops"};
    Block before;
    Block after;
    for (const Stmt &stmt : between) {
      Block passed = after;
      passed.push_back(first);
      bool goesFirst = !interferes(passed, {stmt}, context.pointsTo());
      if (analysis::hasOpenJumps({stmt}) || contains<Label, Cut, Mark, UpdateScratch>({stmt}) ||
          (!goesFirst && interferes({stmt}, {second}, context.pointsTo())))
        return Objection{"the statement on line " + std::to_string(stmt->location.line) +
                         " must run between the loops"};
      (goesFirst ? before : after).push_back(stmt);
    }
    transform::Checks checks{context, Asker::Directive, request.unchecked,
                             draft.options.mayReorderTerms};
    Checked<transform::Fused> fused = transform::fuseRanges(first, second, checks);
    if (const auto *objection = std::get_if<Objection>(&fused))
      return *objection;
    draft.record(Author::Directive, first, "fuse", counterNames({first, second}));
    Stmt loop = withRequests(std::get<transform::Fused>(fused), first, second);
    before.push_back(withInnerLoopsFused(loop));
    draft.keptWhole.insert(loopOf(loop).id);
    append(before, after);
    return before;
  }

private:
  /// That each loop is parallel says nothing of how the one's iterations meet the other's.
  bool staysParallel(const transform::Fused &fused, const Stmt &first, const Stmt &second) const {
    auto isParallel = [&](const Stmt &loop) {
      return llvm::any_of(partedAtFuse(loop).first, isAnyOf<request::Parallel>) ||
             isProvedParallel(loop, context, fused.reduced);
    };
    return fused.meetsOnlyWithinIterations && isParallel(first) && isParallel(second);
  }

  Stmt withRequests(const transform::Fused &fused, const Stmt &first, const Stmt &second) {
    auto [marks, pending] = partedAtFuse(first);
    auto [otherMarks, otherPending] = partedAtFuse(second);
    pending.erase(pending.begin());
    for (const Request &other : otherMarks) {
      auto isAlike = [&](const Request &own) { return own.what.index() == other.what.index(); };
      if (isAnyOf<request::Parallel, request::Cache>(other) || llvm::none_of(marks, isAlike))
        marks.push_back(other);
    }
    if (llvm::any_of(marks, isAnyOf<request::Parallel>) &&
        llvm::none_of(pending, isAnyOf<request::Parallel, request::Gridify>) &&
        !staysParallel(fused, first, second)) {
      std::erase_if(marks, isAnyOf<request::Parallel>);
      draft.explain(first, "loses its 'parallel', which was not said of the fused loop");
    }
    // What was asserted of one loop is checked for the two.
    for (Request &mark : marks) {
      mark.unchecked &= mark.as<request::Parallel>() && fused.meetsOnlyWithinIterations;
      auto *unroll = std::get_if<request::Unroll>(&mark.what);
      if (unroll && unroll->options.tail == UnrollTail::None && !fused.hasSameRanges)
        unroll->options.tail = UnrollTail::Remainder;
    }
    return changeLoop(fused.loop, [&](For &loop) {
      loop.requests = marks;
      llvm::append_range(loop.requests, pending);
      llvm::append_range(loop.requests, otherPending);
    });
  }

  /// Two nests stay one band, and so one grid, as far as their loops are proved to stay parallel.
  Stmt withInnerLoopsFused(const Stmt &loop) const {
    const Requests &requests = loopOf(loop).requests;
    bool wantsBand =
        draft.options.automatic ||
        llvm::any_of(requests,
                     isAnyOf<request::Gridify, request::Collapse, request::Permute, request::Tile>);
    return wantsBand ? deepened(loop, context) : loop;
  }

  Stmt deepened(const Stmt &loop, const Context &around) const {
    const Block &body = loopOf(loop).body;
    auto isPlain = [](const Stmt &inner) {
      return inner->is<For>() && llvm::all_of(loopOf(inner).requests, [](const Request &mark) {
               const auto *permute = mark.as<request::Permute>();
               return mark.as<request::Parallel>() || (permute && permute->order.empty());
             });
    };
    if (body.size() != 2 || !llvm::all_of(body, isPlain))
      return loop;
    Context inside = around.inside(loopOf(loop));
    Checked<Stmt> joined = transform::fuse(body[0], body[1], 1, {inside, Asker::Planner});
    const Stmt *inner = std::get_if<Stmt>(&joined);
    if (!inner || !isProvedParallel(*inner, inside))
      return loop;
    draft.record(Author::Planner, body[1], "fuse", counterNames(body));
    return withBody(loop, {deepened(*inner, inside)});
  }

  const Request &request;
  const Context &context;
  Draft &draft;
};

Stmt withoutFirstFuse(const Stmt &loop) {
  return changeLoop(loop, [](For &rest) {
    rest.requests.erase(llvm::find_if(rest.requests, isAnyOf<request::Fuse>));
  });
}

} // namespace

Block fuseAsAsked(const Block &block, const Context &context, Draft &draft) {
  size_t next = 0;
  size_t takenUntil = 0;
  return context.map(block, [&](const Stmt &stmt, const Context &here) -> Block {
    if (next++ < takenUntil)
      return {};
    const Request *request = stmt->is<For>() ? findRequest<request::Fuse>(loopOf(stmt)) : nullptr;
    if (!request)
      return {stmt};
    auto rest = block.begin() + next;
    auto partner = std::find_if(rest, block.end(),
                                [](const Stmt &other) { return contains<For, While>({other}); });
    Checked<Block> fused = Objection{"no counted loop follows it in the same block"};
    if (partner != block.end() && (*partner)->is<For>())
      fused = Fuser(*request, here, draft).fuse(stmt, Block(rest, partner), *partner);
    if (const auto *objection = std::get_if<Objection>(&fused)) {
      draft.refuse(*request, "fuse", *objection);
      return {withoutFirstFuse(stmt)};
    }
    takenUntil = partner - block.begin() + 1;
    return std::get<Block>(fused);
  });
}

} // namespace hmppc::schedule
