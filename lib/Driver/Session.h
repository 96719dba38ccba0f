#pragma once

#include "CompilerLine.h"
#include "Options.h"
#include "System.h"

#include <map>

namespace hmppc::driver {

/// What the user's compiler says of itself under the user's options.
struct CompilerFacts {
  /// By name, with the parameter list if there is one.
  std::map<std::string, std::string> macros;
  Words includeFolders;

  bool isClang() const { return macros.contains("__clang__"); }
  bool isCxx() const { return macros.contains("__cplusplus"); }
  /// For `-x`.
  std::string language() const { return isCxx() ? "c++" : "c"; }
  /// Zero if the macro is not defined.
  long numberOf(const std::string &macro) const;
};

/// The folders that a compiler's `-v` lists.
Words includeFoldersIn(llvm::StringRef log);

/// What the steps of one run of hmppc share.
class Session {
public:
  Session(const Options &options, const CompilerLine &line, std::string installation,
          System &system, Diagnostics &diagnostics);

  const Options &options;
  const CompilerLine &line;
  System &system;
  Diagnostics &diagnostics;
  std::vector<ScheduleEntry> winners; ///< Of `--schedule`.

  /// The same, but for where its messages go.
  Session reportingTo(Diagnostics &other) const {
    return {options, line, installation, system, other};
  }

  std::string runtimeHeaders() const { return installation + "/include"; }
  std::string runtimeLibraries() const { return installation + "/lib"; }

  /// What we add to every compilation of the user's own code.
  Words addedFlags() const;
  /// The user's options for compiling a file, and ours.
  Words compileFlags() const;

  /// For a `.c` file under `-x language`, or with no `-x`. Asked once. Null after an error.
  const CompilerFacts *compilerFacts(const std::string &language);
  /// What the compiler prints for an option such as `-print-prog-name=ld`.
  std::string askCompiler(const std::string &option);
  /// Those of `--gpu-arch`, else of this machine's cards, which are asked once.
  Words gpuArchitectures(Target target);

private:
  std::string installation;
  std::map<std::string, CompilerFacts> facts;
  std::optional<Words> architectures;
};

} // namespace hmppc::driver
