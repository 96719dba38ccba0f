#include "CudaPrimitives.h"
#include "SourcePrinter.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"
#include "hmppc/Support/Limits.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::emit {

using namespace ir;

namespace {

/// In the order of the atomic primitives.
constexpr const char *atomicNames[] = {"atomicAdd", "atomicAnd", "atomicOr",           "atomicXor",
                                       "atomicMin", "atomicMax", "hmpp_atomic_replace"};

/// Becomes a pointer to whatever the user's device function takes.
constexpr const char *pointerAdapter = R"(struct hmpp_pointer {
  void *address;
  template <class Element> __device__ operator Element *() const { return (Element *)address; }
};
)";

constexpr const char *hipPreamble = "\n#ifdef __HIP__\n#include <hip/hip_runtime.h>\n#endif\n";

constexpr const char *nvrtcPreamble = R"(
#ifdef __CUDACC_RTC__
#define __builtin_huge_val() __builtin_bit_cast(double, 0x7ff0000000000000)
#define __builtin_huge_valf() __builtin_bit_cast(float, 0x7f800000)
#define __builtin_nan(payload) __builtin_bit_cast(double, 0x7ff8000000000000)
#define __builtin_nanf(payload) __builtin_bit_cast(float, 0x7fc00000)
#endif
)";

/// The IR has one type for `char` and `signed char`, and one for `long` and `long long`.
bool needsAdapter(const Type &type) {
  if (!type->isPointer())
    return false;
  const Type &element = type->element;
  return element->isVoid() || (element->isInteger() &&
                               (element->bits == 64 || (element->bits == 8 && element->isSigned)));
}

bool isConstant(const Parameter &parameter) {
  return parameter.constantBytes > 0;
}

bool readsConstants(const NamedKernel &kernel) {
  return llvm::any_of(kernel.function->parameters, isConstant);
}

/// HIP is CUDA but for a header, the warp's operations and the limits of a kernel.
class CudaPrinter : public SourcePrinter {
public:
  CudaPrinter(const Unit &unit, Target dialect)
      : SourcePrinter(unit, {.restrictName = "__restrict__"}, "static __device__ "),
        dialect(dialect) {}

  std::string source() {
    const std::vector<NamedKernel> kernels = kernelsOf(unit, dialect);
    for (const char *name : atomicNames)
      reserveGlobalName(name);
    for (const NamedKernel &kernel : kernels) {
      reserveGlobalName(kernel.name);
      reserveMathNames(*kernel.function);
    }
    for (const NamedKernel &kernel : kernels)
      printHelpers(kernel.function->body);
    out.line("extern \"C\" {");
    out.blankLine();
    if (llvm::any_of(kernels, readsConstants))
      printConstantMemory(kernels);
    for (const NamedKernel &kernel : kernels)
      printKernel(*kernel.function, kernel.name);
    out.line("} // extern \"C\"");
    out.line("} // namespace " + unit.symbol);
    const std::string code = out.take();
    return banner(unit, "The kernels") + compilerPreamble() + nativePreamble() +
           definitionsOf(needed, dialect) + "\nnamespace " + unit.symbol + " {\n\n" +
           supportCode() + code;
  }

private:
  /// The emulator has no use for the user's CUDA: it calls the functions that the source names.
  std::string nativePreamble() const {
    if (originals.empty())
      return "";
    std::string text = "\n#ifdef HMPP_EMULATOR_UNIT\n";
    for (const std::string &declaration : originals)
      text += "extern \"C\" " + declaration + ";\n";
    text += "#else\n";
    for (const std::string &path : unit.nativeHeaders)
      text += "#include \"" + path + "\"\n";
    return text + pointerAdapter + "#endif\n";
  }

  void printExternal(const Function &callee, const std::string &name) override {
    const ExternalForm form = formOf(callee);
    originals.insert(onOneLine(originalDeclaration(callee, form)));
    std::vector<std::string> adapted;
    for (auto [parameter, value] : llvm::zip(callee.parameters, form.values))
      adapted.push_back(
          needsAdapter(parameter.variable->type) ? "hmpp_pointer{(void *)" + value + "}" : value);
    out.line("static __device__ " + form.heading(name) + " {");
    out.verbatim("#ifdef HMPP_EMULATOR_UNIT");
    out.line("  " + form.deliver(call(originalName(unit, callee), form.values).text));
    out.verbatim("#else");
    out.line("  " + form.deliver(call(callee.external->replacement, adapted).text));
    out.verbatim("#endif");
    out.line("}");
  }

