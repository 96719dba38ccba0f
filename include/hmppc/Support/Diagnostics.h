#pragma once

#include "hmppc/Support/Location.h"

#include <llvm/ADT/Twine.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <string>
#include <vector>

namespace hmppc {

/// Each warning has a `-W` name, given in Diagnostics.cpp.
enum class Warning {
  HostOnly,         ///< A codelet cannot be offloaded.
  IllegalDirective, ///< A loop directive would change the result.
  IgnoredDirective, ///< A loop directive cannot be applied to this code.
  NoCallsite,       ///< Data is moved for a codelet that is never called.
  EarlyLoad,        ///< An array is uploaded before it is filled.
  UnstoredResult,   ///< What an asynchronous call writes never comes back.
  OutputRead,       ///< An `io=out` array is read before it is written.
  SizeRank,         ///< A size may count rows where it must count elements.
  DoublePromotion,  ///< A GPU computes a `float` result in `double`.
  Uncoalesced,      ///< A warp's accesses lie far apart.
  Spill,            ///< A kernel's registers overflow into memory.
  StaleSchedule,    ///< An entry of a schedule file no longer fits its codelet.
  RetiredTarget,
  NoCompiler,
};

struct DiagnosticOptions {
  bool explain = false;
  bool color = false;
  /// `-w`, `-Werror`, `-Werror=NAME`, `-WNAME` and `-Wno-NAME`, in command-line order.
  std::vector<std::string> warningFlags;
  bool printsParseableFixes = false; ///< In Clang's form, for editors.
  bool keepsRemarks = false;
};

struct Remark {
  Location location;
  std::string text;
  bool isWarning = false;
};

/// Text to insert before a column. Whole lines end in a line feed.
struct FixIt {
  Location location;
  std::string text;
};

/// Prints messages in Clang's form, each distinct one once.
class Diagnostics {
public:
  Diagnostics(llvm::raw_ostream &stream, const DiagnosticOptions &options);
  ~Diagnostics();

  void error(const Location &location, const llvm::Twine &message);
  /// The fixes that are on the message's line are shown under it, and the others in notes.
  void warn(Warning kind, const Location &location, const llvm::Twine &message,
            const std::vector<FixIt> &fixes = {});
  /// Always shown.
  void remark(const Location &location, const llvm::Twine &message,
              const std::vector<FixIt> &fixes = {});
  /// A remark that is shown under `--explain`.
  void explain(const Location &location, const llvm::Twine &message);
  /// Adds to the last message, and is shown only if that was.
  void note(const Location &location, const llvm::Twine &message,
            const std::vector<FixIt> &fixes = {});

  /// With `keepsRemarks`: the explanations, warnings and errors since the last call, shown or not.
  std::vector<Remark> takeRemarks();

  bool hasErrors() const;
  bool isExplaining() const;

private:
  struct State;
  std::unique_ptr<State> state;
};

/// Whether a flag names warnings of ours, as `-Wno-hmpp-host-only` does.
bool isOwnWarningFlag(llvm::StringRef flag);

/// Reports a fault of the compiler's own, never of the user's program, and exits.
[[noreturn]] void internalError(const llvm::Twine &message);

} // namespace hmppc
