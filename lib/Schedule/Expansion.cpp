#include "Expansion.h"

#include "InnerLoops.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Support/Limits.h"
#include "hmppc/Transform/Unroll.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;

namespace {

int64_t product(int64_t left, int64_t right) {
  constexpr int64_t beyond = limits::largestExpansion + 1;
  return std::min(std::min(left, beyond) * std::min(right, beyond), beyond);
}

/// The copies of its body that the marks of `loop` ask for.
int64_t copiesOf(const For &loop) {
  if (findRequest<request::FullUnroll>(loop))
    return std::clamp<int64_t>(constantTripCount(loop).value_or(1), 1, limits::mostCopies);
  int64_t copies = 1;
  for (const Request &request : loop.requests)
    if (const auto *unroll = request.as<request::Unroll>())
      copies = product(copies, unroll->factors.front().factor);
  return copies == 1 ? 1 : copies + 1;
}

/// In operations: as it stands, or once it is unrolled.
int64_t sizeOf(const Block &block, bool isUnrolled) {
  int64_t size = 0;
  for (const Stmt &stmt : block) {
    int64_t copies = isUnrolled && stmt->is<For>() ? copiesOf(loopOf(stmt)) : 1;
    forEachOperand(stmt, [&](const Expr &operand) { size += nodeCount(operand); });
    forEachBlock(stmt,
                 [&](const Block &inner) { size += product(copies, sizeOf(inner, isUnrolled)); });
  }
  return size;
}

template <class... Kinds> Stmt without(const Stmt &stmt) {
  return changeLoop(stmt, [](For &loop) {
    std::erase_if(loop.requests, [](const Request &mark) { return (mark.as<Kinds>() || ...); });
  });
}

/// How many loops, from this one in, its marks make into axes of a grid or into one loop.
size_t loopsJoinedBy(const For &loop) {
  size_t loops = 0;
  if (const Request *grid = findRequest<request::Gridify>(loop))
    for (const auto &axis : grid->as<request::Gridify>()->axes)
      loops += axis.size();
  if (const Request *collapse = findRequest<request::Collapse>(loop))
    loops = std::max<size_t>(loops, collapse->as<request::Collapse>()->depth);
  return loops;
}

bool isNeededAsLoop(const Stmt &stmt) {
  return transform::worksAsBlock({stmt}) ||
         llvm::any_of(loopOf(stmt).requests, [](const Request &mark) {
           return mark.as<request::Cache>() || mark.as<request::BlockSize>() ||
                  mark.as<request::Registers>();
         });
}

class Expander {
public:
  Expander(const Block &body, Draft &draft)
      : addressed(analysis::addressedVariables(body)), draft(draft) {}

  Block expand(const Block &block, const Context &context, size_t joined, bool isInLoop) {
    return context.map(block, [&](Stmt stmt, const Context &here) -> Block {
      if (!stmt->is<For>())
        return {
            mapBlocks(stmt, [&](const Block &inner) { return expand(inner, here, 0, isInLoop); })};
      if (!isInLoop)
        room = limits::largestExpansion;
      size_t stillJoined = std::max(joined, loopsJoinedBy(loopOf(stmt)));
      std::optional<int64_t> trips = fullFactor(stmt, here);
      bool isWhole = trips && !transform::tileSize(loopOf(stmt));
      stmt = withinRoom(trips ? asUnroll(stmt, *trips) : without<request::FullUnroll>(stmt));
      if (isWhole && stillJoined == 0 && !isNeededAsLoop(stmt) &&
          findRequest<request::Unroll>(loopOf(stmt)))
        return expand(writtenOut(stmt, *trips, here), here, 0, true);
      return {withBody(stmt, expand(loopOf(stmt).body, here.inside(loopOf(stmt)),
                                    std::max<size_t>(stillJoined, 1) - 1, true))};
    });
  }

private:
  std::optional<int64_t> fullFactor(const Stmt &stmt, const Context &context) const {
    const For &loop = loopOf(stmt);
    const Request *request = findRequest<request::FullUnroll>(loop);
    if (!request)
      return std::nullopt;
    auto trips = constantValue(simplify(substitute(tripCount(loop), context.definitions())));
    trips = trips ? trips : transform::tileSize(loop);
    if (trips && *trips <= limits::mostCopies)
      return std::max<int64_t>(*trips, 0);
    draft.refuse(*request, "fullunroll",
                 {trips ? llvm::formatv("loop '{0}' has {1} iterations, and the limit is {2}; use "
                                        "'unroll' with a factor",
                                        loop.counter->name, *trips, limits::mostCopies)
                              .str()
                        : "the number of iterations of loop '" + loop.counter->name +
                              "' is not a constant; use 'unroll' with a factor"});
    return std::nullopt;
  }

  static Stmt asUnroll(const Stmt &stmt, int64_t factor) {
    Request mark = *findRequest<request::FullUnroll>(loopOf(stmt));
    UnrollOptions options{.jamLevels = mark.as<request::FullUnroll>()->options.jamLevels};
    mark.what = request::Unroll{{{"", std::max<int64_t>(factor, 1)}}, options};
    return changeLoop(without<request::FullUnroll, request::Unroll>(stmt),
                      [&](For &loop) { loop.requests.push_back(mark); });
  }

  Stmt withinRoom(const Stmt &stmt) const {
    const Request *request = findRequest<request::Unroll>(loopOf(stmt));
    if (!request || product(copiesOf(loopOf(stmt)), sizeOf(loopOf(stmt).body, true)) <= room)
      return stmt;
    draft.refuse(*request, "unroll",
                 {llvm::formatv("loop '{0}' would make its nest larger than the limit of {1} "
                                "operations; unroll less",
                                loopOf(stmt).counter->name, limits::largestExpansion)});
    return without<request::Unroll>(stmt);
  }

  Block writtenOut(const Stmt &stmt, int64_t trips, const Context &context) {
    unsigned jamLevels = checkedUnrolling(stmt, context, draft).options.jamLevels;
    Block copies = transform::unrollFully(stmt, trips, jamLevels, addressed, draft.ids);
    context.learn(copies);
    addressed.merge(analysis::addressedVariables(copies));
    room -= trips * sizeOf(loopOf(stmt).body, false);
    draft.record(Author::Directive, stmt, jamLevels ? "fullunroll and jam" : "fullunroll",
                 counterNames({stmt}));
    return copies;
  }

  analysis::VariableSet addressed;
  Draft &draft;
  int64_t room = 0; ///< What the nest at hand may still grow by.
};

} // namespace

Block expandLoops(const Block &body, const Context &context, Draft &draft) {
  return Expander(body, draft).expand(body, context, 0, false);
}

} // namespace hmppc::schedule
