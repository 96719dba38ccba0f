#include "hmppc/Frontend/ImportRequests.h"

#include "DirectiveReader.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Printer.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::frontend {

using namespace ir;
using directive::Expression;
using directive::Name;

namespace {

constexpr int64_t largestFactor = 1024;
constexpr int64_t mostStages = 16;
constexpr int64_t mostRegisters = 255;
constexpr int64_t mostThreads = 1024;
constexpr int64_t mostThreadsAlongZ = 64;

/// The names that a nest of loops gives meaning to.
struct Nest {
  std::set<std::string> counters;
  std::set<std::string> uncountedCounters;
  std::set<std::string> locals;

  Nest() = default;
  explicit Nest(const For &outermost) : counters{outermost.counter->name} {
    walk(outermost.body, [&](const Stmt &stmt) {
      if (const auto *loop = stmt->as<For>())
        counters.insert(loop->counter->name);
      if (const auto *declaration = stmt->as<Declare>())
        locals.insert(declaration->variable->name);
      if (stmt->is<While>()) {
        for (const Variable &variable : changesIn({stmt}).assigned)
          uncountedCounters.insert(variable->name);
      }
    });
  }
};

/// Translates one directive.
class Translator : DirectiveReader {
public:
  Translator(const directive::LoopDirective &source, Nest nest, NameLookup lookup,
             Diagnostics &diagnostics)
      : DirectiveReader(source, lookup, diagnostics), nest(std::move(nest)) {}

  std::vector<Request> requests() {
    std::visit([&](const auto &kind) { translate(kind); }, source.what);
    return hasFailed ? std::vector<Request>() : results;
  }

  Block statements() {
    std::visit([&](const auto &kind) { translate(kind); }, source.what);
    return hasFailed ? Block() : emitted;
  }

private:
  template <class Kind> void request(Kind what) {
    results.push_back({source.location, source.onlyFor, source.unchecked, std::move(what)});
  }

  template <class Kind> void emit(Kind what) {
    emitted.push_back(makeStmt(std::move(what), source.location));
  }

  void mark(Mark::Kind kind, const Expr &subject = nullptr) {
    emit(Mark{kind, subject, source.onlyFor});
  }

  /// Lists often name variables that the code no longer uses, such as one that a region does not
  /// take in. If the code does use one that a device cannot have, it is refused for that use.
  bool isOutOfReach(const Name &name) {
    try {
      lookup(name.text);
      return false;
    } catch (const Refusal &) {
      return true;
    }
  }

  /// The same, for a directive that is then pointless.
  bool isUnused(const Name &name) {
    const bool result = isOutOfReach(name);
    if (result)
      ignore(name.location, "no code on the device uses '" + name.text + "'");
    return result;
  }

  int64_t positive(const Expression &expression, const std::string &what,
                   int64_t most = largestFactor) {
    const std::optional<int64_t> number = constantValue(value(expression));
    if (number && *number >= 1 && *number <= most)
      return *number;
    if (number)
      error(expression.location,
            what + " must be from 1 to " + llvm::Twine(most) + ", not " + llvm::Twine(*number));
    else
      error(expression.location, what + " must be a constant");
    return 1;
  }

  std::string loopName(const Name &name) {
    if (name.text.empty() || nest.counters.contains(name.text))
      return name.text;
    if (nest.uncountedCounters.contains(name.text))
      ignore(name.location, "the loop over '" + name.text + "' is not a counted loop");
    else
      error(name.location, "no loop of this nest has the counter '" + name.text + "'");
    return name.text;
  }

  std::vector<std::string> loopNames(const std::vector<Name> &names) {
    std::vector<std::string> texts;
    for (const Name &name : names)
      texts.push_back(loopName(name));
    return texts;
  }

  std::vector<LoopFactor> factors(const std::vector<directive::LoopFactor> &written,
                                  const std::string &what) {
    std::vector<LoopFactor> result;
    for (const directive::LoopFactor &entry : written)
      result.push_back({loopName(entry.loop), positive(entry.factor, what)});
    return result;
  }

  /// Null if `name` needs no entry in a clause.
  Variable clauseVariable(const Name &name) {
    if (nest.counters.contains(name.text) || isOutOfReach(name) ||
        (nest.locals.contains(name.text) && !lookup(name.text)))
      return nullptr;
    const Expr meaning = resolve(name.text, name.location);
    if (meaning && meaning->is<Index>())
      ignore(name.location, "other functions may change '" + name.text + "'");
    return meaning ? referencedVariable(meaning) : nullptr;
  }

