#include "Mapping.h"
#include "Sizes.h"
#include "Variants.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Stream;
using analysis::StreamedBody;

namespace {

/// Smaller nests end before the memory system is busy, and want all the threads they can get.
constexpr int64_t fewestIterations = int64_t{1} << 18;
constexpr int64_t fewestColumns = 48;
constexpr int64_t mostLanes = 4;
constexpr int64_t mostWindowBytes = 640;
constexpr int64_t deepestShallowWindow = 5;
constexpr int64_t mostRowsAtATime = 8;
constexpr int64_t mostRegistersForReads = 104;
/// Up to here a deep window fits 128 registers, since its neighbours' rows are not all live at
/// once.
constexpr int64_t mostReadsForFourBlocks = 288;

/// How many rows of its window a stream has.
int64_t depthOf(const Stream &stream) {
  auto [nearest, farthest] = std::ranges::minmax(stream.taps, {}, &analysis::Tap::step);
  return farthest.step - nearest.step + 1;
}

/// About how many a thread needs for what it reads, when it takes `rows` at a time.
int64_t registersFor(const StreamedBody &streamed, int64_t width, int64_t rows) {
  int64_t bytes = 0;
  for (const Stream &stream : streamed.streams) {
    auto [left, right] = std::ranges::minmax(stream.taps, {}, &analysis::Tap::lane);
    if (!stream.isWritten)
      bytes += (depthOf(stream) - 1 + rows) * (width + right.lane - left.lane) *
               analysis::bytesOf(left.standIn->type);
  }
  walkExprs(streamed.body, [&](const Expr &expr) {
    if (analysis::elementAt(expr))
      bytes += analysis::bytesOf(expr->type);
  });
  return bytes / 4;
}

/// What marching along an axis is worth.
struct March {
  int64_t savedLoads = 0;
  std::pair<size_t, int64_t> stride; ///< Its degree and its constant: the slowest axis wins a tie.
  int64_t depth = 1;
  int64_t windowBytes = 0; ///< For each lane.

  auto rank() const { return std::pair(savedLoads, stride); }
};

class SweepChooser {
public:
  explicit SweepChooser(const OpenNest &nest)
      : nest(nest), lanes{.counter = loopOf(nest.axes.back()).counter,
                          .varying = analysis::varyingVariables({nest.axes.front()})} {}

  std::vector<Variant> run() {
    std::vector<Stream> streams = analysis::findStreams(nest.body(), lanes).streams;
    if (streams.empty())
      return {};
    int64_t widest = 1;
    for (const Stream &stream : streams)
      widest = std::max(widest, analysis::bytesOf(stream.taps.front().standIn->type));
    Sweep sweep{.width = std::min(mostLanes, analysis::widestVectorBytes / widest)};
    if (auto store = llvm::find_if(streams, std::mem_fn(&Stream::isWritten));
        store != streams.end())
      sweep.phase = llvm::mod(-store->element.offset.constant(), sweep.width);

    for (size_t axis = 0; axis + 1 < nest.axes.size(); ++axis) {
      const March &march = marches.emplace_back(assess(axis));
      bool fits = march.windowBytes * sweep.width <= mostWindowBytes;
      if (march.savedLoads > 0 && fits &&
          (!sweep.marchAxis || march.rank() > marches[*sweep.marchAxis].rank()))
        sweep.marchAxis = axis;
    }
    if (nest.isChosen({Sweep()}))
      sweep.marchAxis.reset();
    offer(sweep);
    if (sweep.marchAxis)
      offer({.marchAxis = sweep.marchAxis});
    return variants;
  }

private:
  March assess(size_t axis) {
    analysis::Lanes marching = lanes;
    marching.march = nest.axis(axis).counter;
    March march;
    for (const Stream &stream : analysis::findStreams(nest.body(), marching).streams) {
      std::set<int64_t> steps;
      for (const analysis::Tap &tap : stream.taps)
        steps.insert(tap.step);
      const Polynomial &stride = stream.marchStride;
      march.savedLoads += static_cast<int64_t>(steps.size()) - 1;
      march.stride = std::max(march.stride, {stride.degree(), std::abs(stride.constant())});
      march.depth = std::max(march.depth, depthOf(stream));
      march.windowBytes +=
          (depthOf(stream) - 1) * analysis::bytesOf(stream.taps.front().standIn->type);
    }
    return march;
  }

  bool isDeep(const Sweep &sweep) const {
    return marches[*sweep.marchAxis].depth > deepestShallowWindow;
  }

  /// Fewer where the registers are better spent on more threads, to hide the reads of neighbours.
  /// More where sliding the window is a large part of a step, and the registers allow.
  int64_t rowsAtATime(const Sweep &sweep, const StreamedBody &streamed) const {
    auto sharesReads = [](const March &march) { return march.savedLoads > 0; };
    if (isDeep(sweep))
      return 4;
    if (llvm::count_if(marches, sharesReads) > 1)
      return 2;
    bool slidesMuch = sweep.width > 1 && marches[*sweep.marchAxis].depth > 3;
    bool hasRoom = registersFor(streamed, sweep.width, mostRowsAtATime) <= mostRegistersForReads;
    return slidesMuch && hasRoom ? mostRowsAtATime : 4;
  }

