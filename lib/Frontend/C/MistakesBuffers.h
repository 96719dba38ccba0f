#pragma once

#include "MistakesFlow.h"

/// What the directives in a flow do to device buffers.
namespace hmppc::frontend {

/// An array that a callsite works on: a formal, or a resident.
struct Operand {
  Formal formal;
  const Resident *resident = nullptr;
  std::string name;
  NamedArray host;
  std::optional<directive::Io> io;
  bool isMirror = false;
  bool mayUpload = false;
  bool mayDownload = false;
  bool isRead = false;
  bool isWritten = false;
};

class Buffers {
public:
  Buffers(const HostProgram &program, const TokenLog &log, const Outline &outline);

  /// Null if the body is in another file.
  const Flow *bodyOf(const Label &label) const;
  /// Empty unless the step is a callsite.
  std::vector<Operand> operandsOf(const Step &step) const;
  std::vector<Operand> operandsOf(const Action &callsite, llvm::ArrayRef<NamedArray> actuals) const;

  /// Any two mirrors may be one, since pointers can be swapped.
  bool mayShare(const Operand &first, const Operand &second) const;
  /// Whether the argument is known to mean the operand's formal, a partner in a map, or resident.
  bool names(const Argument &argument, const Operand &operand) const;
  /// Whether a load or a store may move the operand's buffer.
  bool mayMove(const Action &transfer, const Operand &operand) const;
  bool drops(const Action &action, const Operand &operand) const;
  /// No other file's directive can reach the buffer.
  bool isConfinedToFile(const Operand &operand) const;

private:
  bool isMirror(const Argument &argument) const;

  const HostProgram &program;
  std::map<const Label *, Flow> bodies;
};

inline bool isMoved(const Argument &argument) {
  return argument.isListed || argument.isUnderStar;
}

} // namespace hmppc::frontend
