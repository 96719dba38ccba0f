#include "hmppc/Frontend/Reports.h"

namespace hmppc::frontend {

void refuse(const Location &location, const llvm::Twine &cause, const llvm::Twine &remedy) {
  throw Refusal{location, (cause + "; " + remedy).str()};
}

void report(const directive::Parsed &parsed, Diagnostics &diagnostics) {
  if (parsed.syntaxError)
    diagnostics.error(parsed.syntaxError->location, parsed.syntaxError->reason);
  for (const directive::Name &target : parsed.retiredTargets)
    diagnostics.warn(Warning::RetiredTarget, target.location,
                     "the target '" + target.text + "' is retired, and is passed over");
}

} // namespace hmppc::frontend