  request::Parallel clauses(const directive::Parallel &written) {
    using enum ReduceOp;
    static const std::map<std::string, ReduceOp> operators = {
        {"+", Add},   {"*", Multiply}, {"min", Min}, {"max", Max}, {"&", BitAnd},
        {"|", BitOr}, {"^", BitXor},   {"&&", And},  {"||", Or}};
    request::Parallel result;
    for (const directive::Reduction &reduction : written.reductions) {
      const Variable variable = clauseVariable(reduction.variable);
      if (!variable)
        continue;
      const ReduceOp op = operators.at(reduction.op.text);
      const Type &type = variable->type;
      const bool isBitwise = op == BitAnd || op == BitOr || op == BitXor;
      if (type->isComplex() && op == Multiply)
        ignore(reduction.variable.location, "only sums of complex numbers are reduced");
      else if (type->element || (type->isRecord() && !(type->isComplex() && op == Add)) ||
               (isBitwise && type->isFloating()))
        error(reduction.variable.location, "'" + reduction.op.text + "' cannot reduce '" +
                                               variable->name + "', which has type '" +
                                               toString(type) + "'");
      if (llvm::any_of(result.reductions, [&](auto &other) { return other.variable == variable; }))
        error(reduction.variable.location, "'" + variable->name + "' is reduced twice");
      result.reductions.push_back(
          {op, variable, written.compensated && op == Add && type->isFloating()});
    }
    if (written.compensated &&
        llvm::none_of(result.reductions, std::mem_fn(&Reduction::isCompensated)))
      error(*written.compensated, "'compensated' needs 'reduce(+:...)' of a 'float' or a 'double'");
    for (const Name &name : written.privates) {
      if (const Variable variable = clauseVariable(name))
        result.privates.push_back(variable);
    }
    for (const Name &name : written.globals) {
      if (!nest.counters.contains(name.text) && !nest.locals.contains(name.text) &&
          !isOutOfReach(name))
        resolve(name.text, name.location);
    }
    return result;
  }

  void translate(const directive::Parallel &parallel) { request(clauses(parallel)); }

  void translate(const directive::NoParallel &) { request(request::NoParallel{}); }

  void translate(const directive::BlockSize &written) {
    request::BlockSize size;
    for (size_t axis = 0; axis < written.threads.size(); ++axis)
      size.threads.at(axis) = positive(written.threads[axis], "a block size");
    const int64_t threads = size.threads[0] * size.threads[1] * size.threads[2];
    if (threads > mostThreads)
      error(written.threads.front().location, "a block has at most " + llvm::Twine(mostThreads) +
                                                  " threads, not " + llvm::Twine(threads));
    else if (size.threads[2] > mostThreadsAlongZ)
      error(written.threads.back().location,
            "a block has at most " + llvm::Twine(mostThreadsAlongZ) + " threads along Z");
    request(size);
  }

  void translate(const directive::Gridify &written) {
    request::Gridify grid;
    for (const std::vector<Name> &axis : written.axes)
      grid.axes.push_back(loopNames(axis));
    grid.clauses = clauses(written.clauses);
    request(std::move(grid));
    if (written.blockSize)
      translate(*written.blockSize);
  }

  void translate(const directive::Permute &permute) {
    request(request::Permute{loopNames(permute.order)});
  }

  UnrollOptions optionsOf(const directive::Unroll &written) {
    using Tail = directive::Unroll::Tail;
    UnrollOptions options;
    options.layout = written.split ? UnrollLayout::Split : UnrollLayout::Contiguous;
    if (written.tail != Tail::Remainder)
      options.tail = written.tail == Tail::Guarded ? UnrollTail::Guarded : UnrollTail::None;
    if (written.jamLevels)
      options.jamLevels = positive(*written.jamLevels, "the depth of 'jam'");
    else if (written.jam)
      options.jamLevels = UnrollOptions::allLevels;
    return options;
  }

  void translate(const directive::Unroll &written) {
    request(request::Unroll{factors(written.factors, "an unroll factor"), optionsOf(written)});
  }

  void translate(const directive::FullUnroll &written) {
    request(request::FullUnroll{loopNames(written.loops), optionsOf(written.options)});
  }

  void translate(const directive::Distribute &) { request(request::Distribute{}); }

  void translate(const directive::Fuse &) { request(request::Fuse{}); }

  void translate(const directive::Pipeline &written) {
    request(request::Pipeline{positive(written.stages, "the depth of 'pipeline'", mostStages)});
  }

  void translate(const directive::Registers &written) {
    request(request::Registers{positive(written.most, "a number of registers", mostRegisters)});
  }

  void translate(const directive::Collapse &written) {
    request::Collapse collapse{loopNames(written.loops)};
    if (written.depth)
      collapse.depth = positive(*written.depth, "the depth of 'collapse'");
    request(std::move(collapse));
  }

  void translate(const directive::Tile &tile) {
    request(request::Tile{factors(tile.sizes, "a tile size")});
  }

  void translate(const directive::Cache &written) {
    request::Cache cache;
    for (const Name &name : written.arrays) {
      if (const Expr cached = isUnused(name) ? nullptr : array(name))
        cache.arrays.push_back(referencedVariable(cached));
    }
    request(std::move(cache));
  }

