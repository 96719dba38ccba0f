#include "Analyse.h"
#include "HostCode.h"
#include "Modules.h"
#include "hmppc/Frontend/Fortran.h"
#include "hmppc/Frontend/Reports.h"

namespace hmppc::fortran {
namespace {

class FortranUnit : public frontend::TranslationUnit {
public:
  FortranUnit(std::string symbol, const Dialect &dialect)
      : symbol(std::move(symbol)), dialect(dialect) {}

  const std::vector<frontend::Codelet> &codelets() const override { return defined; }
  bool isSuspect() const override { return false; }

  frontend::HostSources
  rewriteHost(const std::vector<frontend::CodeletOutcome> &outcomes) const override {
    return HostCode(program, host, symbol, dialect).write(outcomes);
  }

  void addCodelet(const Label &label) {
    frontend::Codelet codelet{.label = label.name,
                              .location = label.location,
                              .body = label.imported.body,
                              .isRegion = label.code.isRegion,
                              .sharesBuffers = !label.group.empty()};
    if (auto group = host.groups.find(label.group);
        group != host.groups.end() && group->second.directive)
      codelet.targets = group->second.directive->targets;
    for (const directive::HostDirective *directive : label.directives)
      if (!directive->targets.empty())
        codelet.targets = directive->targets;
    for (auto [index, parameter] : llvm::enumerate(label.imported.parameters)) {
      const directive::ArgumentProperties &properties = label.properties[index];
      codelet.sharesBuffers |= properties.isMirror == true;
      // A callsite may yet tell the size of its actual.
      if (label.code.isRegion && parameter.isArray() && !parameter.extents.back() &&
          properties.size.empty())
        codelet.unsized.push_back(
            {index,
             {label.location, "the size of '" + parameter.name + "' is not known; add args[" +
                                  parameter.name + "].size={...} to the region directive"}});
    }
    defined.push_back(std::move(codelet));
  }

  Program program;
  std::deque<Directive> directives;
  HostProgram host;

private:
  std::string symbol;
  Dialect dialect;
  std::vector<frontend::Codelet> defined;
};

} // namespace

std::unique_ptr<frontend::TranslationUnit>
parse(const SourceText &source, const std::string &symbol, const Environment &environment,
      const frontend::Defaults &defaults, Diagnostics &diagnostics) {
  auto unit = std::make_unique<FortranUnit>(symbol, environment.dialect);
  Program &program = unit->program;
  program.sources = withUsedModules(source, environment);
  unit->directives = readDirectives(program);
  Location first;
  for (const Directive &directive : llvm::reverse(unit->directives))
    if (program.isInOwnFile(directive.position))
      first = program.locate(directive.position);
  for (const Directive &directive : unit->directives)
    if (program.isInOwnFile(directive.position))
      frontend::report(directive.parsed, diagnostics);
  if (diagnostics.hasErrors())
    return nullptr;
  if (const std::optional<Refusal> fault = analyse(program, environment)) {
    diagnostics.error(fault->location.isKnown() ? fault->location : first, fault->reason);
    return nullptr;
  }
  placeDirectives(program, unit->directives, diagnostics);
  unit->host = bindDirectives(program, unit->directives, defaults, diagnostics);
  if (diagnostics.hasErrors())
    return nullptr;
  for (const Label &label : unit->host.labels)
    if (label.isDefinedHere)
      unit->addCodelet(label);
  return unit;
}

} // namespace hmppc::fortran
