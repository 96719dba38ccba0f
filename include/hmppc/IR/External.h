#pragma once

#include "hmppc/IR/Stmt.h"

#include <llvm/ADT/StringRef.h>

/// Functions whose code hmppc does not generate: those of libraries, and those that `native` binds.
///
/// One that takes only numbers and has a result is pure, like a helper. Any other is called by an
/// `Evaluate` and has no result. Each call has a function of its own, whose location is the call's.
namespace hmppc::ir {

struct External {
  enum class Kind {
    DeviceFunction, ///< Of `native`, within kernels.
    HostFunction,   ///< Of `native`, between kernels.
    Gemm,
    Gemv,
    Axpy,
    Dot,
    Trsm,
    Transform,   ///< A Fourier transform. It takes the `PlanField`s that come before `Exists`.
    MakePlan,    ///< Takes all `PlanField`s, and gives a plan. Gone before normalisation.
    ExecutePlan, ///< Takes a plan, and perhaps other arrays for it. Likewise.
  };

  bool isNative() const { return kind <= Kind::HostFunction; }
  bool isBlas() const { return kind >= Kind::Gemm && kind <= Kind::Trsm; }

  Kind kind;
  bool storesResult = false; ///< Through its last parameter, which the source's function lacks.
  std::string replacement;   ///< The `g` of `native f=g`.
  std::string address;       ///< That of `f`, as a `void (*)(void)` in the source's language.
};

/// A transform has three extents, of which the leading ones may be 1.
enum class PlanField { Domain, Planes, Rows, Columns, Sign, KeepsInput, Input, Output, Exists };

/// As in <hmpp/calls.h>.
enum class TransformDomain { ComplexToComplex, RealToComplex, ComplexToReal };

/// A letter for each parameter of a routine of CBLAS: `i` for an integer, `f` for a factor, `r` for
/// an array that is only read and `w` for one that is written.
llvm::StringRef rolesOf(External::Kind routine);

/// `fftwf_plan` or `fftw_plan`, by the bits of their numbers.
Type planType(unsigned bits);
/// 0 if it is not a plan.
unsigned precisionOfPlan(const Type &type);

/// A call of a new function whose parameters have the types of `arguments`.
Expr externalCall(const std::string &name, External external, const Type &result,
                  const std::vector<Expr> &arguments, const Location &location,
                  const std::vector<bool> &areReadOnly = {});

/// Null unless it is a call of an external function.
const External *externalOf(const Expr &expr);
/// Null unless the statement is such a call.
const Call *externalCallIn(const Stmt &stmt);

/// Whether only the host can make this call, or a call that the block holds.
bool isHostCall(const Function &callee);
const Call *findHostCall(const Block &block);
bool hasExternalEffects(const Block &block);
/// Whether `expr` is a call that leads to an external function that is not pure, or to a plan.
bool reachesExternalEffects(const Expr &expr);

} // namespace hmppc::ir
