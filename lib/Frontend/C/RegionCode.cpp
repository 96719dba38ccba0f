#include "Region.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {

using llvm::formatv;

RegionText wrapRegion(const Region &region, const std::string &directive, unsigned number) {
  // A jump inwards would pass over the call to the runtime, so there is none.
  if (region.isEnteredByJump)
    return {"{", " }"};

  std::string copies;
  std::string copiesBack;
  std::string copiesOut; // After the block has run as written, for `HMPP_CHECK` to compare.
  std::vector<std::string> values;
  for (auto [formal, capture] : llvm::zip_first(region.signature.formals, region.captures)) {
    std::string address = "&" + formal.fullName();
    if (capture.kind == Capture::Kind::Extent) {
      address = "HMPPRT_ADDRESS(long){" + capture.value + "}";
    } else if (capture.kind == Capture::Kind::Array || capture.kind == Capture::Kind::Pointer) {
      address = formal.fullName();
    } else if (capture.isCopied && capture.kind == Capture::Kind::Value) {
      address = formatv("HMPPRT_ELEMENTS(__typeof__({0}) const[]){{{0}}", formal.name);
    } else if (capture.isCopied) {
      std::string copy = formatv("hmpp_{0}_{1}", formal.name, number);
      copies += formatv("__typeof__({0}) {1} = {0}; ", formal.name, copy);
      if (!formal.isConstant) {
        copiesBack += formal.name + " = " + copy + "; ";
        copiesOut += " " + copy + " = " + formal.name + ";";
      }
      address = "&" + copy;
    }
    values.push_back(formal.isArray ? "HMPPRT_ELEMENTS(const volatile void *[]){" + address + "}"
                                    : address);
  }

  std::string run = formatv("hmpp_run_{0}", number);
  std::string before =
      formatv("{{ {0}hmpprt_host_run *{2} = __extension__ hmpprt_region({3}, (void *const *)"
              "(__UINTPTR_TYPE__)(HMPPRT_ELEMENTS(const volatile void *[]){{{1}})); "
              "if ({2}) {{",
              copies, values.empty() ? "0" : llvm::join(values, ", "), run, directive);
  std::string end = " hmpprt_end_region(" + run + ");";
  if (region.isLeftByJump) {
    before += formatv(" hmpprt_host_run *hmpp_open_{0} __attribute__((__unused__, "
                      "__cleanup__(hmpp_leave_region))) = {1};",
                      number, run);
    end.clear();
  }
  return {before, copiesOut + end + " }" +
                      (copiesBack.empty() ? "" : " else { " + copiesBack + "}") + " }"};
}

} // namespace hmppc::frontend
