#include "Grammar.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::directive {
namespace {

/// Parsed, but refused. Keep docs/directives.md and docs/loop-directives.md in step.
constexpr llvm::StringLiteral unimplemented[] = {
    // Host directives.
    "'endregion'",
    "a size with bounds",
};

} // namespace

std::optional<Refusal> findUnimplemented(llvm::ArrayRef<Name> features) {
  for (const Name &feature : features)
    if (llvm::is_contained(unimplemented, feature.text))
      return Refusal{feature.location, feature.text + " is not implemented yet"};
  return std::nullopt;
}

} // namespace hmppc::directive
