#include "Importer.h"
#include "hmppc/Frontend/ImportRequests.h"
#include "hmppc/Frontend/RecordLayout.h"

#include <llvm/Support/MathExtras.h>

namespace hmppc::fortran {
namespace {

ir::Type recordTypeOf(const Derived &derived) {
  auto record = std::make_shared<ir::Record>(derived.name);
  for (const Entity *component : derived.components) {
    ir::Type type = irTypeOf(component->type);
    for (const Bounds &bounds : component->bounds)
      type = ir::arrayOf(type, {bounds.upper->integer - bounds.lower->integer + 1});
    record->fields.push_back({component->name, type});
  }
  const uint64_t end =
      frontend::bitOffsetsOf(*record).back() + frontend::bitsOf(record->fields.back());
  record->bytes = llvm::alignTo(end, frontend::alignmentBits(*record)) / 8;
  return ir::recordType(record);
}

} // namespace

std::string componentsOf(const Path &path) {
  std::string text;
  for (const Entity *component : llvm::drop_begin(path))
    text += "%" + component->name;
  return text;
}

bool canBePassed(const Type &type) {
  return isPlain(type) && !(type.derived && type.derived->hasProcedures);
}

ir::Type irTypeOf(const Type &type) {
  switch (type.kind) {
  case Type::Kind::Real:
    return ir::floatingType(type.bytes * 8);
  case Type::Kind::Complex:
    return ir::complexType(type.bytes * 8);
  case Type::Kind::Derived:
    if (!type.derived->record)
      type.derived->record = recordTypeOf(*type.derived);
    return type.derived->record;
  default:
    return ir::integerType(type.bytes * 8, true);
  }
}

ImportedCodelet importCodelet(const OffloadedCode &code, const Program &program,
                              Diagnostics &diagnostics) {
  std::set<Path> addressed;
  Diagnostics muted(llvm::nulls(), {});
  size_t known = 0;
  do {
    known = addressed.size();
    Importer(code, program, addressed, muted).run();
  } while (addressed.size() > known);
  return Importer(code, program, addressed, diagnostics).run();
}

ImportedCodelet Importer::run() {
  ImportedCodelet result;
  here = code.location;
  try {
    result.body = importBody();
  } catch (const Refusal &refusal) {
    result.body = refusal;
  }
  addUnusedFormals();
  std::multimap<std::pair<Parameter::Role, size_t>, Parameter> byPlace;
  for (const Parameter &parameter : parameters)
    byPlace.emplace(std::pair(parameter.role, parameter.position), parameter);
  llvm::copy(llvm::make_second_range(byPlace), parameters.begin());
  if (auto *function = std::get_if<ir::Function>(&result.body)) {
    for (const Parameter &parameter : parameters)
      function->parameters.push_back(
          {parameter.variable, parameter.extents.empty() ? nullptr : parameter.extents.back()});
    frontend::dropPrivateCounters(*function);
    if (!diagnostics.hasErrors())
      frontend::checkBlockDirectives(*function, diagnostics);
  }
  result.parameters = parameters;
  result.conditions = conditions;
  return result;
}

ir::Function Importer::importBody() {
  if (code.scope->isElemental && !code.isRegion)
    refuse(code.location, "'" + code.name + "' is elemental",
           "make a codelet of the code that calls it");
  ir::Block body = out.collect([&] {
    for (const Entity *entity : code.privates)
      bindings[entity] = declareLocal(*entity);
    if (!code.isRegion)
      enter(*code.scope);
  });
  ir::append(body, procedureBody(*code.scope, code.statements));
  if (!body.empty() && body.back()->is<ir::Return>())
    body.pop_back();
  ir::Block whole = prologue;
  ir::append(whole, ir::rewriteStmts(body, [&](const ir::Stmt &stmt) {
               ir::Block result = stmt->is<ir::Return>() ? epilogue : ir::Block();
               result.push_back(stmt);
               return result;
             }));
  ir::append(whole, epilogue);
  std::variant<ir::Block, Refusal> separated = frontend::separateSkippedInitialisers(whole);
  if (auto *refusal = std::get_if<Refusal>(&separated))
    throw std::move(*refusal);
  return {code.name, code.location, ir::voidType(), {}, std::get<ir::Block>(separated)};
}

/// A formal keeps its number and its buffer whether or not the device can use it.
void Importer::addUnusedFormals() {
  if (code.isRegion)
    return;
  for (auto [position, dummy] : llvm::enumerate(code.scope->dummies)) {
    try {
      if (dummy)
        capture({dummy});
    } catch (const Refusal &) { // NOLINT(bugprone-empty-catch): only a use is refused.
    }
    auto isIt = [&](const Parameter &parameter) {
      return parameter.role == Parameter::Role::Formal && parameter.position == position;
    };
    const std::string name = dummy ? dummy->name : "unnamed";
    if (llvm::none_of(parameters, isIt))
      parameters.push_back({.role = Parameter::Role::Formal,
                            .source = Parameter::Source::Nothing,
                            .name = name,
                            .position = position,
                            .variable = ir::makeVariable(name, ir::longType(), code.location)});
  }
}

bool Importer::isFixed(const Expr &expr) const {
  return frontend::isOverVariablesOnly(expr) &&
         llvm::all_of(ir::freeVariables(expr), [&](auto &used) { return fixed.contains(used); });
}

Expr Importer::frozen(const std::string &name, const Expr &expr) {
  constexpr unsigned mostRepeatedOperations = 12;
  if (isFixed(expr) && (expr->type->isInteger() || ir::nodeCount(expr) <= mostRepeatedOperations))
    return expr;
  const ir::Variable held = ir::referencedVariable(expr);
  const Expr copy = declareVariable(held ? held->name : name, expr->type, expr);
  fixed.insert(ir::referencedVariable(copy));
  return copy;
}

Value Importer::frozen(const Value &value) {
  return value.rank() > 0 ? value : scalarValue(frozen("value", value.element()));
}

Expr Importer::frozenPlace(const Expr &place) {
  const auto *element = place->as<ir::Index>();
  if (!element && !place->is<ir::Member>() && !place->is<ir::AddressOf>())
    return place;
  return ir::mapOperands(place, [&](const Expr &operand) {
    return element && operand == element->index ? frozen("subscript", operand)
                                                : frozenPlace(operand);
  });
}

Expr Importer::reused(const Expr &expr) {
  const bool isCheap = expr->is<ir::Reference>() || expr->is<ir::Index>() ||
                       expr->is<ir::Member>() || ir::nodeCount(expr) == 1;
  return isCheap ? expr : declareVariable("value", expr->type, expr);
}

Expr Importer::declareVariable(const std::string &name, const ir::Type &type, const Expr &value) {
  const ir::Variable local = ir::makeVariable(name, type, here);
  out.emit(ir::declare(local, value ? ir::convert(value, type) : nullptr, here));
  return ir::reference(local, here);
}

Value Importer::declareArray(const std::string &name, const ir::Type &type,
                             std::vector<Expr> extents, std::vector<Expr> origins) {
  const Expr array = declareVariable(name, arrayTypeOf(type, extents));
  Value result = arrayValue(array, std::move(extents), std::move(origins));
  wholeArrays[ir::referencedVariable(array)] = result;
  return result;
}

} // namespace hmppc::fortran
