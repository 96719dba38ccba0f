#include "Mapping.h"

#include "hmppc/Analysis/Cooperation.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Print.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::schedule {

using namespace ir;
using Axes = std::vector<std::vector<size_t>>;

namespace {

constexpr size_t mostGridAxes = 3;
constexpr size_t plainGridAxes = 2;
constexpr int64_t mostThreadsInZ = 64;

template <class Kind> bool anyLoopHas(const Band &band) {
  return llvm::any_of(band, [](const Stmt &loop) { return findRequest<Kind>(loopOf(loop)); });
}

/// An axis for each loop, or for each run of loops that `collapse` joins.
Axes axesOf(const Band &band, const std::vector<size_t> &parallel) {
  Axes axes;
  size_t joinedUntil = 0;
  for (size_t depth : parallel) {
    if (depth >= joinedUntil)
      axes.emplace_back();
    axes.back().push_back(depth);
    if (const Request *collapse = findRequest<request::Collapse>(loopOf(band[depth])))
      joinedUntil = depth + collapse->as<request::Collapse>()->depth;
  }
  return axes;
}

Axes namedAxes(const request::Gridify &shape, size_t parallelLoops) {
  Axes axes;
  size_t depth = 0;
  for (const auto &loops : shape.axes) {
    if (depth < parallelLoops && axes.size() < mostGridAxes)
      axes.emplace_back();
    for (size_t count = 0; count < loops.size() && depth < parallelLoops; ++count)
      axes.back().push_back(depth++);
  }
  return axes;
}

void dropShortLoops(Axes &axes, const Band &band) {
  auto isWasteful = [&](const std::vector<size_t> &axis) {
    const For &loop = loopOf(band[axis.front()]);
    return isShort(loop) && !findRequest<request::Cache>(loop);
  };
  if (!llvm::all_of(axes, isWasteful))
    std::erase_if(axes, isWasteful);
}

/// Neighbouring threads of a warp go on neighbouring elements.
void putContiguousLoopLast(Axes &axes, const std::vector<int> &contiguity) {
  auto best = axes.begin();
  for (auto axis = axes.begin(); axis != axes.end(); ++axis)
    if (contiguity[axis->back()] >= contiguity[best->back()])
      best = axis;
  std::rotate(best, best + 1, axes.end());
  if (axes.size() > mostGridAxes)
    axes.erase(axes.begin() + mostGridAxes - 1, axes.end() - 1);
}

/// Whether a `block scratch` of the band speaks of `BS(counter)`.
bool spansScratch(const Band &band, const std::string &counter) {
  bool found = false;
  for (const Stmt &loop : band)
    for (const Request &request : loopOf(loop).requests)
      if (const auto *scratch = request.as<request::Scratch>())
        for (const Expr &extent : scratch->extents)
          walk(extent, [&](const Expr &part) {
            found |= part->is<BlockSpan>() && part->as<BlockSpan>()->loop == counter;
          });
  return found;
}

/// For a nest whose order is fixed.
bool wantsThirdAxis(const Axes &axes, const Band &band, const analysis::Context &context,
                    const Draft &draft) {
  size_t second = axes[1].back();
  size_t third = axes[2].back();
  if (spansScratch(band, loopOf(band[third]).counter->name))
    return true;
  if (!draft.options.automatic || isShort(loopOf(band[third])) ||
      anyLoopHas<request::Scratch>(band))
    return false;
  std::vector<int> contiguity = analysis::contiguity(band.front(), context);
  return contiguity[third] > contiguity[second];
}

/// As many as reach the last loop that a `set` asks about: its ranks are to lie along X.
std::optional<size_t> axesQueried(const Axes &axes, const Band &band) {
  std::set<std::string> queried = analysis::queriedLoops({band.front()});
  for (size_t count = std::min(axes.size(), mostGridAxes); count > 0; --count)
    if (queried.contains(loopOf(band[axes[count - 1].back()]).counter->name))
      return count;
  return std::nullopt;
}

std::vector<size_t> flattened(const Mapping &mapping) {
  std::vector<size_t> order;
  for (const auto &axis : mapping.axes)
    llvm::append_range(order, axis);
  llvm::append_range(order, mapping.inner);
  return order;
}

void keepOthersInside(Mapping &mapping, size_t loops) {
  mapping.inner.clear();
  std::vector<size_t> taken = flattened(mapping);
  for (size_t depth = 0; depth < loops; ++depth)
    if (!llvm::is_contained(taken, depth))
      mapping.inner.push_back(depth);
}

/// Threads share an outer loop, and the contiguous loop goes innermost, for the vector units.
Mapping planCpu(BandParallelism &parallelism, Axes axes, const std::vector<int> &contiguity) {
  const Band &band = parallelism.band();
  size_t contiguous = llvm::max_element(contiguity) - contiguity.begin();
  bool isWorthMoving =
      contiguity[contiguous] > std::max(contiguity.back(), 0) && !isShort(loopOf(band[contiguous]));
  auto outer = llvm::find_if(axes, [&](const auto &axis) { return axis.back() != contiguous; });
  // The contiguous loop goes outside serial ones only if strips of it can go back inside.
  const For &only = loopOf(band[axes.front().front()]);
  bool suitsStrips =
      only.step == 1 && llvm::none_of(band, [&](const Stmt &other) {
        return boundsMention(loopOf(other), only.counter) || !loopOf(other).requests.empty();
      });
  if (outer == axes.end() && axes.front().front() != 0 && !suitsStrips)
    return {};
  Mapping mapping{
      {outer == axes.end() ? axes.front() : *outer}, {}, "its iterations are independent"};
  keepOthersInside(mapping, band.size());

  Mapping moved = mapping;
  auto loop = llvm::find(moved.inner, contiguous);
  if (!isWorthMoving || loop == moved.inner.end())
    return mapping;
  bool isRectangular = llvm::none_of(band, [&](const Stmt &other) {
    return boundsMention(loopOf(other), loopOf(band[contiguous]).counter) ||
           analysis::mayTrap(loopOf(other).begin) || analysis::mayTrap(loopOf(other).end);
  });
  std::rotate(loop, loop + 1, moved.inner.end());
  return isRectangular && parallelism.mayReorder(flattened(moved)) ? moved : mapping;
}

} // namespace