  /// The kernels take turns at one piece of constant memory, which the runtime fills for each
  /// launch.
  void printConstantMemory(const std::vector<NamedKernel> &kernels) {
    out.line("union hmpp_constant_memory {");
    out.indent();
    for (const NamedKernel &kernel : llvm::make_filter_range(kernels, readsConstants)) {
      out.line("struct {");
      out.indent();
      std::set<std::string> taken;
      for (const auto &parameter :
           llvm::make_filter_range(kernel.function->parameters, isConstant)) {
        std::string name = legalName(parameter.variable->name);
        while (!taken.insert(name).second)
          name += "2";
        constants[kernel.name][parameter.variable] = "hmpp_constants." + kernel.name + "." + name;
        const Type &row = parameter.variable->type->element;
        const Expr rows =
            constant(parameter.constantBytes / static_cast<int64_t>(*constantBytes(row)));
        out.line("__align__(" + std::to_string(limits::constantAlignment) + ") " +
                 declarator(arrayOf(row, rows), name) + ";");
      }
      out.outdent();
      out.line("} " + kernel.name + ";");
    }
    out.outdent();
    out.line("};");
    out.line("__constant__ hmpp_constant_memory hmpp_constants;");
    out.blankLine();
  }

  void printKernel(Function kernel, const std::string &name) {
    inConstantMemory = constants[name];
    for (const Parameter &parameter : llvm::reverse(kernel.parameters))
      if (isConstant(parameter))
        kernel.body.insert(kernel.body.begin(), declare(parameter.variable));
    std::erase_if(kernel.parameters, isConstant);
    printSourceLine(kernel.location);
    printFunction(kernel, "__global__ ", limitsOf(kernel) + newLine + name);
    out.blankLine();
  }

  std::string limitsOf(const Function &kernel) const {
    const std::string registers = std::to_string(kernel.mostRegisters);
    const auto [x, y, z] = *kernel.blockShape;
    std::string bounds = std::to_string(x * y * z);
    // HIP's second bound does not count blocks.
    if (dialect == Target::Hip)
      return "__launch_bounds__(" + bounds + ")" +
             (kernel.mostRegisters > 0 ? " __attribute__((amdgpu_num_vgpr(" + registers + ")))"
                                       : "");
    // CUDA allows only one of the two.
    if (kernel.mostRegisters > 0)
      return "__maxnreg__(" + registers + ")";
    if (kernel.residentBlocks > 0)
      bounds += ", " + std::to_string(kernel.residentBlocks);
    return "__launch_bounds__(" + bounds + ")";
  }

  Phrase recordLiteral(const Type &type, const Phrase &braces) override {
    return {recordName(type->record) + braces.text};
  }

  /// NVRTC passes over the attribute that packs, and its layouts must be the host's.
  void printRecord(const std::shared_ptr<const Record> &record) override {
    if (!unit.runTimeOptions.contains(dialect))
      return SourcePrinter::printRecord(record);
    if (record->isPacked)
      out.verbatim("#pragma pack(push, 1)");
    SourcePrinter::printRecord(record);
    if (record->isPacked)
      out.verbatim("#pragma pack(pop)");
    out.line("static_assert(sizeof(" + declarator(recordType(record)) +
             ") == " + std::to_string(record->bytes) + ");");
  }

  const char *compilerPreamble() const {
    if (dialect == Target::Hip)
      return hipPreamble;
    return unit.runTimeOptions.contains(dialect) ? nvrtcPreamble : "";
  }

  Phrase shuffle(const Shuffle &exchange) override {
    return dialect == Target::Hip
               ? call("__shfl_xor", {exact(exchange.value), exact(exchange.mask)})
               : SourcePrinter::shuffle(exchange);
  }

  /// One overloaded name serves all types.
  std::string operationName(const std::string &operation, const Type &) override {
    std::string &name = operationNames[operation];
    if (name.empty())
      name = claimGlobalName(operation);
    return name;
  }

  void printDeclare(const Declare &declare) override {
    if (auto found = inConstantMemory.find(declare.variable); found != inConstantMemory.end())
      return out.line(declarator(declare.variable->type, introduce(declare.variable)) + " = " +
                      found->second + ";");
    if (declare.storage == Storage::Automatic)
      return SourcePrinter::printDeclare(declare);
    const std::string name = introduce(declare.variable);
    out.line(std::string(declare.storage == Storage::Shared ? "__shared__ " : "") +
             "__align__(16) " + declarator(declare.variable->type, name) +
             (declare.value ? " = " + assigned(declare.value) : "") + ";");
  }

  void printExtension(const Stmt &stmt) override {
    if (const auto *barrier = stmt->as<Barrier>())
      printBarrier(*barrier);
    else if (const auto *primitive = stmt->as<Primitive>())
      printPrimitive(*primitive);
    else
      SourcePrinter::printExtension(stmt);
  }

