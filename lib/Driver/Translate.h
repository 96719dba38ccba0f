#pragma once

#include "DirectiveScan.h"
#include "hmppc/Frontend/TranslationUnit.h"
#include "hmppc/Report/Resources.h"

namespace hmppc::driver {

/// What was done with a codelet, for `--report` and `--suggest`.
struct Account {
  std::string label;
  std::string subject;
  Location location;
  std::optional<Refusal> refusal; ///< Why it stays on the host, or may have to.
  std::vector<Remark> remarks;
  std::string symbol; ///< Of its code, if it has any.
  std::map<Target, schedule::ScheduledCode> schedules;
};

/// What a source file becomes.
struct Translation {
  frontend::HostSources host;
  emit::Unit unit;
  const CompilerFacts *facts = nullptr; ///< Of C or C++.
  const FortranInput *fortran = nullptr;
  bool hasCompensatedSums = false;
  std::vector<Account> accounts;
  std::map<std::string, report::Resources> resources; ///< By kernel, once nvcc has run.
};

/// A mistake in the code itself is best reported on the user's text, before we add any of ours.
bool checkPlainCode(const Source &source, Session &session);

/// Parses the file and compiles its codelets. Nothing after an error, or if no directive of the
/// file has any effect.
std::optional<Translation> translate(const Source &source, Session &session);

} // namespace hmppc::driver