Mapping chooseMapping(BandParallelism &parallelism, const analysis::Context &context,
                      const Draft &draft) {
  const Band &band = parallelism.band();
  const For &first = loopOf(band.front());
  const Request *gridify = findRequest<request::Gridify>(first);
  bool isFixed = !draft.options.automatic || gridify || anyLoopHas<request::Permute>(band) ||
                 anyLoopHas<request::Collapse>(band) || anyLoopHas<request::Scratch>(band) ||
                 analysis::cooperates({band.front()});
  bool mayPassFirst =
      !findRequest<request::NoParallel>(first) && !findRequest<request::Unroll>(first);
  std::vector<size_t> parallel = parallelism.parallelLoops(isFixed);
  if (parallel.empty() || (parallel.front() != 0 && !mayPassFirst))
    return {};

  Mapping mapping{axesOf(band, parallel)};
  if (gridify) {
    mapping = {
        namedAxes(*gridify->as<request::Gridify>(), parallel.size()), {}, "'gridify' names it"};
  } else if (isFixed) {
    size_t count = std::min(mapping.axes.size(), plainGridAxes);
    if (mapping.axes.size() > count && wantsThirdAxis(mapping.axes, band, context, draft))
      ++count;
    count = axesQueried(mapping.axes, band).value_or(count);
    mapping.axes.resize(count);
    mapping.reason = draft.options.automatic ? "it is parallel, and directives fix the order"
                                             : "it is parallel, and this is the plain mapping";
  } else {
    dropShortLoops(mapping.axes, band);
    std::vector<int> contiguity = analysis::contiguity(band.front(), context);
    if (!draft.isForGpu())
      return planCpu(parallelism, mapping.axes, contiguity);
    putContiguousLoopLast(mapping.axes, contiguity);
    mapping.reason = "its iterations are independent";
    mapping.isOrderFree = true;
    if (contiguity[mapping.axes.back().back()] > 0)
      mapping.reason += ", and '" + loopOf(band[mapping.axes.back().back()]).counter->name +
                        "' keeps a warp on neighbouring elements";
  }
  if (!draft.isForGpu())
    mapping.axes.resize(1);
  keepOthersInside(mapping, band.size());
  return mapping;
}

