#include "Importer.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"
#include "hmppc/IR/Simplify.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>

#include <llvm/ADT/StringSwitch.h>

// The calls of CBLAS and FFTW that need no directive.
namespace hmppc::frontend {

namespace {

using Kind = ir::External::Kind;
using ir::TransformDomain;

// Flags of FFTW's planner.
constexpr int64_t preserveInput = 1 << 4;
constexpr int64_t wisdomOnly = 1 << 21;

/// What the domain of a transform adds to the names of FFTW's functions.
TransformDomain takeDomain(llvm::StringRef &name) {
  if (name.consume_front("_r2c"))
    return TransformDomain::RealToComplex;
  return name.consume_front("_c2r") ? TransformDomain::ComplexToReal
                                    : TransformDomain::ComplexToComplex;
}

ir::Expr hasFlag(const ir::Expr &flags, int64_t flag) {
  const ir::Expr bit = ir::binary(ir::BinaryOp::BitAnd, flags, ir::constant(flag));
  return ir::simplify(ir::binary(ir::BinaryOp::NotEqual, bit, ir::constant(0)));
}

/// `arguments` are the extents, the two arrays, the sign of a complex transform, and the flags.
ir::Expr makePlan(const std::string &name, TransformDomain domain, size_t rank,
                  const std::vector<ir::Expr> &arguments, unsigned bits, const Location &location) {
  const ir::Expr &flags = arguments.back();
  if (ir::constantValue(hasFlag(flags, wisdomOnly)) == 1)
    refuse(location, "a device has no wisdom for 'FFTW_WISDOM_ONLY' to consult", "drop that flag");
  if (domain == TransformDomain::ComplexToReal && rank > 1 &&
      ir::constantValue(hasFlag(flags, preserveInput)) == 1)
    refuse(location, "FFTW may give no plan that preserves the input of this transform",
           "drop 'FFTW_PRESERVE_INPUT', and transform a copy");
  std::vector<ir::Expr> fields(4 - rank, ir::constant(1));
  fields.front() = ir::constant(static_cast<int64_t>(domain));
  std::vector<ir::Expr> needs;
  for (const ir::Expr &extent : llvm::ArrayRef(arguments).take_front(rank)) {
    fields.push_back(ir::convert(extent, ir::intType()));
    needs.push_back(ir::less(ir::constant(0), fields.back()));
  }
  const bool hasSign = domain == TransformDomain::ComplexToComplex;
  fields.push_back(hasSign ? ir::convert(arguments[rank + 2], ir::intType()) : ir::constant(0));
  fields.push_back(hasFlag(flags, preserveInput));
  llvm::append_range(fields, llvm::ArrayRef(arguments).slice(rank, 2));
  fields.push_back(ir::simplify(ir::allOf(needs)));
  return ir::externalCall(name, {Kind::MakePlan}, ir::planType(bits), fields, location);
}

} // namespace

bool isBound(const clang::FunctionDecl &function) {
  const std::string name = function.getNameAsString();
  return !function.getDefinition() && function.isExternC() &&
         (name.starts_with("cblas_") || name.starts_with("fftw_") || name.starts_with("fftwf_"));
}

unsigned precisionOfPlan(clang::QualType type) {
  const clang::RecordDecl *record =
      type->isPointerType() ? type->getPointeeType()->getAsRecordDecl() : nullptr;
  if (!record || record->getDefinition())
    return 0;
  return record->getName() == "fftwf_plan_s" ? 32 : record->getName() == "fftw_plan_s" ? 64 : 0;
}

void checkTakesNoPlan(const ir::Function &codelet) {
  for (const ir::Parameter &parameter : codelet.parameters)
    for (ir::Type type = parameter.variable->type; type->element; type = type->element)
      if (ir::precisionOfPlan(type))
        refuse(parameter.variable->location,
               "the plan '" + parameter.variable->name + "' belongs to the host",
               "make and destroy it in this code, where that costs little");
}

/// `roles` are as for `ir::rolesOf`, with `p` for a plan.
std::vector<ir::Expr> FunctionImporter::boundArguments(const clang::CallExpr &source,
                                                       llvm::StringRef roles, unsigned bits) {
  const Location location = at(source.getBeginLoc());
  const clang::FunctionDecl &callee = *source.getDirectCallee();
  auto fits = [&](const clang::ParmVarDecl *formal, char role) {
    const clang::QualType given = formal->getType();
    if (role == 'f')
      return given->isRealFloatingType() && context.getTypeSize(given) == bits;
    return role == 'i' ? given->isIntegralOrEnumerationType() : given->isPointerType();
  };
  if (callee.isVariadic() || callee.hasAttr<clang::AsmLabelAttr>() ||
      !llvm::equal(callee.parameters(), roles, fits))
    refuse(location, inQuotes(callee) + " is not declared as its library declares it",
           "include the library's header");
  std::vector<ir::Expr> arguments(roles.size());
  for (unsigned position = arguments.size(); position-- > 0;) {
    const clang::QualType formal = callee.getParamDecl(position)->getType();
    const bool isArray = roles[position] == 'r' || roles[position] == 'w';
    arguments[position] =
        coerce(value(*source.getArg(position)),
               isArray ? ir::pointerTo(ir::floatingType(bits)) : type(formal, location));
  }
  return arguments;
}

ir::Expr FunctionImporter::blasCall(const clang::CallExpr &source, llvm::StringRef name) {
  const unsigned bits = name.consume_front("s") ? 32 : name.consume_front("d") ? 64 : 0;
  const auto routine = llvm::StringSwitch<std::optional<Kind>>(name)
                           .Case("gemm", Kind::Gemm)
                           .Case("gemv", Kind::Gemv)
                           .Case("axpy", Kind::Axpy)
                           .Case("dot", Kind::Dot)
                           .Case("trsm", Kind::Trsm)
                           .Default(std::nullopt);
  if (!routine || bits == 0)
    refuse(at(source.getBeginLoc()),
           inQuotes(*source.getDirectCallee()) +
               " has no binding, as the real gemm, gemv, axpy, dot and trsm have",
           "write it as loops, or bind it with '#pragma hmppcg(CUDA) native'");
  const clang::QualType returned = source.getType();
  if (routine == Kind::Dot
          ? !returned->isRealFloatingType() || context.getTypeSize(returned) != bits
          : !returned->isVoidType())
    refuse(at(source.getBeginLoc()),
           inQuotes(*source.getDirectCallee()) + " does not return what CBLAS says",
           "include the library's header");
  const llvm::StringRef roles = ir::rolesOf(*routine);
  std::vector<bool> areReadOnly;
  for (const char role : roles)
    areReadOnly.push_back(role == 'r');
  return performExternal(source, {*routine}, boundArguments(source, roles, bits), areReadOnly);
}

ir::Expr FunctionImporter::fftwCall(const clang::CallExpr &source, llvm::StringRef name,
                                    unsigned bits) {
  const Location location = at(source.getBeginLoc());
  const clang::FunctionDecl &callee = *source.getDirectCallee();
  if (name == "destroy_plan") {
    boundArguments(source, "p", bits);
    return nullptr;
  }
  if (llvm::is_contained({"execute", "execute_dft", "execute_dft_r2c", "execute_dft_c2r"}, name)) {
    const std::vector<ir::Expr> arguments =
        boundArguments(source, name == "execute" ? "p" : "pww", bits);
    if (ir::precisionOfPlan(arguments.front()->type) == bits && source.getType()->isVoidType())
      return performExternal(source, {Kind::ExecutePlan}, arguments, {});
  }
  if (name == "malloc" || name == "free" || name.starts_with("alloc_"))
    refuse(location, "the call to " + inQuotes(callee) + " manages memory",
           "declare a local array, whose length may be a variable, or pass one in");
  const bool isPlanner =
      name.consume_front("plan_dft") && precisionOfPlan(source.getType()) == bits;
  const TransformDomain domain = takeDomain(name);
  const size_t rank = name == "_1d" ? 1 : name == "_2d" ? 2 : name == "_3d" ? 3 : 0;
  if (!isPlanner || rank == 0)
    refuse(location,
           inQuotes(callee) + " has no binding, as plan_dft_1d to _3d, their r2c and c2r forms, "
                              "execute and destroy_plan have",
           "use those, or do it on the host, before or after this code");
  const std::string roles =
      std::string(rank, 'i') + (domain == TransformDomain::ComplexToComplex ? "wwii" : "wwi");
  return makePlan(callee.getNameAsString(), domain, rank, boundArguments(source, roles, bits), bits,
                  location);
}

ir::Expr FunctionImporter::boundCall(const clang::CallExpr &source) {
  const std::string name = source.getDirectCallee()->getNameAsString();
  const auto [library, rest] = llvm::StringRef(name).split('_');
  return library == "cblas" ? blasCall(source, rest)
                            : fftwCall(source, rest, library == "fftwf" ? 32 : 64);
}

} // namespace hmppc::frontend
