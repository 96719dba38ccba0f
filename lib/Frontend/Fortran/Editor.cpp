#include "Editor.h"

#include "Lines.h"

#include <llvm/ADT/StringExtras.h>

namespace hmppc::fortran {
namespace {

using llvm::StringRef;

constexpr size_t labelColumns = 6;
constexpr size_t longestPiece = 60;

} // namespace

std::vector<std::string> Editor::wrapped(StringRef statement) const {
  const bool isFixed = source.fixedColumns > 0;
  const StringRef label = statement.take_while(llvm::isDigit);
  statement = statement.drop_front(label.size());
  std::string start = label.str() + std::string(labelColumns - label.size(), ' ');
  std::vector<std::string> lines;
  while (statement.size() > longestPiece) {
    const size_t comma = statement.take_front(longestPiece).rfind(',');
    const size_t length = comma == StringRef::npos ? longestPiece : comma + 1;
    lines.push_back(start + statement.take_front(length).str() + (isFixed ? "" : "&"));
    statement = statement.drop_front(length);
    start = "     &";
  }
  lines.push_back(start + statement.str());
  return lines;
}

void Editor::insert(Position position, llvm::ArrayRef<std::string> statements,
                    const Location &location) {
  for (const std::string &statement : statements)
    for (const std::string &line : wrapped(statement))
      insertions[position].lines.push_back({line, location});
}

void Editor::insertThen(Position action) {
  insertions[action].addsThen = true;
}

void Editor::removeLabel(Position statement) {
  std::string &text = source.lines[statement.line].text;
  const size_t end = source.fixedColumns > 0 ? labelColumns - 1 : text.size();
  for (size_t column = statement.column; column < std::min(end, text.size()); ++column) {
    if (!llvm::isDigit(text[column]) && text[column] != ' ')
      break;
    text[column] = ' ';
  }
}

Position Editor::abovePragmas(Position statement) const {
  if (!StringRef(source.lines[statement.line].text).take_front(statement.column).trim().empty())
    return statement;
  for (unsigned line = statement.line; line-- > 0;) {
    const std::string &text = source.lines[line].text;
    if (!StringRef(codeOf(text, source, {})).trim().empty())
      break;
    if (isAboutNextStatement(text, source))
      statement = {statement.source, line, 0};
  }
  return statement;
}

std::string Editor::render() const {
  const bool isFixed = source.fixedColumns > 0;
  MarkedText out;
  auto next = insertions.begin();
  for (auto [number, line] : llvm::enumerate(source.lines)) {
    size_t done = 0;
    // A piece of a line keeps its columns.
    auto addUpTo = [&](size_t end, bool isContinued) {
      StringRef piece = StringRef(line.text).slice(done, end);
      if (done > 0)
        piece = piece.take_front(isFixed ? source.fixedColumns - done : piece.size()).ltrim("; \t");
      const size_t column = piece.data() - line.text.data();
      const std::string indent(done > 0 && isFixed ? std::max(column, labelColumns) : column, ' ');
      if (!piece.trim("& \t").empty() || (done == 0 && end == StringRef::npos))
        out.add(indent + piece.str() + (isContinued && !isFixed ? "&" : ""), line.location);
      done = end;
    };
    for (; next != insertions.end() && next->first.line == number; ++next) {
      const auto &[position, insertion] = *next;
      addUpTo(position.column, insertion.addsThen);
      if (insertion.addsThen)
        out.add("     &then", line.location);
      for (const Line &added : insertion.lines)
        out.add(added.text, added.location, /*mayRunOn=*/!StringRef(added.text).contains("call ") &&
                                                &added != &insertion.lines.front());
    }
    addUpTo(StringRef::npos, false);
  }
  return out.text;
}

} // namespace hmppc::fortran
