#include "Reporter.h"

#include "hmppc/IR/Walk.h"

#include <llvm/Support/FileSystem.h>

namespace hmppc::driver {
namespace {

/// With the comment above it. Its name starts a line, or follows its result.
std::string kernelIn(llvm::StringRef source, const std::string &name) {
  const size_t heading =
      std::min(source.find("\n" + name + "("), source.find("void " + name + "("));
  return source
      .slice(source.take_front(heading).rfind("\n\n") + 2, source.find("\n}\n", heading) + 2)
      .str();
}

class UnitDescriber {
public:
  explicit UnitDescriber(const Translation &translation)
      : translation(translation), unit(translation.unit) {}

  report::Codelet describe(const Account &account) {
    report::Codelet described{account.subject, account.location, account.remarks};
    auto code = llvm::find_if(unit.codelets, [&](const emit::CodeletCode &each) {
      return each.symbol == account.symbol;
    });
    if (code == unit.codelets.end() || code->gpuEntries.empty())
      return described;
    const Target dialect = code->gpuEntries.begin()->first;
    described.schedule = account.schedules.at(dialect).schedule;
    std::set<const ir::Function *> seen;
    for (const ir::Function *entry : code->entriesFor(dialect))
      ir::walk(entry->body, [&](const ir::Stmt &stmt) {
        const auto *launch = stmt->as<ir::Launch>();
        if (launch && seen.insert(launch->kernel.get()).second)
          described.kernels.push_back(describe(*launch, *entry, dialect));
      });
    return described;
  }

private:
  report::Kernel describe(const ir::Launch &launch, const ir::Function &entry, Target dialect) {
    if (!sources.contains(dialect)) {
      sources[dialect] =
          dialect == Target::OpenCl ? emit::openClSource(unit) : emit::cudaSource(unit, dialect);
      for (const emit::NamedKernel &kernel : emit::kernelsOf(unit, dialect))
        names[kernel.function.get()] = kernel.name;
    }
    const std::string &name = names.at(launch.kernel.get());
    report::Kernel kernel{name, kernelIn(sources[dialect], name), launch.kernel, entry};
    if (dialect == Target::Cuda && translation.resources.contains(name))
      kernel.resources = translation.resources.at(name);
    return kernel;
  }

  const Translation &translation;
  const emit::Unit &unit;
  std::map<Target, std::string> sources;
  std::map<const ir::Function *, std::string> names;
};

} // namespace

bool Reporter::begin() {
  const Options &options = session.options;
  if (options.reportFile.empty())
    return true;
  for (const std::string &input : session.line.wordsOf({Role::Input}) + Words{options.profileFile})
    if (llvm::sys::fs::equivalent(input, options.reportFile))
      session.diagnostics.error({}, "--report would overwrite the input '" + input + "'");
  if (!options.profileFile.empty())
    if (const std::optional<std::string> text = session.system.read(options.profileFile))
      profile = report::parseProfile(options.profileFile, *text, session.diagnostics);
  return !session.diagnostics.hasErrors();
}

void Reporter::add(const Translation &translation) {
  if (session.options.reportFile.empty())
    return;
  UnitDescriber describer(translation);
  for (const Account &account : translation.accounts)
    codelets.push_back(describer.describe(account));
}

bool Reporter::finish() {
  const std::string &path = session.options.reportFile;
  // A build gives the same options to its links, and to its files that have no directives.
  if (path.empty() || (codelets.empty() && llvm::sys::fs::exists(path)))
    return true;
  return session.system.write(path, report::writePage(codelets, profile));
}

} // namespace hmppc::driver
