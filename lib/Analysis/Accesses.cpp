#include "Accesses.h"

#include "ExternalAccesses.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// Keeps chains of definitions from doubling an expression at each link.
constexpr unsigned largestDefinition = 100;

/// Each arm of a long chain of `else if` would otherwise carry the conditions of all before it.
constexpr size_t mostGuards = 24;
constexpr unsigned deepestCall = 2;

/// The condition under which none of the jumps among the branches of `block` is taken.
Expr reachesEnd(const Block &block) {
  std::vector<Expr> conditions;
  for (const Stmt &stmt : block) {
    if (stmt->is<Break>() || stmt->is<Continue>() || stmt->is<Goto>() || stmt->is<Return>())
      return constant(0);
    const auto *branch = stmt->as<If>();
    if (!branch || !hasOpenJumps({stmt}))
      continue;
    conditions.push_back(
        binary(BinaryOp::Or, logicalNot(branch->condition), reachesEnd(branch->whenTrue)));
    conditions.push_back(binary(BinaryOp::Or, branch->condition, reachesEnd(branch->whenFalse)));
  }
  return allOf(conditions);
}

/// What a call of a short helper such as `at(i, j, n)` comes to, over its arguments; or null.
Expr valueOf(const Call &call) {
  Substitution values;
  for (auto [parameter, argument] : llvm::zip(call.callee->parameters, call.arguments))
    values[parameter.variable] = argument;
  for (const Stmt &stmt : call.callee->body) {
    Expr value;
    if (const auto *exit = stmt->as<Return>())
      value = exit->value;
    else if (const auto *declaration = stmt->as<Declare>())
      value = declaration->value;
    value = value && value->type->isInteger() ? substitute(value, values) : nullptr;
    if (!value || nodeCount(value) > largestDefinition)
      return nullptr;
    if (stmt->is<Return>())
      return value;
    values[stmt->as<Declare>()->variable] = value;
  }
  return nullptr;
}

/// The atomic update that a statement is, or whose old value it captures.
const Assign *atomicUpdateAt(const Block &block, size_t position) {
  bool mayCapture = block[position]->is<Declare>() && position + 1 < block.size();
  const auto *update = block[position + mayCapture]->as<Assign>();
  return update && update->atomic && (!mayCapture || update->atomic->isCaptured) ? update : nullptr;
}

class Collector {
public:
  Collector(const Block &block, const Context &context)
      : pointsTo(context.pointsTo()), written(pointsTo.objectsWritten(block)),
        definitions(context.definitions()) {
    collect(block);
  }

  AccessList list;

private:
  void collect(const Block &block) {
    bool wasCertain = here.isCertain;
    size_t conditions = here.domain.size();
    bool hasOneEntry = !contains<Label, Case>(block);
    for (auto [number, stmt] : llvm::enumerate(block)) {
      if (here.loops.size() == 1 && &here.loops.front()->body == &block)
        here.statement = number;
      bool jumps = !stmt->is<For>() && hasOpenJumps({stmt});
      bool isPlain = jumps && hasOneEntry && !contains<While, Switch>({stmt});
      here.isCertain &= !jumps || isPlain;
      update = atomicUpdateAt(block, number);
      collect(stmt);
      if (isPlain)
        enterBranch(resolve(simplify(reachesEnd({stmt}))));
    }
    here.isCertain = wasCertain;
    here.domain.resize(conditions);
  }

