#include "Importer.h"
#include "Jumps.h"
#include "hmppc/IR/Jumps.h"
#include "hmppc/Support/Limits.h"

#include <llvm/Support/MathExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::fortran {
namespace {

/// The loop that gives `variable` the values of a DO statement, and its value in the body.
///
/// A loop from 1 counts from 0, as its subscripts do, so it looks to the planner as it would in C.
std::pair<ir::For, Expr> headerOf(const ir::Variable &variable, const Expr &first, const Expr &last,
                                  const Expr &step) {
  const std::optional<int64_t> stride = ir::constantValue(step);
  if (!stride || *stride == 0 || !llvm::isInt<31>(*stride)) {
    const ir::Variable number =
        ir::makeVariable(variable->name, ir::longType(), variable->location);
    const Expr count = ir::convert(countOf(first, last, step), ir::longType());
    return {{.counter = number, .begin = ir::constant(0, ir::longType()), .end = count},
            ir::add(first, ir::multiply(ir::reference(number), step))};
  }
  const ir::Type type = variable->type->bits == 64 ? ir::longType() : ir::intType();
  const ir::Variable counter = ir::makeVariable(variable->name, type, variable->location);
  const int64_t shift = ir::constantValue(*stride > 0 ? first : last).value_or(1) > 0 ? 1 : 0;
  auto moved = [&](const Expr &bound, int64_t by) {
    return ir::simplify(ir::add(ir::convertExactly(bound, type), by - shift));
  };
  return {{.counter = counter,
           .begin = moved(first, 0),
           .end = moved(last, *stride > 0 ? 1 : -1),
           .step = *stride},
          ir::simplify(ir::add(ir::reference(counter), shift))};
}

Expr valueAfter(const Expr &first, const Expr &last, const Expr &step) {
  if (ir::constantValue(step) == 1)
    return ir::simplify(ir::maximum(first, ir::add(last, 1)));
  return ir::simplify(ir::add(first, ir::multiply(atLeastZero(countOf(first, last, step)), step)));
}

std::string whyUncounted(const ir::Block &body) {
  const std::string flow = frontend::irregularFlow(body, {ir::countGotos(body)});
  return frontend::breaks(body) ? "an 'exit' leaves it" : flow;
}

} // namespace

ir::Block Importer::loopBody(const Statement &source) {
  if (++loopDepth > limits::deepestLoops)
    refuse(here, "loops nest more than " + llvm::Twine(limits::deepestLoops) + " deep",
           "collapse some of them");
  const ir::Block body = out.collect([&] {
    out.emit(block(source.bodies.front().statements));
    emitLabel(frame.constructs.back().cycleLabel);
  });
  --loopDepth;
  rejectWaitingMarks(false);
  here = source.location;
  return withoutForwardJumps(body);
}

Expr Importer::countedLoop(const ir::Variable &variable, Range range, const Marks &marks,
                           llvm::function_ref<ir::Block()> importBody) {
  const bool wasFixed = !fixed.insert(variable).second;
  const ir::Block body = importBody();
  if (!wasFixed)
    fixed.erase(variable);
  const std::string irregularity = whyUncounted(body);
  for (Expr *part : {&range.first, &range.last, &range.step})
    if (!aliases.isInvariant(*part, body) || ir::mentions(*part, variable))
      *part = declareVariable(variable->name + "_bound", (*part)->type, *part);
  auto [loop, current] = headerOf(variable, range.first, range.last, range.step);
  current = ir::convertExactly(current, variable->type);
  loop.body = ir::substitute(body, {{variable, current}});
  indexValues[variable] = current;
  if (irregularity.empty()) {
    loop.id = loopIds.next();
    applyMarks(marks, loop);
    out.emit(ir::makeStmt(std::move(loop), here));
  } else {
    // The variable has its value wherever the loop is left.
    ignoreMarks(marks, irregularity);
    const Expr next = declareVariable(variable->name + "_next", loop.begin->type, loop.begin);
    loop.body.insert(loop.body.begin(), {ir::declare(loop.counter, next, here),
                                         ir::assign(ir::reference(variable), current, here)});
    const Expr goesOn = loop.step > 0 ? ir::less(next, loop.end) : ir::less(loop.end, next);
    const Expr advanced = ir::add(next, ir::constant(loop.step, next->type));
    out.emit(ir::makeStmt(ir::While{goesOn, loop.body, {ir::assign(next, advanced, here)}}, here));
    // A BREAK must not reach the store of the final value.
    if (frontend::breaks(body))
      return ir::select(
          goesOn, ir::reference(variable),
          ir::convert(valueAfter(range.first, range.last, range.step), variable->type));
  }
  return valueAfter(range.first, range.last, range.step);
}

