#include "HostPrinter.h"
#include "hmppc/IR/Build.h"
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
bool isUneven(const For &loop) {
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

OutlinedLoop outline(const Stmt &stmt, const Function &entry) {
  const Block loop = {stmt};
  const std::vector<Variable> captured = freeVariables(loop);
  const std::map<Variable, Parameter> distinct = distinctPointers(entry);
  const bool mayAlias = llvm::any_of(captured, [&](const Variable &variable) {
    return holdsPointer(variable->type) && !distinct.contains(variable);
  });
  const VariableChanges inLoop = changesIn(loop);
  const VariableChanges inEntry = changesIn(entry.body);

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
      const Function &entry = codelet.cpuEntry;
      printHelpers(entry.body);
      printThreadedLoops(entry.body, entry);
      printEntry(entry, hidden, cpuEntryName(codelet));
    }
    return finish("The CPU versions");
  }

private:
  void printThreadedLoops(const Block &block, const Function &entry) {
    for (const Stmt &stmt : block) {
      const auto *loop = stmt->as<For>();
      if (!loop || loop->mode != LoopMode::Threaded) {
        forEachBlock(stmt, [&](const Block &inner) { printThreadedLoops(inner, entry); });
        continue;
      }
      OutlinedLoop &result = outlined[loop] = outline(stmt, entry);
      const std::string name =
          claimGlobalName(entry.name + "_" + std::to_string(stmt->location.line));
      result.function.name = name;
      result.descriptor = claimGlobalName(name + "_kernel");
      printDescriptor(result.descriptor, name, stmt->location, {1, 1, 1});
      out.blankLine();
      printSourceLine(stmt->location);
      sharedLoop = result.function.body.front()->as<For>();
      schedule = isUneven(*loop) ? "static, 1" : "static";
      printFunction(result.function, "static ", name);
      sharedLoop = nullptr;
      out.blankLine();
    }
  }

  void printFor(const For &loop, const Location &location) override {
    if (&loop == sharedLoop)
      return printLoop(loop, "omp for schedule(" + schedule + ") nowait");
    if (sharedLoop || loop.mode != LoopMode::Threaded)
      return HostPrinter::printFor(loop, location);
    const OutlinedLoop &callee = outlined.at(&loop);
    const std::string iterations = assigned(tripCount(loop));
    out.line(call("hmpprt_begin_threaded", {run, "&" + callee.descriptor, iterations}).text + ";");
    out.verbatim("#pragma omp parallel");
    out.line(call(callee.function.name, arguments(callee.function, callee.arguments)).text + ";");
    out.line(call("hmpprt_end_threaded", {run}).text + ";");
  }

  std::map<const For *, OutlinedLoop> outlined;
  const For *sharedLoop = nullptr; ///< Of the outlined function being printed.
  std::string schedule;
};

} // namespace

std::string cpuSource(const Unit &unit) {
  return CpuPrinter(unit).source();
}

} // namespace hmppc::emit
