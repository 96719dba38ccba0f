#include "hmppc/Schedule/Schedule.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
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

void print(llvm::raw_ostream &out, const NestPlan &nest) {
  static constexpr const char *operators[] = {"+", "*", "min", "max", "&", "|", "^", "&&", "||"};
  out << "  nest at line " << nest.location.line << '\n';
  for (auto [position, axis] : llvm::enumerate(nest.axes)) {
    out << "    " << axis.name << ": ";
    if (axis.threads == 0)
      out << "all threads";
    else
      out << "XYZ"[nest.axes.size() - 1 - position] << ", " << axis.threads << " threads";
    print(out, axis.unrolling);
    out << '\n';
  }
  for (const Reduction &reduction : nest.reductions)
    out << "    reduce " << operators[static_cast<size_t>(reduction.op)] << ':'
        << reduction.variable->name << '\n';
  for (const Staging &staging : nest.stagings) {
    if (const auto *scratch = staging.request.as<request::Scratch>())
      out << "    scratch " << scratch->name << '\n';
    if (const auto *cache = staging.request.as<request::Cache>())
      for (const Variable &array : cache->arrays)
        out << "    cache " << array->name << '\n';
  }
}

} // namespace

const NestPlan *Schedule::nestAt(const Stmt &stmt) const {
  const auto *loop = stmt->as<For>();
  auto found = llvm::find_if(
      nests, [&](const NestPlan &nest) { return loop && nest.axes.front().loop == loop->id; });
  return found == nests.end() ? nullptr : &*found;
}

const InnerPlan *Schedule::innerPlanOf(const Stmt &stmt) const {
  const auto *loop = stmt->as<For>();
  auto found = llvm::find_if(innerLoops,
                             [&](const InnerPlan &plan) { return loop && plan.loop == loop->id; });
  return found == innerLoops.end() ? nullptr : &*found;
}

std::string toString(const Schedule &schedule) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const Rewrite &rewrite : schedule.rewrites)
    out << "  " << rewrite.name << ' ' << llvm::join(rewrite.operands, ", ") << " (line "
        << rewrite.location.line << ", "
        << (rewrite.author == Author::Directive ? "directive" : "planner") << ")\n";
  for (const NestPlan &nest : schedule.nests)
    print(out, nest);
  for (const InnerPlan &plan : schedule.innerLoops) {
    out << "  inner loop " << plan.name << ": " << (plan.isVector ? "vector" : "serial");
    print(out, plan.unrolling);
    out << '\n';
  }
  return text;
}

} // namespace hmppc::schedule
