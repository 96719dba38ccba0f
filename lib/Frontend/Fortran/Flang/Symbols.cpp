#include "Converter.h"

#include <flang/Evaluate/tools.h>
#include <llvm/ADT/STLExtras.h>

namespace hmppc::fortran {

using semantics::Attr;
using semantics::Symbol;

namespace {

Scope::Kind kindOf(const semantics::Scope &scope) {
  using Kind = semantics::Scope::Kind;
  switch (scope.kind()) {
  case Kind::Module:
    return Scope::Kind::Module;
  case Kind::MainProgram:
    return Scope::Kind::Program;
  case Kind::Subprogram: {
    const auto *details =
        scope.symbol() ? scope.symbol()->detailsIf<semantics::SubprogramDetails>() : nullptr;
    return details && details->isInterface() ? Scope::Kind::Interface : Scope::Kind::Procedure;
  }
  case Kind::BlockConstruct:
  case Kind::Forall:
  case Kind::OtherConstruct:
    return Scope::Kind::Construct;
  default:
    return Scope::Kind::Other;
  }
}

Entity::Intent intentOf(const Symbol &symbol) {
  if (symbol.attrs().test(Attr::INTENT_IN))
    return Entity::Intent::In;
  if (symbol.attrs().test(Attr::INTENT_OUT))
    return Entity::Intent::Out;
  return symbol.attrs().test(Attr::INTENT_INOUT) ? Entity::Intent::InOut : Entity::Intent::Unknown;
}

/// Calls `visit` with the text of each statement.
struct StatementFinder {
  llvm::function_ref<void(parser::CharBlock)> visit;

