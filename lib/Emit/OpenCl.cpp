#include "BitFields.h"
#include "OpenClLibrary.h"
#include "SourcePrinter.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/CallTree.h"
#include "hmppc/Support/Limits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Regex.h>

#include <cmath>

namespace hmppc::emit {

using namespace ir;

namespace {

bool isClaimedByOpenCl(llvm::StringRef name) {
  static const llvm::Regex claimed(
      "^(global|local|constant|generic|kernel|pipe|uniform|read_only|write_only|read_write|vec_"
      "step|"
      "complex|imaginary|(u?(char|short|int|long)|float|double|half|quad|bool)[0-9x]*|"
      "(image[123]d.*|sampler|event|queue|clk_event|ndrange|reserve_id|size|ptrdiff|u?intptr)_t|"
      "barrier|printf|(get_(local_id|group_id|num_groups))|(atom|atomic|as|convert|cl|CLK)_.*)$");
  return !name.ends_with("_") && claimed.match(name);
}

bool holdsBool(const Type &type) {
  auto isHolder = [](const Field &field) { return holdsBool(field.type); };
  if (type->isRecord())
    return llvm::any_of(type->record->fields, isHolder);
  return type->isArray() ? holdsBool(type->element) : type->kind == TypeNode::Kind::Bool;
}

/// Local memory is declared in a kernel's outermost scope.
Function withSharedArraysFirst(Function kernel) {
  Block arrays;
  const Block rest = rewriteStmts(kernel.body, [&](const Stmt &stmt) -> Block {
    const auto *declaration = stmt->as<Declare>();
    if (!declaration || declaration->storage != Storage::Shared)
      return {stmt};
    arrays.push_back(stmt);
    return {};
  });
  kernel.body = arrays;
  append(kernel.body, rest);
  return kernel;
}

/// `?:` takes no floating condition.
Function withIntegerConditions(Function function) {
  function.body = rewriteExprs(function.body, [](const Expr &expr) {
    const auto *choice = expr->as<Select>();
    if (!choice || !choice->condition->type->isFloating())
      return expr;
    return select(binary(BinaryOp::NotEqual, choice->condition, constant(0)), choice->whenTrue,
                  choice->whenFalse);
  });
  return function;
}

class OpenClPrinter : public SourcePrinter {
public:
  explicit OpenClPrinter(const Unit &unit)
      : SourcePrinter(unit, {.hasStaticLocals = false}, "static ") {}

  std::string source() {
    std::vector<NamedKernel> kernels = kernelsOf(unit, Target::OpenCl);
    for (NamedKernel &kernel : kernels) {
      kernel.function =
          spaces.specialise(withSharedArraysFirst(plainRecords.applyTo(*kernel.function)));
      reserveGlobalName(kernel.name);
      noteNeeds(*kernel.function);
      for (const Expr &call : firstCalls(kernel.function->body))
        noteNeeds(*call->as<Call>()->callee);
    }
    for (const NamedKernel &kernel : kernels)
      printHelpers(kernel.function->body);
    for (const NamedKernel &kernel : kernels)
      printKernel(*kernel.function, kernel.name);
    const std::string body = out.take();
    const std::string code = supportCode() + body;
    return banner(unit, "The kernels") + "\n#pragma OPENCL FP_CONTRACT " +
           (unit.mayFuseProducts ? "ON\n" : "OFF\n") + library.preamble() + "\n" + code;
  }

private:
  void noteNeeds(const Function &function) {
    walkExprs(function.body, [&](const Expr &expr) {
      if (const auto *math = expr->as<MathCall>())
        reserveGlobalName(library.mathFunction(*math));
      // Without the extension, a compiler would take a constant for a `float`.
      if (expr->type->isFloating() && expr->type->bits == 64)
        library.require("cl_khr_fp64", "double precision");
    });
  }

  void printHelper(const Function &helper, const std::string &name) override {
    current = &helper;
    const bool givesPointer = helper.result->isPointer();
    printFunction(withIntegerConditions(helper),
                  "static " + (givesPointer ? qualifierOf(spaces.ofResult(helper)) : ""), name);
  }

  /// OpenCL's own functions have such names as `dot`, `length` and `step`.
  std::string helperName(const Function &helper) override { return helper.name + "_of_user"; }

  void printExternal(const Function &, const std::string &) override {
    internalError("a call of an external function has reached OpenCL");
  }

  /// A pointer comes as a buffer and an offset, and what is in constant memory in one buffer.
  void printKernel(const Function &kernel, const std::string &name) {
    current = &kernel;
    Function printed = withIntegerConditions(kernel);
    constantOffsets.clear();
    uint64_t offset = 0;
    for (const Parameter &parameter : kernel.parameters) {
      if (parameter.constantBytes == 0)
        continue;
      constantOffsets[parameter.variable] = offset;
      offset += llvm::alignTo(parameter.constantBytes, limits::constantAlignment);
      printed.body.insert(printed.body.begin(), declare(parameter.variable));
    }
    std::erase_if(printed.parameters,
                  [](const Parameter &parameter) { return parameter.constantBytes > 0; });
    std::vector<std::string> leading;
    if (offset > 0)
      leading.emplace_back("__constant char *hmpp_constants");
    const auto [x, y, z] = *kernel.blockShape;
    printSourceLine(kernel.location);
    out.line("__kernel __attribute__((" +
             call("reqd_work_group_size", {std::to_string(x), std::to_string(y), std::to_string(z)})
                 .text +
             "))");
    printFunction(printed, "", name, leading);
    out.blankLine();
  }

  static std::string offsetName(const std::string &pointer) { return "hmpp_offset_" + pointer; }

