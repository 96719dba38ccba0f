#include "Draft.h"

#include "hmppc/IR/Print.h"

#include <llvm/ADT/StringExtras.h>

namespace hmppc::schedule {

using namespace ir;

void Draft::refuse(const Request &request, llvm::StringRef what,
                   const transform::Objection &objection) const {
  if (what == "parallel" && gridifyLines.contains(request.location.line))
    what = "gridify";
  if (!objection.conflict) {
    diagnostics.warn(Warning::IgnoredDirective, request.location,
                     "'" + what + "' is not applied: " + objection.reason);
    return;
  }
  diagnostics.warn(Warning::IllegalDirective, request.location,
                   "'" + what +
                       "' would change the result, and is not applied: " + objection.reason);
  auto point = [&](const Expr &access, bool writes, llvm::StringRef when) {
    // An access that a rewrite has added has no place of its own.
    diagnostics.note(access->location.line ? access->location : request.location,
                     "'" + ir::toString(access) + "' is " + (writes ? "written" : "read") +
                         " here " + when);
  };
  point(objection.conflict->earlier, objection.conflict->earlierWrites, objection.whenEarlier);
  point(objection.conflict->later, objection.conflict->laterWrites, objection.whenLater);
}

void Draft::explain(const Stmt &loop, const llvm::Twine &message) const {
  // Nothing is said of the loops that the user has not written: their counters have no place.
  if (loopOf(loop).counter->location.line == 0)
    return;
  diagnostics.explain(loop->location, nameOf(options.target) + ": loop '" +
                                          loopOf(loop).counter->name + "' " + message);
}

void Draft::record(Author author, const Stmt &loop, std::string name,
                   std::vector<std::string> operands) {
  explain(loop, "is rewritten by '" + name + " " + llvm::join(operands, ", ") + "', " +
                    (author == Author::Directive ? "as asked" : "the planner's choice"));
  schedule.rewrites.push_back({author, loop->location, std::move(name), std::move(operands)});
}

std::vector<std::string> counterNames(const Band &band) {
  std::vector<std::string> names;
  for (const Stmt &loop : band)
    names.push_back(loopOf(loop).counter->name);
  return names;
}

} // namespace hmppc::schedule
