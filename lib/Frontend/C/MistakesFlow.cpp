#include "MistakesFlowBuilder.h"

#include "Import.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::frontend {

using clang::Expr;
using clang::FunctionDecl;
using clang::Stmt;
using directive::HostKind;
using llvm::dyn_cast;
using llvm::isa;

namespace {

const FunctionDecl *mainBeside(const FunctionDecl &function) {
  for (const clang::Decl *declaration : function.getTranslationUnitDecl()->decls())
    if (const auto *other = dyn_cast<FunctionDecl>(declaration); other && other->isMain())
      return other->getDefinition();
  return nullptr;
}

} // namespace

std::vector<StepIndex> Flow::after(StepIndex start, Edges edges,
                                   llvm::function_ref<bool(const Step &)> stops) const {
  llvm::SetVector<StepIndex, std::vector<StepIndex>> reached;
  auto follow = [&](StepIndex from) {
    for (StepIndex to : steps[from].next)
      if (edges == Edges::All || to > from)
        reached.insert(to);
  };
  follow(start);
  for (size_t done = 0; done < reached.size(); ++done)
    if (!stops(steps[reached[done]]))
      follow(reached[done]);
  std::vector<StepIndex> result = reached.takeVector();
  llvm::sort(result);
  return result;
}

Flow FlowBuilder::build(const FunctionDecl &function, const Stmt &body) {
  flow.isMain = function.isMain();
  flow.branches.emplace_back();
  if (flow.isMain)
    for (const clang::Decl *declaration : function.getTranslationUnitDecl()->decls())
      if (const auto *variable = dyn_cast<clang::VarDecl>(declaration);
          variable && !variable->getAnyInitializer() && !variable->hasExternalStorage())
        flow.blank.push_back(variable->getCanonicalDecl());
  add({});
  addBody({.function = &function}, body);
  add({.kind = Step::Kind::Return});
  flow.branches.front().end = flow.steps.size();
  return std::move(flow);
}

StepIndex FlowBuilder::add(Step step) {
  StepIndex index = flow.steps.size();
  step.branch = enclosing.branch;
  flow.steps.push_back(std::move(step));
  link(std::exchange(ends, {index}), index);
  return index;
}

void FlowBuilder::link(const Ends &from, StepIndex to) {
  for (StepIndex step : from)
    flow.steps[step].next.push_back(to);
}

Location FlowBuilder::locationOf(clang::SourceLocation location) const {
  return frames.size() > 1 ? frames[1].call : locate(location, log.sources());
}

TokenIndex FlowBuilder::indexOf(clang::SourceLocation location) const {
  return log.indexOf(location).value_or(0);
}

void FlowBuilder::addBody(Frame frame, const Stmt &body) {
  Frame &current = frames.emplace_back(std::move(frame));
  addStatement(&body);
  for (auto [label, from] : current.gotos)
    if (auto target = current.labels.find(label); target != current.labels.end())
      link({from}, target->second);
  llvm::append_range(ends, current.returns);
  frames.pop_back();
  add({});
}

/// True if the statement there is a region, which the host does not run.
bool FlowBuilder::addDirectivesAt(TokenIndex token) {
  bool isRegion = false;
  auto tokenOf = [](const Action &action) { return action.placed->nextToken; };
  for (const Action &action : std::ranges::equal_range(program.actions, token, {}, tokenOf)) {
    StepIndex step = add({.kind = Step::Kind::Directive,
                          .location = action.directive().location,
                          .action = &action});
    if (action.is(HostKind::Region)) {
      flow.steps[step].actuals = variablesOf(*action.label->region);
      isRegion = true;
      continue;
    }
    for (const Call &call : action.calls)
      callsites[call.calleeToken] = step;
  }
  return isRegion;
}

void FlowBuilder::addStatement(const Stmt *statement) {
  if (statement && !addDirectivesAt(indexOf(statement->getBeginLoc())))
    addBareStatement(*statement);
}

void FlowBuilder::addBareStatement(const Stmt &statement) {
  if (const auto *block = dyn_cast<clang::CompoundStmt>(&statement)) {
    for (const Stmt *child : block->body())
      addStatement(child);
    addDirectivesAt(indexOf(block->getRBracLoc()));
  } else if (const auto *choice = dyn_cast<clang::IfStmt>(&statement)) {
    addExpression(choice->getCond());
    addChoice(choice->getThen(), choice->getElse());
  } else if (const auto *counted = dyn_cast<clang::ForStmt>(&statement)) {
    addFor(*counted);
  } else if (const auto *loop = dyn_cast<clang::WhileStmt>(&statement)) {
    addLoop(*loop, loop->getCond(), loop->getBody(), nullptr);
  } else if (const auto *repeat = dyn_cast<clang::DoStmt>(&statement)) {
    addLoop(*repeat, nullptr, repeat->getBody(), repeat->getCond());
  } else if (const auto *selection = dyn_cast<clang::SwitchStmt>(&statement)) {
    addSwitch(*selection);
  } else if (const auto *option = dyn_cast<clang::SwitchCase>(&statement)) {
    llvm::append_range(ends, enclosing.switchHead);
    addBranch(option->getSubStmt());
  } else if (const auto *label = dyn_cast<clang::LabelStmt>(&statement)) {
    frames.back().labels[label->getDecl()] = add({});
    addStatement(label->getSubStmt());
  } else if (const auto *attributed = dyn_cast<clang::AttributedStmt>(&statement)) {
    addStatement(attributed->getSubStmt());
  } else if (const auto *jump = dyn_cast<clang::GotoStmt>(&statement)) {
    frames.back().gotos.emplace(jump->getLabel(), add({}));
    ends.clear();
  } else if (isa<clang::BreakStmt>(statement)) {
    addJump(enclosing.breaks);
  } else if (isa<clang::ContinueStmt>(statement)) {
    addJump(enclosing.continues);
  } else if (const auto *exit = dyn_cast<clang::ReturnStmt>(&statement)) {
    addExpression(exit->getRetValue());
    if (exit->getRetValue())
      addAlias(*exit->getRetValue());
    addJump(&frames.back().returns);
  } else if (const auto *declarations = dyn_cast<clang::DeclStmt>(&statement)) {
    for (const clang::Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<clang::VarDecl>(declaration))
        addDeclaration(*variable);
  } else if (const auto *range = dyn_cast<clang::CXXForRangeStmt>(&statement)) {
    addAlias(*range->getRangeInit());
    addLoop(*range, range->getRangeInit(), range->getBody(), nullptr);
  } else if (const auto *attempt = dyn_cast<clang::CXXTryStmt>(&statement)) {
    addStatement(attempt->getTryBlock());
    for (unsigned handler = 0; handler < attempt->getNumHandlers(); ++handler)
      addChoice(attempt->getHandler(handler)->getHandlerBlock(), nullptr);
  } else if (isa<clang::IndirectGotoStmt>(statement)) {
    add({.kind = Step::Kind::UnseenCall});
  } else {
    addExpression(&statement);
  }
}

