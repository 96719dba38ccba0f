#include "Rates.h"

#include "Sampler.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>

#include <cmath>
#include <random>

namespace hmppc::report {

using namespace ir;

namespace {

constexpr int rounds = 32;
/// Calls with further sets of arguments add to the time, but not to the rates.
constexpr size_t mostDistinctCalls = 32;

/// Of one launch.
struct Work {
  double bytes = 0;
  double singleOperations = 0;
  double doubleOperations = 0;
};

/// Each lane takes a random iteration of each loop, and stands for all the others. That is exact
/// for rectangles.
class WorkSampler : public Sampler {
public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a page is the same each time.
  WorkSampler(const Kernel &kernel, const Arguments &arguments) : kernel(kernel) {
    for (auto [parameter, value] : llvm::zip_equal(kernel.entry.parameters, arguments)) {
      const Variable &variable = parameter.variable;
      if (variable->type->isPointer()) {
        arrayBytes[variable] = value.value_or(0);
        variables[variable] = {inAllLanes(0), variable};
      } else if (value) {
        variables[variable] = {inAllLanes(*value)};
      }
    }
  }

  Work measure() {
    for (int round = 0; round < rounds; ++round)
      run(kernel.entry.body);
    if (samples == 0)
      return {};
    std::map<std::pair<Variable, bool>, double> busiest;
    bool hasAllArrays = true;
    for (const auto &[site, bytes] : traffic) {
      const Variable &array = std::get<Variable>(site);
      const bool isStore = std::get<bool>(site);
      auto isIt = [&](const Parameter &parameter) {
        return parameter.variable == array && !(isStore && parameter.isReadOnly);
      };
      if (llvm::any_of(kernel.function->parameters, isIt))
        busiest[{array, isStore}] = std::max(busiest[{array, isStore}], bytes / samples);
      else
        hasAllArrays &= isStore;
    }
    Work work;
    for (const auto &[use, bytes] : busiest)
      work.bytes += isCounted ? std::min(bytes, arrayBytes[use.first]) : arrayBytes[use.first];
    // A kernel that only finishes what another has computed lacks some of the inputs.
    if (isCounted && hasAllArrays) {
      work.singleOperations = total.singleOperations / samples;
      work.doubleOperations = total.doubleOperations / samples;
    }
    return work;
  }

private:
  double meanWeight() const { return llvm::sum_of(weights) / sampleLanes; }

  void visitLaunch(const Launch &launch) override {
    if (launch.kernel != kernel.function || !launch.kernel->origin)
      return;
    const llvm::SaveAndRestore counting(isInKernel, true);
    const llvm::SaveAndRestore once(weights, inAllLanes(1));
    run({launch.kernel->origin});
    ++samples;
  }

  void visitLoop(const For &loop) override {
    const llvm::SaveAndRestore outer(weights);
    const Sample trips = evaluate(tripCount(loop));
    Sample counter = evaluate(loop.begin);
    if (trips.values && counter.values) {
      for (auto [value, count, weight] : llvm::zip_equal(*counter.values, *trips.values, weights)) {
        value += loop.step * std::floor(count * std::uniform_real_distribution()(random));
        weight *= std::max(count, 0.0);
      }
    } else {
      counter = {};
      visitUncountedLoop();
    }
    variables[loop.counter] = counter;
    run(loop.body);
  }

  void visitUncountedLoop() override { isCounted &= !isInKernel; }

  /// Where the data decides, both branches count.
  void visitBranches(const If &branch) override {
    const Sample condition = evaluate(branch.condition);
    for (const bool holds : {true, false}) {
      const llvm::SaveAndRestore outer(weights);
      if (condition.values)
        for (auto [value, weight] : llvm::zip_equal(*condition.values, weights))
          weight *= (value != 0) == holds;
      run(holds ? branch.whenTrue : branch.whenFalse);
    }
  }

  void visitOperation(const Expr &operation) override {
    if (isInKernel && operation->type->isFloating() &&
        (operation->is<Binary>() || operation->is<MathCall>()))
      (operation->type->bits == 64 ? total.doubleOperations : total.singleOperations) +=
          meanWeight();
  }

  Sample access(const Expr &place, const Sample &address, int64_t bytes, bool isStore) override {
    if (isInKernel && address.array)
      traffic[{place, address.array, isStore}] += meanWeight() * bytes;
    return {};
  }

  const Kernel &kernel;
  std::map<Variable, double> arrayBytes;
  std::mt19937 random;
  Lanes weights = inAllLanes(1);
  bool isInKernel = false;
  bool isCounted = true;
  int samples = 0;
  Work total;
  std::map<std::tuple<Expr, Variable, bool>, double> traffic;
};

/// The two builds may have run in different folders, so one path need only end in the other.
bool mayBeSameFile(llvm::StringRef one, llvm::StringRef other) {
  namespace path = llvm::sys::path;
  const auto [left, right] =
      std::mismatch(path::rbegin(one), path::rend(one), path::rbegin(other), path::rend(other));
  auto hasEnded = [](const path::reverse_iterator &at, llvm::StringRef whole) {
    return at == path::rend(whole) || *at == "." || *at == "..";
  };
  return hasEnded(left, one) || hasEnded(right, other);
}

bool isLaunchOf(const Kernel &kernel, const Event &event) {
  const Location &location = kernel.function->location;
  return event.category == "kernel" && event.name == kernel.name && event.device != "cpu" &&
         (event.file.empty() || !location.isKnown() || mayBeSameFile(event.file, *location.file));
}

bool usesMatrixUnits(const Function &kernel) {
  bool found = false;
  walk(kernel.body, [&](const Stmt &stmt) {
    found |= stmt->is<Primitive>() && stmt->as<Primitive>()->op == Primitive::Op::MultiplyMatrices;
  });
  return found;
}

} // namespace

Rates ratesOf(const Kernel &kernel, const Profile &profile) {
  const double doubleUnits = usesMatrixUnits(*kernel.function) ? 2 : 1;
  Rates rates;
  double seconds = 0;
  std::map<Arguments, Work> works;
  for (const Event &event : profile.events) {
    if (!isLaunchOf(kernel, event))
      continue;
    ++rates.launches;
    rates.microseconds += event.duration;
    if (!works.contains(event.arguments)) {
      if (works.size() == mostDistinctCalls ||
          event.arguments.size() != kernel.entry.parameters.size())
        continue;
      works[event.arguments] = WorkSampler(kernel, event.arguments).measure();
    }
    const Work &work = works[event.arguments];
    seconds += event.duration / 1e6;
    rates.bytesPerSecond += work.bytes;
    rates.operationsPerSecond += work.singleOperations + work.doubleOperations;
    for (const Ceilings &most : profile.cards) {
      if (most.device != event.device || most.card != event.card)
        continue;
      rates.shareOfMemory += work.bytes / most.bytes;
      rates.shareOfArithmetic += work.singleOperations / most.singleOperations +
                                 work.doubleOperations / (doubleUnits * most.doubleOperations);
    }
  }
  for (double *total : {&rates.bytesPerSecond, &rates.operationsPerSecond, &rates.shareOfMemory,
                        &rates.shareOfArithmetic})
    *total = seconds > 0 ? *total / seconds : 0;
  return rates;
}

} // namespace hmppc::report
