#pragma once

#include "hmppc/IR/ParameterUse.h"
#include "hmppc/IR/Stmt.h"
#include "hmppc/Support/Diagnostics.h"

#include <map>

namespace hmppc::frontend {

/// What holds where directives are silent.
struct Defaults {
  bool arraysAreInputs = false; ///< `--default-io=in`
};

/// An array to which nothing in this file gives a size. Its footprint may yet do so.
struct UnsizedArray {
  size_t parameter = 0;
  Refusal refusal;
  /// A directive in another file may give the size, so the codelet is compiled in any case.
  bool mayBeSizedElsewhere = false;
};

/// Arithmetic on `float`s that C's conversions turn into `double`, where nothing says that is
/// meant.
struct Promotion {
  Location location;
  std::string cause;
  std::vector<FixIt> fixes; ///< None if one would have to change a macro.
};

/// A codelet label whose function is defined in this file, or a region.
struct Codelet {
  std::string label;
  Location location;
  std::vector<Target> targets; ///< From `target=`, in order. Empty if it is not given.
  /// The formals in order, then the hidden arguments; or why the codelet stays on the host.
  std::variant<ir::Function, Refusal> body;
  std::vector<UnsizedArray> unsized;
  bool isRegion = false;
  bool sharesBuffers = false; ///< With a group, or through mirrors.
  std::vector<Promotion> promotions;
};

/// What became of a codelet.
struct CodeletOutcome {
  std::string codeSymbol; ///< Its `hmpprt_code`; empty if it stays on the host.
  std::vector<ir::ParameterUse> uses;
};

/// The user's source with its directives replaced by calls to the runtime.
struct HostSources {
  std::string main;
  /// Edited copies of included files, by the name under which they stand beside `main`.
  std::map<std::string, std::string> included;
  std::string glue; ///< Of Fortran: the C that `main` calls.
};

/// A parsed source file that has directives.
class TranslationUnit {
public:
  virtual ~TranslationUnit() = default;

  virtual const std::vector<Codelet> &codelets() const = 0;
  /// Clang found fault with the user's own code, which their compiler may or may not accept.
  virtual bool isSuspect() const = 0;
  /// `outcomes` has an entry for each codelet.
  virtual HostSources rewriteHost(const std::vector<CodeletOutcome> &outcomes) const = 0;
};

/// Parses a C or C++ file under the preprocessor and language options of the user's compiler. Null
/// if the file has no directives, or after an error.
std::unique_ptr<TranslationUnit> parseC(const std::string &path,
                                        const std::vector<std::string> &compilerArguments,
                                        const Defaults &defaults, Diagnostics &diagnostics);

} // namespace hmppc::frontend
