#include "ImportRequests.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Printer.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::frontend {

using namespace ir;
using directive::Expression;
using directive::Name;

namespace {

constexpr int64_t largestFactor = 1024;
constexpr int64_t mostThreads = 1024;
constexpr int64_t mostThreadsAlongZ = 64;

size_t rankOf(Type type) {
  size_t rank = type->isPointer() ? 1 : 0;
  for (type = type->isPointer() ? type->element : type; type->isArray(); type = type->element)
    ++rank;
  return rank;
}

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

/// Translates one directive. After a fault it carries on with a stand-in, to report the others.
class Translator {
public:
  Translator(const directive::LoopDirective &source, Nest nest, NameLookup lookup,
             Diagnostics &diagnostics)
      : source(source), nest(std::move(nest)), lookup(lookup), diagnostics(diagnostics) {}

  std::vector<Request> requests() {
    std::visit([&](const auto &kind) { translate(kind); }, source.what);
    return hasFailed ? std::vector<Request>() : results;
  }

  Stmt statement() {
    std::visit([&](const auto &kind) { translate(kind); }, source.what);
    return hasFailed ? nullptr : resultStatement;
  }

private:
  void error(const Location &location, const llvm::Twine &message) {
    diagnostics.error(location, message);
    hasFailed = true;
  }

  void ignore(const Location &location, const llvm::Twine &why) {
    diagnostics.warn(Warning::IgnoredDirective, location, "directive ignored: " + why);
    hasFailed = true;
  }

  template <class Kind> void request(Kind what) {
    results.push_back({source.location, source.onlyFor, source.unchecked, std::move(what)});
  }

  Expr resolve(const std::string &name, const Location &location) {
    const Expr meaning = lookup(name);
    if (!meaning)
      error(location, "no variable named '" + name + "' is visible here");
    return meaning;
  }

  Expr integerNamed(const Expression &name) {
    const Expr meaning = resolve(name.text, name.location);
    if (meaning && meaning->type->isInteger())
      return meaning;
    if (meaning)
      error(name.location, "'" + name.text + "' is not an integer");
    return constant(1);
  }

  Expr operation(const Expression &expression) {
    using enum BinaryOp;
    static const std::map<std::string, BinaryOp> operators = {
        {"+", Add},         {"-", Subtract},      {"*", Multiply},
        {"/", Divide},      {"%", Remainder},     {"<<", ShiftLeft},
        {">>", ShiftRight}, {"&", BitAnd},        {"|", BitOr},
        {"^", BitXor},      {"<", Less},          {"<=", LessEqual},
        {">", Greater},     {">=", GreaterEqual}, {"==", Equal},
        {"!=", NotEqual},   {"&&", And},          {"||", Or}};
    std::vector<Expr> operands;
    for (const Expression &operand : expression.operands)
      operands.push_back(value(operand));
    const std::string &text = expression.text;
    if (operands.size() == 3)
      return select(operands[0], operands[1], operands[2]);
    if (operands.size() == 1) {
      if (text == "!")
        return equal(operands[0], constant(0));
      return text == "+" ? operands[0] : subtract(constant(text == "~" ? -1 : 0), operands[0]);
    }
    BinaryOp op = operators.at(text);
    if ((op == Divide || op == Remainder) && constantValue(operands[1]) == 0) {
      error(expression.location, "division by zero");
      return constant(1);
    }
    if (op == Remainder && !subscripts.empty()) {
      op = Modulo;
      if (constantValue(operands[1]).value_or(1) < 0)
        error(expression.location, "the divisor of '%' in a mapping must be positive");
    }
    return binary(op, operands[0], operands[1], expression.location);
  }

  Expr value(const Expression &expression) {
    switch (expression.kind) {
    case Expression::Kind::Number:
      return constant(expression.value, llvm::isInt<32>(expression.value) ? intType() : longType());
    case Expression::Kind::Name:
      return integerNamed(expression);
    case Expression::Kind::Operator: {
      const Expr result = operation(expression);
      const Expr folded = simplify(result);
      return constantValue(folded) ? folded : result;
    }
    case Expression::Kind::Subscript:
      if (subscripts.contains(expression.value))
        return reference(subscripts.at(expression.value), expression.location);
      error(expression.location,
            "'$" + llvm::Twine(expression.value) + "' names no subscript here");
      break;
    case Expression::Kind::Call:
      if (llvm::StringRef(expression.text).equals_insensitive("BS") &&
          expression.operands.size() == 1 && expression.operands[0].kind == Expression::Kind::Name)
        return makeExpr(intType(), BlockSpan{expression.operands[0].text}, expression.location);
      error(expression.location, "the only function here is 'BS', of a loop's counter");
      break;
    }
    return constant(1);
  }

