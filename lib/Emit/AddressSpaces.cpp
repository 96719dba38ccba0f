#include "AddressSpaces.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::emit {

using namespace ir;

namespace {

Space joined(Space first, Space second) {
  if (first == Space::Unknown || second == Space::Unknown)
    return std::max(first, second);
  return first == second ? first : Space::Mixed;
}

/// The variable from which `place` is reached.
Variable rootOf(Expr place) {
  while (const auto *element = place->as<Index>())
    place = element->base;
  return referencedVariable(place);
}

} // namespace

std::string qualifierOf(Space space) {
  static constexpr const char *names[] = {"__global ", "", "__global ", "__local ", "__constant "};
  return names[static_cast<size_t>(space)];
}

Space AddressSpaces::of(const Expr &pointer, const Facts &known,
                        llvm::function_ref<Space(const Call &)> ofCall) const {
  if (!holdsPointers(pointer->type))
    return Space::Unknown;
  if (const auto *use = pointer->as<Reference>()) {
    const auto found = known.targets.find(use->variable);
    return found == known.targets.end() ? Space::Unknown : found->second;
  }
  if (const auto *call = pointer->as<Call>())
    return ofCall(*call);
  if (const auto *address = pointer->as<AddressOf>()) {
    Expr place = address->place;
    while (!holdsPointers(place->type) && (place->is<Member>() || place->is<Index>()))
      place = place->is<Member>() ? place->as<Member>()->base : place->as<Index>()->base;
    if (holdsPointers(place->type))
      return of(place, known, ofCall);
    return known.shared.contains(referencedVariable(place)) ? Space::Local : Space::Private;
  }
  if (const auto *choice = pointer->as<Select>())
    return joined(of(choice->whenTrue, known, ofCall), of(choice->whenFalse, known, ofCall));
  Space space = Space::Unknown;
  forEachOperand(pointer,
                 [&](const Expr &part) { space = joined(space, of(part, known, ofCall)); });
  return space;
}

Space AddressSpaces::of(const Expr &pointer, const Function &function) const {
  return of(pointer, facts.at(&function), [&](const Call &call) { return ofResult(*call.callee); });
}

std::shared_ptr<const Function> AddressSpaces::calleeOf(const Call &call, const Facts &caller) {
  std::vector<Space> spaces;
  for (const Expr &argument : call.arguments)
    spaces.push_back(of(argument, caller,
                        [&](const Call &inner) { return ofResult(*calleeOf(inner, caller)); }));
  std::shared_ptr<const Function> &copy = copies[{call.callee, spaces}];
  if (!copy)
    copy = specialise(*call.callee, spaces);
  return copy;
}

std::shared_ptr<const Function> AddressSpaces::specialise(const Function &function,
                                                          const std::vector<Space> &parameters) {
  Facts known;
  for (auto [parameter, space] : llvm::zip_equal(function.parameters, parameters))
    known.targets[parameter.variable] = space;
  auto spaceOf = [&](const Expr &value) {
    return of(value, known, [&](const Call &call) { return ofResult(*calleeOf(call, known)); });
  };
  bool hasChanged = true;
  auto flow = [&](Space &into, const Expr &value) {
    const Space wider = joined(into, spaceOf(value));
    hasChanged |= std::exchange(into, wider) != wider;
    if (wider == Space::Mixed && !mixed)
      mixed = value;
  };
  while (std::exchange(hasChanged, false))
    walk(function.body, [&](const Stmt &stmt) {
      const auto *declaration = stmt->as<Declare>();
      if (declaration && declaration->storage == Storage::Shared)
        known.shared.insert(declaration->variable);
      else if (declaration && declaration->value && holdsPointers(declaration->value->type))
        flow(known.targets[declaration->variable], declaration->value);
      else if (const auto *store = stmt->as<Assign>(); store && store->value->type->isPointer())
        flow(known.targets[rootOf(store->place)], store->value);
      else if (const auto *exit = stmt->as<Return>(); exit && exit->value)
        flow(known.result, exit->value);
    });
  walkExprs(function.body, [&](const Expr &expr) {
    const auto *operation = expr->as<Binary>();
    const bool compares =
        operation && operation->op != BinaryOp::And && operation->op != BinaryOp::Or;
    const Space space =
        compares ? joined(spaceOf(operation->left), spaceOf(operation->right)) : spaceOf(expr);
    if (space == Space::Mixed && !mixed)
      mixed = expr;
  });

  auto copy = std::make_shared<Function>(function);
  copy->body = rewriteExprs(function.body, [&](const Expr &expr) {
    const auto *call = expr->as<Call>();
    return call
               ? makeExpr(expr->type, Call{calleeOf(*call, known), call->arguments}, expr->location)
               : expr;
  });
  facts[copy.get()] = std::move(known);
  return copy;
}

std::shared_ptr<const Function> AddressSpaces::specialise(const Function &kernel) {
  std::vector<Space> spaces;
  for (const Parameter &parameter : kernel.parameters)
    spaces.push_back(parameter.constantBytes > 0 ? Space::Constant : Space::Global);
  return kernels.emplace_back(specialise(kernel, spaces));
}

} // namespace hmppc::emit
