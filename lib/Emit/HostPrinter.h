#pragma once

#include "SourcePrinter.h"

namespace hmppc::emit {

/// The C of entry functions, which reach the runtime through <hmpp/code.h>.
class HostPrinter : public SourcePrinter {
protected:
  HostPrinter(const Unit &unit, const std::string &restrictName)
      : SourcePrinter(unit, {.boolName = "_Bool", .restrictName = restrictName}, "static ") {}

  /// The name of the `hmpprt_run *` in an entry.
  static constexpr const char *run = "hmpp_run";

  /// `entry` as a function, then an `hmpprt_entry` called `name` that unpacks its arguments.
  void printEntry(const ir::Function &entry, const std::string &name);
  /// An `hmpprt_kernel`.
  void printDescriptor(const std::string &variable, const std::string &name,
                       const Location &location, const std::array<int64_t, 3> &blockShape,
                       bool isCooperative = false, int64_t constants = 0,
                       const std::string &parameterBytes = "");
  /// Leaves the entry if `hasFailed`.
  void printFailureCheck(const std::string &hasFailed);
  /// All that has been printed, under what it needs.
  std::string finish(llvm::StringRef contents);

  ir::Phrase mathCall(const ir::MathCall &call, const ir::Type &result) override;
  ir::Phrase bufferBytes(const ir::BufferBytes &bytes) override;
  void printDeclare(const ir::Declare &declare) override;
  void printFor(const ir::For &loop, const Location &location) override;
  std::vector<std::string> arguments(const ir::Function &callee,
                                     const std::vector<ir::Expr> &values) override;
  void printExternal(const ir::Function &callee, const std::string &name) override;

  bool mayRunOnCard = false;  ///< The entry being printed is a CUDA version too.
  bool callsOnCopies = false; ///< The host's libraries get copies of the device's memory.

private:
  // HostCalls.cpp. `begin` is the call of `hmpprt_begin_call`.
  void printLibraryCheck(const ir::Block &entry);
  void printHostCopies(const ir::Function &callee, const ExternalForm &form);
  void printNativeCall(const ir::Function &callee, const ExternalForm &form,
                       const std::string &begin);
  void printBlasCall(const ir::Function &callee, const ExternalForm &form,
                     const std::string &begin);
  void printTransform(const ir::Function &callee, const ExternalForm &form,
                      const std::string &begin);

  bool hasHostCalls = false;
  ir::Type entryResult;
  unsigned scratchSlots = 0;
  std::set<std::string> prototypes;
};

} // namespace hmppc::emit
