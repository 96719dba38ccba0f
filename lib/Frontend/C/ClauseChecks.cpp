#include "ClauseChecks.h"

#include <clang/AST/Decl.h>

namespace hmppc::frontend {
namespace {

using directive::ArgumentProperties;
using directive::HostExpression;
using directive::Io;
using directive::Token;
using directive::Transfer;

void failOnAddressAsSize(const Token &name, const Binding &binding) {
  binding.diagnostics.error(name.location,
                            inQuotes(name.text) + " is an address, not a number of elements");
}

void checkIsDeclared(const std::optional<HostExpression> &expression, TokenIndex place,
                     const Binding &binding) {
  if (!expression)
    return;
  for (const Token *name : freeNames(expression->expanded))
    if (binding.outline.lookUp(name->text, place).kind == Symbol::Kind::Undeclared)
      binding.diagnostics.error(name->location, inQuotes(name->text) + " is not declared here");
}

void checkData(const Argument &argument, TokenIndex place, const Binding &binding) {
  checkIsDeclared(argument.data, place, binding);
  const directive::Tokens &tokens = argument.data->expanded;
  Symbol::Kind kind = binding.outline.lookUp(tokens.front().text, place).kind;
  if (tokens.size() == 1 && (!tokens.front().isWord() || kind == Symbol::Kind::Constant ||
                             kind == Symbol::Kind::Function))
    binding.diagnostics.error(argument.location,
                              inQuotes(argument.name) + " is not the address of an array");
}

/// The property that cannot hold beside `const`, if both are given.
std::optional<std::string> findContradiction(const ArgumentProperties &earlier,
                                             const ArgumentProperties &clause) {
  ArgumentProperties all = earlier;
  all.add(clause);
  if (all.isConstant != true)
    return std::nullopt;
  if (all.io == Io::Out || all.io == Io::None)
    return all.io == Io::Out ? "io=out" : "io=none";
  for (const std::optional<Transfer> &transfer : {earlier.transfer, clause.transfer})
    if (transfer == Transfer::AtCall)
      return "transfer=atcall";
  return std::nullopt;
}

/// The `typedef` that its rows are declared with, such as `fftw_complex`, or null.
const clang::TypedefNameDecl *nameOfRows(const Parameter &parameter) {
  if (!parameter.declaration)
    return nullptr;
  const clang::QualType type = parameter.declaration->getType();
  const clang::ArrayType *array = type->getAsArrayTypeUnsafe();
  const clang::QualType row = array ? array->getElementType() : type->getPointeeType();
  const auto *named = row.isNull() ? nullptr : row->getAs<clang::TypedefType>();
  return named ? named->getDecl() : nullptr;
}

} // namespace

void checkOverFormals(const HostExpression &expression, const Label &label,
                      const Binding &binding) {
  for (const Token *name : freeNames(expression.expanded))
    if (!label.signature.formalsByName.contains(name->text) &&
        binding.outline.lookUp(name->text, binding.log.tokens.size()).kind ==
            Symbol::Kind::Undeclared)
      binding.diagnostics.error(name->location,
                                inQuotes(name->text) + " is neither a parameter of " +
                                    inQuotes(label.signature.name) + " nor declared at file scope");
}

void checkSizeOverFormals(const HostExpression &extent, const Label &label,
                          const Binding &binding) {
  auto formal = label.signature.formalsByName.find(extent.expanded.front().text);
  if (extent.expanded.size() == 1 && formal != label.signature.formalsByName.end() &&
      label.signature.formals[formal->second].isArray &&
      !label.signature.formals[formal->second].isReference)
    failOnAddressAsSize(extent.expanded.front(), binding);
  checkOverFormals(extent, label, binding);
}

void checkAtFileScope(const HostExpression &expression, const PlacedDirective &placed,
                      const Binding &binding) {
  const Outline &outline = binding.outline;
  for (const Token *name : freeNames(expression.expanded))
    if (outline.lookUp(name->text, placed.nextToken).isLocal ||
        outline.lookUp(name->text, binding.log.tokens.size()).kind == Symbol::Kind::Undeclared)
      binding.diagnostics.error(
          name->location,
          inQuotes(name->text) + " is not declared at file scope, as the names in a " +
              inQuotes(directive::keywordOf(placed.parsed.host->kind)) + " directive must be");
}

void checkIsNoAddress(const HostExpression &extent, TokenIndex place, const Binding &binding) {
  const Token &name = extent.expanded.front();
  if (extent.expanded.size() == 1 &&
      binding.outline.lookUp(name.text, place).kind == Symbol::Kind::Pointer)
    failOnAddressAsSize(name, binding);
}

void checkExpressions(const Action &action, const Binding &binding) {
  TokenIndex place = action.placed->nextToken;
  checkIsDeclared(action.directive().condition, place, binding);
  checkIsDeclared(action.directive().device, place, binding);
  for (const Argument &argument : action.arguments) {
    const ArgumentProperties &properties = argument.properties;
    if (argument.data)
      checkData(argument, place, binding);
    for (const HostExpression &extent : properties.size) {
      checkIsDeclared(extent, place, binding);
      checkIsNoAddress(extent, place, binding);
    }
    checkIsDeclared(properties.address, place, binding);
    if (!properties.section)
      continue;
    for (const directive::SectionRange &range : llvm::concat<const directive::SectionRange>(
             properties.section->ranges, properties.section->whole))
      for (const std::optional<HostExpression> &part :
           {std::optional(range.first), range.last, range.step})
        checkIsDeclared(part, place, binding);
  }
}

/// A product or a number may well count all the elements; `size={n}` likely counts rows.
void checkSizeRank(llvm::ArrayRef<HostExpression> size, const Argument &argument,
                   const Binding &binding) {
  const Parameter *parameter = argument.parameter();
  if (parameter && !size.empty() && parameter->tableRank > 0 && size.size() != parameter->tableRank)
    binding.diagnostics.warn(Warning::SizeRank, size.front().written.front().location,
                             inQuotes(parameter->name) + " is a table of rows, so this size is " +
                                 "ignored; give all " + llvm::Twine(parameter->tableRank) +
                                 " extents");
  if (size.size() != 1 || !parameter || parameter->rows.rank < 2)
    return;
  const directive::Tokens &extent = size.front().expanded;
  const bool isProduct = llvm::any_of(extent, [](const Token &token) { return token.is("*"); });
  // Rows with a name of their own look like elements, unless the size multiplies by their length.
  const std::string length = std::to_string(parameter->rows.extents.back());
  auto isLength = [&](const Token &token) { return token.text == length; };
  if (const clang::TypedefNameDecl *row = nameOfRows(*parameter);
      row && !(isProduct && llvm::any_of(extent, isLength)))
    binding.diagnostics.warn(Warning::SizeRank, size.front().written.front().location,
                             "this size counts the elements of " + inQuotes(parameter->name) +
                                 ", of which each " + inQuotes(row->getNameAsString()) + " has " +
                                 llvm::Twine(parameter->rows.elements) + "; give all " +
                                 llvm::Twine(parameter->rows.rank) + " extents");
  else if (!isProduct && llvm::any_of(extent, std::mem_fn(&Token::isWord)))
    binding.diagnostics.warn(Warning::SizeRank, size.front().written.front().location,
                             "this size counts the elements of " + inQuotes(parameter->name) +
                                 ", not its rows; give all " + llvm::Twine(parameter->rows.rank) +
                                 " extents");
}

void checkAgreement(const Argument &argument, const ArgumentProperties &earlier,
                    const ArgumentProperties &clause, const Binding &binding) {
  std::string name =
      inQuotes(argument.name.empty() ? std::to_string(*argument.formal) : argument.name);
  const Parameter *parameter = argument.parameter();
  if (parameter && !parameter->isArray && (clause.section || clause.isMirror == true))
    binding.diagnostics.error(argument.location,
                              name + " is a scalar, so it cannot " +
                                  (clause.section ? "have a section" : "be a mirror"));
  if (std::optional<std::string> other = findContradiction(earlier, clause))
    binding.diagnostics.error(argument.location, "'const' has " + name +
                                                     " uploaded once, which contradicts " +
                                                     inQuotes(*other));
}

} // namespace hmppc::frontend
