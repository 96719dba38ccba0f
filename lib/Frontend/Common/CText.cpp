#include "hmppc/Frontend/CText.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

namespace hmppc::frontend {
namespace {

using directive::Token;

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

std::vector<std::string> factorsOf(const SizeFormula &size) {
  std::vector<std::string> factors;
  for (const directive::Tokens &extent : size.extents)
    factors.push_back("hmpp_extent(" + widened(extent) + ")");
  return factors;
}

std::vector<std::string> constantFactorsOf(const SizeFormula &size) {
  std::vector<std::string> factors;
  for (const directive::Tokens &extent : size.extents) {
    std::string factor = widened(extent);
    bool isLiteral = extent.size() == 1 && extent.front().kind == Token::Kind::Number;
    factors.push_back(isLiteral ? factor : "(" + factor + " < 0 ? 0 : " + factor + ")");
  }
  return factors;
}

std::vector<std::string> arrange(std::vector<std::string> factors, const Rows &rows) {
  if (rows.rank == 0 || (factors.size() > 1 && factors.size() != rows.rank))
    return factors;
  std::vector<std::string> extents = extentsOf(rows);
  if (rows.elements > 0)
    extents.front() = llvm::formatv("({0} + {1}L) / {2}L", multiply(factors, rows),
                                    rows.elements - 1, rows.elements);
  return extents;
}

} // namespace

constexpr llvm::StringLiteral hostPrologue =
    "#include <hmpp/clauses.h>\n"
    "#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"\n";

constexpr llvm::StringLiteral cxxPrologue =
    "#pragma GCC diagnostic ignored \"-Wpragmas\"\n"
    "#pragma GCC diagnostic ignored \"-Wunknown-warning-option\"\n"
    "#pragma GCC diagnostic ignored \"-Wold-style-cast\"\n"
    "#pragma GCC diagnostic ignored \"-Wuseless-cast\"\n"
    "#pragma GCC diagnostic ignored \"-Wzero-as-null-pointer-constant\"\n";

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

std::string markerFor(llvm::ArrayRef<Token> expression) {
  const Location &origin = expression.front().location;
  return origin.isKnown() ? lineMarker(origin.line, *origin.file) : "";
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
    // Only C++'s own compiler can tell what `a::b` means.
    auto isScopeAt = [&](size_t place, size_t further) {
      return place < expression.size() &&
             (expression[place].is("::") ||
              (further < expression.size() && expression[place].is(":") &&
               expression[further].is(":")));
    };
    isQualified |= isScopeAt(i - 1, i - 2) || isScopeAt(i + 1, i + 2);
    if (token.isWord() && !isQualified && !isInOffsetof)
      names.push_back(&token);
  }
  return names;
}

std::optional<SizeFormula> withValues(const SizeFormula &size, FormalValues valueOf) {
  SizeFormula result = size;
  for (directive::Tokens &extent : result.extents)
    for (const Token *name : freeNames(extent)) {
      auto formal = size.formals.find(name->text);
      if (formal == size.formals.end())
        continue;
      std::optional<std::string> value = valueOf(formal->second);
      if (!value)
        return std::nullopt;
      extent[name - extent.data()].text = "(" + *value + ")";
    }
  return result;
}

/// `n * m` is computed in `long` from its first factor on.
std::string widened(llvm::ArrayRef<Token> expression) {
  bool isProduct = expression.size() > 2 && expression[0].kind != Token::Kind::Punctuation &&
                   expression[0].text != "sizeof" && expression[1].is("*");
  return (isProduct ? "(long)(1L * " : "(long)(") + directive::spell(expression) + ")";
}

std::string productOf(const SizeFormula &size) {
  return multiply(factorsOf(size), size.rows);
}

std::string constantProductOf(const SizeFormula &size) {
  return multiply(constantFactorsOf(size), size.rows);
}

std::vector<std::string> extentsOf(const SizeFormula &size) {
  return arrange(factorsOf(size), size.rows);
}

std::vector<std::string> constantExtentsOf(const SizeFormula &size) {
  return arrange(constantFactorsOf(size), size.rows);
}

std::vector<std::string> extentsOf(const Rows &rows) {
  if (rows.rank == 0)
    return {};
  std::vector<std::string> extents = {unknownSize.str()};
  for (int64_t extent : rows.extents)
    extents.push_back(std::to_string(extent) + "L");
  return extents;
}

std::string shapeInitialiser(llvm::ArrayRef<std::string> extents) {
  if (extents.empty() || extents.size() > maximumRank)
    return "{0, {0}, 0, {0}}";
  return "{" + std::to_string(extents.size()) + ", {" + llvm::join(extents, ", ") + "}, 0, {0}}";
}

} // namespace hmppc::frontend
