#include "HostPrinter.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Jumps.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::emit {

using namespace ir;

namespace {

/// A threaded loop as a function that each thread calls. Were it left in place, OpenMP would move
/// it into a function of its own making, where pointers lose `restrict`.
struct OutlinedLoop {
  Function function;
  std::vector<Expr> arguments;
  std::string descriptor;
};

/// Whether some iterations may take far longer than others, as in a triangular nest.
bool isTriangular(const For &loop) {
  bool found = false;
  walk(loop.body, [&](const Stmt &stmt) {
    const auto *inner = stmt->as<For>();
    found |= inner && mentions(simplify(subtract(inner->end, inner->begin)), loop.counter);
  });
  return found;
}

bool holdsPointer(Type type) {
  while (type->isArray())
    type = type->element;
  return type->isPointer();
}

/// The pointers of `entry` whose memory no other of them reaches.
std::map<Variable, Parameter> distinctPointers(const Function &entry) {
  std::map<Variable, Parameter> pointers;
  for (const Parameter &parameter : entry.parameters) {
    if (parameter.isRestrict)
      pointers[parameter.variable] = parameter;
  }
  walk(entry.body, [&](const Stmt &stmt) {
    const auto *declaration = stmt->as<Declare>();
    if (declaration && declaration->storage == Storage::Scratch)
      pointers[declaration->variable] = {.variable = declaration->variable, .isRestrict = true};
  });
  return pointers;
}

OutlinedLoop outline(const Stmt &stmt, const Function &entry, const VariableChanges &inEntry) {
  const Block loop = {stmt};
  const std::vector<Variable> captured = freeVariables(loop);
  const std::map<Variable, Parameter> distinct = distinctPointers(entry);
  const bool mayAlias = llvm::any_of(captured, [&](const Variable &variable) {
    return holdsPointer(variable->type) && !distinct.contains(variable);
  });
  const VariableChanges inLoop = changesIn(loop);

  OutlinedLoop result{{.location = stmt->location, .result = voidType()}};
  Substitution byAddress;
  for (const Variable &variable : captured) {
    Parameter parameter = distinct.contains(variable) ? distinct.at(variable) : Parameter{variable};
    Expr argument = reference(variable);
    if (variable->type->isArray()) {
      parameter.isReadOnly = !inEntry.includes(variable) && !holdsPointer(variable->type);
    } else if (inLoop.assigned.contains(variable) || inEntry.addressTaken.contains(variable)) {
      argument = addressOf(argument);
      parameter = {.variable = makeVariable(variable->name, argument->type), .isRestrict = true};
      byAddress[variable] = index(reference(parameter.variable), constant(0));
    }
    parameter.isRestrict &= !mayAlias;
    result.function.parameters.push_back(parameter);
    result.arguments.push_back(argument);
  }
  result.function.body = substitute(loop, byAddress);
  return result;
}

class CpuPrinter : public HostPrinter {
public:
  explicit CpuPrinter(const Unit &unit) : HostPrinter(unit, "restrict") {}

  std::string source() {
    for (const CodeletCode &codelet : unit.codelets)
      reserveMathNames(codelet.cpuEntry);
    for (const CodeletCode &codelet : unit.codelets) {
      // Threaded loops are known by their addresses, so printing must find nothing to rewrite.
      Function entry = codelet.cpuEntry;
      entry.body = withoutSkippedInitialisers(entry.body);
      printHelpers(entry.body);
      printThreadedLoops(entry.body, entry, changesIn(entry.body));
      printEntry(entry, entryName(codelet, Target::Cpu));
      if (codelet.hostLead)
        printEntry(*codelet.hostLead, hostLeadName(codelet));
    }
    return finish("The CPU versions");
  }

private:
  void printThreadedLoops(const Block &block, const Function &entry,
                          const VariableChanges &changes) {
    for (const Stmt &stmt : block) {
      const auto *loop = stmt->as<For>();
      if (!loop || loop->mode != LoopMode::Threaded) {
        forEachBlock(stmt, [&](const Block &inner) { printThreadedLoops(inner, entry, changes); });
        continue;
      }
      OutlinedLoop &result = outlined[loop] = outline(stmt, entry, changes);
      const std::string name =
          claimGlobalName(entry.name + "_" + std::to_string(stmt->location.line));
      result.function.name = name;
      result.descriptor = claimGlobalName(name + "_kernel");
      printDescriptor(result.descriptor, name, stmt->location, {1, 1, 1});
      out.blankLine();
      printSourceLine(stmt->location);
      sharedLoop = result.function.body.front()->as<For>();
      printFunction(result.function, "static ", name);
      sharedLoop = nullptr;
      out.blankLine();
    }
  }

  /// Threads take uneven iterations as they come free, in runs that are short beside the whole
  /// loop.
  std::string scheduleOf(const For &loop) {
    constexpr int64_t fewestRuns = 1024;
    constexpr int64_t longestRun = 256;
    if (!loop.isUneven)
      return isTriangular(loop) ? "static, 1" : "static";
    Expr run = add(divide(maximum(tripCount(loop), constant(0)), fewestRuns), 1);
    return "dynamic, " + onOneLine(assigned(simplify(minimum(run, constant(longestRun)))));
  }

  void printFor(const For &loop, const Location &location) override {
    if (&loop == sharedLoop)
      return printLoop(loop, "omp for schedule(" + scheduleOf(loop) + ") nowait");
    if (sharedLoop || loop.mode != LoopMode::Threaded)
      return HostPrinter::printFor(loop, location);
    const OutlinedLoop &callee = outlined.at(&loop);
    const std::string iterations = assigned(tripCount(loop));
    out.line(call("hmpprt_begin_threaded", {run, "&" + callee.descriptor, iterations}).text + ";");
    out.verbatim("#pragma omp parallel");
    out.line(call(callee.function.name, arguments(callee.function, callee.arguments)).text + ";");
    out.line(call("hmpprt_end_threaded", {run}).text + ";");
  }

  void printExtension(const Stmt &stmt) override {
    const auto *atomic = stmt->as<Primitive>();
    if (!atomic)
      return HostPrinter::printExtension(stmt);
    static const std::map<Primitive::Op, std::string> names = {
        {Primitive::Op::AtomicAdd, "fetch_add"},
        {Primitive::Op::AtomicAnd, "fetch_and"},
        {Primitive::Op::AtomicOr, "fetch_or"},
        {Primitive::Op::AtomicXor, "fetch_xor"},
        {Primitive::Op::AtomicReplace, "compare_exchange"}};
    const std::string order = "__ATOMIC_RELAXED";
    std::vector<std::string> values{exact(atomic->operands[0]), exact(atomic->operands[1])};
    if (atomic->op == Primitive::Op::AtomicReplace) {
      const Expr &wanted = atomic->operands[2];
      values.insert(values.end(),
                    {"&(" + declarator(wanted->type) + "){" + assigned(wanted) + "}", "1", order});
    }
    values.push_back(order);
    printAtomicCall(*atomic, "__atomic_" + names.at(atomic->op), values);
  }

  std::map<const For *, OutlinedLoop> outlined;
  const For *sharedLoop = nullptr; ///< Of the outlined function being printed.
};

} // namespace

std::string cpuSource(const Unit &unit) {
  return CpuPrinter(unit).source();
}

} // namespace hmppc::emit
