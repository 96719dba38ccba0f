#include "Staging.h"

#include "CacheLayout.h"
#include "Common.h"
#include "Fill.h"
#include "Window.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Support/Limits.h"
#include "hmppc/Transform/Rewrites.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

class Stager {
public:
  Stager(const Block &body, const std::vector<GridAxis> &axes, const schedule::NestPlan &plan,
         Expr thread, const KernelContext &context, Block &declarations)
      : axes(axes), plan(plan), filler(std::move(thread), threadsPerBlock(axes), context),
        context(context), declarations(declarations),
        written(context.pointsTo.objectsWritten(body)) {
    for (const Reduction &reduction : plan.reductions)
      usedBytes += llvm::alignTo(threadsPerBlock(axes) * *constantBytes(reduction.variable->type),
                                 limits::sharedAlignment);
    for (const GridAxis &axis : axes) {
      Expr block = reference(makeVariable("block", longType()));
      facts.push_back(lessEqual(constant(0), block));
      facts.push_back(
          equal(reference(axis.origin), counterAt(axis.loop, multiply(block, axis.span()))));
    }
  }

  Block stageKernel(Block body, const BlockScope &scope) {
    LoopId grid = plan.axes.front().loop;
    if (const Request *pipeline = pipelineAt(grid))
      refuse("pipeline", pipeline->location,
             "its loop does not run in order within the threads of a grid");
    Block result = filler.fill(planCaches(grid, body, scope, true, {}));
    append(result, stage(body, scope, true));
    return result;
  }

private:
  uint64_t freeBytes() const { return context.schedule.card.sharedBytesPerBlock - usedBytes; }

  /// Of a loop that fetches tiles ahead.
  struct Stages {
    int64_t count = 1;
    Expr current;
  };

  /// Threads can meet only where all of them take the same way through the loops around.
  Block stage(const Block &block, BlockScope scope, bool canMeet) {
    Block result;
    std::vector<Window> mapped;
    for (auto next = block.begin(); next != block.end(); ++next) {
      Stmt stmt = *next;
      if (const auto *mapping = stmt->as<BeginMapping>()) {
        append(result, update(*mapping, *++next, scope, canMeet, mapped));
      } else if (const auto *end = stmt->as<EndMapping>()) {
        std::erase_if(
            mapped, [&](const Window &own) { return own.array == referencedVariable(end->array); });
      } else {
        std::erase_if(mapped, [&](const Window &own) { return isUpdatedIn(stmt, own); });
        stmt = redirectMapped(stmt, scope, mapped, contains<EndMapping>(block));
        append(result, stageInside(stmt, scope, canMeet));
        scope.note(stmt);
      }
    }
    return result;
  }

  Block stageInside(const Stmt &stmt, const BlockScope &scope, bool canMeet) {
    const auto *loop = stmt->as<For>();
    if (!loop)
      return {mapBlocks(stmt, [&](const Block &inner) {
        return stage(inner, scope, canMeet && stmt->is<If>());
      })};
    canMeet &= scope.isUniform(loop->begin) && scope.isUniform(loop->end);
    BlockScope inside = scope.inside(*loop);
    Block rest = loop->body;
    Block body;
    Stages stages{stagesFor(stmt, inside)};
    if (stages.count > 1)
      stages.current = declareAs("stage", stageOf(*loop, stages.count), body);
    std::vector<Window> windows = planCaches(loop->id, rest, inside, canMeet, stages);
    bool isPipelined = stages.count > 1 && !windows.empty();
    append(body, isPipelined ? filler.advance(*loop, stages.count, windows) : filler.fill(windows));
    append(body, stage(rest, inside, canMeet));
    Block result = isPipelined ? filler.prime(*loop, stages.count, windows) : Block();
    result.push_back(withBody(stmt, body));
    return result;
  }

