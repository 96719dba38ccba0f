#include "Sectors.h"

#include "Sampler.h"
#include "hmppc/IR/Print.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <cmath>
#include <map>
#include <set>

namespace hmppc::report {

using namespace ir;

namespace {

class WarpSampler : public Sampler {
public:
  explicit WarpSampler(const Function &kernel) : kernel(kernel) {}

  std::vector<WarpAccess> accesses;

private:
  Sample unset() override { return {inAllLanes(assumedSize)}; }

  void visitLoop(const For &loop) override {
    variables[loop.counter] = evaluate(loop.begin);
    evaluate(loop.end);
    run(loop.body);
  }

  void visitLaunch(const Launch &launch) override {
    if (launch.kernel.get() != &kernel || !accesses.empty())
      return;
    for (auto [parameter, argument] : llvm::zip_equal(kernel.parameters, launch.arguments)) {
      const Variable &variable = parameter.variable;
      const Sample given = evaluate(argument);
      if (variable->type->isPointer())
        variables[variable] = {inAllLanes(0), parameter.constantBytes > 0 ? nullptr : variable};
      else
        variables[variable] = given.values ? given : unset();
    }
    isInKernel = true;
    run(kernel.body);
    isInKernel = false;
  }

  Sample coordinate(const Coordinate &coordinate) override {
    if (coordinate.of != Coordinate::Of::Thread)
      return coordinate.of == Coordinate::Of::Block ? Sample{inAllLanes(1)} : unset();
    const auto [x, y, z] = *kernel.blockShape;
    const std::array<int64_t, 3> below = {1, x, x * y};
    Lanes ranks;
    for (auto [lane, rank] : llvm::enumerate(ranks))
      rank = static_cast<int64_t>(lane) / below[coordinate.axis] %
             (*kernel.blockShape)[coordinate.axis];
    return {ranks};
  }

  Sample access(const Expr &place, const Sample &address, int64_t bytes, bool isStore) override {
    if (isInKernel && address.array)
      note(measure(place, address, bytes, isStore));
    // What all lanes load from one address is some one number.
    return address.values && llvm::all_equal(*address.values) ? Sample{inAllLanes(0)} : Sample();
  }

  WarpAccess measure(const Expr &place, const Sample &address, int64_t bytes, bool isStore) {
    WarpAccess measured{address.array->name, toString(place), place->location, isStore, bytes};
    if (!address.values)
      return measured;
    const std::set<double> starts(address.values->begin(), address.values->end());
    std::set<double> sectors;
    for (const double start : starts)
      for (int64_t offset = 0; offset < bytes; offset += sectorBytes)
        sectors.insert(std::floor((start + offset) / sectorBytes));
    measured.sectors = std::ssize(sectors);
    measured.wantedBytes = std::ssize(starts) * bytes;
    if (isStore)
      return measured;
    std::set<double> &known = fetched[address.array];
    auto isKnown = [&](double sector) { return known.contains(sector); };
    if (measured.isCoalesced())
      known.merge(sectors);
    else
      measured.isCached = 4 * llvm::count_if(sectors, isKnown) >= 3 * measured.sectors;
    return measured;
  }

  void note(const WarpAccess &access) {
    auto key = [](const WarpAccess &each) {
      return std::tie(each.array, each.location.line, each.isStore, each.laneBytes, each.sectors,
                      each.wantedBytes, each.isCached);
    };
    auto known =
        llvm::find_if(accesses, [&](const WarpAccess &each) { return key(each) == key(access); });
    if (known == accesses.end())
      accesses.push_back(access);
    else
      ++known->count;
  }

  const Function &kernel;
  bool isInKernel = false;
  std::map<Variable, std::set<double>> fetched; ///< The sectors of coalesced loads.
};

} // namespace

bool WarpAccess::isCoalesced() const {
  // A run that starts within a sector takes one more.
  return sectors <= llvm::divideCeilSigned(wantedBytes * 5 / 4, sectorBytes) + 1;
}

std::vector<WarpAccess> warpAccessesOf(const Kernel &kernel) {
  WarpSampler sampler(*kernel.function);
  sampler.run(kernel.entry.body);
  return sampler.accesses;
}

} // namespace hmppc::report