  void printBarrier(const Barrier &barrier) {
    if (barrier.scope == Barrier::Scope::Grid)
      printCall(Builtin::GridBarrier, "", {});
    else if (barrier.scope == Barrier::Scope::Warp && dialect == Target::Hip)
      printCall(Builtin::WavefrontBarrier, "", {});
    else
      out.line(barrier.scope == Barrier::Scope::Warp ? "__syncwarp();" : "__syncthreads();");
  }

  void printPrimitive(const Primitive &primitive) {
    const std::string count = "<" + std::to_string(primitive.count) + ">";
    switch (primitive.op) {
    case Primitive::Op::CopyVector:
      return out.line(vectorAt(primitive.operands[0], primitive.count, "") + " =" + softSpace +
                      vectorAt(primitive.operands[1], primitive.count, "const ") + ";");
    case Primitive::Op::StartCopy:
      return printCall(Builtin::StartCopy, count, primitive.operands);
    case Primitive::Op::CommitCopies:
      return printCall(Builtin::CommitCopies, "", {});
    case Primitive::Op::AwaitCopies:
      return printCall(Builtin::AwaitCopies, count, {});
    case Primitive::Op::MultiplyMatrices:
      return printCall(Builtin::MultiplyMatrices, "", primitive.operands);
    default:
      return printAtomic(primitive);
    }
  }

  void printAtomic(const Primitive &atomic) {
    const std::vector<Expr> &operands = atomic.operands;
    std::string name =
        atomicNames[static_cast<size_t>(atomic.op) - static_cast<size_t>(Primitive::Op::AtomicAdd)];
    std::vector<std::string> texts{exact(operands[0]), exact(operands[1])};
    const Type &type = operands[1]->type;
    if (atomic.op == Primitive::Op::AtomicReplace) {
      needed.insert(Builtin::AtomicReplace);
      texts.push_back(exact(operands[2]));
    } else if (type->isFloating() && type->bits == 32 && dialect == Target::Cuda) {
      needed.insert({Builtin::AtomicReplace, Builtin::AtomicAdd});
      name = emit::nameOf(Builtin::AtomicAdd);
    } else if (type->isInteger() && type->bits == 64) {
      // CUDA has none for `long`, and only the extremes for `long long`.
      bool compares =
          atomic.op == Primitive::Op::AtomicMin || atomic.op == Primitive::Op::AtomicMax;
      if (compares && type->isSigned && dialect == Target::Hip)
        needed.insert(Builtin::AtomicExtremesOfLong);
      else
        texts[0] =
            (compares && type->isSigned ? "(long long *)" : "(unsigned long long *)") + texts[0];
    }
    printAtomicCall(atomic, name, texts);
  }

  /// `*(float4 *)&a[i]`
  std::string vectorAt(const Expr &address, int64_t count, const std::string &qualifier) {
    return "*(" + qualifier + vectorName(address, count) + " *)" + exact(address);
  }

  void printCall(Builtin builtin, const std::string &templateArguments,
                 const std::vector<Expr> &operands) {
    needed.insert(builtin);
    std::vector<std::string> texts;
    for (const Expr &operand : operands)
      texts.push_back(exact(operand));
    out.line(call(emit::nameOf(builtin) + templateArguments, texts).text + ";");
  }

  /// Where each array lies in constant memory.
  using ConstantNames = std::map<Variable, std::string>;

  Target dialect;
  std::map<std::string, ConstantNames> constants; ///< By kernel.
  ConstantNames inConstantMemory;                 ///< Of the kernel being printed.
  std::set<Builtin> needed;
  std::set<std::string> originals; ///< Declarations of the functions that `native` binds.
  std::map<std::string, std::string> operationNames;
};

} // namespace

std::string cudaSource(const Unit &unit, Target dialect) {
  return CudaPrinter(unit, dialect).source();
}

std::string emulatorSource(const Unit &unit) {
  const std::string module = emulatorModuleName(unit);
  std::string text = banner(unit, "The emulator's view of the kernels");
  text += "\n#define HMPP_EMULATOR_UNIT " + module + "\n#define HMPP_EMULATOR_WARP_THREADS " +
          std::to_string(unit.emulatedWarpThreads) + "\n#include <hmpp/emulator.h>\n\n";
  text += "#include \"" + unit.kernelFile(unit.emulated) + "\"\n\nHMPP_EMULATOR_MODULE(" + module;
  for (const NamedKernel &kernel : kernelsOf(unit, unit.emulated))
    text += std::string(",\n    HMPP_EMULATOR_KERNEL") +
            (readsConstants(kernel) ? "_WITH_CONSTANTS(" : "(") + unit.symbol + ", " + kernel.name +
            ")";
  return text + ")\n";
}

} // namespace hmppc::emit
