#include "CText.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

namespace hmppc::frontend {
namespace {

using directive::Token;

/// `n * m` is computed in `long` from its first factor on.
std::string widened(llvm::ArrayRef<Token> extent) {
  bool isProduct = extent.size() > 2 && extent[0].kind != Token::Kind::Punctuation &&
                   extent[0].text != "sizeof" && extent[1].is("*");
  return (isProduct ? "(long)(1L * " : "(long)(") + directive::spell(extent) + ")";
}

std::string multiply(llvm::ArrayRef<std::string> factors, const Rows &rows) {
  std::string product = llvm::join(factors, " * ");
  if (factors.size() != rows.rank)
    return product;
  std::string whole = llvm::formatv("{0} * {1}L", factors.front(), rows.elements);
  // The bounds keep a size whose extents are in the wrong order as it is.
  if (rows.allElements > 0)
    whole = llvm::formatv("HMPPRT_MIN({0}, {1}L)", whole, rows.allElements);
  return llvm::formatv("HMPPRT_MAX({0}, {1})", product, whole);
}

} // namespace

constexpr llvm::StringLiteral hostPrologue =
    "#include <hmpp/directives.h>\n"
    "#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"\n"
    "static __inline__ __attribute__((__unused__)) long hmpp_extent(long hmpp_count) {\n"
    "  return hmpp_count < 0 ? 0 : hmpp_count;\n"
    "}\n";

std::string stringLiteral(llvm::StringRef text) {
  std::string literal = "\"";
  llvm::raw_string_ostream out(literal);
  for (char c : text) {
    if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) // "??" starts a trigraph.
      out << '\\' << c;
    else if (llvm::isASCII(c) && !llvm::isPrint(c))
      out << llvm::format("\\%03o", c);
    else
      out << c;
  }
  return literal + "\"";
}

std::string positionInitialiser(const Location &location) {
  return "{" + stringLiteral(location.isKnown() ? *location.file : "") + ", " +
         std::to_string(location.line) + "}";
}

std::string lineMarker(unsigned line, llvm::StringRef file) {
  return "#line " + std::to_string(line) + (file.empty() ? "" : " " + stringLiteral(file)) + "\n";
}

std::string declaration(llvm::StringRef type, llvm::StringRef name) {
  return (type + (type.ends_with("*") ? "" : " ") + name).str();
}

std::vector<const Token *> freeNames(llvm::ArrayRef<Token> expression) {
  static constexpr llvm::StringLiteral qualifying[] = {".", "->", "struct", "union", "enum"};
  std::vector<const Token *> names;
  bool isInOffsetof = false;
  for (auto [i, token] : llvm::enumerate(expression)) {
    isInOffsetof = token.text == "__builtin_offsetof" || (isInOffsetof && !token.is(")"));
    bool isQualified = i > 0 && llvm::is_contained(qualifying, expression[i - 1].text);
    if (token.isWord() && !isQualified && !isInOffsetof)
      names.push_back(&token);
  }
  return names;
}

std::string productOf(const SizeFormula &size) {
  std::vector<std::string> factors;
  for (const directive::Tokens &extent : size.extents)
    factors.push_back("hmpp_extent(" + widened(extent) + ")");
  return multiply(factors, size.rows);
}

std::optional<std::string>
productOf(const SizeFormula &size,
          llvm::function_ref<std::optional<std::string>(unsigned formal)> valueOf) {
  SizeFormula withValues = size;
  for (directive::Tokens &extent : withValues.extents)
    for (const Token *name : freeNames(extent)) {
      auto formal = size.formals.find(name->text);
      if (formal == size.formals.end())
        continue;
      std::optional<std::string> value = valueOf(formal->second);
      if (!value)
        return std::nullopt;
      extent[name - extent.data()].text = "(" + *value + ")";
    }
  return productOf(withValues);
}

std::string constantProductOf(const SizeFormula &size) {
  std::vector<std::string> factors;
  for (const directive::Tokens &extent : size.extents) {
    std::string factor = widened(extent);
    bool isLiteral = extent.size() == 1 && extent.front().kind == Token::Kind::Number;
    factors.push_back(isLiteral ? factor : "(" + factor + " < 0 ? 0 : " + factor + ")");
  }
  return multiply(factors, size.rows);
}

} // namespace hmppc::frontend
