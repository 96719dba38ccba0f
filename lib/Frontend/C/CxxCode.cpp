#include "CxxCode.h"

#include "Cxx.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/QualTypeNames.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {

using llvm::formatv;

std::string CxxFunction::callee(const std::string &directive) const {
  std::string arguments = type;
  for (const std::string &holder : holders)
    arguments += ", " + holder;
  return formatv("hmpp_callsite< {0} >({1}, {2})", arguments, directive, name);
}

std::string CxxFunction::callFromValues() const {
  std::vector<std::string> values;
  for (auto [index, holder] : llvm::enumerate(holders))
    values.push_back(formatv("{0}::load(hmpp_values[{1}])", holder, index));
  return formatv("static_cast<__typeof__({0}) *>({1})({2})", type, name, llvm::join(values, ", "));
}

CxxFunction cxxFunctionOf(const clang::FunctionDecl &function) {
  const clang::ASTContext &context = function.getASTContext();
  CxxFunction result{qualifierOf(function) + function.getNameAsString()};
  std::vector<std::string> formals;
  for (const clang::ParmVarDecl *formal : function.parameters()) {
    const clang::QualType type = formal->getType().getCanonicalType().getUnqualifiedType();
    formals.push_back(qualifiedNameOf(type, context));
    result.holders.push_back(formatv("hmpp_by_{0}< {1} >",
                                     isPassedByAddress(type, context) ? "address" : "value",
                                     qualifiedNameOf(type.getNonReferenceType(), context)));
  }
  result.type = formatv("__typeof__({0})({1})", qualifiedNameOf(function.getReturnType(), context),
                        llvm::join(formals, ", "));
  return result;
}

std::string qualifiedNameOf(clang::QualType type, const clang::ASTContext &context) {
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  return clang::TypeName::getFullyQualifiedName(type.getCanonicalType(), context, policy,
                                                /*WithGlobalNsPrefix=*/true);
}

std::string Namespaces::around(const std::string &text) const {
  std::string result;
  for (const std::string &name : names)
    result += "namespace " + name + " {\n";
  result += text;
  for (size_t count = 0; count < names.size(); ++count)
    result += "}\n";
  return result;
}

std::string Namespaces::qualifier() const {
  std::string text;
  for (const std::string &name : names)
    text += name.empty() ? "" : name + "::";
  return text;
}

Namespaces namespacesOf(const clang::Decl &declaration) {
  Namespaces result;
  for (const clang::DeclContext *scope = declaration.getDeclContext(); scope;
       scope = scope->getParent())
    if (const auto *space = llvm::dyn_cast<clang::NamespaceDecl>(scope))
      result.names.insert(result.names.begin(), space->getName().str());
  return result;
}

} // namespace hmppc::frontend