void Importer::doLoop(const Statement &source) {
  const Marks marks = std::exchange(frame.waiting, {});
  const std::vector<Expression> &header = source.expressions;
  const Value counter = value(header[0]);
  const ir::Variable variable = ir::referencedVariable(counter.element());
  if (!variable || !counter.isPlace || !variable->type->isInteger())
    refuse(here, "the variable of this DO is real, or is part of another variable",
           "count with a local integer");
  const Range range = {integer(header[1]), integer(header[2]),
                       header[3] ? integer(header[3]) : ir::constant(1)};
  store(counter.element(), countedLoop(variable, range, marks, [&] { return loopBody(source); }));
}

void Importer::whileLoop(const Statement &source) {
  ignoreMarks(std::exchange(frame.waiting, {}), "it has no DO variable");
  frontend::SourceLoop loop{.location = here, .test = ir::constant(1)};
  if (const Expression &condition = source.expressions.front())
    loop.beforeTest = out.collect([&] { loop.test = test(condition); });
  loop.body = loopBody(source);
  out.emit(frontend::uncountedLoop(loop, labels));
}

std::vector<Importer::Range> Importer::rangesOf(const Statement &header) {
  std::vector<Range> ranges;
  for (const Expression &triplet : llvm::drop_end(header.expressions)) {
    const std::vector<Expression> &parts = triplet->operands;
    ranges.push_back({frozen("first", integer(parts[0])), frozen("last", integer(parts[1])),
                      parts[2] ? frozen("step", integer(parts[2])) : ir::constant(1)});
  }
  return ranges;
}

void Importer::readHeader(const Statement &statement, bool storesMask) {
  headers[&statement] = {rangesOf(statement)};
  if (!storesMask || !statement.expressions.back())
    return;
  std::vector<Expr> extents;
  for (const Range &range : headers[&statement].ranges)
    extents.push_back(countOf(range.first, range.last, range.step));
  const Value mask = declareArray("mask", ir::integerType(8, true), extents);
  Statement unmasked = statement;
  unmasked.expressions.back() = nullptr;
  headers[&unmasked] = headers[&statement];
  overIndices(unmasked, [&] {
    store(mask.at(iterationOf(statement)), scalar(statement.expressions.back()));
  });
  headers.erase(&unmasked);
  headers[&statement].mask = mask;
}

/// How many steps each index has taken.
Subscripts Importer::iterationOf(const Statement &header) {
  Subscripts numbers;
  for (auto [index, range] : llvm::zip(header.entities, headers.at(&header).ranges))
    numbers.push_back(ir::simplify(
        ir::divide(ir::subtract(variable(*index).element(), range.first), range.step)));
  return numbers;
}

/// The first index is the innermost, as the first subscript is the fastest.
void Importer::overIndices(const Statement &header, llvm::function_ref<void()> body, Marks marks) {
  if (llvm::is_contained(header.entities, nullptr) || !header.scope)
    refuse(here, "flang cannot analyse this header", "write it as DO loops");
  const Header known = headers.contains(&header) ? headers.at(&header) : Header{rangesOf(header)};
  const llvm::SaveAndRestore scope(frame.scope, header.scope);
  const auto outerBindings = bindings;
  std::vector<ir::Variable> indices;
  for (const Entity *index : header.entities) {
    checkIsFit(*index);
    indices.push_back(ir::makeVariable(index->name, irTypeOf(index->type), index->location));
    bindings[index] = scalarValue(ir::reference(indices.back()));
  }
  std::function<void(size_t)> nest = [&](size_t count) {
    if (count > 0) {
      const Marks own = std::exchange(marks, {});
      countedLoop(indices[count - 1], known.ranges[count - 1], own,
                  [&] { return out.collect([&] { nest(count - 1); }); });
      return;
    }
    const Expression &mask = header.expressions.back();
    emitIf(known.mask ? known.mask->at(iterationOf(header))
           : mask     ? scalar(mask)
                      : ir::constant(1),
           body);
  };
  nest(indices.size());
  for (const Entity *index : header.entities) {
    bindings.erase(index);
    if (outerBindings.contains(index))
      bindings[index] = outerBindings.at(index);
  }
}

/// Running its iterations in order is one of the things that it allows.
void Importer::concurrentLoop(const Statement &source) {
  const Marks marks = std::exchange(frame.waiting, {});
  overIndices(
      source,
      [&] {
        activeScopes.insert(source.scope);
        for (const Entity *local : source.scope->locals)
          if (!llvm::is_contained(source.entities, local))
            bindOrPostponeRefusal(*local);
        out.emit(loopBody(source));
        leave(*source.scope);
      },
      marks);
}

} // namespace hmppc::fortran
