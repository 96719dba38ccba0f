#include "Members.h"

#include "Cxx.h"

#include <clang/AST/ASTContext.h>

namespace hmppc::frontend {
namespace {

using clang::QualType;
using directive::ArgumentProperties;

std::optional<unsigned> formalOf(const clang::VarDecl &root, const Label &label) {
  if (label.region) {
    for (auto [index, capture] : llvm::enumerate(label.region->captures))
      if (capture.variable == &root)
        return index;
    return std::nullopt;
  }
  const auto *formal = llvm::dyn_cast<clang::ParmVarDecl>(&root);
  return formal ? std::optional(formal->getFunctionScopeIndex()) : std::nullopt;
}

bool isWithin(llvm::StringRef key, llvm::StringRef outer) {
  return key.consume_front(outer) && (key.empty() || key.front() == '.' || key.front() == '[');
}

/// Null if it has none of this name.
const clang::ValueDecl *findField(QualType holder, llvm::StringRef name) {
  while (holder->isPointerType() || holder->isArrayType())
    holder = QualType(holder->getPointeeOrArrayElementType(), 0);
  const clang::RecordDecl *record = holder->getAsRecordDecl();
  if (!record || !record->getDefinition())
    return nullptr;
  const clang::DeclarationName word = &record->getASTContext().Idents.get(name);
  for (const clang::NamedDecl *found : record->getDefinition()->lookup(word))
    if (llvm::isa<clang::FieldDecl, clang::IndirectFieldDecl>(found))
      return llvm::cast<clang::ValueDecl>(found);
  return nullptr;
}

/// A prototype may not show the struct's members.
bool isOpaque(QualType holder) {
  const clang::Type *element = holder->getPointeeOrArrayElementType();
  return element->isRecordType() && element->isIncompleteType();
}

const clang::VarDecl *variableBehind(const Argument &holder, const Label *subject) {
  if (const Parameter *parameter = holder.parameter())
    return parameter->declaration;
  const clang::FunctionDecl *function = !subject          ? nullptr
                                        : subject->region ? subject->region->function
                                                          : subject->signature.definition;
  if (!function)
    return nullptr;
  clang::ASTContext &context = function->getASTContext();
  return context.getTranslationUnitDecl()
      ->lookup(&context.Idents.get(holder.name))
      .find_first<clang::VarDecl>();
}

} // namespace

Parameter memberParameter(const Part &part, const ir::Parameter &passed, const Label &label) {
  const bool isPresence = part.kind == Part::Kind::Presence;
  const Path path = isPresence ? part.path.parent() : part.path;
  const clang::ASTContext &context = path.root->getASTContext();
  const bool isAddress = part.kind == Part::Kind::Address;
  const QualType type = isPresence  ? QualType(context.IntTy)
                        : isAddress ? QualType(context.UnsignedLongTy)
                                    : path.type();
  const bool isArray = passed.variable->type->isPointer();
  Parameter result = parameterOfType(isArray && !type->isPointerType() && !type->isArrayType()
                                         ? context.getPointerType(type)
                                         : context.getAdjustedParameterType(type),
                                     context);
  Member &member = result.member.emplace(Member{.kind = part.kind,
                                                .formal = formalOf(*path.root, label),
                                                .root = path.root->getNameAsString(),
                                                .key = path.key(),
                                                .offsets = path.offsets()});
  if (!member.formal) {
    member.qualifier = qualifierOf(*path.root);
  } else {
    const Parameter &holder = label.signature.formals[*member.formal];
    member.root = holder.name;
    // The runtime is given the address of such a variable in place of its value.
    if (holder.isArray && !Path{path.root}.type()->isPointerType())
      member.offsets.insert(member.offsets.begin(), 0);
    result.isResult = holder.isResult && isArray && part.kind == Part::Kind::Inline &&
                      result.tableRank == 0 && member.offsets.size() == 2;
  }
  // The next call starts from the pointers that this one leaves.
  result.isResult |= isAddress && isArray;
  result.name = member.root + path.suffix();
  result.location = passed.variable->location;
  result.rows = rowsOf(type, context);
  if (passed.declaredRows)
    result.declaredSize = constantSizeOf(type, context);

  const ArgumentProperties properties = propertiesOfMember(result, label);
  if (std::optional<SizeFormula> size = sizeFrom(result, properties, label.signature.formalsByName))
    result.declaredSize = std::move(size);
  return result;
}

ArgumentProperties propertiesOfMember(const Parameter &parameter, const Label &label) {
  ArgumentProperties all;
  if (!parameter.member || parameter.member->kind == Part::Kind::Address ||
      parameter.member->kind == Part::Kind::Presence)
    return all;
  const Member &member = *parameter.member;
  const bool isInline = member.kind == Part::Kind::Inline && parameter.tableRank == 0;
  // The bytes of a struct that is passed by value travel with it.
  if (isInline && member.formal && member.offsets.size() == 1)
    return all;
  auto inherit = [&](ArgumentProperties outer) {
    outer.size.clear();
    outer.isMirror.reset();
    if (!isInline)
      outer.io.reset();
    all.add(outer);
  };
  if (member.formal)
    inherit(label.properties[*member.formal]);
  for (const Argument &argument : label.members) {
    if (argument.member->root != member.root || !isWithin(member.key, argument.member->key))
      continue;
    if (member.key == argument.member->key)
      all.add(argument.properties);
    else
      inherit(argument.properties);
  }
  return all;
}

Argument memberArgument(Argument holder, const directive::Selector &selector, const Label *subject,
                        Diagnostics &diagnostics) {
  if (holder.scope == directive::Scope::Resident)
    diagnostics.error(selector.location,
                      "a resident has one buffer, so its members cannot be named");
  const clang::VarDecl *variable = variableBehind(holder, subject);
  QualType type = variable ? variable->getType().getNonReferenceType() : QualType();
  std::string name = holder.name;
  std::string key;
  for (auto [position, step] : llvm::enumerate(selector.members)) {
    const bool isSubscript = step.separator == "[";
    if (!isSubscript && !type.isNull() && !isOpaque(type)) {
      const clang::ValueDecl *field = findField(type, step.name.text);
      if (!field)
        diagnostics.error(step.name.location,
                          inQuotes(name) + " has no member " + inQuotes(step.name.text));
      type = field ? field->getType() : QualType();
    }
    name += step.separator + step.name.text + (isSubscript ? "]" : "");
    if (!isSubscript)
      key += "." + step.name.text;
    else if (step.name.text != "0" || position + 1 == selector.members.size())
      key += "[" + step.name.text + "]";
  }
  holder.member = {holder.name, key, std::exchange(holder.label, nullptr),
                   std::exchange(holder.formal, std::nullopt)};
  holder.name = name;
  return holder;
}

void sortMembers(std::vector<Argument> &members) {
  std::multimap<size_t, Argument> byLength;
  for (Argument &member : members)
    byLength.emplace(member.member->key.size(), std::move(member));
  llvm::copy(llvm::make_second_range(byLength), members.begin());
}

} // namespace hmppc::frontend
