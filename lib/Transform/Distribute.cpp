#include "hmppc/Transform/Distribute.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::transform {

using namespace ir;
using analysis::VariableSet;

namespace {

Variable declaredBy(const Stmt &stmt) {
  return stmt->is<Declare>() ? stmt->as<Declare>()->variable : nullptr;
}

bool holdsLoop(const Stmt &root, LoopId id) {
  bool found = false;
  walk({root}, [&](const Stmt &stmt) { found |= stmt->is<For>() && loopOf(stmt).id == id; });
  return found;
}

/// Declares an array in `before` that has a `variable` for each iteration, and gives this one's.
Checked<Expr> elementFor(const Stmt &stmt, const Variable &variable,
                         const analysis::Context &context, Block &before) {
  const For &loop = loopOf(stmt);
  VariableSet varying = analysis::varyingVariables({stmt});
  auto varies = [&](const Variable &used) { return varying.contains(used); };
  if (llvm::any_of(freeVariables(Block{declare(variable)}), varies) ||
      variable->type->isPointer() || context.pointsTo().escapes(variable))
    return Objection{llvm::formatv("'{0}' carries a value between the parts of loop '{1}'",
                                   variable->name, loop.counter->name)};
  Expr extent = simplify(
      binary(BinaryOp::Max, substitute(tripCount(loop), context.definitions()), constant(1)));
  auto isParameter = [&](const Variable &used) { return context.pointsTo().isParameter(used); };
  if (analysis::mayTrap(extent) || !llvm::all_of(freeVariables(extent), isParameter))
    extent = declareAs(loop.counter->name + "_trips", extent, before);
  Variable array =
      makeVariable(variable->name, arrayOf(variable->type, extent), variable->location);
  before.push_back(declare(array, nullptr, stmt->location));
  return index(reference(array), iterationNumber(loop));
}

/// `for i { T t = v; ... t ... }` => `T t[trips]; for i { t[i] = v; ... t[i] ... }`
Checked<Stmt> expandVariable(const Stmt &stmt, const Variable &variable,
                             const analysis::Context &context, Block &before) {
  const For &loop = loopOf(stmt);
  auto own =
      llvm::find_if(loop.body, [&](const Stmt &each) { return declaredBy(each) == variable; });
  Expr value = (*own)->as<Declare>()->value;
  if (value && value->is<Aggregate>())
    return Objection{
        llvm::formatv("'{0}' has an initialiser, and is used in two parts of loop '{1}'",
                      variable->name, loop.counter->name)};
  Checked<Expr> element = elementFor(stmt, variable, context, before);
  if (const auto *objection = std::get_if<Objection>(&element))
    return *objection;
  Block body(loop.body.begin(), own);
  if (value)
    body.push_back(assign(reference(variable), value, (*own)->location));
  body.insert(body.end(), own + 1, loop.body.end());
  return withBody(stmt, substitute(body, {{variable, std::get<Expr>(element)}}));
}

/// Stores a scalar before statement `position`, and loads it where it is next used. It stays a
/// scalar in each part, where inner loops may reduce it.
Checked<Stmt> passVariable(const Stmt &stmt, size_t position, const Variable &variable,
                           const analysis::Context &context, Block &before) {
  Checked<Expr> element = elementFor(stmt, variable, context, before);
  if (const auto *objection = std::get_if<Objection>(&element))
    return *objection;
  const Block &whole = loopOf(stmt).body;
  auto cut = whole.begin() + position;
  auto use =
      std::find_if(cut, whole.end(), [&](const Stmt &each) { return mentions({each}, variable); });
  Variable loaded = makeVariable(variable->name, variable->type, variable->location);
  Block body(whole.begin(), cut);
  body.push_back(assign(std::get<Expr>(element), reference(variable), (*cut)->location));
  body.insert(body.end(), cut, use);
  body.push_back(declare(loaded, std::get<Expr>(element), (*use)->location));
  append(body, substitute(Block(use, whole.end()), {{variable, reference(loaded)}}));
  return withBody(stmt, body);
}

std::vector<size_t> cutsOf(const Stmt &loop) {
  std::vector<size_t> positions;
  for (auto [position, stmt] : llvm::enumerate(loopOf(loop).body))
    if (stmt->is<Cut>())
      positions.push_back(position);
  return positions;
}

/// Leaves no variable across the `Cut` that is the loop's `number`th.
Checked<Stmt> clearCut(Stmt loop, size_t number, const analysis::Context &context, Block &before) {
  Block arrays;
  for (;;) {
    size_t position = cutsOf(loop)[number];
    std::vector<Variable> across = Distribution(loop, context).variablesAcross(position);
    if (across.empty())
      break;
    const Variable &variable = across.front();
    Checked<Stmt> changed = analysis::isAggregate(variable->type)
                                ? expandVariable(loop, variable, context, arrays)
                                : passVariable(loop, position, variable, context, arrays);
    if (std::holds_alternative<Objection>(changed))
      return changed;
    loop = std::get<Stmt>(changed);
    context.learn({loop});
  }
  append(before, arrays);
  return loop;
}

/// Cuts from `loop` all but the statement that holds the loop `innermost`.
Checked<SplitNest> isolate(Stmt loop, LoopId innermost, const Checks &checks, LoopIds &ids) {
  auto keptRange = [&] {
    const Block &body = loopOf(loop).body;
    auto kept = llvm::find_if(body, [&](const Stmt &stmt) { return holdsLoop(stmt, innermost); });
    return std::pair<size_t, size_t>(kept - body.begin(), kept - body.begin() + 1);
  };
  SplitNest result;
  for (bool atEnd : {false, true}) {
    size_t position = atEnd ? keptRange().second : keptRange().first;
    for (const Variable &variable : Distribution(loop, checks.context).variablesAcross(position)) {
      Checked<Stmt> expanded = expandVariable(loop, variable, checks.context, result.before);
      if (const auto *objection = std::get_if<Objection>(&expanded))
        return *objection;
      loop = std::get<Stmt>(expanded);
    }
  }

  auto [first, end] = keptRange();
  size_t size = loopOf(loop).body.size();
  analysis::Dependences dependences(loop, checks.context, freelyOrderedVariables(loop, checks));
  for (size_t position : {first, end})
    if (auto objection = checks.objection(dependences.cutting(position, checks.asker)))
      return *objection;

  Distribution parts(loop, checks.context);
  auto nest = Distribution(parts.slice(first, end), checks.context).sinkDeclarations();
  if (!nest)
    return Objection{"the bounds of an inner loop depend on a variable set between the loops"};
  result.nest = *nest;
  if (first > 0)
    result.before.push_back(parts.copyOfSlice(0, first, ids));
  if (end < size)
    result.after.push_back(parts.copyOfSlice(end, size, ids));
  return result;
}

} // namespace

