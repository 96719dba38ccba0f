#include "Path.h"

#include <clang/AST/ASTContext.h>

namespace hmppc::frontend {
namespace {

using clang::QualType;

QualType elementOf(QualType type) {
  return type->isPointerType() ? type->getPointeeType()
                               : type->getAsArrayTypeUnsafe()->getElementType();
}

std::string spell(const Path &path, const char *arrow) {
  std::string text;
  const char *separator = ".";
  for (auto [position, step] : llvm::enumerate(path.steps)) {
    bool precedesField = position + 1 < path.steps.size() && path.steps[position + 1].field;
    if (!step.field && step.index == 0 && precedesField)
      separator = arrow;
    else if (!step.field)
      text += "[" + std::to_string(step.index) + "]";
    else if (step.field->getIdentifier())
      text += std::exchange(separator, ".") + step.field->getNameAsString();
  }
  return text;
}

} // namespace

Path Path::then(Step step) const {
  Path longer = *this;
  longer.steps.push_back(step);
  return longer;
}

Path Path::parent() const {
  return {root, {steps.begin(), steps.end() - 1}};
}

std::optional<Path> Path::shifted(int64_t distance) const {
  if (distance == 0)
    return *this;
  if (steps.empty() || steps.back().field)
    return std::nullopt;
  return parent().then({.index = steps.back().index + distance});
}

QualType Path::type() const {
  if (steps.empty())
    return root->getMostRecentDecl()->getType().getNonReferenceType();
  return steps.back().field ? steps.back().field->getType() : elementOf(parent().type());
}

bool Path::followsPointer() const {
  return !steps.empty() && parent().type()->isPointerType();
}

std::string Path::suffix() const {
  return spell(*this, "->");
}

std::string Path::name() const {
  return root->getNameAsString() + suffix();
}

std::string Path::key() const {
  return spell(*this, ".");
}

std::vector<int64_t> Path::offsets() const {
  if (steps.empty())
    return {0};
  const clang::ASTContext &context = root->getASTContext();
  std::vector<int64_t> all = parent().offsets();
  if (followsPointer())
    all.push_back(0);
  if (const Step &last = steps.back(); last.field)
    all.back() += context.toCharUnitsFromBits(context.getFieldOffset(last.field)).getQuantity();
  else if (last.index != 0)
    all.back() += last.index * context.getTypeSizeInChars(type()).getQuantity();
  return all;
}

bool holdsPointers(QualType type) {
  const clang::RecordDecl *record = type->getAsRecordDecl();
  if (!record || !record->getDefinition())
    return false;
  return llvm::any_of(record->getDefinition()->fields(), [](const clang::FieldDecl *field) {
    const clang::ASTContext &context = field->getASTContext();
    QualType element = context.getBaseElementType(field->getType());
    return element->isPointerType() || holdsPointers(element) || isFlexibleArray(*field);
  });
}

bool isFlexibleArray(const clang::FieldDecl &field) {
  const clang::RecordDecl &record = *field.getParent();
  if (record.isUnion() || field.getFieldIndex() + 1 != llvm::range_size(record.fields()))
    return false;
  const auto *array = field.getASTContext().getAsConstantArrayType(field.getType());
  return array ? array->getZExtSize() <= 1 : field.getType()->isIncompleteArrayType();
}

unsigned tableRankOf(QualType type) {
  if (!type->isPointerType() && !type->isArrayType())
    return 0;
  unsigned rank = 1;
  for (type = elementOf(type); type->isPointerType(); type = type->getPointeeType())
    ++rank;
  bool hasElements = !type->isArrayType() && !type->isFunctionType() && !type->isIncompleteType();
  return rank > 1 && hasElements ? rank : 0;
}

QualType elementOfTable(QualType type) {
  do
    type = elementOf(type);
  while (type->isPointerType());
  return type;
}

} // namespace hmppc::frontend