  const Request *pipelineAt(LoopId loop) const {
    for (const schedule::Staging &staging : plan.stagings)
      if (staging.loop == loop && staging.request.as<request::Pipeline>())
        return &staging.request;
    return nullptr;
  }

  void forEachCached(LoopId loop,
                     llvm::function_ref<void(const Variable &, const Location &)> visit) const {
    for (const schedule::Staging &staging : plan.stagings)
      if (const auto *cache = staging.request.as<request::Cache>(); cache && staging.loop == loop)
        for (const Variable &array : cache->arrays)
          visit(array, staging.request.location);
  }

  /// 1 unless the loop asks for a pipeline and can have one.
  int64_t stagesFor(const Stmt &stmt, const BlockScope &inside) const {
    const For &loop = loopOf(stmt);
    const Request *pipeline = pipelineAt(loop.id);
    if (!pipeline)
      return 1;
    int64_t stages = pipeline->as<request::Pipeline>()->stages;
    uint64_t bytes = 0;
    forEachCached(loop.id, [&](const Variable &array, const Location &) {
      for (const auto &[box, extents] :
           layOutCache(inside.readsOf(array, loop.body, true), axes.back().loop.counter))
        bytes += llvm::alignTo(sharedBytes(innermostElement(array->type), extents) * stages,
                               limits::sharedAlignment);
    });
    const schedule::InnerPlan *inner = context.schedule.innerPlanOf(stmt);
    std::string fault;
    if (bytes == 0)
      fault = "no 'cache' copies tiles in this loop";
    else if (inner && inner->unrolling.options.layout == UnrollLayout::Split)
      fault = "'unroll, split' takes the tiles out of order";
    else if (bytes > freeBytes())
      fault = llvm::formatv("{0} stages need {1} bytes of shared memory, and a block has {2} left",
                            stages, bytes, freeBytes());
    if (fault.empty())
      return stages;
    refuse("pipeline", pipeline->location, fault);
    return 1;
  }

  /// Redirects the reads of `region`, the body of `loop`, to the windows that it returns.
  std::vector<Window> planCaches(LoopId loop, Block &region, const BlockScope &scope, bool canMeet,
                                 const Stages &stages) {
    std::vector<Window> windows;
    forEachCached(loop, [&](const Variable &array, const Location &location) {
      if (mayStage(array, "cache", location, canMeet))
        planCache(array, location, region, scope, stages, windows);
    });
    return windows;
  }

  bool refuse(llvm::StringRef what, const Location &location, const llvm::Twine &reason,
              Warning kind = Warning::IgnoredDirective) const {
    context.diagnostics.warn(kind, location, "'" + what + "' is not applied: " + reason);
    return false;
  }

  bool mayStage(const Variable &array, llvm::StringRef what, const Location &location,
                bool canMeet) const {
    if (!context.pointsTo.isParameter(array) || !array->type->isPointer())
      return refuse(what, location, "only an array argument of the codelet can be copied");
    if (written.contains(array))
      return refuse(what, location,
                    "the kernel writes '" + array->name + "', so a copy would go stale",
                    Warning::IllegalDirective);
    if (!canMeet)
      return refuse(what, location,
                    "the threads of a block do not all run the loops around it alike");
    return true;
  }

  Variable declareShared(const std::string &name, Type type, const std::vector<int64_t> &extents,
                         llvm::StringRef what, const Location &location) {
    uint64_t bytes = sharedBytes(type, extents);
    type = arrayOf(type, extents);
    if (bytes > freeBytes()) {
      refuse(what, location,
             llvm::formatv("'{0}' needs {1} bytes of shared memory, and a block has {2} left", name,
                           bytes, freeBytes()));
      return nullptr;
    }
    usedBytes += llvm::alignTo(bytes, limits::sharedAlignment);
    Variable shared = makeVariable(name, type, location);
    declarations.push_back(makeStmt(Declare{shared, nullptr, Storage::Shared}, location));
    context.diagnostics.explain(
        location, nameOf(context.schedule.card.target) +
                      llvm::formatv(": '{0}' takes {1} bytes of shared memory as '{2}'", name,
                                    bytes, toString(type)));
    return shared;
  }