Distribution::Distribution(Stmt loopStmt, const analysis::Context &context)
    : loop(std::move(loopStmt)), context(context) {
  const Block &body = loopOf(loop).body;
  VariableSet unsettled = context.pointsTo().objectsWritten(body);
  for (const Stmt &stmt : body) {
    const auto *declaration = stmt->as<Declare>();
    if (!declaration)
      continue;
    auto isUnsettled = [&](const Variable &object) { return unsettled.contains(object); };
    if (declaration->value && !isUnsettled(declaration->variable) &&
        llvm::none_of(context.pointsTo().objectsRead({stmt}), isUnsettled) &&
        llvm::none_of(analysis::addressedVariables({stmt}), isUnsettled))
      repeatable.insert(declaration->variable);
    else
      unsettled.insert(declaration->variable);
  }
}

std::vector<Variable> Distribution::variablesAcross(size_t position) const {
  const Block &body = loopOf(loop).body;
  std::vector<Variable> used = freeVariables(Block(body.begin() + position, body.end()));
  std::vector<Variable> across;
  for (const Stmt &stmt : llvm::ArrayRef(body).take_front(position)) {
    Variable variable = declaredBy(stmt);
    if (variable && !repeatable.contains(variable) &&
        (llvm::is_contained(used, variable) || context.pointsTo().escapes(variable)))
      across.push_back(variable);
  }
  return across;
}

Stmt Distribution::slice(size_t first, size_t end) const {
  const Block &body = loopOf(loop).body;
  Block part(body.begin() + first, body.begin() + end);
  for (const Stmt &stmt : llvm::reverse(llvm::ArrayRef(body).take_front(first)))
    if (Variable variable = declaredBy(stmt); variable && mentions(part, variable))
      part.insert(part.begin(), stmt);
  return withBody(loop, part);
}

