#include "hmppc/Driver/Pipeline.h"

#include "hmppc/Analysis/Effects.h"
#include "hmppc/Analysis/ParameterUses.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Verify.h"
#include "hmppc/Lower/Lower.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::driver {

using namespace ir;

namespace {

constexpr llvm::StringLiteral passes[] = {"import", "inline", "normalise", "schedule", "lower"};

/// A GPU's thread has no stack on which a helper could make an array of unknown size.
std::optional<Refusal> findUnfitHelper(const Block &body) {
  std::optional<Refusal> refusal;
  walkExprs(body, [&](const Expr &expr) {
    const auto *call = expr->as<Call>();
    if (refusal || !call)
      return;
    if (analysis::declaresLargeVariable(call->callee->body))
      refusal = {expr->location, "'" + call->callee->name +
                                     "' declares an array that is too large for a thread of a GPU"};
    else
      refusal = findUnfitHelper(call->callee->body);
  });
  return refusal;
}

/// A helper that is not inlined runs as written, within one thread.
void warnOfHelperDirectives(const Block &body, Diagnostics &diagnostics) {
  walkExprs(body, [&](const Expr &expr) {
    const auto *call = expr->as<Call>();
    if (!call)
      return;
    walk(call->callee->body, [&](const Stmt &stmt) {
      const auto *loop = stmt->as<For>();
      for (const Request &request : loop ? loop->requests : std::vector<Request>())
        if (!request.as<request::NoParallel>())
          diagnostics.warn(Warning::IgnoredDirective, request.location,
                           "this directive is not applied: '" + call->callee->name +
                               "' is called within an expression; assign its value to a variable");
    });
    warnOfHelperDirectives(call->callee->body, diagnostics);
  });
}

class Pipeline {
public:
  Pipeline(const PipelineOptions &options, Diagnostics &diagnostics, llvm::raw_ostream &listing)
      : options(options), diagnostics(diagnostics), listing(listing) {}

  Function normalise(Function function) const {
    finish("import", function);
    transform::inlineHelpers(function);
    finish("inline", function);
    transform::normaliseLoops(function);
    // The first round frees the arrays that only pointers named, for the second to privatise.
    for (int round = 0; round < 2; ++round) {
      transform::removeDeadCode(function);
      transform::privatise(function);
      transform::narrowScopes(function);
      transform::forwardCopies(function);
    }
    transform::removeDeadCode(function);
    finish("normalise", function);
    return function;
  }

  /// The entry function for `target`. If its schedule rests on assumptions, it tests them and keeps
  /// a version that needs none.
  Function compile(const Function &function, Target target) const {
    schedule::ScheduledCode code =
        schedule::scheduleCodelet(function, {target, options.automatic}, diagnostics);
    Function entry = function;
    entry.body = code.body;
    finish("schedule", entry, target);
    print(function, target, code.schedule);
    entry.body = lower(function, code, target, diagnostics);
    if (!code.assumptions.conditions.empty())
      addSafeVersion(entry, function, code, target);
    finish("lower", entry, target);
    return entry;
  }

private:
  void addSafeVersion(Function &entry, Function function, const schedule::ScheduledCode &fast,
                      Target target) const {
    Diagnostics muted(llvm::nulls(), {});
    LoopIds ids(entry.body);
    function.body = clone(function.body, {}, ids);
    // Without the assumptions, a directive that was found wrong might look merely unprovable.
    analysis::Trust trust{.inParameters = false,
                          .inDirectives = !fast.assumptions.hasWrongDirective};
    schedule::ScheduledCode safe =
        schedule::scheduleCodelet(function, {target, options.automatic, trust}, muted);
    if (toString(safe.schedule) == toString(fast.schedule))
      return;
    Expr holds = allOf(fast.assumptions.conditions);
    diagnostics.explain(function.location,
                        nameOf(target) + ": this schedule needs '" + toString(holds) +
                            "', which each call tests; a slower one serves otherwise");
    entry.body = guard(holds, entry.body, lower(function, safe, target, muted));
  }

  static Block lower(const Function &function, const schedule::ScheduledCode &code, Target target,
                     Diagnostics &diagnostics) {
    return target == Target::Cpu ? lower::lowerForCpu(code)
                                 : lower::lowerForGpu(function, code, diagnostics);
  }

  void print(const Function &function, Target target, const schedule::Schedule &schedule) const {
    if (options.printSchedule)
      listing << "schedule of " << function.name << " for " << nameOf(target) << '\n'
              << toString(schedule);
  }

  void finish(llvm::StringRef pass, const Function &function,
              std::optional<Target> target = {}) const {
    if (llvm::is_contained(options.dumpAfter, pass))
      listing << "// after " << pass << (target ? " for " + nameOf(*target).str() : "") << '\n'
              << toString(function);
    verify(function, pass);
  }

  const PipelineOptions &options;
  Diagnostics &diagnostics;
  llvm::raw_ostream &listing;
};

} // namespace

llvm::ArrayRef<llvm::StringLiteral> passNames() {
  return passes;
}

std::variant<CompiledCodelet, Refusal> compileCodelet(const Function &codelet, bool forGpu,
                                                      const PipelineOptions &options,
                                                      Diagnostics &diagnostics,
                                                      llvm::raw_ostream &listing) {
  Pipeline pipeline(options, diagnostics, listing);
  Function function = pipeline.normalise(codelet);
  warnOfHelperDirectives(function.body, diagnostics);
  CompiledCodelet compiled{.uses = analysis::parameterUses(function)};
  if (forGpu) {
    if (auto refusal = findUnfitHelper(function.body))
      return *refusal;
    compiled.gpuEntry = pipeline.compile(function, Target::Cuda);
  }
  compiled.cpuEntry = pipeline.compile(function, Target::Cpu);
  for (auto [parameter, use] : llvm::zip(compiled.cpuEntry.parameters, compiled.uses)) {
    parameter.isRestrict = parameter.variable->type->isPointer();
    parameter.isReadOnly = parameter.isRestrict && !use.isWritten;
  }
  return compiled;
}

} // namespace hmppc::driver