Mapping ofAllParallelLoops(BandParallelism &parallelism) {
  Mapping mapping{axesOf(parallelism.band(), parallelism.parallelLoops(false)),
                  {},
                  "its iterations are independent"};
  mapping.axes.resize(std::min(mapping.axes.size(), mostGridAxes));
  keepOthersInside(mapping, parallelism.band().size());
  return mapping;
}

std::vector<int64_t> chooseBlockShape(const Band &band, const Mapping &mapping,
                                      const Request *request, const Draft &draft) {
  size_t axes = mapping.axes.size();
  if (!draft.isForGpu())
    return std::vector<int64_t>(axes, 0);
  // Code that asks for ranks was written for the plain mapping's blocks.
  bool isOurs = draft.options.automatic && !analysis::cooperates({band.front()});
  std::array<int64_t, 3> threads = {32, 4, 1};
  if (const int64_t warp = draft.options.card.warpThreads; isOurs)
    threads = {warp, (axes > 1 ? 256 : 128) / warp, 1};
  // Threads that ask for their ranks along X alone would collide with the block's other rows.
  if (analysis::queriedLoops({band.front()}).size() == 1 && analysis::threadsMeet({band.front()}))
    threads = {128, 1, 1};
  if (request && axes == mostGridAxes &&
      request->as<request::BlockSize>()->threads[2] > mostThreadsInZ)
    draft.refuse(*request, "blocksize", {"a block has at most 64 threads along Z"});
  else if (request)
    threads = request->as<request::BlockSize>()->threads;
  return threadsAlongAxes(threads, axes);
}

std::vector<int64_t> threadsAlongAxes(std::array<int64_t, 3> block, size_t axes) {
  // The outermost axis takes the threads of the axes that the grid lacks.
  for (size_t axis = axes; axis < block.size(); ++axis)
    block[axes - 1] *= block[axis];
  return {block.rend() - axes, block.rend()};
}

void warnOfStrides(const Band &grid, const analysis::Context &context, const Draft &draft) {
  const For &lanes = loopOf(grid.back());
  if (lanes.counter->location.line == 0 || isShort(lanes))
    return;
  const auto access = analysis::findStridedAccess(grid.front(), lanes.counter, context);
  if (!access || !access->place->location.isKnown())
    return;
  draft.diagnostics.warn(
      Warning::Uncoalesced, access->place->location,
      llvm::formatv("'{0}' is not coalesced: neighbouring threads differ in '{1}', but it is "
                    "contiguous along '{2}'; if that loop is parallel, make it the last of the "
                    "grid with 'permute' or 'gridify', or else transpose the array",
                    toString(access->place), lanes.counter->name, access->contiguousAlong->name));
}

int64_t chooseRegisters(const Request *request, const Draft &draft) {
  constexpr int64_t fewest = 24;
  int64_t most = request ? request->as<request::Registers>()->most : 0;
  if (!request || most >= fewest)
    return most;
  draft.diagnostics.warn(Warning::IgnoredDirective, request->location,
                         "'registers' is raised to 24, the fewest that a thread can have");
  return fewest;
}

} // namespace hmppc::schedule
