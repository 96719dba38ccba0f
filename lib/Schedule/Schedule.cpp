#include "hmppc/Schedule/Schedule.h"

#include "Sizes.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

namespace hmppc::schedule {

using namespace ir;

namespace {

void print(llvm::raw_ostream &out, const Unrolling &unrolling) {
  if (unrolling.factor == 1)
    return;
  static constexpr const char *tails[] = {"remainder", "guarded", "noremainder"};
  const UnrollOptions &options = unrolling.options;
  out << ", unroll " << unrolling.factor;
  out << (options.layout == UnrollLayout::Split ? " split " : " contiguous ");
  out << tails[static_cast<size_t>(options.tail)];
  if (options.jamLevels > 0)
    out << " jam";
  if (options.jamLevels > 0 && options.jamLevels != UnrollOptions::allLevels)
    out << '(' << options.jamLevels << ')';
}

std::string spell(const std::vector<Reduction> &reductions, const std::string &before,
                  const std::string &after) {
  static constexpr const char *operators[] = {"+", "*", "min", "max", "&", "|", "^", "&&", "||"};
  std::string text;
  for (const Reduction &reduction : reductions)
    text += before + "reduce " + operators[static_cast<size_t>(reduction.op)] + ":" +
            reduction.variable->name + after;
  return text;
}

std::string describe(const Tiles &tiles, const NestPlan &nest) {
  std::string text = llvm::formatv(
      "tiles of {0}x{1} over {2} and {3}, {4}x{5} in a thread's registers", tiles.rows.tile,
      tiles.columns.tile, nest.axes[tiles.rows.axis].name, nest.axes[tiles.columns.axis].name,
      tiles.rows.registers, tiles.columns.registers);
  if (tiles.stages > 1)
    text += llvm::formatv(", {0} stages of depth {1}", tiles.stages, tiles.depth);
  return text + (tiles.parts ? ", with the sum cut into parts" : "") +
         (tiles.usesMatrixUnits ? ", on the matrix units" : "") +
         (tiles.usesVectors ? ", in aligned vectors" : "");
}

std::string describe(const Sweep &sweep, const NestPlan &nest) {
  std::vector<std::string> parts;
  if (sweep.width > 1)
    parts.push_back(
        llvm::formatv("aligned vectors of {0} along {1}", sweep.width, nest.axes.back().name));
  if (sweep.marchAxis)
    parts.push_back("a register window along " + nest.axes[*sweep.marchAxis].name + " (" +
                    std::to_string(sweep.unrolling) + " rows at a time)");
  return llvm::join(parts, " and ");
}

std::string describe(const Transposition &turn, const NestPlan &nest) {
  return llvm::formatv("a transposition of {0} and {1} in shared tiles of {2}x{2}",
                       nest.axes[turn.rowAxis].name, nest.axes[turn.columnAxis].name, turn.tile);
}

std::string describe(const Teams &teams, const NestPlan &) {
  static constexpr const char *layouts[] = {"a warp", "a block", "a column of a block",
                                            "a single block"};
  std::vector<std::string> loops;
  for (const SharedLoop &loop : teams.loops)
    loops.push_back(loop.name + spell(loop.reductions, " (", ")"));
  std::string columns = teams.columns > 1 ? " of " + std::to_string(teams.columns) : "";
  return layouts[static_cast<size_t>(teams.layout)] + columns + " to share " +
         llvm::join(loops, ", ");
}

std::string describe(const Strips &strips, const NestPlan &nest) {
  return llvm::formatv("strips of {0} along {1}, innermost", strips.length, nest.axes.back().name);
}

std::string describe(const Segments &segments, const NestPlan &) {
  return std::string(segments.isScan ? "segments that scan " : "segments that reduce ") +
         llvm::join(segments.folds, ", ");
}

std::string describe(const Rows &rows, const NestPlan &) {
  return "equal shares of the terms of " + rows.name + ", for " + llvm::join(rows.folds, ", ");
}

void print(llvm::raw_ostream &out, const NestPlan &nest, size_t number) {
  out << "  nest " << number << " at line " << nest.location.line << '\n';
  for (auto [position, axis] : llvm::enumerate(nest.axes)) {
    out << "    " << axis.name << ": ";
    if (axis.threads == 0)
      out << "all threads";
    else
      out << "XYZ"[nest.axes.size() - 1 - position] << ", " << axis.threads << " threads";
    print(out, axis.unrolling);
    out << '\n';
  }
  out << spell(nest.reductions, "    ", "\n");
  for (const Variant &variant : nest.variants)
    out << "    " << describe(variant, nest) << '\n';
  if (nest.isWorthThreads)
    out << "    one thread, unless " << ir::toString(nest.isWorthThreads) << '\n';
  for (const Staging &staging : nest.stagings) {
    if (const auto *scratch = staging.request.as<request::Scratch>())
      out << "    scratch " << scratch->name << '\n';
    if (const auto *cache = staging.request.as<request::Cache>())
      for (const Variable &array : cache->arrays)
        out << "    cache " << array->name << '\n';
    if (const auto *pipeline = staging.request.as<request::Pipeline>())
      out << "    pipeline " << pipeline->stages << '\n';
  }
  static constexpr const char *edges[] = {"all blocks are full", "a partial block runs apart",
                                          "a partial block runs in one thread"};
  if (nest.cooperation)
    out << "    threads meet; " << edges[static_cast<size_t>(nest.cooperation->edge)] << '\n';
  if (nest.mostRegisters > 0)
    out << "    registers " << nest.mostRegisters << '\n';
}

} // namespace

const NestPlan *Schedule::nestAt(const Stmt &stmt) const {
  const auto *loop = stmt->as<For>();
  auto found = llvm::find_if(
      nests, [&](const NestPlan &nest) { return loop && nest.axes.front().loop == loop->id; });
  return found == nests.end() ? nullptr : &*found;
}

bool Schedule::holdsNest(const Stmt &root) const {
  bool found = false;
  walk({root}, [&](const Stmt &stmt) { found |= nestAt(stmt) != nullptr; });
  return found;
}

const InnerPlan *Schedule::innerPlanOf(const Stmt &stmt) const {
  const auto *loop = stmt->as<For>();
  auto found = llvm::find_if(innerLoops,
                             [&](const InnerPlan &plan) { return loop && plan.loop == loop->id; });
  return found == innerLoops.end() ? nullptr : &*found;
}

std::optional<FirstNest> Schedule::firstNestIn(const Stmt &loop) const {
  std::optional<FirstNest> first;
  unsigned loops = 0;
  walk({loop}, [&](const Stmt &inner) {
    if (!first && nestAt(inner))
      first = {inner->as<For>()->id, loops};
    loops += inner->is<For>() || inner->is<While>();
  });
  return first;
}

const Persistence *Schedule::persistenceOf(const Stmt &stmt) const {
  if (!stmt->is<For>() && !stmt->is<While>())
    return nullptr;
  std::optional<FirstNest> firstNest = firstNestIn(stmt);
  auto found = llvm::find_if(persistentLoops, [&](const Persistence &plan) {
    return plan.firstNest == firstNest && plan.location.line == stmt->location.line &&
           plan.location.column == stmt->location.column;
  });
  return found == persistentLoops.end() ? nullptr : &*found;
}

std::string describe(const Variant &variant, const NestPlan &nest) {
  std::string text =
      std::visit([&](const auto &shape) { return describe(shape, nest); }, variant.shape);
  return constantValue(variant.pays) ? text : text + ", if " + ir::toString(variant.pays);
}

std::string stagingOf(const Variant &variant) {
  static constexpr const char *layouts[] = {"warps", "blocks", "columns-", "one-block"};
  if (const auto *tiles = std::get_if<Tiles>(&variant.shape))
    return llvm::formatv("tiles-{0}x{1}{2}", tiles->rows.tile, tiles->columns.tile,
                         tiles->parts ? "-split" : "");
  if (const auto *sweep = std::get_if<Sweep>(&variant.shape))
    return !sweep->marchAxis ? "vectors" : sweep->width > 1 ? "aligned-window" : "window";
  if (const auto *teams = std::get_if<Teams>(&variant.shape))
    return layouts[static_cast<size_t>(teams->layout)] +
           (teams->columns > 1 ? std::to_string(teams->columns) : "");
  return std::holds_alternative<Transposition>(variant.shape) ? "transposition" : "segments";
}

Expr Variant::condition() const {
  return applies ? conjunction({pays, applies}) : pays;
}

std::string toString(const Schedule &schedule) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const Rewrite &rewrite : schedule.rewrites)
    out << "  " << rewrite.name << ' ' << llvm::join(rewrite.operands, ", ") << " (line "
        << rewrite.location.line << ", "
        << (rewrite.author == Author::Directive ? "directive" : "planner") << ")\n";
  for (auto [position, nest] : llvm::enumerate(schedule.nests))
    print(out, nest, position + 1);
  for (const InnerPlan &plan : schedule.innerLoops) {
    out << "  inner loop " << plan.name << ": " << (plan.isVector ? "vector" : "serial");
    print(out, plan.unrolling);
    out << spell(plan.reductions, ", ", "") << '\n';
  }
  for (const Persistence &plan : schedule.persistentLoops)
    out << "  loop at line " << plan.location.line << ": one kernel of "
        << ir::toString(plan.blocks) << " blocks, if " << ir::toString(plan.condition) << '\n';
  return text;
}

} // namespace hmppc::schedule