void FlowBuilder::addJump(Ends *target) {
  if (target)
    llvm::append_range(*target, ends);
  ends.clear();
}

void FlowBuilder::addChoice(const Stmt *first, const Stmt *second) {
  Ends before = ends;
  addBranch(first);
  Ends afterFirst = std::exchange(ends, before);
  addBranch(second);
  llvm::append_range(ends, afterFirst);
  add({});
}

void FlowBuilder::addBranch(const Stmt *statement) {
  if (enclosing.isInPlainLoop)
    return addStatement(statement);
  llvm::SaveAndRestore<unsigned> inside(enclosing.branch, flow.branches.size());
  flow.branches.push_back({StepIndex(flow.steps.size())});
  addStatement(statement);
  flow.branches[enclosing.branch].end = flow.steps.size();
}

void FlowBuilder::addLoop(const Stmt &loop, const Expr *test, const Stmt *body,
                          const Expr *increment) {
  Ends breaks;
  Ends continues;
  llvm::SaveAndRestore outer(enclosing);
  enclosing.breaks = &breaks;
  enclosing.continues = &continues;
  TokenIndex first = indexOf(loop.getBeginLoc());
  TokenIndex last = indexOf(loop.getEndLoc());
  enclosing.isInPlainLoop = llvm::none_of(program.actions, [&](const Action &action) {
    return first < action.placed->nextToken && action.placed->nextToken <= last;
  });

  StepIndex head = add({});
  addExpression(test);
  if (test)
    breaks = ends;
  addStatement(body);
  llvm::append_range(ends, continues);
  addExpression(increment);
  link(ends, head);
  llvm::append_range(ends, breaks);
  add({});
}

void FlowBuilder::addFor(const clang::ForStmt &loop) {
  llvm::SaveAndRestore outer(countersFromZero);
  if (const auto *declaration = llvm::dyn_cast_or_null<clang::DeclStmt>(loop.getInit())) {
    const auto *counter = dyn_cast<clang::VarDecl>(*declaration->decl_begin());
    if (counter && counter->hasInit() && mayBeZero(*counter->getInit()))
      countersFromZero.push_back(counter);
  } else if (const auto *start = llvm::dyn_cast_or_null<clang::BinaryOperator>(loop.getInit())) {
    if (start->getOpcode() == clang::BO_Assign && mayBeZero(*start->getRHS()))
      countersFromZero.push_back(nameOf(*start->getLHS()).variable);
  }
  addStatement(loop.getInit());
  addLoop(loop, loop.getCond(), loop.getBody(), loop.getInc());
}

void FlowBuilder::addSwitch(const clang::SwitchStmt &choice) {
  addExpression(choice.getCond());
  Ends breaks = ends;
  llvm::SaveAndRestore outer(enclosing);
  enclosing.breaks = &breaks;
  enclosing.switchHead = std::exchange(ends, {});
  addBranch(choice.getBody());
  llvm::append_range(ends, breaks);
}

std::vector<Flow> flowsOfHost(const HostProgram &program, const TokenLog &log,
                              const Outline &outline) {
  llvm::SetVector<const FunctionDecl *> functions;
  for (const Action &action : program.actions)
    functions.insert(outline.functionAround(action.placed->nextToken)->declaration);
  if (const FunctionDecl *main = functions.empty() ? nullptr : mainBeside(*functions.front()))
    functions.insert(main);

  std::vector<Flow> flows;
  for (const FunctionDecl *function : functions)
    if (function->getBody() && !outline.errorBehind(*function))
      flows.push_back(FlowBuilder(program, log).build(*function, *function->getBody()));
  return flows;
}

Flow flowOfCodelet(const Label &label, const TokenLog &log, const Outline &outline) {
  const FunctionDecl *function = label.region ? label.region->function : label.signature.definition;
  const Stmt *body = label.region ? label.region->statement : function->getBody();
  if (!body || outline.errorBehind(*function))
    return {.steps = {Step()}};

  HostProgram noDirectives;
  Flow flow = FlowBuilder(noDirectives, log).build(*function, *body);
  std::vector<const clang::VarDecl *> formals;
  if (label.region)
    for (const Capture &capture : label.region->captures)
      formals.push_back(capture.variable);
  else
    llvm::append_range(formals, function->parameters());
  for (Step &step : flow.steps)
    if (auto formal = llvm::find(formals, step.array.variable);
        step.array && step.array.members.empty() && formal != formals.end())
      step.formal = formal - formals.begin();
  return flow;
}

} // namespace hmppc::frontend