  void planCache(const Variable &array, const Location &location, Block &region,
                 const BlockScope &scope, const Stages &stages, std::vector<Window> &windows) {
    std::vector<ArrayRead> reads = scope.readsOf(array, region, true);
    std::vector<CachedBox> layout = layOutCache(reads, axes.back().loop.counter);
    if (reads.empty())
      refuse("cache", location, "the loop does not read '" + array->name + "' by name");
    else if (layout.empty())
      refuse("cache", location,
             "what a block reads through '" + toString(reads.front().element) +
                 "' is not a box of fixed size; tile the loops that it sweeps");
    for (auto &[box, extents] : layout) {
      if (stages.current)
        extents.insert(extents.begin(), stages.count);
      if (Variable shared = declareShared(array->name + "_shared", innermostElement(array->type),
                                          extents, "cache", location))
        windows.push_back({array, box, shared, std::nullopt, stages.current});
    }
    region = redirect(region, array, reads, windows, [&](const ArrayRead &missed) {
      context.diagnostics.explain(missed.element->location, nameOf(context.schedule.card.target) +
                                                                ": '" + toString(missed.element) +
                                                                "' is not read from shared memory");
    });
  }

  static Block redirect(const Block &region, const Variable &array,
                        const std::vector<ArrayRead> &reads, const std::vector<Window> &windows,
                        llvm::function_ref<void(const ArrayRead &)> onMiss) {
    std::map<Expr, Expr> cells;
    for (const ArrayRead &read : reads) {
      auto holder = llvm::find_if(windows, [&](const Window &window) {
        return window.array == array && read.box && window.box.contains(*read.box);
      });
      if (holder == windows.end())
        onMiss(read);
      else
        cells[read.element] = holder->cellAt(read.coordinates);
    }
    return rewriteExprs(region, [&](const Expr &expr) {
      auto found = cells.find(expr);
      return found == cells.end() ? expr : found->second;
    });
  }

  /// `BS(i)` stays as it is if `i` is not a loop of the grid.
  Expr withSpans(const Expr &root) const {
    return simplify(rewrite(root, [&](const Expr &expr) {
      const auto *span = expr->as<BlockSpan>();
      for (const GridAxis &axis : axes) {
        if (span && axis.plan.name == span->loop)
          return constant(axis.span());
        if (span && axis.plan.name == transform::tileName(span->loop))
          return constant(axis.span() * std::abs(axis.loop.step));
      }
      return expr;
    }));
  }

  Variable scratchFor(const std::string &name, const Type &element, const Location &location) {
    auto [known, isNew] = scratches.try_emplace(name);
    if (!isNew)
      return known->second;
    for (const schedule::Staging &staging : plan.stagings) {
      const auto *scratch = staging.request.as<request::Scratch>();
      if (!scratch || scratch->name != name)
        continue;
      std::vector<int64_t> extents;
      for (const Expr &extent : scratch->extents)
        extents.push_back(constantValue(withSpans(extent)).value_or(0));
      if (*llvm::min_element(extents) > 0)
        known->second =
            declareShared(name, element, extents, "block scratch", staging.request.location);
      else
        refuse("block scratch", staging.request.location,
               "its extents must be positive, and BS() must name loops of the grid");
      return known->second;
    }
    refuse("block update", location, "no 'block scratch " + name + "' stands before this nest");
    return nullptr;
  }