  void collect(const Stmt &stmt) {
    if (const auto *assignment = stmt->as<Assign>()) {
      collectReads(assignment->value);
      collectAddressReads(assignment->place);
      record(assignment->place, assignment->value);
      return;
    }
    if (stmt->is<BeginMapping>() || stmt->is<EndMapping>() || stmt->is<UpdateScratch>())
      return;
    forEachOperand(stmt, [&](const Expr &operand) { collectReads(operand); });
    if (const Call *call = externalCallIn(stmt)) {
      const Block imitation = accessesLike(*call, pointsTo);
      append(list.imitations, imitation);
      collect(imitation);
      return;
    }

    bool endsRun = contains<For>({stmt});
    run += endsRun;
    Access outside = here;
    if (const auto *declaration = stmt->as<Declare>()) {
      define(*declaration);
    } else if (const auto *loop = stmt->as<For>()) {
      enter(*loop);
      collect(loop->body);
    } else if (const auto *branch = stmt->as<If>(); branch && !contains<Label, Case>({stmt})) {
      Expr condition = resolve(branch->condition);
      enterBranch(condition);
      collect(branch->whenTrue);
      here = outside;
      run += endsRun;
      enterBranch(logicalNot(condition));
      collect(branch->whenFalse);
    } else {
      const auto *repeat = stmt->as<While>();
      here.isCertain &= repeat && !repeat->testsFirst && constantValue(repeat->condition) == 0;
      forEachBlock(stmt, [&](const Block &inner) { collect(inner); });
    }
    here = outside;
    run += endsRun;
  }

  void collectReads(const Expr &expr) {
    const auto *node = expr->as<Binary>();
    if (const auto *choice = expr->as<Select>()) {
      collectReads(choice->condition);
      collectReadsIf(choice->condition, choice->whenTrue);
      collectReadsIf(logicalNot(choice->condition), choice->whenFalse);
    } else if (node && (node->op == BinaryOp::And || node->op == BinaryOp::Or)) {
      collectReads(node->left);
      collectReadsIf(node->op == BinaryOp::And ? node->left : logicalNot(node->left), node->right);
    } else if (const auto *address = expr->as<AddressOf>()) {
      collectAddressReads(address->place);
    } else if (isPlace(expr)) {
      collectAddressReads(expr);
      record(expr, nullptr);
    } else {
      forEachOperand(expr, [&](const Expr &operand) { collectReads(operand); });
    }
  }

  void collectAddressReads(const Expr &place) {
    forEachAddressOperand(place, [&](const Expr &operand) { collectReads(operand); });
  }

  void collectReadsIf(const Expr &condition, const Expr &expr) {
    Access outside = here;
    enterBranch(resolve(condition));
    collectReads(expr);
    here = outside;
  }

  void define(const Declare &declaration) {
    const Variable &variable = declaration.variable;
    declared.insert(variable);
    if (!declaration.value || written.contains(variable) || !variable->type->isInteger())
      return;
    Expr value = resolve(declaration.value);
    definitions[variable] = nodeCount(value) <= largestDefinition ? value : unknown(variable->type);
  }

  void enter(const For &loop) {
    For header{.counter = loop.counter,
               .begin = resolve(loop.begin),
               .end = resolve(loop.end),
               .step = loop.step};
    Expr counter = reference(loop.counter);
    Expr distance =
        loop.step > 0 ? subtract(counter, header.begin) : subtract(header.begin, counter);
    constrain(lessEqual(constant(0), distance));
    constrain(isShortOfEnd(header, counter));
    if (int64_t stride = std::abs(loop.step); stride != 1)
      constrain(
          equal(binary(BinaryOp::Modulo, distance, constant(stride, longType())), constant(0)));
    here.headers.push_back(header);
    here.loops.push_back(&loop);
    list.counters.push_back(loop.counter);
  }

  void enterBranch(const Expr &condition) {
    if (here.domain.size() < mostGuards + 3 * here.loops.size())
      constrain(condition);
    else
      here.isCertain = false;
  }

  void constrain(const Expr &condition) {
    if (const auto *both = condition->as<Binary>(); both && both->op == BinaryOp::And) {
      constrain(both->left);
      constrain(both->right);
      return;
    }
    auto isUnknown = [&](const Variable &variable) { return list.unknowns.contains(variable); };
    if (llvm::any_of(freeVariables(condition), isUnknown))
      here.isCertain = false;
    else
      here.domain.push_back(condition);
  }

  Expr unknown(const Type &type) {
    Variable variable = makeVariable("unknown", type);
    list.unknowns.insert(variable);
    return reference(variable);
  }

