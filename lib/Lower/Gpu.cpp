#include "Coalesce.h"
#include "GpuNests.h"
#include "HostCalls.h"
#include "Launcher.h"
#include "Persistent.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"
#include "hmppc/IR/Jumps.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Lower/Lower.h"
#include "hmppc/Transform/Jumps.h"

#include <llvm/Support/SaveAndRestore.h>

#include <functional>

namespace hmppc::lower {

using namespace ir;

namespace {

/// The header of a loop that the host steers may need kernels of its own, so it joins the body.
Block unfoldSteeredLoops(const Block &block, const Placement &placement) {
  Block result;
  for (const Segment &segment : placement.segment(block)) {
    if (segment.kind != Segment::Kind::Control) {
      append(result, segment.statements);
      continue;
    }
    Stmt stmt = mapBlocks(segment.statements.front(),
                          [&](const Block &inner) { return unfoldSteeredLoops(inner, placement); });
    const auto *loop = stmt->as<While>();
    bool hasHeader = loop && (!constantValue(loop->condition) || !loop->advance.empty());
    append(result, hasHeader ? transform::unfoldHeader(stmt) : Block{stmt});
  }
  return result;
}

/// A loop that a `return` leaves would else be steered by the host, with launches in each
/// iteration.
Block keepLoopsWhole(const Block &body, const schedule::Schedule &schedule) {
  const GotoCounts gotos = countGotos(body);
  LoopIds ids(body);
  std::function<Block(const Block &)> within = [&](const Block &block) {
    Block result;
    for (const Stmt &stmt : block) {
      if (schedule.nestAt(stmt))
        result.push_back(stmt);
      else if (stmt->is<While>() && !schedule.holdsNest(stmt) && !isEnteredByJump({stmt}, gotos))
        append(result, transform::withDeferredExits(stmt, ids));
      else
        result.push_back(mapBlocks(stmt, within));
    }
    return result;
  };
  return gotos.empty() ? body : within(body);
}

class GpuLowering {
public:
  GpuLowering(const Function &codelet, const schedule::Schedule &schedule, Diagnostics &diagnostics)
      : launcher(codelet, schedule, diagnostics) {}

  Block run() {
    Block lowered = lower(launcher.codelet.body);
    append(launcher.prologue, lowered);
    return simplify(launcher.prologue);
  }

private:
  Block lower(const Block &block) {
    Block out;
    for (const Segment &segment : launcher.placement.segment(block)) {
      switch (segment.kind) {
      case Segment::Kind::Host:
        append(out, segment.statements);
        break;
      case Segment::Kind::Serial:
        lowerSerial(segment.statements, out);
        break;
      case Segment::Kind::Nest:
        append(out, launchNest(segment.statements.front(), launcher));
        break;
      case Segment::Kind::Control:
        lowerControl(segment.statements.front(), out);
        break;
      }
    }
    return launcher.isPersistent ? out : coalesceLaunches(out, launcher);
  }

  void lowerSerial(const Block &statements, Block &out) {
    Block kernel;
    for (const Stmt &stmt : statements) {
      const auto *declaration = stmt->as<Declare>();
      if (!declaration || !launcher.placement.isResident(declaration->variable)) {
        kernel.push_back(stmt);
        continue;
      }
      Stmt memory = launcher.relocation.relocate(declaration->variable);
      const Expr &bytes = memory->as<Declare>()->bytes;
      if (constantValue(bytes))
        launcher.prologue.push_back(memory);
      else
        out.push_back(
            mapOperands(memory, [&](const Expr &size) { return launcher.onHost(size, out); }));
      append(kernel, initialise(stmt, launcher.ids));
    }
    if (!kernel.empty())
      out.push_back(launcher.launch({"serial", kernel}, kernel.back()->location, oneBlock()));
  }

  void lowerControl(const Stmt &stmt, Block &out) {
    if (stmt->is<Declare>()) {
      lowerSerial({stmt}, out);
      return;
    }
    if (const Call *call = externalCallIn(stmt)) {
      lowerHostCall(*call, launcher, out);
      return;
    }
    Stmt steered =
        mapOperands(stmt, [&](const Expr &operand) { return launcher.onHost(operand, out); });
    auto lowered = [&] {
      return mapBlocks(steered, [&](const Block &inner) { return lower(inner); });
    };
    Block launches{lowered()};
    const schedule::Persistence *plan =
        launcher.isPersistent ? nullptr : launcher.schedule.persistenceOf(stmt);
    if (!plan) {
      append(out, launches);
      return;
    }
    const llvm::SaveAndRestore inOneKernel(launcher.isPersistent, true);
    const llvm::SaveAndRestore origin(launcher.origin, stmt);
    if (auto together = launchTogether(lowered(), *plan))
      append(out, guard(launcher.withHostValues(plan->condition, out), *together, launches));
    else
      append(out, launches);
  }

  /// The host's variables that the loop changes are the threads' own meanwhile, and come back.
  std::optional<Block> launchTogether(const Stmt &loop, const schedule::Persistence &plan) {
    std::optional<Block> steps = runInOneKernel({loop}, launcher);
    if (!steps) {
      launcher.diagnostics.explain(plan.location,
                                   nameOf(launcher.schedule.card.target) +
                                       ": this loop keeps its launches after all: one of its "
                                       "nests needs memory or blocks of its own");
      return std::nullopt;
    }
    bool usesGrid = false;
    walk({loop}, [&](const Stmt &stmt) {
      usesGrid |= stmt->is<Launch>() && !isOneBlock(*stmt->as<Launch>());
    });
    BuiltKernel kernel{
        "steps", {}, {schedule::fullBlockThreads, 1, 1}, {usesGrid ? plan.blocks : nullptr}, 1};
    kernel.sharesStores = true;
    Substitution own;
    Block stores;
    Block fetches;
    analysis::VariableSet assigned = analysis::assignedVariables(*steps);
    for (const Variable &variable : freeVariables(*steps)) {
      if (!assigned.contains(variable))
        continue;
      own[variable] = declareAs(variable->name, reference(variable), kernel.body);
      Variable last = makeVariable(variable->name + "_last", variable->type);
      launcher.prologue.push_back(launcher.relocation.relocate(last));
      stores.push_back(assign(reference(last), own[variable]));
      append(fetches,
             launcher.relocation.apply({makeStmt(Fetch{variable, addressOf(reference(last))})}));
    }
    append(kernel.body, clone(*steps, own, launcher.ids));
    append(kernel.body, guard(equal(add(blockAlong(0), threadAlong(0)), constant(0)), stores));
    Block out;
    launcher.launchBuilt(kernel, plan.location, out);
    append(out, fetches);
    return out;
  }

  Launcher launcher;
};

} // namespace

Block lowerForGpu(const Function &codelet, const schedule::ScheduledCode &code,
                  Diagnostics &diagnostics) {
  Function unfolded = codelet;
  Block body = keepLoopsWhole(code.body, code.schedule);
  unfolded.body = unfoldSteeredLoops(body, Placement(body, code.schedule));
  return GpuLowering(unfolded, code.schedule, diagnostics).run();
}

} // namespace hmppc::lower
