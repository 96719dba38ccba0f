#pragma once

#include "TokenLog.h"
#include "hmppc/Frontend/TranslationUnit.h"

namespace hmppc::frontend {

/// Edits the user's files at the tokens that the parser saw, and keeps every line's number.
///
/// An edit inside a macro's expansion cannot be made in the macro or its arguments, which have
/// other uses. That one call of the macro is replaced by its edited expansion.
class SourceEditor {
public:
  explicit SourceEditor(const TokenLog &log) : log(log) {}

  // Each text is one line. Several at one place keep their order.
  void insertBeforePragma(size_t pragma, const std::string &text);
  void insertLineBefore(TokenIndex token, const std::string &text);
  void insertAfter(TokenIndex token, const std::string &text);
  void replace(TokenIndex token, const std::string &text);

  /// The main file, and a copy of each header that is edited or leads to one that is.
  HostSources render(Diagnostics &diagnostics) const;

private:
  /// A token or a pragma.
  struct Item {
    bool isPragma = false;
    size_t index = 0;

    bool operator==(const Item &) const = default;
  };

  struct Edit {
    std::string before;
    std::optional<std::string> replacement;
    std::string after;
  };

  /// What stands at one place in a file: one item, or all that a macro call gives.
  struct Span {
    std::vector<Item> items;
    std::map<size_t, Edit> edits; ///< By place in `items`.
  };

  /// Replaces the text from `begin` up to `end`.
  struct Splice {
    clang::SourceLocation begin;
    clang::SourceLocation end;
    std::string text;
  };

  using Splices = std::map<clang::FileID, std::vector<Splice>>;

  Edit &editOf(Item item);
  clang::SourceLocation locationOf(Item item) const;
  std::vector<Item> itemsAround(Item item) const;
  clang::SourceLocation endOf(clang::CharSourceRange range) const;
  std::string expansionOf(const Span &span) const;
  std::vector<Splice> splicesOf(clang::SourceLocation begin, const Span &span) const;
  std::map<clang::FileID, std::string> redirectInclusions(Splices &splices) const;
  std::string textOf(clang::FileID file, llvm::ArrayRef<Splice> splices) const;

  const TokenLog &log;
  std::map<clang::SourceLocation, Span> spans;
};

} // namespace hmppc::frontend
