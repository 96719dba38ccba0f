#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace hmppc::report {

/// Markup. A string becomes text, so nothing of the user's can become a tag.
class Html {
public:
  using Attributes = std::vector<std::pair<const char *, std::string>>;

  Html() = default;
  Html(llvm::StringRef text);
  Html(const char *text) : Html(llvm::StringRef(text)) {}
  Html(const std::string &text) : Html(llvm::StringRef(text)) {}

  static Html verbatim(llvm::StringLiteral markup);
  friend Html tag(llvm::StringLiteral name, const Html &contents, const Attributes &attributes);

  Html &operator+=(const Html &more);
  friend Html operator+(Html left, const Html &right) { return left += right; }

  const std::string &str() const { return markup; }

private:
  std::string markup;
};

Html tag(llvm::StringLiteral name, const Html &contents, const Html::Attributes &attributes = {});

using Row = std::vector<Html>;

Html table(const Row &headings, const std::vector<Row> &rows);

/// "1.25 GB", "12.5 ms"
std::string withPrefix(double amount, llvm::StringRef unit);
std::string duration(double microseconds);
std::string percentage(double share);

} // namespace hmppc::report
