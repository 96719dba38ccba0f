#include "BindCxx.h"

#include "Cxx.h"
#include "Import.h"
#include "RegionFlow.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace hmppc::frontend {

using directive::HostDirective;
using directive::HostKind;
using llvm::dyn_cast;

namespace {

std::string isNoTypeOfC(const std::string &subject, clang::QualType type,
                        const clang::ASTContext &context) {
  return subject + " has the type '" + type.getAsString(context.getPrintingPolicy()) +
         "', which C lacks; ";
}

bool isFitFormal(clang::QualType type, const clang::ASTContext &context) {
  if (!isPlainData(type, context) || type->isRValueReferenceType())
    return false;
  const clang::QualType object = type.getNonReferenceType();
  return !isPassedByAddress(type, context) ||
         !(object->isIncompleteType() || object->isPointerType() || object->isFunctionType());
}

bool usesMirrors(const HostDirective &directive) {
  return llvm::any_of(directive.arguments, [](const directive::ArgumentClause &clause) {
    return clause.properties.isMirror == true;
  });
}

using Variables = std::map<const clang::FieldDecl *, clang::VarDecl *>;

void replaceMembers(clang::Stmt &parent, clang::FunctionDecl &function, Variables &variables) {
  clang::ASTContext &context = function.getASTContext();
  for (clang::Stmt *&child : parent.children()) {
    const auto *member = llvm::dyn_cast_if_present<clang::MemberExpr>(child);
    const auto *field = member ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
    if (!field || !field->getIdentifier() || field->isBitField() ||
        !llvm::isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())) {
      if (child)
        replaceMembers(*child, function, variables);
      continue;
    }
    clang::VarDecl *&variable = variables[field];
    if (!variable) {
      variable = clang::VarDecl::Create(
          context, &function, field->getLocation(), field->getLocation(), field->getIdentifier(),
          context.getLValueReferenceType(member->getType()), nullptr, clang::SC_None);
      variable->setImplicit();
    }
    child = new (context) clang::DeclRefExpr(context, variable, false, member->getType(),
                                             clang::VK_LValue, member->getBeginLoc());
  }
}

std::optional<Refusal> findUnfitCodelet(const clang::FunctionDecl &function,
                                        const clang::SourceManager &sources) {
  const clang::ASTContext &context = function.getASTContext();
  const Location location = locate(function.getLocation(), sources);
  if (function.getTemplatedKind() != clang::FunctionDecl::TK_NonTemplate || function.isTemplated())
    return Refusal{location, inQuotes(function) +
                                 " is a template; make the codelet a plain function that calls it"};
  const auto *method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (!function.getIdentifier() ||
      (method && (method->isInstance() || method->getAccess() != clang::AS_public ||
                  !method->getParent()->getDeclContext()->isFileContext())))
    return Refusal{location, inQuotes(function) + " is a member function or an operator; make it a "
                                                  "plain function, or put a 'region' in its body"};
  for (const clang::ParmVarDecl *formal : function.parameters())
    if (!isFitFormal(formal->getType(), context))
      return Refusal{locate(formal->getLocation(), sources),
                     isNoTypeOfC(inQuotes(*formal), formal->getType(), context) +
                         "pass numbers, plain structs and pointers, such as 'v.data()'"};
  const clang::QualType result = function.getReturnType();
  if (result->isReferenceType() || !isPlainData(result, context))
    return Refusal{location, isNoTypeOfC("the result", result, context) +
                                 "return a number or a plain struct"};
  return std::nullopt;
}

std::optional<Refusal> findUnfitRegion(const clang::FunctionDecl &function,
                                       const clang::Stmt &statement, const Location &location) {
  const clang::ASTContext &context = function.getASTContext();
  if (function.isTemplated())
    return Refusal{location, "it stands in a template; move it to a plain function"};
  Variables members;
  replaceMembers(const_cast<clang::Stmt &>(statement), const_cast<clang::FunctionDecl &>(function),
                 members);
  for (const clang::VarDecl *variable : outerNamesIn(statement, context).variables) {
    if (!isPlainData(variable->getType(), context))
      return Refusal{location, isNoTypeOfC(inQuotes(*variable), variable->getType(), context) +
                                   "take numbers and pointers, such as 'v.data()', into variables "
                                   "before the region"};
    if (variable->isFileVarDecl() && !isNameableAnywhere(*variable))
      return Refusal{location, inQuotes(*variable) + " is a reference, a template or a private "
                                                     "member; copy it into a local variable"};
  }
  return std::nullopt;
}

/// Drops `placed`, and all that may share its buffers. `function` is null for a region.
void drop(const PlacedDirective &placed, const clang::FunctionDecl *function, Refusal refusal,
          Binding &binding) {
  const HostDirective &unfit = *placed.parsed.host;
  const std::string &group = unfit.group.text;
  std::set<std::string> labels = {unfit.label.text, group};
  for (const PlacedDirective *other : binding.directivesOf({HostKind::Codelet, HostKind::Region}))
    if (!group.empty() && other->parsed.host->group.text == group)
      labels.insert(other->parsed.host->label.text);
  labels.erase("");

  auto callsIt = [&](const PlacedDirective &other) {
    const StatementPlace *statement = binding.outline.statementAt(other.nextToken);
    return function && statement && other.parsed.host->kind == HostKind::Callsite &&
           llvm::any_of(
               binding.outline.callsBetween(other.nextToken, statement->lastToken),
               [&](const Call &call) { return call.callee == function->getNameAsString(); });
  };
  for (const PlacedDirective &other : binding.log.directives) {
    if (!other.parsed.host)
      continue;
    const HostDirective &directive = *other.parsed.host;
    const bool isAnonymous = directive.label.text.empty() && directive.group.text.empty();
    const bool belongs =
        isAnonymous ? callsIt(other) || (labels.empty() && directive.kind != HostKind::Region &&
                                         directive.kind != HostKind::Codelet &&
                                         directive.kind != HostKind::Callsite)
        : directive.group.text.empty() ? labels.contains(directive.label.text)
                                       : directive.group.text == group;
    if (!belongs && &other != &placed)
      continue;
    binding.dropped.insert(&other);
    // The host's copy of a mirror may be stale, and would be overwritten.
    if (usesMirrors(directive))
      binding.diagnostics.error(refusal.location, "this cannot use a mirror: " + refusal.reason);
  }
  if (!group.empty())
    refusal.reason += "; until then, all of the group " + inQuotes(group) + " stays there";
  binding.program.unfit.push_back({.label = unfit.label.text,
                                   .location = unfit.location,
                                   .body = std::move(refusal),
                                   .isRegion = function == nullptr});
}

} // namespace

void dropUnfitDirectives(Binding &binding) {
  if (!binding.log.language().CPlusPlus)
    return;
  const Outline &outline = binding.outline;
  for (const PlacedDirective *placed : binding.directivesOf({HostKind::Codelet})) {
    const clang::FunctionDecl *function = outline.functionDeclaredAt(placed->nextToken);
    if (auto refusal = function ? findUnfitCodelet(*function, binding.log.sources()) : std::nullopt)
      drop(*placed, function, *refusal, binding);
  }
  for (const PlacedDirective *placed : binding.directivesOf({HostKind::Region})) {
    const Outline::Function *function = outline.functionAround(placed->nextToken);
    const StatementPlace *place = outline.statementAt(placed->nextToken);
    if (!function || !place || !place->statement)
      continue;
    if (auto refusal = findUnfitRegion(*function->declaration, *place->statement,
                                       placed->parsed.host->location))
      drop(*placed, nullptr, *refusal, binding);
  }
}

} // namespace hmppc::frontend
