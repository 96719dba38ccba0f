#include "hmppc/IR/Build.h"
#include "hmppc/IR/Printer.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::ir {
namespace {

/// `name`, `name_2`, `name_3`... C++ reserves two underscores in a row.
std::string firstFree(const std::string &name,
                      llvm::function_ref<bool(const std::string &)> isTaken) {
  std::string candidate = name;
  for (unsigned suffix = 2; isTaken(candidate); ++suffix)
    candidate = name + (name.ends_with('_') ? "" : "_") + std::to_string(suffix);
  return candidate;
}

/// A scalar that stands for `c[i][j]` or `p.x` has that name in messages, and is `c_acc` or `p_x`
/// in code.
std::string identifierFor(std::string name) {
  if (size_t open = name.find('['); open != std::string::npos)
    name.replace(open, name.rfind(']') + 1 - open, "_acc");
  llvm::replace(name, '.', '_');
  return name;
}

} // namespace

const Printer::Binding *Printer::bindingNamed(const std::string &name) const {
  for (const Binding &binding : llvm::reverse(visible)) {
    if (binding.name == name)
      return &binding;
  }
  return nullptr;
}

std::string Printer::unusedName(const std::string &wanted) {
  return firstFree(legalName(identifierFor(wanted)), [&](const std::string &name) {
    return globalNames.contains(name) || bindingNamed(name);
  });
}

std::string Printer::introduce(const Variable &variable) {
  visible.push_back({unusedName(variable->name), variable});
  return visible.back().name;
}

/// A counter may hide the user's own variable of its name, if the loop has no use for that.
std::string Printer::introduceCounter(const For &loop) {
  const std::string wanted = legalName(loop.counter->name);
  const Binding *outer = bindingNamed(wanted);
  const bool mayHide = outer && !outer->isCounter &&
                       !llvm::is_contained(freeVariables(Block{makeStmt(loop)}), outer->variable);
  visible.push_back({mayHide ? wanted : unusedName(wanted), loop.counter, true});
  return visible.back().name;
}

std::string Printer::nameOf(const Variable &variable) const {
  for (const Binding &binding : llvm::reverse(visible)) {
    if (binding.variable == variable)
      return binding.name;
  }
  return variable->name;
}

std::string Printer::claimGlobalName(const std::string &wanted) {
  return *globalNames.insert(unusedName(wanted)).first;
}

std::string Printer::labelName(const std::string &label) {
  if (!labelNames.contains(label)) {
    const std::string name = firstFree(legalName(label), [&](const std::string &candidate) {
      return llvm::is_contained(llvm::make_second_range(labelNames), candidate);
    });
    labelNames[label] = name;
  }
  return labelNames[label];
}

std::string Printer::fieldName(const Record &record, unsigned field) {
  const std::string &name = record.fields[field].name;
  if (name.empty() || legalName(name) == name)
    return name;
  return firstFree(legalName(name), [&](const std::string &candidate) {
    return llvm::any_of(record.fields, [&](const Field &other) { return other.name == candidate; });
  });
}

bool Printer::pointsToConst(const Expr &pointer) const {
  if (const auto *address = pointer->as<AddressOf>()) {
    Expr place = address->place;
    while (place->is<Member>() || (place->is<Index>() && place->as<Index>()->base->type->isArray()))
      place = place->is<Member>() ? place->as<Member>()->base : place->as<Index>()->base;
    return pointsToConst(place->is<Index>() ? place->as<Index>()->base : place);
  }
  if (const auto *cast = pointer->as<Convert>())
    return pointsToConst(cast->operand);
  if (const auto *choice = pointer->as<Select>())
    return pointsToConst(choice->whenTrue) || pointsToConst(choice->whenFalse);
  return constData.contains(referencedVariable(pointer));
}

} // namespace hmppc::ir
