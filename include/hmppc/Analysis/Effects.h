#pragma once

#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <set>

/// What code does, as far as its text shows.
namespace hmppc::analysis {

using VariableSet = std::set<ir::Variable>;

/// Those assigned by name, in whole or in part.
VariableSet assignedVariables(const ir::Block &block);
VariableSet addressedVariables(const ir::Block &block);
/// Those whose value may differ from the one they were declared with.
VariableSet changingVariables(const ir::Block &block);

/// By a `Declare`; counters are not among them.
VariableSet declaredVariables(const ir::Block &block);
/// The counters and the variables that `block` declares, and those that it may change.
VariableSet varyingVariables(const ir::Block &block);
bool mentionsAny(const ir::Expr &expr, const VariableSet &variables);

bool isPlace(const ir::Expr &expr);
bool isAggregate(const ir::Type &type);
/// Whether each thread of a GPU can have a variable of this type.
bool fitsThread(const ir::Type &type);
bool declaresLargeVariable(const ir::Block &block);

/// Calls `visit` for each largest place whose value `expr` reads, subscripts included.
void forEachRead(const ir::Expr &expr, llvm::function_ref<void(const ir::Expr &)> visit);
/// The same for what is read to find the address of `place`.
void forEachAddressRead(const ir::Expr &place, llvm::function_ref<void(const ir::Expr &)> visit);

/// Calls `visit` for the values that give the address of `place`: its pointer and its subscripts.
void forEachAddressOperand(const ir::Expr &place, llvm::function_ref<void(const ir::Expr &)> visit);

bool readsThroughPointer(const ir::Expr &expr);

/// Whether evaluating `expr` where the program did not might fault or not end.
bool mayTrap(const ir::Expr &expr);
/// The same for a call or a division itself, whatever evaluating its operands may do.
bool mayTrapByItself(const ir::Expr &expr);

/// Whether control can enter or leave `block` other than at its ends.
bool hasOpenJumps(const ir::Block &block);

} // namespace hmppc::analysis
