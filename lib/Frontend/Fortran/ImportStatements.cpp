#include "Importer.h"
#include "Jumps.h"
#include "hmppc/Support/Limits.h"

#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::fortran {
namespace {

using Kind = Statement::Kind;

bool hasLabel(llvm::ArrayRef<Statement> statements, uint64_t label) {
  return llvm::any_of(statements, [&](const Statement &each) { return each.label == label; });
}

} // namespace

ir::Block Importer::procedureBody(const Scope &scope, llvm::ArrayRef<Statement> statements) {
  const llvm::SaveAndRestore caller(frame, Frame{&scope});
  const llvm::SaveAndRestore position(here);
  ir::Block body = block(statements);
  rejectWaitingMarks(false);
  return body;
}

ir::Block Importer::block(llvm::ArrayRef<Statement> statements) {
  if (frame.blocks.size() >= limits::deepestStatements)
    refuse(here, "statements nest too deeply", "move the inner ones to a procedure");
  const size_t outerAllocations = allocations.size();
  frame.blocks.push_back(statements);
  const ir::Block result = out.collect([&] {
    for (const Statement &each : statements)
      statement(each);
  });
  frame.blocks.pop_back();
  rejectWaitingMarks(true);
  if (std::exchange(isNextAtomic, false))
    diagnostics.error(here, "no statement follows this directive");
  // A function's result outlives its body, and its statements stand in the caller's block.
  if (!frame.blocks.empty() || ir::contains<ir::Return, ir::Label>(withoutForwardJumps(result))) {
    for (const Entity *entity : llvm::drop_begin(allocations, outerAllocations))
      bindings.erase(entity);
  }
  allocations.resize(outerAllocations);
  return withoutForwardJumps(result);
}

void Importer::emitLabel(const std::string &name) {
  if (!name.empty())
    out.emit(ir::makeStmt(ir::Label{name}, here));
}

void Importer::statement(const Statement &source) {
  if (source.location.isKnown())
    here = source.location;
  if (++statementCount > limits::largestExpansion)
    refuse(here, "the codelet grows too large when its calls are written out",
           "call its procedures from fewer places");
  if (source.label)
    emitLabel(nameOfLabel(*source.label));
  if (source.kind == Kind::Directive) {
    if (source.directive->parsed.host)
      refuse(here, "it holds a host directive", "move that directive out of it");
    for (const directive::LoopDirective &each : source.directive->parsed.loops)
      loopDirective(each);
    return;
  }
  if (source.kind == Kind::Nothing)
    return;

  const bool isAtomic = std::exchange(isNextAtomic, false);
  if (isAtomic)
    out.emit(ir::makeStmt(ir::Mark{ir::Mark::Kind::BeginAtomic}, here));
  frame.constructs.push_back({&source});
  if (source.kind == Kind::Assign || source.kind == Kind::Where || source.kind == Kind::Forall) {
    const Marks marks = std::exchange(frame.waiting, {});
    ir::Block nests = out.collect([&] { construct(source); });
    frame.waiting = marks;
    markLastLoop(nests);
    out.emit(nests);
  } else {
    if (!source.isLoop())
      rejectWaitingMarks(true);
    construct(source);
  }
  emitLabel(frame.constructs.back().exitLabel);
  frame.constructs.pop_back();
  if (isAtomic)
    out.emit(ir::makeStmt(ir::Mark{ir::Mark::Kind::EndAtomic}, here));
}

void Importer::construct(const Statement &source) {
  const std::vector<Expression> &operands = source.expressions;
  switch (source.kind) {
  case Kind::Assign:
    return assignment(source);
  case Kind::Call:
    if (operands.front()->kind == ExpressionNode::Kind::Intrinsic)
      refuse(here, "the intrinsic '" + operands.front()->name + "' has no device form",
             "call it before or after the codelet");
    value(operands.front());
    return;
  case Kind::If:
    return branch(source, 0);
  case Kind::Select:
    return select(source);
  case Kind::Do:
    return doLoop(source);
  case Kind::While:
    return whileLoop(source);
  case Kind::Concurrent:
    return concurrentLoop(source);
  case Kind::Forall:
    return forall(source, {});
  case Kind::Where:
    return where(source, nullptr);
  case Kind::Associate:
  case Kind::Block:
    return scopedBlock(source);
  case Kind::Goto:
  case Kind::ArithmeticIf:
    return jumps(source);
  case Kind::Exit:
  case Kind::Cycle:
    return leaveConstruct(source);
  case Kind::Return:
    if (code.isRegion && activeScopes.empty())
      refuse(here, "a RETURN leaves it", "set a flag, and test that after the region");
    return out.emit(ir::makeStmt(ir::Return{}, here));
  case Kind::Allocate:
  case Kind::Deallocate:
    return allocate(source);
  default:
    throw Refusal{here, source.name};
  }
}

void Importer::scopedBlock(const Statement &source) {
  std::vector<Value> selectors;
  for (const Expression &selector : source.expressions) {
    Value selected = value(selector);
    if (selected.isPlace && selected.rank() == 0)
      selected = scalarValue(frozenPlace(selected.element()), true);
    else if (!selected.isPlace && selected.holder.empty())
      selected = stored("selected", selected);
    selectors.push_back(selected);
  }
  for (auto [entity, selected] : llvm::zip(source.entities, selectors))
    if (entity)
      bindings[entity] = selected;
  const Scope *own = source.scope;
  if (!source.entities.empty() && source.entities.front())
    own = source.entities.front()->owner;
  if (!own)
    refuse(here, "flang cannot analyse this construct", "leave it out");
  const llvm::SaveAndRestore scope(frame.scope, own);
  enter(*own);
  out.emit(block(source.bodies.front().statements));
  leave(*own);
}

