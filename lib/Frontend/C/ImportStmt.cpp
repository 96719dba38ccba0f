#include "ImportLoops.h"
#include "ImportWrapping.h"
#include "Importer.h"
#include "RegionFlow.h"
#include "hmppc/Frontend/ImportRequests.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>

namespace hmppc::frontend {

using llvm::dyn_cast;
using llvm::isa;

namespace {

constexpr int64_t longestCaseRange = 256;

/// Whether `stmt` has a `break` or a `continue` outside any loop of its own.
bool hasLoopJump(const clang::Stmt *stmt) {
  if (!stmt || isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(stmt))
    return false;
  return isa<clang::BreakStmt, clang::ContinueStmt>(stmt) ||
         llvm::any_of(stmt->children(), hasLoopJump);
}

/// `asm volatile("" ::: "memory")`
bool isOnlyBarrier(const clang::Stmt &stmt) {
  const auto *assembly = dyn_cast<clang::GCCAsmStmt>(&stmt);
  return assembly && assembly->getAsmString().empty() && assembly->children().empty();
}

bool alwaysReturns(const ir::Block &block) {
  if (block.empty())
    return false;
  const auto *choice = block.back()->as<ir::If>();
  return block.back()->is<ir::Return>() ||
         (choice && alwaysReturns(choice->whenTrue) && alwaysReturns(choice->whenFalse));
}

} // namespace

FunctionImporter::FunctionImporter(CodeletImporter &shared, const clang::FunctionDecl &definition,
                                   bool parametersAreDistinct)
    : shared(shared), context(shared.context), definition(definition),
      usage(shared.usageOf(definition)) {
  aliases.parametersAreDistinct = parametersAreDistinct;
}

ImportedCodelet FunctionImporter::run() {
  ir::Function &function = imported.function;
  const Region *region = &definition == &shared.codelet ? shared.region : nullptr;
  if (region) {
    function = {region->signature.name, region->location, ir::voidType()};
    importCaptures(*region);
  } else {
    function = {definition.getNameAsString(), at(definition.getLocation())};
    if (definition.getReturnType()->isPointerOrReferenceType() && &definition == &shared.codelet)
      refuse(function.location, "'" + function.name + "' returns a pointer",
             "return an index instead");
    function.result = type(definition.getReturnType(), function.location);
    importParameters();
  }
  for (const clang::LabelDecl *target : usage.gotos)
    ++labels.gotoCounts[labelName(*target)];

  const clang::Stmt &source = region ? *region->statement : *definition.getBody();
  checkNesting(source, context.getSourceManager());
  skipDirectivesBefore(region ? region->previousToken : source.getBeginLoc());
  ir::Block body = nested(&source);
  out.collect([&] { emitDirectiveStatements(true); });
  // C lets a function end without a value; C++ does not.
  if (!function.result->isVoid() && !alwaysReturns(body))
    ir::append(body, out.collect([&] { returnFrom(nullptr, at(source.getEndLoc())); }));

  function.body = prologue;
  ir::append(function.body, ir::rewriteStmts(body, [&](const ir::Stmt &stmt) {
               ir::Block result = stmt->is<ir::Return>() ? epilogue : ir::Block();
               result.push_back(stmt);
               return result;
             }));
  if (!alwaysReturns(body))
    ir::append(function.body, epilogue);

  std::variant<ir::Block, Refusal> separated = separateSkippedInitialisers(function.body);
  if (auto *refusal = std::get_if<Refusal>(&separated))
    throw std::move(*refusal);
  function.body = std::get<ir::Block>(std::move(separated));
  finishParameters();
  if (&definition == &shared.codelet)
    checkTakesNoPlan(function);
  if (context.getLangOpts().isSignedOverflowDefined())
    function.body = withWrappingArithmetic(function.body);
  dropPrivateCounters(function);
  if (!shared.diagnostics.hasErrors())
    checkBlockDirectives(function, shared.diagnostics);
  return std::move(imported);
}

void FunctionImporter::skipDirectivesBefore(clang::SourceLocation position) {
  while (nextDirective < shared.directives.size() &&
         context.getSourceManager().isBeforeInTranslationUnit(
             shared.directives[nextDirective].location, position))
    ++nextDirective;
}

void FunctionImporter::takeDirectivesBefore(clang::SourceLocation position) {
  const size_t first = nextDirective;
  skipDirectivesBefore(position);
  for (const PlacedLoopDirective &placed :
       llvm::ArrayRef(shared.directives).slice(first, nextDirective - first)) {
    if (!isStatement(placed.directive))
      waiting.push_back(&placed);
    else if (std::holds_alternative<directive::Atomic>(placed.directive.what))
      atomic = &placed;
    else
      unplaced.push_back(&placed);
  }
  emitDirectiveStatements(false);
}

/// `grid shared v` may stand before the declaration of `v`, and then waits for it.
void FunctionImporter::emitDirectiveStatements(bool isLastChance) {
  auto meaning = [&](const std::string &name) { return lookup(name); };
  auto isUnknown = [&](const directive::Name &name) { return !lookup(name.text); };
  for (const PlacedLoopDirective *placed : std::exchange(unplaced, {})) {
    const auto *sharing = std::get_if<directive::GridShared>(&placed->directive.what);
    if (sharing && !isLastChance && llvm::any_of(sharing->variables, isUnknown))
      unplaced.push_back(placed);
    else
      out.emit(statementsFor(placed->directive, meaning, shared.diagnostics));
  }
}

void FunctionImporter::atomicStatement(const clang::Stmt &source) {
  const Location &location = std::exchange(atomic, nullptr)->directive.location;
  out.emit(ir::makeStmt(ir::Mark{ir::Mark::Kind::BeginAtomic}, location));
  statement(source);
  out.emit(ir::makeStmt(ir::Mark{ir::Mark::Kind::EndAtomic}, location));
}

/// A block size is for the next nest, however far below; other directives need their loop at once.
void FunctionImporter::rejectWaitingDirectives(bool sparesBlockSize) {
  llvm::erase_if(waiting, [&](const PlacedLoopDirective *placed) {
    if (sparesBlockSize && std::holds_alternative<directive::BlockSize>(placed->directive.what))
      return false;
    shared.diagnostics.error(placed->directive.location, "no loop follows this directive");
    return true;
  });
}

ir::Block FunctionImporter::nested(const clang::Stmt *source) {
  const size_t outerCount = inScope.size();
  ir::Block block = out.collect([&] {
    if (source)
      statement(*source);
  });
  inScope.resize(outerCount);
  return block;
}

ir::Expr FunctionImporter::compound(const clang::CompoundStmt &source, bool yieldsValue) {
  const size_t outerCount = inScope.size();
  const size_t firstOwnDirective = nextDirective;
  ir::Expr result;
  for (const clang::Stmt *child : source.body()) {
    if (!yieldsValue || child != source.body_back())
      statement(*child);
    else if (const auto *last = dyn_cast<clang::Expr>(child))
      result = fullValue(*last);
    else
      refuse(at(child->getBeginLoc()), "the value of a statement expression has a label",
             "put an empty statement after the label");
  }
  takeDirectivesBefore(source.getRBracLoc());
  if (const PlacedLoopDirective *stray = std::exchange(atomic, nullptr))
    shared.diagnostics.error(stray->directive.location, "no statement follows this directive");
  rejectWaitingDirectives(!waiting.empty() &&
                          waiting.back() < shared.directives.data() + firstOwnDirective);
  inScope.resize(outerCount);
  return result;
}

void FunctionImporter::statement(const clang::Stmt &source) {
  takeDirectivesBefore(source.getBeginLoc());
  if (atomic) {
    atomicStatement(source);
  } else if (const auto *block = dyn_cast<clang::CompoundStmt>(&source)) {
    compound(*block);
  } else if (const auto *counted = dyn_cast<clang::ForStmt>(&source)) {
    loop(source, counted->getInit(), counted->getCond(), counted->getInc(), *counted->getBody());
  } else if (const auto *guarded = dyn_cast<clang::WhileStmt>(&source)) {
    loop(source, nullptr, guarded->getCond(), nullptr, *guarded->getBody());
  } else if (const auto *repeated = dyn_cast<clang::DoStmt>(&source)) {
    doLoop(*repeated);
  } else if (const auto *label = dyn_cast<clang::LabelStmt>(&source)) {
    if (llvm::is_contained(usage.gotos, label->getDecl()))
      out.emit(ir::makeStmt(ir::Label{labelName(*label->getDecl())}, at(source.getBeginLoc())));
    statement(*label->getSubStmt());
  } else if (const auto *attributed = dyn_cast<clang::AttributedStmt>(&source)) {
    statement(*attributed->getSubStmt());
  } else if (const auto *declarations = dyn_cast<clang::DeclStmt>(&source)) {
    for (const clang::Decl *declared : declarations->decls())
      declaration(*declared);
  } else if (!isa<clang::NullStmt>(source)) {
    rejectWaitingDirectives(true);
    out.sequence([&] { simpleStatement(source); });
  }
}

void FunctionImporter::simpleStatement(const clang::Stmt &source) {
  const Location location = at(source.getBeginLoc());
  if (const auto *expression = dyn_cast<clang::Expr>(&source)) {
    discard(*expression);
  } else if (const auto *choice = dyn_cast<clang::IfStmt>(&source)) {
    branch(*choice);
  } else if (const auto *dispatch = dyn_cast<clang::SwitchStmt>(&source)) {
    declareForTest(dispatch->getInit(), dispatch->getConditionVariableDeclStmt());
    const ir::Expr selector = fullValue(*dispatch->getCond());
    out.emit(ir::makeStmt(ir::Switch{selector, nested(dispatch->getBody())}, location));
  } else if (const auto *entry = dyn_cast<clang::SwitchCase>(&source)) {
    switchCase(*entry);
  } else if (const auto *jump = dyn_cast<clang::GotoStmt>(&source)) {
    out.emit(ir::makeStmt(ir::Goto{labelName(*jump->getLabel())}, location));
  } else if (isa<clang::BreakStmt>(source)) {
    out.emit(ir::makeStmt(ir::Break{}, location));
  } else if (isa<clang::ContinueStmt>(source)) {
    out.emit(ir::makeStmt(ir::Continue{}, location));
  } else if (const auto *exit = dyn_cast<clang::ReturnStmt>(&source)) {
    returnFrom(exit->getRetValue(), location);
  } else if (!isOnlyBarrier(source)) {
    refuseConstruct(source, location);
  }
}

void FunctionImporter::declaration(const clang::Decl &source) {
  if (const auto *declared = dyn_cast<clang::VarDecl>(&source)) {
    inScope.push_back(declared);
    declareVariable(*declared);
  } else if (const auto *enumeration = dyn_cast<clang::EnumDecl>(&source)) {
    llvm::append_range(inScope, enumeration->enumerators());
  } else if (const auto *alias = dyn_cast<clang::TypedefNameDecl>(&source)) {
    if (alias->getUnderlyingType()->isVariablyModifiedType())
      type(alias->getUnderlyingType(), at(alias->getLocation()));
  }
}

/// C++ lets `if` and `switch` declare variables.
void FunctionImporter::declareForTest(const clang::Stmt *start, const clang::Stmt *tested) {
  for (const clang::Stmt *part : {start, tested})
    if (part)
      statement(*part);
}

void FunctionImporter::branch(const clang::IfStmt &source) {
  declareForTest(source.getInit(), source.getConditionVariableDeclStmt());
  const ir::Expr condition = fullCondition(*source.getCond());
  const std::optional<int64_t> truth = ir::constantValue(condition);
  // What can never run, such as the printing under `if (DEBUG)`, need not suit a device.
  const bool isDecided = truth && !hasJumpTarget(*truth ? source.getElse() : source.getThen());
  auto arm = [&](const clang::Stmt *stmt, bool when) {
    if (!stmt || !isDecided || (*truth != 0) == when)
      return nested(stmt);
    skipDirectivesBefore(stmt->getEndLoc());
    return ir::Block();
  };
  ir::Block whenTrue = arm(source.getThen(), true);
  ir::Block whenFalse = arm(source.getElse(), false);
  if (isDecided)
    out.emit(*truth ? whenTrue : whenFalse);
  else
    out.emit(ir::makeStmt(ir::If{condition, std::move(whenTrue), std::move(whenFalse)},
                          at(source.getBeginLoc())));
}

void FunctionImporter::switchCase(const clang::SwitchCase &source) {
  const Location location = at(source.getBeginLoc());
  if (const auto *entry = dyn_cast<clang::CaseStmt>(&source)) {
    auto number = [&](const clang::Expr *bound) {
      return bound->EvaluateKnownConstInt(context).extOrTrunc(64).getSExtValue();
    };
    const int64_t first = number(entry->getLHS());
    const int64_t last = entry->getRHS() ? number(entry->getRHS()) : first;
    const uint64_t further = static_cast<uint64_t>(last) - static_cast<uint64_t>(first);
    if (further >= longestCaseRange)
      refuse(location, "this range of cases is empty or too long", "test it with an 'if'");
    for (uint64_t offset = 0; offset <= further; ++offset)
      out.emit(ir::makeStmt(ir::Case{static_cast<int64_t>(first + offset)}, location));
  } else {
    out.emit(ir::makeStmt(ir::Case{}, location));
  }
  statement(*source.getSubStmt());
}

void FunctionImporter::returnFrom(const clang::Expr *result, const Location &location) {
  const ir::Type wanted = imported.function.result;
  ir::Expr returned;
  if (wanted->isVoid() && result)
    out.sequence([&] { discard(*result); });
  else if (result && definition.getReturnType()->isReferenceType())
    returned = out.sequenceValue([&] { return coerce(address(*result), wanted); });
  else if (result)
    returned = out.reclaim(coerce(fullValue(*result), wanted));
  else if (!wanted->isVoid())
    returned = out.hold("nothing", zeroOf(wanted));
  out.emit(ir::makeStmt(ir::Return{returned, returned && !result}, location));
}

std::string FunctionImporter::labelName(const clang::LabelDecl &label) {
  if (!labelNames.contains(&label))
    labelNames[&label] = labels.fresh(label.getNameAsString());
  return labelNames[&label];
}

void FunctionImporter::importTest(const clang::Expr *test, SourceLoop &loop) {
  loop.test = ir::constant(1);
  if (test)
    loop.beforeTest = out.collect([&] { loop.test = condition(*test); }, &loop.afterTest);
}

void FunctionImporter::doLoop(const clang::DoStmt &source) {
  const ir::Expr test = folded(*source.getCond());
  if (test && ir::constantValue(test) == 0 && !hasLoopJump(source.getBody()))
    return out.emit(nested(source.getBody()));
  const std::vector<const PlacedLoopDirective *> marks = std::exchange(waiting, {});
  SourceLoop parts{.location = at(source.getBeginLoc()), .testsFirst = false};
  parts.body = nested(source.getBody());
  importTest(source.getCond(), parts);
  emitLoop(parts, marks);
}

void FunctionImporter::loop(const clang::Stmt &source, const clang::Stmt *start,
                            const clang::Expr *test, const clang::Expr *advance,
                            const clang::Stmt &body) {
  const std::vector<const PlacedLoopDirective *> marks = std::exchange(waiting, {});
  const auto *counted = dyn_cast<clang::ForStmt>(&source);
  if (counted ? counted->getConditionVariable()
              : llvm::cast<clang::WhileStmt>(source).getConditionVariable())
    refuse(at(test->getBeginLoc()), "the test of this loop declares a variable",
           "declare it before the loop");
  const size_t outerCount = inScope.size();
  SourceLoop parts{.location = at(source.getBeginLoc()), .previous = out.lastStatement()};
  if (start)
    parts.start = out.collect([&] { statement(*start); });
  importTest(test, parts);
  if (advance)
    parts.advance = out.collect([&] { discard(*advance); });
  parts.body = nested(&body);
  rejectWaitingDirectives(false);
  inScope.resize(outerCount);
  emitLoop(parts, marks);
}

void FunctionImporter::emitLoop(const SourceLoop &parts,
                                const std::vector<const PlacedLoopDirective *> &marks) {
  for (const ir::Block *header : {&parts.beforeTest, &parts.advance}) {
    if (breaks(*header) || continues(*header))
      refuse(parts.location, "the header of this loop has a 'break' or a 'continue'",
             "move it into the body");
  }
  std::variant<CountedLoop, std::string> recognised = recogniseCountedLoop(parts, aliases, labels);
  if (const auto *reason = std::get_if<std::string>(&recognised)) {
    for (const PlacedLoopDirective *mark : marks) {
      if (!std::holds_alternative<directive::NoParallel>(mark->directive.what))
        shared.diagnostics.warn(Warning::IgnoredDirective, mark->directive.location,
                                "directive ignored: the loop is not a counted loop, because " +
                                    *reason);
    }
    return out.emit(uncountedLoop(parts, labels));
  }

  auto &[before, counted, after, repeatsWhile] = std::get<CountedLoop>(recognised);
  counted.id = ++lastLoopId;
  auto meaning = [&](const std::string &name) { return lookup(name); };
  for (const PlacedLoopDirective *mark : marks)
    llvm::append_range(counted.requests,
                       requestsFor(mark->directive, counted, meaning, shared.diagnostics));
  out.emit(before);
  after.insert(after.begin(), ir::makeStmt(std::move(counted), parts.location));
  if (repeatsWhile)
    after = {ir::makeStmt(ir::While{repeatsWhile, after, {}}, parts.location)};
  out.emit(after);
}

} // namespace hmppc::frontend