  Block update(BeginMapping mapping, const Stmt &stmt, const BlockScope &scope, bool canMeet,
               std::vector<Window> &mapped) {
    const Location &location = stmt->location;
    Variable array = referencedVariable(mapping.array);
    if (!mayStage(array, "block update", location, canMeet))
      return {};
    Type element = innermostElement(array->type);
    Variable shared = scratchFor(mapping.scratch, element, location);
    if (!shared)
      return {};
    std::vector<Range> ranges = stmt->as<UpdateScratch>()->ranges;
    for (Range &range : ranges)
      range = {withSpans(range.first), withSpans(range.last)};
    for (Expr &function : mapping.indices)
      function = withSpans(function);

    auto box = scope.boxOf(array, ranges);
    Window window{array, box.value_or(Box()), shared, mapping};
    if (auto fault =
            box ? faultOf(window, scope) : "what a block copies is not a box of fixed size") {
      refuse("block update", location, *fault, Warning::IllegalDirective);
      return {};
    }
    std::erase_if(mapped, [&](const Window &older) {
      return older.shared == shared && older.mayCollideWith(window, facts);
    });
    mapped.push_back(window);
    return filler.fill({window});
  }

  std::optional<std::string> faultOf(const Window &window, const BlockScope &scope) const {
    auto isUniform = [&](const Expr &function) {
      bool namesOtherLoop = false;
      walk(function, [&](const Expr &part) { namesOtherLoop |= part->is<BlockSpan>(); });
      return !namesOtherLoop && scope.isUniform(function);
    };
    const std::string &name = window.shared->name;
    if (!sameType(innermostElement(window.shared->type), innermostElement(window.array->type)))
      return "'" + name + "' holds elements of another type";
    if (!llvm::all_of(window.mapping->indices, isUniform))
      return "the mapping is not the same for all threads of a block";
    if (window.mayOverflow(facts))
      return "the mapping may place an element outside '" + name + "'";
    if (window.mayCollideWith(window, facts))
      return "the mapping may place two elements of '" + window.array->name + "' in one cell of '" +
             name + "'";
    return std::nullopt;
  }

  static bool isUpdatedIn(const Stmt &root, const Window &window) {
    bool found = false;
    walk({root}, [&](const Stmt &stmt) {
      found |=
          stmt->is<UpdateScratch>() && stmt->as<UpdateScratch>()->scratch == window.shared->name;
    });
    return found;
  }

  /// Unless the mapping `endsHere`, a read may well lie beyond its end.
  Stmt redirectMapped(Stmt stmt, const BlockScope &scope, const std::vector<Window> &mapped,
                      bool endsHere) const {
    auto reportMiss = [&](const ArrayRead &missed) {
      if (endsHere)
        refuse("block mapping", missed.element->location,
               "'" + toString(missed.element) + "' may lie outside what 'block update' has copied",
               Warning::IllegalDirective);
    };
    for (const Window &window : mapped)
      stmt = redirect({stmt}, window.array, scope.readsOf(window.array, {stmt}, false), mapped,
                      reportMiss)
                 .front();
    return stmt;
  }

  const std::vector<GridAxis> &axes;
  const schedule::NestPlan &plan;
  Filler filler;
  const KernelContext &context;
  Block &declarations;
  analysis::VariableSet written;
  std::vector<Expr> facts;
  std::map<std::string, Variable> scratches;
  uint64_t usedBytes = 0;
};

} // namespace

Block stageInSharedMemory(const Block &body, const std::vector<GridAxis> &axes,
                          const schedule::NestPlan &plan, const Expr &thread,
                          const KernelContext &context, Block &declarations) {
  analysis::VariableSet changing = analysis::changingVariables(body);
  for (const Variable &object : context.pointsTo.objectsWritten(body))
    if (!context.pointsTo.isParameter(object))
      changing.insert(object);
  BlockScope scope(std::move(changing));
  for (const GridAxis &axis : axes)
    scope.spread(axis.loop.counter, reference(axis.origin), axis.span(), axis.loop.step);
  return Stager(body, axes, plan, thread, context, declarations).stageKernel(body, scope);
}

} // namespace hmppc::lower
