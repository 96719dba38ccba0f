#include "HostCalls.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

/// Whether the host can work out a device's address: it knows where each resident variable lies.
bool isKnownAddress(const Expr &pointer, const Placement &placement) {
  analysis::VariableSet located;
  walk(pointer, [&](const Expr &part) {
    if (const auto *address = part->as<AddressOf>())
      located.insert(owningVariable(address->place));
  });
  bool isKnown = llvm::all_of(freeVariables(pointer), [&](const Variable &variable) {
    return located.contains(variable) ? placement.isResident(variable)
                                      : placement.isHostValue(reference(variable));
  });
  analysis::forEachRead(pointer, [&](const Expr &read) { isKnown &= placement.isHostValue(read); });
  return isKnown;
}

/// `&a[i][j]` with what `change` makes of each subscript.
Expr withSubscripts(const Expr &pointer, ExprMapper change) {
  if (const auto *address = pointer->as<AddressOf>())
    return makeExpr(pointer->type, AddressOf{withSubscripts(address->place, change)},
                    pointer->location);
  if (const auto *element = pointer->as<Index>())
    return makeExpr(pointer->type,
                    Index{withSubscripts(element->base, change), change(element->index)},
                    pointer->location);
  if (const auto *conversion = pointer->as<Convert>())
    return convert(withSubscripts(conversion->operand, change), pointer->type);
  return pointer;
}

/// Fetches subscripts rather than the address itself, which not every device can hand over.
Expr addressForHost(const Expr &pointer, Launcher &launcher, Block &out) {
  if (isKnownAddress(pointer, launcher.placement))
    return pointer;
  const Expr start = withSubscripts(pointer, [](const Expr &) { return constant(0); });
  if (!isKnownAddress(start, launcher.placement))
    return launcher.onHost(pointer, out);
  return withSubscripts(pointer,
                        [&](const Expr &subscript) { return launcher.onHost(subscript, out); });
}

/// Where the device has `factor`, once `stores` have run.
Expr addressOnDevice(const Expr &factor, Launcher &launcher, Block &stores) {
  if (analysis::isPlace(factor) && launcher.placement.isResident(referencedVariable(factor)))
    return addressOf(factor);
  Variable copy = makeVariable("factor", factor->type);
  launcher.prologue.push_back(launcher.relocation.relocate(copy));
  stores.push_back(assign(reference(copy), factor));
  return addressOf(reference(copy));
}

} // namespace

void lowerHostCall(const Call &call, Launcher &launcher, Block &out) {
  const Function &callee = *call.callee;
  const Placement &placement = launcher.placement;
  if (const Target target = launcher.schedule.card.target; target != Target::Cuda)
    launcher.diagnostics.explain(callee.location,
                                 nameOf(target) + ": '" + callee.name +
                                     "' runs on the host, on copies of its arrays: only CUDA has a "
                                     "version for the card");
  auto isFactor = [&](const Expr &argument) {
    return callee.external->isBlas() && argument->type->isFloating();
  };
  bool areFactorsOnDevice = llvm::any_of(call.arguments, [&](const Expr &argument) {
    return isFactor(argument) && !placement.isHostValue(argument);
  });

  Block stores;
  std::vector<Expr> arguments;
  std::vector<bool> areReadOnly;
  for (auto [parameter, argument] : llvm::zip_equal(callee.parameters, call.arguments)) {
    Expr given = argument;
    if (areFactorsOnDevice && isFactor(argument))
      given = addressOnDevice(argument, launcher, stores);
    else if (argument->type->isPointer())
      given = addressForHost(argument, launcher, out);
    else
      given = launcher.onHost(argument, out);
    arguments.push_back(launcher.relocation.apply(given));
    areReadOnly.push_back(parameter.isReadOnly);
  }
  if (!stores.empty())
    out.push_back(launcher.launch({"factors", stores}, callee.location, oneBlock()));
  out.push_back(makeStmt(Evaluate{externalCall(callee.name, *callee.external, voidType(), arguments,
                                               callee.location, areReadOnly)},
                         callee.location));
}

} // namespace hmppc::lower
