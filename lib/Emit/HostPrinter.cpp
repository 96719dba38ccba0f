#include "HostPrinter.h"

#include "hmppc/IR/Loops.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::emit {

using namespace ir;

void HostPrinter::printEntry(const Function &entry, const std::string &name) {
  entryResult = entry.result;
  scratchSlots = 0;
  const std::string body = claimGlobalName(entry.name + "_body");
  printSourceLine(entry.location);
  printFunction(entry, "static ", body, {std::string("hmpprt_run *") + run});
  out.blankLine();

  std::vector<std::string> values = {"run"};
  for (const auto &[position, parameter] : llvm::enumerate(entry.parameters))
    values.push_back("*(" + declarator(pointerTo(parameter.variable->type)) + ")values[" +
                     std::to_string(position) + "]");
  const std::string invocation = call(body, values).text + ";";
  out.line(hidden);
  out.line("void " + call(name, {"hmpprt_run *run", "void *const *values", "void *result"}).text +
           " {");
  out.indent();
  printLibraryCheck(entry.body);
  if (entry.result->isVoid()) {
    out.line("(void)result;");
    out.line(invocation);
  } else {
    out.line("const " + declarator(entry.result, "value") + " = " + invocation);
    out.line("if (result)");
    out.line("  *(" + declarator(pointerTo(entry.result)) + ")result = value;");
  }
  out.outdent();
  out.line("}");
  out.blankLine();
}

void HostPrinter::printDescriptor(const std::string &variable, const std::string &name,
                                  const Location &location,
                                  const std::array<int64_t, 3> &blockShape, bool isCooperative,
                                  int64_t constants, const std::string &parameterBytes) {
  const std::string file = escaped(location.isKnown() ? *location.file : unit.sourceName);
  const std::vector<std::string> extents = {
      std::to_string(blockShape[0]), std::to_string(blockShape[1]), std::to_string(blockShape[2])};
  const std::vector<std::string> fields = {"\"" + name + "\"",
                                           "{\"" + file + "\", " + std::to_string(location.line) +
                                               "}",
                                           "{" + llvm::join(extents, ", ") + "}",
                                           isCooperative ? "1" : "0",
                                           std::to_string(constants),
                                           parameterBytes.empty() ? "0" : parameterBytes};
  out.line("static const hmpprt_kernel " + variable + " = {" + commaSeparated(fields) + "};");
}

void HostPrinter::printFailureCheck(const std::string &hasFailed) {
  out.line("if (" + hasFailed + ")");
  out.indent();
  if (entryResult->isVoid())
    out.line("return;");
  else
    out.line(entryResult->isRecord() ? "return (" + declarator(entryResult) + "){};" : "return 0;");
  out.outdent();
}

std::string HostPrinter::finish(llvm::StringRef contents) {
  const std::string code = llvm::StringRef(out.take()).rtrim().str() + "\n";
  std::string text =
      banner(unit, contents) + "\n#include <hmpp/" + (hasHostCalls ? "calls" : "code") + ".h>\n\n";
  // <math.h> would claim names that the user's program is free to use.
  if (!prototypes.empty())
    text += llvm::join(prototypes, "\n") + "\n\n";
  return text + supportCode() + code;
}

Phrase HostPrinter::mathCall(const MathCall &math, const Type &result) {
  std::vector<std::string> values;
  std::vector<std::string> types;
  for (const Expr &argument : math.arguments) {
    values.push_back(exact(argument));
    types.push_back(declarator(argument->type));
  }
  // These are macros in C. Only their truth is defined, and C++ gives 1.
  if (llvm::is_contained({"isnan", "isinf", "isfinite", "signbit"}, llvm::StringRef(math.name)))
    return {"!!" + call("__builtin_" + math.name, values).text, Precedence::Prefix};
  // CUDA's products that are never fused with a sum.
  if (math.name == "__fmul_rn" || math.name == "__dmul_rn") {
    prototypes.insert(llvm::formatv("static inline {0} {1}({0} left, {0} right) {{\n"
                                    "  {0} product = left * right;\n"
                                    "  __asm__(\"\" : \"+g\"(product));\n"
                                    "  return product;\n"
                                    "}",
                                    types.front(), math.name));
    return call(math.name, values);
  }
  prototypes.insert(onOneLine(declarator(result, call(math.name, types).text)) + ";");
  return call(math.name, values);
}

Phrase HostPrinter::bufferBytes(const BufferBytes &bytes) {
  return call(bytes.isStart ? "hmpprt_buffer_start" : "hmpprt_buffer_bytes",
              {run, std::to_string(bytes.parameter)});
}

void HostPrinter::printDeclare(const Declare &declare) {
  if (declare.storage != Storage::Scratch)
    return SourcePrinter::printDeclare(declare);
  const Phrase request =
      call("hmpprt_scratch", {run, std::to_string(scratchSlots++), assigned(declare.bytes)});
  const std::string name = introduce(declare.variable);
  out.line(declarator(declare.variable->type, name) + " = " + request.text + ";");
  printFailureCheck("!" + name);
}

void HostPrinter::printFor(const For &loop, const Location &) {
  if (loop.mode == LoopMode::Unrolled)
    printLoop(loop, "GCC unroll " +
                        std::to_string(std::max<int64_t>(constantTripCount(loop).value_or(1), 1)));
  else
    printLoop(loop, loop.mode == LoopMode::Vector ? "omp simd" : "");
}

} // namespace hmppc::emit
