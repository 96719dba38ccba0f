#include "Binding.h"

#include "BindCxx.h"

namespace hmppc::frontend {

using directive::HostDirective;
using directive::HostKind;

std::vector<const PlacedDirective *> Binding::directivesOf(llvm::ArrayRef<HostKind> kinds) const {
  std::vector<const PlacedDirective *> found;
  for (const PlacedDirective &placed : log.directives)
    if (placed.parsed.host && llvm::is_contained(kinds, placed.parsed.host->kind) &&
        !dropped.contains(&placed))
      found.push_back(&placed);
  return found;
}

void Binding::failOnCode(const PlacedDirective &placed, const Location &location,
                         const llvm::Twine &message) const {
  diagnostics.error(location, message);
  const Outline::Function *function = outline.functionAround(placed.nextToken);
  if (std::optional<Refusal> error = outline.errorBehind(*function->declaration))
    diagnostics.note(error->location, "this may be the cause: " + error->reason);
}

const StatementPlace *Binding::placeOf(const PlacedDirective &placed) const {
  const HostDirective &directive = *placed.parsed.host;
  std::string keyword = inQuotes(directive::keywordOf(directive.kind));
  const Outline::Function *function = outline.functionAround(placed.nextToken);
  if (!function) {
    diagnostics.error(directive.location, keyword + " must stand inside a function");
    return nullptr;
  }
  for (const Label &label : program.labels) {
    bool isInRegion = label.region && label.regionDirective->pragma < placed.pragma &&
                      placed.nextToken <= label.regionEnd;
    if (!isInRegion && label.signature.definition != function->declaration)
      continue;
    diagnostics.error(directive.location,
                      keyword + " cannot stand inside " +
                          (isInRegion ? "a region" : "the codelet " + inQuotes(function->name)));
    return nullptr;
  }
  const StatementPlace *statement = outline.statementAt(placed.nextToken);
  if (!statement)
    failOnCode(placed, directive.location, keyword + " must stand where a statement can begin");
  return statement;
}

std::string inQuotes(llvm::StringRef text) {
  return ("'" + text + "'").str();
}

std::string describeLabel(llvm::StringRef name) {
  return name.empty() ? "the empty label" : "the label " + inQuotes(name);
}

const Location &placeOfLabel(const HostDirective &directive) {
  return directive.label.text.empty() ? directive.location : directive.label.location;
}

HostProgram bindDirectives(const TokenLog &log, const Outline &outline, const Defaults &defaults,
                           Diagnostics &diagnostics) {
  Binding binding{log, outline, defaults, diagnostics};
  binding.program.callsOtherFiles = outline.callsOtherFiles();
  for (auto step :
       {dropUnfitDirectives, bindGroups, bindResidents, bindLabels, bindMaps, bindActions}) {
    step(binding);
    if (diagnostics.hasErrors())
      return {};
  }
  return std::move(binding.program);
}

} // namespace hmppc::frontend