  void translate(const directive::BlockScratch &written) {
    request::Scratch scratch{written.name.text};
    for (const Expression &extent : written.extents) {
      scratch.extents.push_back(value(extent));
      if (!freeVariables(scratch.extents.back()).empty())
        error(extent.location, "the extent of a scratch array must be made of constants and 'BS'");
      else if (constantValue(scratch.extents.back()).value_or(1) < 1)
        error(extent.location, "the extent of a scratch array must be positive");
    }
    request(std::move(scratch));
  }

  void translate(const directive::BlockMapping &written) {
    BeginMapping mapping{.array = array(written.array, written.subscripts.size()),
                         .scratch = written.scratch.text,
                         .onlyFor = source.onlyFor};
    for (const int64_t number : written.subscripts) {
      mapping.subscripts.push_back(makeVariable("$" + std::to_string(number), intType()));
      if (!subscripts.emplace(number, mapping.subscripts.back()).second)
        error(written.array.location, "'$" + llvm::Twine(number) + "' names two subscripts");
    }
    for (const Expression &subscript : written.indices)
      mapping.indices.push_back(value(subscript));
    emit(std::move(mapping));
  }

  void translate(const directive::EndBlockMapping &end) {
    emit(EndMapping{array(end.array), source.onlyFor});
  }

  void translate(const directive::BlockUpdate &written) {
    UpdateScratch update{.scratch = written.scratch.text,
                         .array = array(written.array, written.ranges.size()),
                         .onlyFor = source.onlyFor};
    for (const directive::Range &range : written.ranges)
      update.ranges.push_back({value(range.first), value(range.last)});
    emit(std::move(update));
  }

  void translate(const directive::Cut &) { emit(Cut{source.onlyFor}); }

  /// The importer looks it up at each call.
  void translate(const directive::Native &) {
    if (source.onlyFor == Target::Cpu)
      ignore(source.location, "the CPU always calls the function that the source names");
  }

  void translate(const directive::GridBarrier &) { mark(Mark::Kind::Barrier); }

  void translate(const directive::Atomic &) { mark(Mark::Kind::BeginAtomic); }

  void translate(const directive::GridShared &written) {
    for (const Name &name : written.variables) {
      if (const Expr meaning = resolve(name.text, name.location))
        mark(Mark::Kind::Shared, meaning);
    }
  }

  void translate(const directive::ConstantMemory &written) {
    for (const Name &name : written.variables) {
      if (const Expr meaning = isUnused(name) ? nullptr : resolve(name.text, name.location))
        mark(Mark::Kind::Constant, meaning);
    }
  }

  void translate(const directive::Set &written) {
    const Name &name = written.variable;
    const Expr place = resolve(name.text, name.location);
    const Expr assigned = value(written.value);
    if (!place)
      return;
    if (constantValue(place) || place->type->element || place->type->isRecord())
      return error(name.location, "'" + name.text + "' is not a variable that holds a number");
    emit(Set{place, convert(assigned, place->type), source.onlyFor});
  }

  const Nest nest;
  std::vector<Request> results;
  Block emitted;
};

} // namespace

bool isStatement(const directive::LoopDirective &source) {
  return std::visit(
      []<class Kind>(const Kind &) {
        return llvm::is_one_of<Kind, directive::BlockMapping, directive::EndBlockMapping,
                               directive::BlockUpdate, directive::Cut, directive::GridShared,
                               directive::GridBarrier, directive::ConstantMemory, directive::Set,
                               directive::Atomic, directive::Native>::value;
      },
      source.what);
}

Block statementsFor(const directive::LoopDirective &source, NameLookup lookup,
                    Diagnostics &diagnostics) {
  return Translator(source, Nest(), lookup, diagnostics).statements();
}

std::vector<Request> requestsFor(const directive::LoopDirective &source, const For &loop,
                                 NameLookup lookup, Diagnostics &diagnostics) {
  return Translator(source, Nest(loop), lookup, diagnostics).requests();
}

void dropPrivateCounters(Function &function) {
  std::set<Variable> declared;
  for (const Parameter &parameter : function.parameters)
    declared.insert(parameter.variable);
  walk(function.body, [&](const Stmt &stmt) {
    if (const auto *declaration = stmt->as<Declare>())
      declared.insert(declaration->variable);
  });
  function.body = rewriteStmts(function.body, [&](const Stmt &stmt) -> Block {
    if (!stmt->is<For>())
      return {stmt};
    For loop = *stmt->as<For>();
    for (Request &request : loop.requests) {
      if (auto *clauses = request.parallelClauses())
        llvm::erase_if(clauses->privates, [&](const Variable &v) { return !declared.contains(v); });
    }
    return {makeStmt(std::move(loop), stmt->location)};
  });
}

} // namespace hmppc::frontend