  int64_t positive(const Expression &expression, const std::string &what) {
    const std::optional<int64_t> number = constantValue(value(expression));
    if (number && *number >= 1 && *number <= largestFactor)
      return *number;
    if (number)
      error(expression.location, what + " must be from 1 to " + llvm::Twine(largestFactor) +
                                     ", not " + llvm::Twine(*number));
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
    if (nest.counters.contains(name.text) ||
        (nest.locals.contains(name.text) && !lookup(name.text)))
      return nullptr;
    const Expr meaning = resolve(name.text, name.location);
    if (meaning && meaning->is<Index>())
      ignore(name.location, "other functions may change '" + name.text + "'");
    return meaning ? referencedVariable(meaning) : nullptr;
  }

  Expr array(const Name &name, std::optional<size_t> subscriptCount = std::nullopt) {
    const Expr meaning = resolve(name.text, name.location);
    if (!meaning)
      return nullptr;
    const size_t rank = rankOf(meaning->type);
    if (rank == 0 || !meaning->is<Reference>())
      error(name.location, "'" + name.text + "' is not an array");
    else if (subscriptCount && rank != *subscriptCount)
      error(name.location, "'" + name.text + "' has rank " + llvm::Twine(rank) + ", not " +
                               llvm::Twine(*subscriptCount));
    return meaning;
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
      if (type->element || type->isRecord() || (isBitwise && type->isFloating()))
        error(reduction.variable.location, "'" + reduction.op.text + "' cannot reduce '" +
                                               variable->name + "', which has type '" +
                                               toString(type) + "'");
      if (llvm::any_of(result.reductions, [&](auto &other) { return other.variable == variable; }))
        error(reduction.variable.location, "'" + variable->name + "' is reduced twice");
      result.reductions.push_back({op, variable});
    }
    for (const Name &name : written.privates) {
      if (const Variable variable = clauseVariable(name))
        result.privates.push_back(variable);
    }
    for (const Name &name : written.globals) {
      if (!nest.counters.contains(name.text) && !nest.locals.contains(name.text))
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

  void translate(const directive::Unroll &written) {
    using Tail = directive::Unroll::Tail;
    UnrollOptions options;
    options.layout = written.split ? UnrollLayout::Split : UnrollLayout::Contiguous;
    if (written.tail != Tail::Remainder)
      options.tail = written.tail == Tail::Guarded ? UnrollTail::Guarded : UnrollTail::None;
    if (written.jamLevels)
      options.jamLevels = positive(*written.jamLevels, "the depth of 'jam'");
    else if (written.jam)
      options.jamLevels = UnrollOptions::allLevels;
    request(request::Unroll{factors(written.factors, "an unroll factor"), options});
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
      if (const Expr cached = array(name))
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
    resultStatement = makeStmt(std::move(mapping), source.location);
  }

  void translate(const directive::EndBlockMapping &end) {
    resultStatement = makeStmt(EndMapping{array(end.array), source.onlyFor}, source.location);
  }

  void translate(const directive::BlockUpdate &written) {
    UpdateScratch update{.scratch = written.scratch.text,
                         .array = array(written.array, written.ranges.size()),
                         .onlyFor = source.onlyFor};
    for (const directive::Range &range : written.ranges)
      update.ranges.push_back({value(range.first), value(range.last)});
    resultStatement = makeStmt(std::move(update), source.location);
  }

  const directive::LoopDirective &source;
  const Nest nest;
  NameLookup lookup;
  Diagnostics &diagnostics;
  std::map<int64_t, Variable> subscripts;
  std::vector<Request> results;
  Stmt resultStatement;
  bool hasFailed = false;
};

} // namespace

bool isStatement(const directive::LoopDirective &source) {
  return std::holds_alternative<directive::BlockMapping>(source.what) ||
         std::holds_alternative<directive::EndBlockMapping>(source.what) ||
         std::holds_alternative<directive::BlockUpdate>(source.what);
}

Stmt blockStatement(const directive::LoopDirective &source, NameLookup lookup,
                    Diagnostics &diagnostics) {
  return Translator(source, Nest(), lookup, diagnostics).statement();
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
      auto *grid = std::get_if<request::Gridify>(&request.what);
      if (auto *clauses = grid ? &grid->clauses : std::get_if<request::Parallel>(&request.what))
        llvm::erase_if(clauses->privates, [&](const Variable &v) { return !declared.contains(v); });
    }
    return {makeStmt(std::move(loop), stmt->location)};
  });
}

} // namespace hmppc::frontend
