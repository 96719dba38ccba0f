#include "Grammar.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::directive {
namespace {

/// Parsed, but refused. Keep docs/directives.md in step.
constexpr llvm::StringLiteral unimplemented[] = {
    // Host directives.
    "'group'",
    "'map'",
    "'mapbyname'",
    "'resident'",
    "'region'",
    "'endregion'",
    "'free'",
    // Their clauses and properties.
    "'cond'",
    "'device'",
    "'data'",
    "'section'",
    "'mirror'",
    "'const'",
    "'noupdate'",
    "'pinned'",
    "'transfer=auto'",
    "'transfer=atfirstcall'",
    "a size with bounds",
    "a member of an argument",
    "an argument of another label",
    // Loop directives.
    "'fullunroll'",
    "'distribute'",
    "'cut'",
    "'fuse'",
    "'pipeline'",
    "'grid shared'",
    "'grid barrier'",
    "'constantmemory'",
    "'set'",
    "'atomic'",
    "'registers'",
    "'native'",
    "'compensated'",
};

} // namespace

std::optional<Refusal> findUnimplemented(llvm::ArrayRef<Name> features) {
  for (const Name &feature : features)
    if (llvm::is_contained(unimplemented, feature.text))
      return Refusal{feature.location, feature.text + " is not implemented yet"};
  return std::nullopt;
}

} // namespace hmppc::directive
