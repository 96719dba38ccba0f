#include "hmppc/IR/CodeWriter.h"

#include <llvm/ADT/StringExtras.h>

#include <utility>
#include <vector>

namespace hmppc::ir {
namespace {

constexpr char groupStart = '\x01';
constexpr char groupEnd = '\x02';
constexpr size_t lineWidth = 100;
/// A group that starts further right would leave its continuation lines too little room.
constexpr size_t lastAlignment = 56;
constexpr size_t indentWidth = 2;
constexpr size_t continuationWidth = 4;

/// The width of `code` up to the next break that is not inside a group of its own.
size_t widthToNextBreak(llvm::StringRef code) {
  size_t width = 0;
  int depth = 0;
  for (char character : code) {
    if (character == groupStart)
      ++depth;
    else if (character == groupEnd)
      depth = std::max(depth - 1, 0);
    else if (character == softSpace[0] && depth == 0)
      break;
    else
      ++width;
  }
  return width;
}

} // namespace

std::string aligned(const std::string &text) {
  return groupStart + text + groupEnd;
}

std::string commaSeparated(llvm::ArrayRef<std::string> items) {
  return aligned(llvm::join(items, std::string(",") + softSpace));
}

std::string onOneLine(llvm::StringRef text) {
  std::string result;
  for (char character : text) {
    if (character != groupStart && character != groupEnd)
      result += character == softSpace[0] ? ' ' : character;
  }
  return result;
}

void CodeWriter::line(llvm::StringRef code) {
  size_t column = depth * indentWidth;
  text.append(column, ' ');
  std::vector<size_t> margins = {column + continuationWidth};
  for (size_t position = 0; position < code.size(); ++position) {
    const char character = code[position];
    if (character == groupStart) {
      margins.push_back(column <= lastAlignment ? column : margins.back() + indentWidth);
    } else if (character == groupEnd) {
      margins.pop_back();
    } else if (character == softSpace[0] && column > margins.back() &&
               column + 1 + widthToNextBreak(code.drop_front(position + 1)) > lineWidth) {
      column = margins.back();
      text += '\n';
      text.append(column, ' ');
    } else {
      text += character == softSpace[0] ? ' ' : character;
      column = character == newLine[0] ? 0 : column + 1;
    }
  }
  text += '\n';
}

void CodeWriter::label(llvm::StringRef code) {
  outdent();
  line(code);
  indent();
}

void CodeWriter::verbatim(llvm::StringRef lines) {
  text += lines;
  if (!lines.empty() && !lines.ends_with("\n"))
    text += '\n';
}

void CodeWriter::blankLine() {
  if (!text.ends_with("\n\n"))
    text += '\n';
}

std::string CodeWriter::take() {
  return std::exchange(text, {});
}

} // namespace hmppc::ir
