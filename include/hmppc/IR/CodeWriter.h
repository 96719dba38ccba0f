#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace hmppc::ir {

/// A space at which a line may break.
inline constexpr const char *softSpace = "\x03";
/// A break to the first column.
inline constexpr const char *newLine = "\n";

/// Continuation lines of `text` line up with its start.
std::string aligned(const std::string &text);
std::string commaSeparated(llvm::ArrayRef<std::string> items);
std::string onOneLine(llvm::StringRef text);

/// Indents lines of code, and wraps them at 100 columns.
class CodeWriter {
public:
  void line(llvm::StringRef code);
  /// One level further out than the statements around it.
  void label(llvm::StringRef code);
  /// In the first column, and never wrapped.
  void verbatim(llvm::StringRef lines);
  void blankLine();

  void indent() { ++depth; }
  void outdent() { --depth; }

  /// Hands over what has been written, and starts afresh.
  std::string take();

private:
  std::string text;
  unsigned depth = 0;
};

} // namespace hmppc::ir
