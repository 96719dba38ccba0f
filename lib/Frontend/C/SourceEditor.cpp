#include "SourceEditor.h"

#include "hmppc/Frontend/CText.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <set>

namespace hmppc::frontend {
namespace {

std::string nameOfCopy(llvm::StringRef path, size_t number) {
  std::string name = llvm::sys::path::filename(path).str();
  for (char &c : name)
    if (!llvm::isAlnum(c) && c != '.')
      c = '_';
  return "hmpp" + std::to_string(number) + "_" + name;
}

std::string pragmaOperator(llvm::StringRef text) {
  return "_Pragma(\"" + clang::Lexer::Stringify(text.trim()) + "\")";
}

} // namespace

void SourceEditor::insertBeforePragma(size_t pragma, const std::string &text) {
  editOf({true, pragma}).before += text + " ";
}

void SourceEditor::insertLineBefore(TokenIndex token, const std::string &text) {
  editOf({false, token}).before += text + "\n";
}

void SourceEditor::insertAfter(TokenIndex token, const std::string &text) {
  editOf({false, token}).after += text;
}

void SourceEditor::replace(TokenIndex token, const std::string &text) {
  editOf({false, token}).replacement = text;
}

clang::SourceLocation SourceEditor::locationOf(Item item) const {
  return item.isPragma ? log.pragmas[item.index].location : log.tokens[item.index].getLocation();
}

SourceEditor::Edit &SourceEditor::editOf(Item item) {
  Span &span = spans[log.sources().getExpansionLoc(locationOf(item))];
  if (span.items.empty())
    span.items = itemsAround(item);
  return span.edits[llvm::find(span.items, item) - span.items.begin()];
}

std::vector<SourceEditor::Item> SourceEditor::itemsAround(Item item) const {
  if (locationOf(item).isFileID())
    return {item};
  clang::SourceLocation call = log.sources().getExpansionLoc(locationOf(item));
  auto belongs = [&](Item other) {
    return log.sources().getExpansionLoc(locationOf(other)) == call;
  };
  TokenIndex token = item.isPragma ? log.pragmas[item.index].nextToken : item.index;
  while (token > 0 && belongs({false, token - 1}))
    --token;
  size_t pragma =
      llvm::partition_point(log.pragmas, [&](const Pragma &p) { return p.nextToken < token; }) -
      log.pragmas.begin();

  std::vector<Item> items;
  for (;; ++token) {
    for (; pragma < log.pragmas.size() && log.pragmas[pragma].nextToken == token; ++pragma)
      if (belongs({true, pragma}))
        items.push_back({true, pragma});
    if (token == log.tokens.size() || !belongs({false, token}))
      return items;
    items.push_back({false, token});
  }
}

clang::SourceLocation SourceEditor::endOf(clang::CharSourceRange range) const {
  clang::CharSourceRange inFile = log.sources().getExpansionRange(range);
  return clang::Lexer::getAsCharRange(inFile, log.sources(), log.language()).getEnd();
}

std::string SourceEditor::expansionOf(const Span &span) const {
  std::string text;
  std::set<std::string> finalNames;
  std::string marker =
      lineMarker(log.sources().getPresumedLineNumber(locationOf(span.items.front())), "");
  for (auto [place, item] : llvm::enumerate(span.items)) {
    auto found = span.edits.find(place);
    Edit edit = found == span.edits.end() ? Edit{} : found->second;
    std::string spelling;
    if (!item.isPragma) {
      directive::Token token = log.token(item.index);
      spelling = token.text;
      if (token.isFinal)
        finalNames.insert(token.text);
    } else if (!log.pragmas[item.index].isOurs) {
      spelling = pragmaOperator(log.pragmas[item.index].text);
    }
    text += edit.before;
    if (llvm::is_contained(edit.before, '\n'))
      text += marker;
    text += edit.replacement.value_or(spelling) + edit.after + " ";
  }
  // A macro's name in its own expansion must not be expanded again.
  for (const std::string &name : finalNames)
    text = llvm::formatv(
        "\n#pragma push_macro(\"{0}\")\n#undef {0}\n{1}{2}\n#pragma pop_macro(\"{0}\")\n", name,
        marker, text);
  return text;
}

std::vector<SourceEditor::Splice> SourceEditor::splicesOf(clang::SourceLocation begin,
                                                          const Span &span) const {
  clang::SourceLocation end = begin;
  for (Item item : span.items)
    end = std::max(end, endOf(clang::CharSourceRange::getTokenRange(locationOf(item))));

  bool touchesOnlyEdges = llvm::all_of(span.edits, [&](const auto &entry) {
    const auto &[place, edit] = entry;
    return !edit.replacement && (edit.before.empty() || place == 0) &&
           (edit.after.empty() || place == span.items.size() - 1);
  });
  if (!touchesOnlyEdges)
    return {{begin, end, llvm::StringRef(expansionOf(span)).rtrim(' ').str()}};

  std::vector<Splice> splices;
  for (const auto &[place, edit] : span.edits) {
    Item item = span.items[place];
    bool needsOwnLine = item.isPragma && !log.pragmas[item.index].isOperator;
    if (!edit.before.empty())
      splices.push_back({begin, begin, edit.before + (needsOwnLine ? "\n" : "")});
    if (!edit.after.empty())
      splices.push_back({end, end, edit.after});
  }
  return splices;
}

/// Gives each edited header a name, and makes its includers use that name, which edits them too.
std::map<clang::FileID, std::string> SourceEditor::redirectInclusions(Splices &splices) const {
  const clang::SourceManager &sources = log.sources();
  std::map<clang::FileID, std::string> copies;
  std::map<const clang::FileEntry *, std::string> copiesReadOnce;
  std::map<const Inclusion *, std::string> redirected;
  for (size_t count = -1; count != redirected.size();) {
    count = redirected.size();
    for (const Inclusion &inclusion : log.inclusions) {
      if (redirected.contains(&inclusion))
        continue;
      std::string name;
      if (splices.contains(inclusion.entered)) {
        name = nameOfCopy(log.pathOf(inclusion.entered), copies.size() + 1);
        copies[inclusion.entered] = name;
        if (log.isPragmaOnce(inclusion))
          copiesReadOnce[inclusion.file] = name;
      } else if (copiesReadOnce.contains(inclusion.file)) {
        name = copiesReadOnce[inclusion.file];
      } else {
        continue;
      }
      redirected[&inclusion] = name;
      splices.try_emplace(inclusion.includer);
    }
  }

  for (const Inclusion &inclusion : log.inclusions) {
    // A copy stands in another folder than the neighbours that it includes.
    std::string name = copies.contains(inclusion.includer) ? inclusion.pathIfNeighbour : "";
    if (redirected.contains(&inclusion))
      name = redirected[&inclusion];
    if (name.empty())
      continue;
    clang::SourceLocation begin = inclusion.name.getBegin();
    clang::SourceLocation end =
        begin.isFileID() ? inclusion.name.getEnd() : endOf(sources.getExpansionRange(begin));
    splices[inclusion.includer].push_back({sources.getExpansionLoc(begin), end, '"' + name + '"'});
  }
  return copies;
}

std::string SourceEditor::textOf(clang::FileID file, llvm::ArrayRef<Splice> splices) const {
  const clang::SourceManager &sources = log.sources();
  llvm::StringRef original = sources.getBufferData(file);
  std::multimap<std::pair<clang::SourceLocation, clang::SourceLocation>, const Splice &> ordered;
  for (const Splice &splice : splices)
    ordered.emplace(std::pair(splice.begin, splice.end), splice);

  std::string text = lineMarker(1, log.pathOf(file));
  constexpr llvm::StringLiteral byteOrderMark = "\xEF\xBB\xBF";
  size_t copied = original.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
  for (const auto &[range, splice] : ordered) {
    size_t begin = sources.getFileOffset(splice.begin);
    text += original.slice(copied, begin);
    text += splice.text;
    copied = sources.getFileOffset(splice.end);
    if (original.slice(begin, copied).contains('\n') || llvm::is_contained(splice.text, '\n'))
      text += (text.back() == '\n' ? "" : "\n") +
              lineMarker(sources.getPresumedLineNumber(splice.end), "");
  }
  return text + original.substr(copied).str();
}

HostSources SourceEditor::render(Diagnostics &diagnostics) const {
  const clang::SourceManager &sources = log.sources();
  Splices splices = {{sources.getMainFileID(), {}}};
  for (const auto &[begin, span] : spans)
    llvm::append_range(splices[sources.getFileID(begin)], splicesOf(begin, span));
  std::map<clang::FileID, std::string> copies = redirectInclusions(splices);

  HostSources result;
  for (const auto &[file, changes] : splices) {
    if (file == sources.getMainFileID())
      result.main = textOf(file, changes);
    else if (copies.contains(file))
      result.included[copies[file]] = textOf(file, changes);
    else
      diagnostics.error({}, "a header given with '-include' holds executable directives; include "
                            "it with '#include' instead");
  }
  return result;
}

} // namespace hmppc::frontend