  Expr resolve(const Expr &expr) {
    if (auto found = definitions.find(referencedVariable(expr)); found != definitions.end())
      return found->second;
    if (const auto *call = expr->as<Call>(); call && callDepth < deepestCall) {
      const llvm::SaveAndRestore deeper(callDepth, callDepth + 1);
      if (Expr value = valueOf(*call))
        return resolve(value);
    }
    if (isPlace(expr)) {
      auto changes = [&](const Variable &object) {
        return written.contains(object) || declared.contains(object);
      };
      if (llvm::any_of(pointsTo.objectsAt(expr), changes))
        return unknown(expr->type);
    }
    return mapOperands(expr, [&](const Expr &operand) { return resolve(operand); });
  }

  Polynomial polynomial(const Expr &expr) {
    return Polynomial::of(resolve(expr), Polynomial::Reading::Address);
  }

  Position positionBehind(const Expr &pointer, const Type &element) {
    Position position;
    if (const auto *cast = pointer->as<Convert>(); cast && cast->operand->type->isPointer()) {
      position = positionBehind(cast->operand, element);
      position.isReshaped = true;
      return position;
    }
    if (const auto *address = pointer->as<AddressOf>()) {
      position = positionOf(address->place);
      position.isReshaped = true;
      position.isKnown &= position.within.empty() && position.isComplete;
    } else {
      position.isKnown = pointsTo.isParameter(referencedVariable(pointer));
    }
    position.isKnown &= sameType(innermostElement(pointer->type), element);
    return position;
  }

  /// `x[i]` of `*(int *)&x[i]`, if the access stays within it; else null.
  static Expr reinterpreted(const Expr &place) {
    const auto *element = place->as<Index>();
    const auto *cast = element ? element->base->as<Convert>() : nullptr;
    if (!cast || !cast->operand->type->isPointer() || constantValue(element->index) != 0)
      return nullptr;
    const Type &actual = cast->operand->type->element;
    bool fits = !actual->isArray() && !actual->isVoid() && !place->type->isRecord() &&
                constantBytes(place->type) && constantBytes(place->type) <= constantBytes(actual);
    return fits ? index(cast->operand, constant(0)) : nullptr;
  }

  Position positionOf(const Expr &place) {
    if (Expr whole = reinterpreted(place)) {
      Position position = positionOf(whole);
      position.isComplete = false;
      return position;
    }
    if (const auto *member = place->as<Member>()) {
      Position position = positionOf(member->base);
      const Record &record = *member->base->type->record;
      position.isComplete &= !record.isUnion && !record.fields[member->field].bitWidth;
      if (position.isComplete)
        position.within.emplace_back(member->field);
      return position;
    }
    const auto *element = place->as<Index>();
    if (!element)
      return {};
    Position position = element->base->type->isPointer()
                            ? positionBehind(element->base, innermostElement(element->base->type))
                            : positionOf(element->base);
    if (!position.isComplete)
      return position;
    Polynomial subscript = polynomial(element->index);
    if (!position.within.empty()) {
      position.within.push_back(subscript);
      return position;
    }
    position.subscripts.push_back(subscript);
    position.offset = position.offset + subscript * polynomial(elementCount(place->type));
    return position;
  }

  void record(const Expr &place, const Expr &storedValue) {
    VariableSet objects = pointsTo.objectsAt(place);
    for (const Variable &object : objects) {
      if (declared.contains(object))
        continue;
      Access access = here;
      access.object = object;
      access.place = place;
      access.storedValue = storedValue;
      access.position = positionOf(place);
      access.position.isKnown &= objects.size() == 1;
      access.order = list.accesses.size();
      access.run = run;
      if (update && sameExpr(place, update->place))
        access.atomic = update->atomic;
      list.accesses.push_back(std::move(access));
    }
  }

  const PointsTo &pointsTo;
  VariableSet written;
  VariableSet declared;
  Substitution definitions;
  Access here;
  const Assign *update = nullptr; ///< The atomic one that is being collected.
  unsigned run = 0;
  unsigned callDepth = 0;
};

} // namespace

AccessList collectAccesses(const Block &block, const Context &context) {
  return std::move(Collector(block, context).list);
}

} // namespace hmppc::analysis