  template <class Other> bool Pre(const Other &) { return true; }
  template <class Other> void Post(const Other &) {}
  template <class Kind> bool Pre(const parser::Statement<Kind> &statement) {
    visit(statement.source);
    return false;
  }
};

template <class Tree> std::vector<parser::CharBlock> statementsIn(const Tree &tree) {
  std::vector<parser::CharBlock> found;
  auto add = [&](parser::CharBlock source) { found.push_back(source); };
  StatementFinder finder{add};
  parser::Walk(tree, finder);
  return found;
}

bool isFromHostOf(const semantics::Scope &scope, const Symbol &symbol) {
  if (const auto *link = symbol.detailsIf<semantics::HostAssocDetails>())
    return isFromHostOf(scope, link->symbol());
  const semantics::Scope &owner = symbol.owner();
  return &owner != &scope && !owner.IsTopLevel() && owner.Contains(scope) &&
         !symbol.attrs().test(Attr::INTRINSIC);
}

/// These put their own prefix on every name.
bool keepsToItsNames(llvm::StringRef module) {
  return llvm::is_contained({"mpi", "mpi_f08", "omp_lib", "omp_lib_kinds", "netcdf"}, module);
}

} // namespace

std::optional<Position> Converter::positionOf(const char *character) const {
  auto range = context.allCookedSources().GetSourcePositionRange({character, 1});
  auto path = range ? llvm::find(paths, range->first.sourceFile->path()) : paths.end();
  if (path == paths.end())
    return std::nullopt;
  return Position{static_cast<unsigned>(path - paths.begin()), range->first.trueLineNumber - 1U,
                  range->first.column - 1U};
}

std::optional<Position> Converter::positionOf(const parser::Message &message) const {
  const parser::AllCookedSources &cooked = context.allCookedSources();
  auto range = message.GetProvenanceRange(cooked);
  auto found = range ? cooked.allSources().GetSourcePosition(range->start()) : std::nullopt;
  auto path = found ? llvm::find(paths, found->sourceFile->path()) : paths.end();
  if (path == paths.end())
    return std::nullopt;
  return Position{static_cast<unsigned>(path - paths.begin()), found->trueLineNumber - 1U,
                  found->column - 1U};
}

// flang puts in blanks of its own, which have no position.
Position Converter::startOf(parser::CharBlock source) const {
  for (const char &character : source)
    if (std::optional<Position> position = character == ' ' ? std::nullopt : positionOf(&character))
      return *position;
  return {};
}

Position Converter::endOf(parser::CharBlock source) const {
  for (const char &character : llvm::reverse(source))
    if (std::optional<Position> position = character == ' ' ? std::nullopt : positionOf(&character))
      return {position->source, position->line, position->column + 1};
  return {};
}

Location Converter::locate(parser::CharBlock source) const {
  return !source.empty() && positionOf(source.begin()) ? program.locate(startOf(source))
                                                       : Location();
}

std::string Converter::errorIn(Position first, Position end) const {
  auto error = errors.lower_bound(first);
  return error != errors.end() && error->first < end ? error->second : "";
}

Expression Converter::unfit(parser::CharBlock source) const {
  std::string error = errorIn(startOf(source), endOf(source));
  return std::make_shared<ExpressionNode>(
      ExpressionNode{.location = locate(source),
                     .name = "flang cannot analyse '" + source.ToString() + "'" +
                             (error.empty() ? "" : ": " + error) +
                             "; if it rests on a module, compile that module with hmppc"});
}

std::string Converter::doubtAbout(const parser::Name &name) const {
  for (const auto &[scope, lacking] : missing) {
    auto listed = lacking.moduleOfName.find(name.ToString());
    if (listed != lacking.moduleOfName.end() && scope->sourceRange().Contains(name.source))
      return "'" + name.ToString() + "' comes from the module '" + listed->second +
             "', which was not compiled with hmppc; pass it as an argument";
    if (!lacking.openModule.empty() && scope->sourceRange().Contains(name.source) && name.symbol &&
        isFromHostOf(*scope, *name.symbol))
      return "the module '" + lacking.openModule +
             "', which was not compiled with hmppc, may hide '" + name.ToString() +
             "'; give the USE an ONLY list";
  }
  return "";
}

std::string Converter::faultOf(const Symbol &symbol) const {
  const std::string name = "'" + symbol.name().ToString() + "'";
  if (auto found = damaged.find(&symbol); found != damaged.end())
    return "flang cannot analyse the declaration of " + name + ": " + found->second +
           "; if it rests on a module, compile that module with hmppc";
  if (context.HasError(symbol))
    return "the declaration of " + name +
           " is not in sight; if it is in a module, compile that module with hmppc";
  if (symbol.test(Symbol::Flag::Implicit) && !semantics::IsDummy(symbol) &&
      !semantics::FindCommonBlockContaining(symbol))
    for (const auto &[scope, lacking] : missing)
      if (!lacking.wholeModule.empty() && (scope->IsModule() || scope->Contains(symbol.owner())))
        return name + " may come from the module '" + lacking.wholeModule +
               "', which was not compiled with hmppc; declare it, or give the USE an ONLY list";
  if (semantics::FindEquivalenceSet(symbol) && !semantics::FindCommonBlockContaining(symbol))
    return name + " is in an EQUIVALENCE; give it storage of its own";
  if (symbol.attrs().test(Attr::VOLATILE))
    return name + " is volatile; copy it to a plain variable";
  if (symbol.test(Symbol::Flag::CrayPointee) || symbol.Corank() > 0 ||
      semantics::IsAssumedRank(symbol))
    return name + " is a Cray pointee, a coarray or of assumed rank; pass a plain array";
  return "";
}

Type Converter::typeOf(const std::optional<evaluate::DynamicType> &source) {
  using Fortran::common::TypeCategory;
  if (!source)
    return {};
  if (source->category() == TypeCategory::Derived) {
    const semantics::DerivedTypeSpec *derived = evaluate::GetDerivedTypeSpec(*source);
    if (!derived || !derived->typeSymbol().scope() || !derived->parameters().empty())
      return {};
    return {Type::Kind::Derived, 0, derivedOf(*derived), source->IsPolymorphic()};
  }
  const auto bytes = static_cast<unsigned>(source->kind());
  if ((source->category() == TypeCategory::Integer ||
       source->category() == TypeCategory::Logical) &&
      bytes <= 8)
    return {source->category() == TypeCategory::Integer ? Type::Kind::Integer : Type::Kind::Logical,
            bytes};
  if ((source->category() == TypeCategory::Real || source->category() == TypeCategory::Complex) &&
      (bytes == 4 || bytes == 8))
    return {source->category() == TypeCategory::Real ? Type::Kind::Real : Type::Kind::Complex,
            bytes};
  return {};
}

const Derived *Converter::derivedOf(const semantics::DerivedTypeSpec &source) {
  const Symbol &symbol = source.typeSymbol();
  Derived *&known = types[&symbol];
  if (known)
    return known;
  Derived &derived = *(known = &program.types.emplace_back());
  derived.name = symbol.name().ToString();
  const auto &details = symbol.get<semantics::DerivedTypeDetails>();
  for (const parser::CharBlock &name : details.componentNames()) {
    const Symbol &component = *symbol.scope()->find(name)->second;
    const Entity *entity = entityOf(component);
    // A procedure pointer takes room, so the type must not pass for plain.
    derived.components.push_back(entity ? entity
                                        : &program.entities.emplace_back(Entity{name.ToString()}));
    if (entity && component.test(Symbol::Flag::ParentComp) && entity->type.derived)
      derived.hasProcedures = entity->type.derived->hasProcedures;
  }
  derived.hasProcedures |= !details.finals().empty();
  for (const auto &[name, member] : *symbol.scope())
    derived.hasProcedures |= member->has<semantics::ProcBindingDetails>();
  if (!details.finals().empty())
    derived.components.push_back(&program.entities.emplace_back(Entity{"final"}));
  return &derived;
}

const Entity *Converter::entityOf(const Symbol &source) {
  // LOCAL makes a variable of the construct, which flang records as the host's.
  const bool isOwn =
      source.test(Symbol::Flag::LocalityLocal) || source.test(Symbol::Flag::LocalityLocalInit);
  const Symbol &ultimate = source.GetUltimate();
  if (!ultimate.has<semantics::ObjectEntityDetails>() &&
      !ultimate.has<semantics::EntityDetails>() && !ultimate.has<semantics::AssocEntityDetails>())
    return nullptr;
  const Symbol &symbol = isOwn ? source : ultimate;
  if (auto found = entities.find(&symbol); found != entities.end())
    return found->second;
  Entity &entity = program.entities.emplace_back();
  entities[&symbol] = &entity;
  describe(ultimate, entity);
  if (isOwn)
    entity = {.name = entity.name,
              .location = entity.location,
              .type = entity.type,
              .bounds = entity.bounds,
              .unfit = entity.unfit};
  if (source.test(Symbol::Flag::LocalityLocalInit))
    entity.initial = variableNode(*entityOf(ultimate), entity.location);
  entity.owner = scopeOf(symbol.owner());
  return &entity;
}

void Converter::describe(const Symbol &symbol, Entity &entity) {
  entity.name = symbol.name().ToString();
  entity.location = locate(symbol.name());
  entity.type = typeOf(evaluate::DynamicType::From(symbol));
  entity.unfit = faultOf(symbol);
  if (symbol.has<semantics::AssocEntityDetails>()) {
    entity.bounds.resize(std::max(symbol.Rank(), 0));
    return;
  }
  entity.intent = intentOf(symbol);
  entity.isDummy = semantics::IsDummy(symbol);
  entity.isValue = symbol.attrs().test(Attr::VALUE);
  entity.isOptional = symbol.attrs().test(Attr::OPTIONAL);
  entity.isAllocatable = symbol.attrs().test(Attr::ALLOCATABLE);
  entity.isPointer = symbol.attrs().test(Attr::POINTER);
  entity.isConstant = symbol.attrs().test(Attr::PARAMETER);
  entity.isPrivate = symbol.attrs().test(Attr::PRIVATE);
  entity.isImplicit = symbol.test(Symbol::Flag::Implicit) && !context.HasError(symbol);
  entity.isSaved = semantics::IsSaved(symbol);
  entity.isAssumedSize = semantics::IsAssumedSizeArray(symbol);
  const auto *details = symbol.detailsIf<semantics::ObjectEntityDetails>();
  if (!details)
    return;
  auto bound = [&](const semantics::Bound &source) -> Expression {
    const auto &value = source.GetExplicit();
    return value ? expression(evaluate::AsGenericExpr(Fortran::common::Clone(*value)),
                              entity.location)
                 : nullptr;
  };
  for (const semantics::ShapeSpec &dimension : details->shape())
    entity.bounds.push_back({bound(dimension.lbound()), bound(dimension.ubound())});
  if (details->init())
    entity.initial = expression(*details->init(), entity.location);
  if (const Symbol *block = semantics::FindCommonBlockContaining(symbol)) {
    entity.commonBlock = block->name().ToString();
    entity.commonBinding = block->GetBindName() ? *block->GetBindName() : "";
    entity.commonOffset = symbol.offset();
  }
}

Scope *Converter::scopeOf(const semantics::Scope &source) {
  if (source.IsTopLevel())
    return nullptr;
  if (auto found = scopes.find(&source); found != scopes.end())
    return found->second;
  Scope &scope = program.scopes.emplace_back();
  scopes[&source] = &scope;
  scope.kind = kindOf(source);
  scope.parent = scopeOf(source.parent());
  scope.first = startOf(source.sourceRange());
  scope.end = endOf(source.sourceRange());
  const Symbol *symbol = source.symbol();
  if (!symbol)
    return &scope;
  scope.name = llvm::StringRef(symbol->name().ToString()).lower();
  scope.location = locate(symbol->name());
  const auto *details = symbol->detailsIf<semantics::SubprogramDetails>();
  if (!details)
    return &scope;
  scope.isPure = semantics::IsPureProcedure(*symbol);
  scope.isElemental = semantics::IsElementalProcedure(*symbol);
  for (const Symbol *dummy : details->dummyArgs())
    scope.dummies.push_back(dummy ? entityOf(*dummy) : nullptr);
  if (details->isFunction())
    scope.result = entityOf(details->result());
  if (details->stmtFunction())
    scope.formula = expression(*details->stmtFunction(), scope.location);
  return &scope;
}

const Scope *Converter::calleeOf(const Symbol &source) {
  const Symbol &symbol = source.GetUltimate();
  if (const auto *binding = symbol.detailsIf<semantics::ProcBindingDetails>())
    return calleeOf(binding->symbol());
  const auto *details = symbol.detailsIf<semantics::SubprogramDetails>();
  if (!details || details->isInterface() || !symbol.scope() || symbol.scope()->symbol() != &symbol)
    return nullptr;
  return scopeOf(*symbol.scope());
}

void Converter::noteMissing(const parser::UseStmt &use) {
  if (use.moduleName.symbol)
    return;
  const std::string module = use.moduleName.ToString();
  Missing &lacking = missing[&context.FindScope(use.moduleName.source)];
  if (std::holds_alternative<std::list<parser::Rename>>(use.u)) {
    lacking.wholeModule = module;
    if (!keepsToItsNames(module))
      lacking.openModule = module;
  }
  forEach<parser::Name>(
      use.u, [&](const parser::Name &name) { lacking.moduleOfName[name.ToString()] = module; });
}

/// After a fault in a declaration, flang goes on with a guess.
void Converter::noteErrors(const parser::SpecificationPart &part) {
  auto faultIn = [&](Position first, Position end, const auto &tree) {
    std::string fault = errorIn(first, end);
    forEach<parser::Name>(tree, [&](const parser::Name &name) {
      const Position position = startOf(name.source);
      if (fault.empty() && position.isIn(first, end))
        fault = name.symbol && damaged.count(name.symbol) ? damaged[name.symbol] : doubtAbout(name);
    });
    return fault;
  };
  auto damage = [&](const parser::Name &name, const std::string &fault) {
    if (name.symbol && !fault.empty())
      damaged.emplace(name.symbol, fault);
  };
  auto check = [&](const auto &construct) {
    const std::vector<parser::CharBlock> statements = statementsIn(construct);
    if (statements.empty() || parser::Unwrap<parser::InterfaceBlock>(construct))
      return;
    const Position first = startOf(statements.front());
    const Position end = endOf(statements.back());
    const auto *typed = parser::Unwrap<parser::TypeDeclarationStmt>(construct);
    if (!typed) {
      const std::string fault = faultIn(first, end, construct);
      forEach<parser::Name>(construct, [&](const parser::Name &name) { damage(name, fault); });
      if (parser::Unwrap<parser::ImplicitStmt>(construct) && !fault.empty())
        for (const auto &[name, symbol] : context.FindScope(statements.front()))
          if (symbol->test(Symbol::Flag::Implicit))
            damaged.emplace(&*symbol, fault);
      return;
    }
    // `integer :: i, status(MPI_STATUS_SIZE)` says all about `i`.
    const auto &items = std::get<std::list<parser::EntityDecl>>(typed->t);
    auto startOfItem = [&](auto item) {
      return item == items.end() ? end : startOf(std::get<parser::Name>(item->t).source);
    };
    const std::string ofAll = faultIn(first, startOfItem(items.begin()), construct);
    for (auto item = items.begin(); item != items.end(); ++item)
      damage(std::get<parser::Name>(item->t),
             ofAll.empty() ? faultIn(startOfItem(item), startOfItem(std::next(item)), *item)
                           : ofAll);
  };
  if (errors.empty())
    return;
  for (const parser::ImplicitPartStmt &statement : std::get<parser::ImplicitPart>(part.t).v)
    check(statement);
  for (const auto &construct : std::get<std::list<parser::DeclarationConstruct>>(part.t))
    check(construct);
}

void Converter::noteDeclarations(const parser::SpecificationPart &part, Scope &scope) {
  for (const auto &construct : std::get<std::list<parser::DeclarationConstruct>>(part.t)) {
    const std::vector<parser::CharBlock> statements = statementsIn(construct);
    if (statements.empty())
      continue;
    std::vector<const Entity *> &declared = scope.declarations[startOf(statements.front())];
    auto add = [&](const auto &item) {
      const Symbol *symbol = std::get<parser::Name>(item.t).symbol;
      if (const Entity *entity = symbol ? entityOf(*symbol) : nullptr)
        declared.push_back(entity);
    };
    if (statements.size() > 1)
      continue;
    forEach<parser::EntityDecl>(construct, add);
    forEach<parser::DimensionStmt::Declaration>(construct, add);
    forEach<parser::CommonBlockObject>(construct, add);
  }
}

template <class Unit> void Converter::convertUnit(const Unit &unit) {
  const parser::CharBlock last = std::get<std::tuple_size_v<decltype(unit.t)> - 1>(unit.t).source;
  Scope *scope = scopeOf(context.FindScope(last));
  if (!scope)
    return;
  const auto &specification = std::get<parser::SpecificationPart>(unit.t);
  noteDeclarations(specification, *scope);
  if constexpr (!std::is_same_v<Unit, parser::Module> && !std::is_same_v<Unit, parser::Submodule>) {
    const auto &contained = std::get<std::optional<parser::InternalSubprogramPart>>(unit.t);
    const parser::Block &block = std::get<parser::ExecutionPart>(unit.t).v;
    std::vector<parser::CharBlock> heading = statementsIn(std::get<0>(unit.t));
    llvm::append_range(heading, statementsIn(specification));
    const Position end = startOf(contained ? std::get<0>(contained->t).source : last);
    scope->body = body(block, heading.empty() ? scope->first : endOf(heading.back()), end);
    std::vector<Statement> &statements = scope->body.statements;
    scope->firstExecutable = statements.empty() ? end : statements.front().first;
    if (const auto &label = std::get<std::tuple_size_v<decltype(unit.t)> - 1>(unit.t).label)
      statements.push_back({.first = end, .end = end, .label = label});
  }
}

void Converter::convert(const parser::Program &tree) {
  for (const parser::Message &message : context.messages().messages())
    if (std::optional<Position> position = message.IsFatal() ? positionOf(message) : std::nullopt)
      errors.emplace(*position, message.ToString());
  forEach<parser::UseStmt>(tree, [&](const parser::UseStmt &use) { noteMissing(use); });
  forEach<parser::SpecificationPart>(tree, [&](const auto &part) { noteErrors(part); });

  std::vector<const semantics::Scope *> pending = {&context.globalScope()};
  while (!pending.empty()) {
    const semantics::Scope &source = *pending.back();
    pending.pop_back();
    for (const semantics::Scope &child : source.children())
      if (!child.IsIntrinsicModules() && !child.IsDerivedType())
        pending.push_back(&child);
    Scope *scope = scopeOf(source);
    if (!scope)
      continue;
    for (const auto &[name, symbol] : source)
      scope->names[name.ToString()] = entityOf(*symbol);
    for (const Symbol &symbol : source.GetSymbols())
      if (const Entity *entity = entityOf(symbol); entity && entity->owner == scope)
        scope->locals.push_back(entity);
  }

  auto convertIt = [&](const auto &unit) { convertUnit(unit); };
  forEach<parser::Module>(tree, convertIt);
  forEach<parser::Submodule>(tree, convertIt);
  forEach<parser::MainProgram>(tree, convertIt);
  forEach<parser::SubroutineSubprogram>(tree, convertIt);
  forEach<parser::FunctionSubprogram>(tree, convertIt);
  forEach<parser::SeparateModuleSubprogram>(tree, convertIt);
}

} // namespace hmppc::fortran