  /// A warp goes along X, and the block's other warps along an axis whose neighbours share reads.
  std::vector<int64_t> blockShape(const Sweep &sweep) const {
    std::vector<int64_t> threads(nest.axes.size(), 1);
    if (threads.size() == 1)
      return {256};
    const int64_t warpThreads = nest.draft.options.card.warpThreads;
    if (sweep.unrolling == mostRowsAtATime) {
      threads.back() = 4 * warpThreads;
      return threads;
    }
    size_t second = sweep.marchAxis.value_or(threads.size() - 2);
    for (auto [axis, march] : llvm::enumerate(marches))
      if (sweep.marchAxis && axis != sweep.marchAxis && march.savedLoads > 0)
        second = axis;
    threads.back() = sweep.marchAxis && !isDeep(sweep) ? 2 * warpThreads : warpThreads;
    threads[second] = !sweep.marchAxis ? 8 : second == sweep.marchAxis ? 2 : 4;
    return threads;
  }

  /// Long enough to pay for filling the window, while the card gets several waves of threads.
  Expr lengthOf(const Sweep &sweep) const {
    int64_t perStep = nest.draft.options.card.threads() * sweep.width * 2;
    int64_t longest = isDeep(sweep) ? 64 : 16;
    Expr rounds =
        divide(iterationsOf(nest.axes), constant(perStep * sweep.unrolling, floatingType(64)));
    Expr most = constant(longest / sweep.unrolling, floatingType(64));
    Expr bounded = maximum(convert(minimum(rounds, most), intType()), constant(1));
    return simplify(multiply(bounded, sweep.unrolling));
  }

  void offer(Sweep sweep) {
    analysis::Lanes chosen = lanes;
    chosen.width = sweep.width;
    chosen.origin = Polynomial(sweep.phase);
    if (sweep.marchAxis)
      chosen.march = nest.axis(*sweep.marchAxis).counter;
    StreamedBody streamed = analysis::findStreams(nest.body(), chosen);
    if (streamed.streams.empty())
      return;
    const Choice &choice = nest.draft.choice;
    if (sweep.marchAxis) {
      sweep.unrolling = choice.unrolling > 0 ? std::min(choice.unrolling, mostRowsAtATime)
                                             : rowsAtATime(sweep, streamed);
      sweep.length =
          choice.march > 0 ? constant(std::max(choice.march, sweep.unrolling)) : lengthOf(sweep);
      if (isDeep(sweep) &&
          registersFor(streamed, sweep.width, sweep.unrolling) <= mostReadsForFourBlocks)
        sweep.residentBlocks = 4;
    }
    sweep.threads = blockShape(sweep);
    if (choice.hasBlock()) {
      // So many threads are to be resident, in blocks of whatever size.
      const int64_t resident = sweep.residentBlocks * llvm::product_of(sweep.threads);
      sweep.threads = threadsAlongAxes(choice.block, nest.axes.size());
      sweep.residentBlocks = resident / llvm::product_of(sweep.threads);
    }

    Expr pays = conjunction({atLeast(iterationsOf(nest.axes), fewestIterations),
                             atLeast(tripCount(loopOf(nest.axes.back())), fewestColumns)});
    std::vector<Expr> conditions;
    for (auto [axis, threads] : llvm::enumerate(sweep.threads)) {
      int64_t leastSpan = threads * (axis == sweep.marchAxis ? sweep.unrolling : 1);
      conditions.push_back(fitsGrid(nest.axis(axis), leastSpan, axis + 1 == nest.axes.size()));
    }
    llvm::append_range(conditions, streamed.alignment);
    variants.push_back({sweep, pays, conjunction(conditions)});
  }

  const OpenNest &nest;
  analysis::Lanes lanes;
  std::vector<March> marches;
  std::vector<Variant> variants;
};

bool storesAlong(const Block &body, const Variable &counter) {
  bool found = false;
  walk(body, [&](const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    auto element = store ? analysis::elementAt(store->place) : std::nullopt;
    found |= element && element->stride(counter) == 1;
  });
  return found;
}

std::optional<Variant> transposition(const OpenNest &nest, size_t row, size_t column) {
  int64_t bytes = 0;
  for (const Expr &load : analysis::findCrossLoads(
           nest.body(), nest.axis(row).counter, nest.axis(column).counter, nest.around.pointsTo()))
    bytes += analysis::bytesOf(load->type);
  int64_t tile = bytes <= 4 ? 64 : 32;
  if (bytes == 0 || bytes * tile * (tile + 1) > nest.draft.options.card.sharedBytesPerBlock ||
      !storesAlong(nest.body(), nest.axis(column).counter))
    return std::nullopt;
  std::vector<Expr> sizes;
  std::vector<Expr> conditions;
  for (size_t axis = 0; axis < nest.axes.size(); ++axis) {
    bool isTiled = axis == row || axis == column;
    if (isTiled)
      sizes.push_back(atLeast(tripCount(nest.axis(axis)), tile / 2));
    conditions.push_back(fitsGrid(nest.axis(axis), isTiled ? tile : 1, axis == column));
  }
  return Variant{Transposition{row, column, tile}, conjunction(sizes), conjunction(conditions)};
}

} // namespace

std::vector<Variant> chooseSweeps(const OpenNest &nest) {
  return nest.hasUnitSteps() ? SweepChooser(nest).run() : std::vector<Variant>();
}

std::vector<Variant> chooseTranspositions(const OpenNest &nest) {
  size_t count = nest.hasUnitSteps() ? nest.axes.size() : 0;
  for (size_t column = count; column-- > (nest.keepsLastAxis ? count - 1 : 0);)
    for (size_t row = 0; row < count; ++row)
      if (auto variant = row == column ? std::nullopt : transposition(nest, row, column))
        return {*variant};
  return {};
}

} // namespace hmppc::schedule