void Importer::branch(const Statement &source, size_t arm) {
  if (arm == source.bodies.size())
    return;
  const Expr condition = arm < source.expressions.size()
                             ? ir::simplify(test(source.expressions[arm]))
                             : ir::constant(1);
  // What can never run, such as the printing under `if (debug)`, need not suit a device.
  const std::optional<int64_t> truth = ir::constantValue(condition);
  if (truth)
    return *truth ? out.emit(block(source.bodies[arm].statements)) : branch(source, arm + 1);
  const Location location = here;
  const ir::Block taken = block(source.bodies[arm].statements);
  const ir::Block others = out.collect([&] { branch(source, arm + 1); });
  out.emit(ir::makeStmt(ir::If{condition, taken, others}, location));
}

/// Fortran need not skip the second operand of `.and.`, but programs count on it.
Expr Importer::test(const Expression &source) {
  const bool isAnd = source->name == ".and.";
  if (source->kind != ExpressionNode::Kind::Intrinsic || (!isAnd && source->name != ".or."))
    return scalar(source);
  const Expr first = ir::simplify(test(source->operands[0]));
  if (const std::optional<int64_t> known = ir::constantValue(first))
    return (*known != 0) == isAnd ? test(source->operands[1]) : first;
  return out.shortCircuit(
      isAnd ? ir::BinaryOp::And : ir::BinaryOp::Or, first,
      [&] { return test(source->operands[1]); }, here);
}

void Importer::select(const Statement &source) {
  const Location location = here;
  const Expr selector = frozen("selector", scalar(source.expressions.front()));
  std::vector<std::pair<Expr, ir::Block>> cases;
  ir::Block rest;
  for (auto [ranges, body] : llvm::zip(llvm::drop_begin(source.expressions), source.bodies)) {
    if (!ranges) {
      rest = block(body.statements);
      continue;
    }
    Expr matches;
    for (const Expression &range : ranges->operands) {
      const Expression &first = range->operands[0];
      const Expression &last = range->operands[1];
      std::vector<Expr> tests;
      if (first)
        tests.push_back(first == last ? ir::equal(selector, scalar(first))
                                      : ir::lessEqual(scalar(first), selector));
      if (last && first != last)
        tests.push_back(ir::lessEqual(selector, scalar(last)));
      matches =
          matches ? ir::binary(ir::BinaryOp::Or, matches, ir::allOf(tests)) : ir::allOf(tests);
    }
    cases.emplace_back(matches, block(body.statements));
  }
  for (auto &[matches, body] : llvm::reverse(cases))
    rest = {ir::makeStmt(ir::If{matches, body, rest}, location)};
  out.emit(rest);
}

std::string Importer::nameOfLabel(uint64_t label) {
  std::string &name = frame.labelNames[label];
  if (name.empty())
    name = "label_" + std::to_string(label) + "_" + std::to_string(loopIds.next());
  return name;
}

void Importer::jump(uint64_t label) {
  if (llvm::none_of(frame.blocks, [&](auto statements) { return hasLabel(statements, label); }))
    refuse(here, "a GO TO enters a block, or leaves the region", "jump only outwards, within it");
  const auto loop = llvm::find_if(llvm::reverse(frame.constructs),
                                  [](const Construct &each) { return each.statement->isLoop(); });
  const Statement *last = loop == frame.constructs.rend()
                              ? nullptr
                              : &loop->statement->bodies.front().statements.back();
  if (last && last->label == label && last->kind == Kind::Nothing)
    out.emit(ir::makeStmt(ir::Continue{}, here));
  else
    out.emit(ir::makeStmt(ir::Goto{nameOfLabel(label)}, here));
}

void Importer::jumps(const Statement &source) {
  if (source.expressions.empty())
    return jump(source.targets.front());
  const Expr selector = reused(scalar(source.expressions.front()));
  if (source.kind == Kind::Goto) {
    for (auto [number, target] : llvm::enumerate(source.targets))
      emitIf(ir::equal(selector, ir::constant(number + 1)), [&] { jump(target); });
    return;
  }
  emitIf(ir::less(selector, ir::constant(0)), [&] { jump(source.targets[0]); });
  emitIf(ir::equal(selector, ir::constant(0)), [&] { jump(source.targets[1]); });
  jump(source.targets[2]);
}

void Importer::leaveConstruct(const Statement &source) {
  bool isInnermost = true;
  for (Construct &around : llvm::reverse(frame.constructs)) {
    const Statement &construct = *around.statement;
    const bool isMeant = source.name.empty()
                             ? construct.isLoop()
                             : construct.name == source.name && !construct.bodies.empty();
    if (!isMeant) {
      isInnermost &= !construct.isLoop();
      continue;
    }
    const bool exits = source.kind == Kind::Exit;
    if (isInnermost && construct.isLoop())
      return out.emit(exits ? ir::makeStmt(ir::Break{}, here) : ir::makeStmt(ir::Continue{}, here));
    std::string &label = exits ? around.exitLabel : around.cycleLabel;
    if (label.empty())
      label = (exits ? "after_" : "next_") + source.name + "_" + std::to_string(loopIds.next());
    return out.emit(ir::makeStmt(ir::Goto{label}, here));
  }
  refuse(here, "an EXIT or a CYCLE leaves the region", "set a flag, and test that after it");
}

} // namespace hmppc::fortran
