#include "Staging.h"

#include "Common.h"
#include "Window.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Rewrites.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

constexpr uint64_t sharedBytesPerBlock = uint64_t{48} * 1024;
constexpr uint64_t sharedAlignment = 16;

class Stager {
public:
  Stager(const Block &body, const std::vector<GridAxis> &axes, const schedule::NestPlan &plan,
         Expr thread, const KernelContext &context, Block &declarations)
      : axes(axes), plan(plan), thread(std::move(thread)), context(context),
        declarations(declarations), written(context.pointsTo.objectsWritten(body)) {
    for (const Reduction &reduction : plan.reductions)
      usedBytes += llvm::alignTo(threadsPerBlock(axes) * *constantBytes(reduction.variable->type),
                                 sharedAlignment);
    for (const GridAxis &axis : axes) {
      Expr block = reference(makeVariable("block", longType()));
      facts.push_back(lessEqual(constant(0), block));
      facts.push_back(
          equal(reference(axis.origin), counterAt(axis.loop, multiply(block, axis.span()))));
    }
  }

  /// `block` is the body of the loop `owner`, if of any. Threads can meet only where all of them
  /// take the same way through the loops around.
  Block stage(Block block, BlockScope scope, std::optional<LoopId> owner, bool canMeet) {
    std::vector<Window> cached;
    for (const schedule::Staging &staging : plan.stagings)
      if (const auto *cache = staging.request.as<request::Cache>(); cache && staging.loop == owner)
        for (const Variable &array : cache->arrays)
          if (mayStage(array, "cache", staging.request.location, canMeet))
            planCache(array, staging.request.location, block, scope, cached);
    Block result = fill(cached);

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
        result.push_back(stageInside(stmt, scope, canMeet));
        scope.note(stmt);
      }
    }
    return result;
  }

private:
  Stmt stageInside(const Stmt &stmt, const BlockScope &scope, bool canMeet) {
    return mapBlocks(stmt, [&](const Block &inner) {
      const auto *loop = stmt->as<For>();
      if (!loop)
        return stage(inner, scope, std::nullopt, canMeet && stmt->is<If>());
      bool isUniform = scope.isUniform(loop->begin) && scope.isUniform(loop->end);
      return stage(inner, scope.inside(*loop), loop->id, canMeet && isUniform);
    });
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
    uint64_t bytes = *constantBytes(type);
    for (int64_t extent : llvm::reverse(extents)) {
      type = arrayOf(type, constant(extent));
      bytes = llvm::SaturatingMultiply<uint64_t>(bytes, extent);
    }
    if (bytes > sharedBytesPerBlock - usedBytes) {
      refuse(what, location,
             llvm::formatv("'{0}' needs {1} bytes of shared memory, and a block has {2} left", name,
                           bytes, sharedBytesPerBlock - usedBytes));
      return nullptr;
    }
    usedBytes += llvm::alignTo(bytes, sharedAlignment);
    Variable shared = makeVariable(name, type, location);
    declarations.push_back(makeStmt(Declare{shared, nullptr, Storage::Shared}, location));
    context.diagnostics.explain(
        location, llvm::formatv("cuda: '{0}' takes {1} bytes of shared memory as '{2}'", name,
                                bytes, toString(type)));
    return shared;
  }

  /// Reads whose boxes touch or overlap share one.
  static std::vector<Box> groupBoxes(const std::vector<ArrayRead> &reads) {
    std::vector<Box> groups;
    for (const ArrayRead &read : reads) {
      if (!read.box)
        continue;
      auto near = llvm::find_if(groups, [&](const Box &group) {
        auto both = group.unite(*read.box);
        return both && both->volume() <= group.volume() + read.box->volume();
      });
      if (near == groups.end())
        groups.push_back(*read.box);
      else
        *near = *near->unite(*read.box);
    }
    return groups;
  }

  /// A warp that walks down a column meets one bank of memory unless rows have an odd length.
  bool walksDownColumns(const std::vector<ArrayRead> &reads, const Box &box) const {
    return llvm::any_of(reads, [&](const ArrayRead &read) {
      auto followsWarp = [&](const Polynomial &coordinate) {
        return coordinate.coefficientOf(axes.back().loop.counter) != Polynomial(0);
      };
      return read.box && box.contains(*read.box) &&
             llvm::any_of(llvm::drop_end(read.coordinates), followsWarp);
    });
  }

  void planCache(const Variable &array, const Location &location, Block &region,
                 const BlockScope &scope, std::vector<Window> &windows) {
    std::vector<ArrayRead> reads = scope.readsOf(array, region, true);
    std::vector<Box> groups = groupBoxes(reads);
    if (reads.empty())
      refuse("cache", location, "the loop does not read '" + array->name + "' by name");
    else if (groups.empty())
      refuse("cache", location,
             "what a block reads through '" + toString(reads.front().element) +
                 "' is not a box of fixed size; tile the loops that it sweeps");
    for (const Box &box : groups) {
      std::vector<int64_t> extents = box.extents;
      if (walksDownColumns(reads, box))
        extents.back() |= 1;
      if (Variable shared = declareShared(array->name + "_shared", innermostElement(array->type),
                                          extents, "cache", location))
        windows.push_back({array, box, shared});
    }
    region = redirect(region, array, reads, windows, [&](const ArrayRead &missed) {
      context.diagnostics.explain(missed.element->location, "cuda: '" + toString(missed.element) +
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

  Block fill(const std::vector<Window> &windows) const {
    if (windows.empty())
      return {};
    Block copies{makeStmt(Barrier{})};
    std::vector<Expr> fit;
    Block whole;
    Block clipped;
    int64_t threads = threadsPerBlock(axes);
    for (const Window &window : windows) {
      Expr size = context.sizeOf(window.array);
      Expr corner = declareAs(window.array->name + "_corner", window.corner(), copies);
      fit.push_back(window.liesWithin(corner, size));
      whole.push_back(window.copyLoop(corner, thread, threads, nullptr, context.ids));
      clipped.push_back(window.copyLoop(corner, thread, threads, size, context.ids));
    }
    // With no branch between them, all the loads can be in flight at once.
    append(copies, guard(allOf(fit), whole, clipped));
    copies.push_back(makeStmt(Barrier{}));
    return copies;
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
    return fill({window});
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
  Expr thread;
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
  return Stager(body, axes, plan, thread, context, declarations)
      .stage(body, scope, plan.axes.front().loop, true);
}

} // namespace hmppc::lower
