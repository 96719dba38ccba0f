#include "hmppc/IR/Print.h"

#include "hmppc/IR/Printer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hmppc::ir {
namespace {

std::string listed(const std::vector<std::string> &items) {
  return llvm::join(items, ", ");
}

std::string spell(const std::vector<LoopFactor> &factors) {
  std::vector<std::string> items;
  for (const LoopFactor &entry : factors)
    items.push_back((entry.loop.empty() ? "" : entry.loop + ":") + std::to_string(entry.factor));
  return listed(items);
}

std::string spell(const UnrollOptions &options) {
  std::string text = options.layout == UnrollLayout::Split ? ", split" : "";
  if (options.tail != UnrollTail::Remainder)
    text += options.tail == UnrollTail::Guarded ? ", guarded" : ", noremainder";
  if (options.jamLevels == UnrollOptions::allLevels)
    text += ", jam";
  else if (options.jamLevels > 0)
    text += ", jam(" + std::to_string(options.jamLevels) + ")";
  return text;
}

std::string spell(const std::array<int64_t, 3> &shape) {
  return std::to_string(shape[0]) + "x" + std::to_string(shape[1]) + "x" + std::to_string(shape[2]);
}

std::string pragmaFor(const std::optional<Target> &onlyFor) {
  return "#pragma hmppcg" + (onlyFor ? "(" + hmppc::nameOf(*onlyFor).str() + ") " : " ");
}

/// Shows what only the IR has, too.
class DumpPrinter : public Printer {
public:
  DumpPrinter() : Printer(Style{}) {}

  std::string dump(const Function &function) {
    print(function);
    // Printing a function may add to the list.
    for (size_t position = 0; position < reached.size(); ++position) {
      out.blankLine();
      print(*reached[position].first);
    }
    return out.take();
  }

private:
  void print(const Function &function) {
    std::string name = function.name;
    for (const auto &[other, otherName] : reached) {
      if (other.get() == &function)
        name = otherName;
    }
    const auto &shape = function.blockShape;
    printFunction(function, shape ? "kernel<" + spell(*shape) + "> " : "", name);
  }

  std::string functionName(const std::shared_ptr<const Function> &function) override {
    for (const auto &[other, name] : reached) {
      if (other == function)
        return name;
    }
    return reached.emplace_back(function, claimGlobalName(function->name)).second;
  }

  void printDeclare(const Declare &declare) override {
    if (declare.storage == Storage::Automatic || declare.storage == Storage::Aligned)
      return Printer::printDeclare(declare);
    const std::string declared = declarator(declare.variable->type, introduce(declare.variable));
    if (declare.storage == Storage::Shared)
      out.line("shared " + declared + ";");
    else
      out.line(declared + " = " + call("scratch", {assigned(declare.bytes)}).text + ";");
  }

  void printFor(const For &loop, const Location &) override {
    for (const Request &request : loop.requests) {
      const std::string what =
          std::visit([&](const auto &kind) { return describe(kind); }, request.what);
      out.line(
          onOneLine(pragmaFor(request.onlyFor) + what + (request.unchecked ? ", unchecked" : "")));
    }
    static const char *const modes[] = {"", " unrolled", " threaded", " vector"};
    printLoop(loop, "", "L" + std::to_string(loop.id) + modes[static_cast<int>(loop.mode)]);
  }

  void printExtension(const Stmt &stmt) override {
    if (const auto *mapping = stmt->as<BeginMapping>()) {
      std::string source = exact(mapping->array);
      for (const Variable &subscript : mapping->subscripts)
        source += "[" + subscript->name + "]";
      out.line(onOneLine(pragmaFor(mapping->onlyFor) + "block mapping " + source + " " +
                         mapping->scratch + subscripts(mapping->indices)));
    } else if (const auto *end = stmt->as<EndMapping>()) {
      out.line(pragmaFor(end->onlyFor) + "end block mapping " + exact(end->array));
    } else if (const auto *update = stmt->as<UpdateScratch>()) {
      std::string source = exact(update->array);
      for (const Range &range : update->ranges)
        source += "[" + exact(range.first) + ":" + exact(range.last) + "]";
      out.line(onOneLine(pragmaFor(update->onlyFor) + "block update " + update->scratch + " <- " +
                         source));
    } else if (const auto *cut = stmt->as<Cut>()) {
      out.line(pragmaFor(cut->onlyFor) + "cut");
    } else if (const auto *set = stmt->as<Set>()) {
      out.line(onOneLine(pragmaFor(set->onlyFor) + "set " + exact(set->place) + " = " +
                         assigned(set->value)));
    } else if (const auto *mark = stmt->as<Mark>()) {
      static const char *const names[] = {"grid shared ", "constantmemory ", "grid barrier",
                                          "atomic", "end atomic"};
      out.line(onOneLine(pragmaFor(mark->onlyFor) + names[static_cast<size_t>(mark->kind)] +
                         (mark->subject ? exact(mark->subject) : "")));
    } else if (const auto *launch = stmt->as<Launch>()) {
      std::vector<std::string> grid;
      for (const Expr &extent : launch->blocks)
        grid.push_back(assigned(extent));
      const std::string kernel =
          functionName(launch->kernel) + "<<<" + commaSeparated(grid) + ">>>";
      out.line(call(kernel, arguments(*launch->kernel, launch->arguments)).text + ";");
    } else if (const auto *fetch = stmt->as<Fetch>()) {
      out.line(nameOf(fetch->variable) + " = fetch(" + exact(fetch->address) + ");");
    } else if (const auto *primitive = stmt->as<Primitive>()) {
      static const char *const names[] = {"copy_vector",  "start_copy",        "commit_copies",
                                          "await_copies", "multiply_matrices", "atomic_add",
                                          "atomic_and",   "atomic_or",         "atomic_xor",
                                          "atomic_min",   "atomic_max",        "atomic_replace"};
      std::vector<std::string> operands;
      for (const Expr &operand : primitive->operands)
        operands.push_back(exact(operand));
      if (primitive->count > 0)
        operands.push_back(std::to_string(primitive->count));
      out.line(call(names[static_cast<size_t>(primitive->op)], operands).text + ";");
    } else {
      static const char *const names[] = {"warp_barrier();", "barrier();", "grid_barrier();"};
      out.line(names[static_cast<size_t>(stmt->as<Barrier>()->scope)]);
    }
  }