  /// A kernel's parameter holds no `bool`.
  std::string parameterText(const Parameter &parameter) override {
    const Type &type = parameter.variable->type;
    const std::string name = nameOf(parameter.variable);
    if (!current->blockShape || (!type->isPointer() && !holdsBool(type)))
      return SourcePrinter::parameterText(parameter);
    if (type->isPointer())
      return SourcePrinter::parameterText(parameter) + ", long " + offsetName(name);
    return declarator(bytesFor(type), "hmpp_bytes_" + name);
  }

  Type bytesFor(const Type &type) {
    const uint64_t bytes = *constantBytes(type);
    Type &known = byteRecords[bytes];
    if (!known)
      known = recordType(std::make_shared<Record>(
          Record{.name = "bytes_" + std::to_string(bytes),
                 .fields = {{"bytes", arrayOf(integerType(8, false),
                                              constant(static_cast<int64_t>(bytes)))}},
                 .bytes = bytes}));
    return known;
  }

  void printPrologue(const Function &function) override {
    if (!function.blockShape)
      return;
    out.indent();
    for (const Parameter &parameter : function.parameters) {
      const Type &type = parameter.variable->type;
      const std::string name = nameOf(parameter.variable);
      const std::string qualifiers = parameter.isReadOnly ? "__global const " : "__global ";
      if (type->isPointer())
        out.line(name + " = (" + qualifiers + declarator(type) + ")((" + qualifiers + "char *)" +
                 name + " + " + offsetName(name) + ");");
      else if (holdsBool(type))
        out.line("const " + declarator(type, name) + " =" + softSpace + "(union { " +
                 declarator(bytesFor(type), "bytes") + "; " + declarator(type, "value") +
                 "; }){hmpp_bytes_" + name + "}.value;");
    }
    out.outdent();
  }

  std::string legalName(const std::string &wanted) override {
    const std::string name = SourcePrinter::legalName(wanted);
    return isClaimedByOpenCl(name) ? name + "_" : name;
  }

  std::string spaceOf(const Expr &pointer) override {
    return holdsPointers(pointer->type) ? qualifierOf(spaces.of(pointer, *current)) : "";
  }

  Phrase nullPointer(const Expr &) override { return {"0"}; }

  Phrase floatingLiteral(double value, const Type &type) override {
    if (std::isfinite(value))
      return SourcePrinter::floatingLiteral(value, type);
    return {(std::signbit(value) ? "-(" : "(") + declarator(type) +
                (std::isnan(value) ? ")NAN" : ")INFINITY"),
            Precedence::Prefix};
  }

  Phrase mathCall(const MathCall &math, const Type &result) override {
    const std::string name = library.mathFunction(math);
    const Phrase made = SourcePrinter::mathCall({name, math.arguments}, result);
    if (name == "abs" || (result->isInteger() && result->bits == 64))
      return {"(" + declarator(result) + ")" + made.text, Precedence::Prefix};
    return made;
  }

  Phrase coordinate(const Coordinate &coordinate) override {
    static constexpr const char *names[] = {"get_local_id", "get_group_id", "get_num_groups"};
    return call(names[static_cast<size_t>(coordinate.of)], {std::to_string(coordinate.axis)});
  }

  void printDeclare(const Declare &declare) override {
    const Type &type = declare.variable->type;
    if (auto found = constantOffsets.find(declare.variable); found != constantOffsets.end())
      return out.line("__constant " + declarator(type, introduce(declare.variable)) +
                      " = (__constant " + declarator(type) + ")(hmpp_constants + " +
                      std::to_string(found->second) + ");");
    if (declare.storage == Storage::Automatic)
      return SourcePrinter::printDeclare(declare);
    const std::string name = introduce(declare.variable);
    out.line((declare.storage == Storage::Shared ? "__local " : "") + declarator(type, name) +
             " __attribute__((aligned(16)))" +
             (declare.value ? " = " + assigned(declare.value) : "") + ";");
  }

  void printExtension(const Stmt &stmt) override {
    const auto *primitive = stmt->as<Primitive>();
    if (const auto *barrier = stmt->as<Barrier>();
        barrier && barrier->scope == Barrier::Scope::Block)
      out.line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
    else if (primitive && primitive->op == Primitive::Op::CopyVector)
      out.line(vectorAt(primitive->operands[0], primitive->count, "") + " =" + softSpace +
               vectorAt(primitive->operands[1], primitive->count, "const ") + ";");
    else if (primitive && primitive->isAtomic())
      printAtomic(*primitive);
    else
      SourcePrinter::printExtension(stmt);
  }

  std::string vectorAt(const Expr &address, int64_t count, const std::string &qualifier) {
    return "*(" + spaceOf(address) + qualifier + vectorName(address, count) + " *)" +
           exact(address);
  }

  void printAtomic(const Primitive &atomic) {
    const std::vector<Expr> &operands = atomic.operands;
    std::vector<std::string> texts{exact(operands[0]), exact(operands[1])};
    if (atomic.op == Primitive::Op::AtomicReplace)
      texts.push_back(exact(operands[2]));
    const Type &type = operands[0]->type->element;
    printAtomicCall(
        atomic, library.atomic(atomic.op, type, declarator(type), spaces.of(operands[0], *current)),
        texts);
  }

  PlainRecords plainRecords;
  AddressSpaces spaces;
  OpenClLibrary library;
  const Function *current = nullptr;
  std::map<Variable, uint64_t> constantOffsets; ///< Of the kernel being printed.
  std::map<uint64_t, Type> byteRecords;
};

} // namespace

std::string openClSource(const Unit &unit) {
  return OpenClPrinter(unit).source();
}

} // namespace hmppc::emit
