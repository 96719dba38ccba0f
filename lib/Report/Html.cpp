#include "Html.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace hmppc::report {

Html::Html(llvm::StringRef text) {
  llvm::raw_string_ostream out(markup);
  llvm::printHTMLEscaped(llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text), out);
}

Html Html::verbatim(llvm::StringLiteral markup) {
  Html html;
  html.markup = markup;
  return html;
}

Html &Html::operator+=(const Html &more) {
  markup += more.markup;
  return *this;
}

Html tag(llvm::StringLiteral name, const Html &contents, const Html::Attributes &attributes) {
  Html html;
  llvm::raw_string_ostream out(html.markup);
  out << '<' << name;
  for (const auto &[attribute, value] : attributes)
    out << ' ' << attribute << "=\"" << Html(value).str() << '"';
  out << '>' << contents.str() << "</" << name << '>';
  return html;
}

Html table(const Row &headings, const std::vector<Row> &rows) {
  auto line = [](llvm::StringLiteral kind, const Row &row) {
    Html cells;
    for (const Html &cell : row)
      cells += tag(kind, cell);
    return tag("tr", cells) + "\n";
  };
  Html lines = line("th", headings);
  for (const Row &row : rows)
    lines += line("td", row);
  return tag("div", tag("table", lines), {{"class", "wide"}}) + "\n";
}

std::string withPrefix(double amount, llvm::StringRef unit) {
  constexpr std::array prefixes = {"", "k", "M", "G", "T", "P"};
  size_t prefix = 0;
  for (; amount >= 999.5 && prefix + 1 < prefixes.size(); ++prefix)
    amount /= 1000;
  return llvm::formatv("{0} {1}{2}", llvm::format("%.3g", amount), prefixes[prefix], unit);
}

std::string duration(double microseconds) {
  if (microseconds < 1e3)
    return llvm::formatv("{0:f1} µs", microseconds);
  return microseconds < 1e6 ? llvm::formatv("{0:f2} ms", microseconds / 1e3).str()
                            : llvm::formatv("{0:f2} s", microseconds / 1e6).str();
}

std::string percentage(double share) {
  return llvm::formatv("{0:P0}", share);
}

} // namespace hmppc::report