  std::string subscripts(const std::vector<Expr> &indices) {
    std::string text;
    for (const Expr &index : indices)
      text += "[" + exact(index) + "]";
    return text;
  }

  std::string names(const std::vector<Variable> &variables) const {
    std::vector<std::string> items;
    for (const Variable &variable : variables)
      items.push_back(nameOf(variable));
    return listed(items);
  }

  std::string clauses(const request::Parallel &parallel) const {
    static const char *const operators[] = {"+", "*", "min", "max", "&", "|", "^", "&&", "||"};
    std::string text;
    for (const Reduction &reduction : parallel.reductions)
      text += std::string(", reduce(") + operators[static_cast<int>(reduction.op)] + ":" +
              nameOf(reduction.variable) + ")";
    if (llvm::any_of(parallel.reductions, std::mem_fn(&Reduction::isCompensated)))
      text += ", compensated";
    if (!parallel.privates.empty())
      text += ", private(" + names(parallel.privates) + ")";
    return text;
  }

  std::string describe(const request::Parallel &parallel) { return "parallel" + clauses(parallel); }
  std::string describe(const request::NoParallel &) { return "noParallel"; }
  std::string describe(const request::Gridify &grid) {
    std::vector<std::string> axes;
    for (const std::vector<std::string> &axis : grid.axes)
      axes.push_back(llvm::join(axis, "*"));
    return "gridify" + (axes.empty() ? "" : "(" + listed(axes) + ")") + clauses(grid.clauses);
  }
  std::string describe(const request::BlockSize &size) {
    return "grid blocksize " + spell(size.threads);
  }
  std::string describe(const request::Permute &permute) {
    return "permute " + listed(permute.order);
  }
  std::string describe(const request::Unroll &unroll) {
    return "unroll " + spell(unroll.factors) + spell(unroll.options);
  }
  std::string describe(const request::Collapse &collapse) {
    if (collapse.loops.empty())
      return "collapse(" + std::to_string(collapse.depth) + ")";
    return "collapse " + listed(collapse.loops);
  }
  std::string describe(const request::Tile &tile) { return "tile " + spell(tile.sizes); }
  std::string describe(const request::FullUnroll &unroll) {
    return "fullunroll" + (unroll.loops.empty() ? "" : " " + listed(unroll.loops)) +
           spell(unroll.options);
  }
  std::string describe(const request::Distribute &) { return "distribute"; }
  std::string describe(const request::Fuse &) { return "fuse"; }
  std::string describe(const request::Pipeline &pipeline) {
    return "pipeline(" + std::to_string(pipeline.stages) + ")";
  }
  std::string describe(const request::Registers &registers) {
    return "registers(" + std::to_string(registers.most) + ")";
  }
  std::string describe(const request::Cache &cache) { return "cache(" + names(cache.arrays) + ")"; }
  std::string describe(const request::Scratch &scratch) {
    return "block scratch " + scratch.name + subscripts(scratch.extents);
  }

  std::vector<std::pair<std::shared_ptr<const Function>, std::string>> reached;
};

} // namespace

std::string toString(const Expr &expr) {
  return onOneLine(DumpPrinter().exact(expr));
}

std::string toString(const Type &type) {
  return onOneLine(DumpPrinter().declarator(type));
}

std::string toString(const Function &function) {
  return DumpPrinter().dump(function);
}

} // namespace hmppc::ir