Stmt Distribution::copyOfSlice(size_t first, size_t end, LoopIds &ids) const {
  Stmt part = changeLoop(slice(first, end), [](For &copy) {
    std::erase_if(copy.requests, [](const Request &request) {
      return !request.as<request::Parallel>() && !request.as<request::NoParallel>() &&
             !request.as<request::BlockSize>();
    });
  });
  Block copy = clone({part}, {}, ids);
  context.learn(copy);
  return copy.front();
}

std::optional<Stmt> Distribution::sinkDeclarations() const {
  const Block &body = loopOf(loop).body;
  if (body.empty() || !body.back()->is<For>())
    return std::nullopt;
  Band inner = bandFrom(body.back());
  Block sunk(body.begin(), body.end() - 1);
  Substitution values;
  for (const Stmt &stmt : sunk) {
    Variable variable = declaredBy(stmt);
    if (!repeatable.contains(variable))
      return std::nullopt;
    if (!analysis::isAggregate(variable->type))
      values[variable] = substitute(stmt->as<Declare>()->value, values);
  }
  for (Stmt &header : inner) {
    header =
        mapOperands(header, [&](const Expr &bound) { return simplify(substitute(bound, values)); });
    auto isSunk = [&](const Stmt &stmt) { return boundsMention(loopOf(header), declaredBy(stmt)); };
    if (llvm::any_of(sunk, isSunk))
      return std::nullopt;
  }
  append(sunk, loopOf(inner.back()).body);
  return withBody(loop, {nestAround(inner, sunk)});
}

Parts cutAtMarks(const Stmt &marked, const Checks &checks, LoopIds &ids) {
  Parts parts;
  Stmt loop = marked;
  analysis::Dependences dependences(marked, checks.context, freelyOrderedVariables(marked, checks));
  size_t made = 0;
  for (size_t position : cutsOf(marked)) {
    std::optional<Objection> objection;
    if (!checks.unchecked)
      objection = checks.objection(dependences.cutting(position, checks.asker));
    Checked<Stmt> cleared =
        objection ? *objection : clearCut(loop, made, checks.context, parts.declarations);
    if (const Stmt *ready = std::get_if<Stmt>(&cleared)) {
      loop = *ready;
      ++made;
      continue;
    }
    parts.objections.push_back(std::get<Objection>(cleared));
    size_t refused = cutsOf(loop)[made];
    loop = changeLoop(loop, [&](For &whole) { whole.body.erase(whole.body.begin() + refused); });
  }

  Distribution distribution(loop, checks.context);
  std::vector<size_t> ends = cutsOf(loop);
  ends.push_back(loopOf(loop).body.size());
  size_t first = 0;
  for (size_t end : ends) {
    Stmt part = distribution.slice(std::exchange(first, end + 1), end);
    if (!llvm::all_of(loopOf(part).body, declaredBy))
      append(parts.loops, clone({part}, {}, ids));
  }
  checks.context.learn(parts.loops);
  return parts;
}

Checked<SplitNest> makePerfect(const Stmt &loop, LoopId innermost, const Checks &checks,
                               LoopIds &ids) {
  if (loopOf(loop).id == innermost)
    return SplitNest{.nest = loop};

  std::optional<Objection> objection;
  auto perfectChild = [&](const Stmt &stmt, const analysis::Context &here) -> Block {
    if (!holdsLoop(stmt, innermost))
      return {stmt};
    Checked<SplitNest> child = Objection{"an inner loop runs only under a condition"};
    if (stmt->is<For>())
      child = makePerfect(stmt, innermost,
                          {here, checks.asker, checks.unchecked, checks.mayReorderTerms}, ids);
    if (const auto *refused = std::get_if<Objection>(&child)) {
      objection = *refused;
      return {stmt};
    }
    auto [block, nest, after] = std::get<SplitNest>(child);
    block.push_back(nest);
    append(block, after);
    return block;
  };
  Stmt flat =
      withBody(loop, checks.context.inside(loopOf(loop)).map(loopOf(loop).body, perfectChild));
  if (objection)
    return *objection;
  if (auto sunk = Distribution(flat, checks.context).sinkDeclarations())
    return SplitNest{.nest = *sunk};
  return isolate(flat, innermost, checks, ids);
}

} // namespace hmppc::transform
