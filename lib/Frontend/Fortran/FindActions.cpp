// Finds the directives that run where they stand, and the statements of regions.

#include "Labels.h"

namespace hmppc::fortran {
namespace {

using directive::HostDirective;
using directive::HostKind;
using Kind = Statement::Kind;
using Statements = llvm::ArrayRef<Statement>;

const HostDirective *hostDirectiveOf(const Statement &statement) {
  return statement.directive && statement.directive->parsed.host
             ? &*statement.directive->parsed.host
             : nullptr;
}

bool isOfKind(const Statement &statement, HostKind kind) {
  return hostDirectiveOf(statement) && hostDirectiveOf(statement)->kind == kind;
}

/// Whether a RETURN, an EXIT or a CYCLE leaves them. `around` are the constructs within them.
bool areLeft(Statements statements, std::vector<const Statement *> around) {
  return llvm::any_of(statements, [&](const Statement &statement) {
    auto isMeant = [&](const Statement *construct) {
      return statement.name.empty() ? construct->isLoop() : construct->name == statement.name;
    };
    if (statement.kind == Kind::Exit || statement.kind == Kind::Cycle)
      return llvm::none_of(around, isMeant);
    around.push_back(&statement);
    const bool isLeft = llvm::any_of(
        statement.bodies, [&](const Body &body) { return areLeft(body.statements, around); });
    around.pop_back();
    return isLeft || statement.kind == Kind::Return;
  });
}

bool isCrossedByGoto(const Body &procedure, Position first, Position end) {
  std::set<uint64_t> inside;
  walk(procedure, [&](const Statement &statement) {
    if (statement.label && statement.first.isIn(first, end))
      inside.insert(*statement.label);
  });
  bool isCrossed = false;
  walk(procedure, [&](const Statement &statement) {
    for (const uint64_t target : statement.targets)
      isCrossed |= inside.contains(target) != statement.first.isIn(first, end);
  });
  return isCrossed;
}

class ActionFinder {
public:
  ActionFinder(const Program &program, const Scope &unit, HostProgram &host,
               Diagnostics &diagnostics)
      : program(program), unit(unit), host(host), diagnostics(diagnostics) {}

  void search(const Body &body, const Statement *construct, bool isPure) {
    const Statements all = body.statements;
    std::optional<size_t> regionEnd;
    for (auto [index, statement] : llvm::enumerate(all)) {
      const bool holdsOnlyPure = isPure || statement.kind == Kind::Where ||
                                 statement.kind == Kind::Forall ||
                                 statement.kind == Kind::Concurrent;
      for (const Body &inner : statement.bodies)
        search(inner, &statement, holdsOnlyPure);
      const HostDirective *directive = hostDirectiveOf(statement);
      if (!directive)
        continue;
      if (directive->kind == HostKind::EndRegion) {
        if (std::exchange(regionEnd, std::nullopt) != index)
          diagnostics.error(directive->location, "no 'region' in this block comes before it");
      } else if (isPure) {
        diagnostics.error(directive->location,
                          "a host directive cannot stand in a WHERE, a FORALL or a DO CONCURRENT");
      } else if (isInRegion(statement.first)) {
        diagnostics.error(directive->location, "a host directive cannot stand in a region");
      } else {
        Action action = actionAt(body, index, construct);
        if (directive->kind == HostKind::Region)
          regionEnd = addRegion(action, all, index);
        host.actions.push_back(std::move(action));
      }
    }
  }

private:
  bool isInRegion(const Position &position) const {
    return llvm::any_of(host.actions, [&](const Action &action) {
      return action.is(HostKind::Region) &&
             position.isIn(action.source->position, action.regionEnd);
    });
  }

  Action actionAt(const Body &body, size_t index, const Statement *construct) const {
    const Directive &source = *body.statements[index].directive;
    const Scope *scope = program.scopeAt(std::max(source.position, body.begin));
    Action action{&source, scope && scope->isWithin(unit) ? scope : &unit,
                  std::max(source.position, body.begin)};
    auto next = llvm::find_if(llvm::drop_begin(body.statements, index),
                              [](const Statement &each) { return each.kind != Kind::Directive; });
    if (next == body.statements.end())
      return action;
    action.next = &*next;
    action.nextEndsLoop =
        construct && construct->isLoop() && next->label && !(next->end < construct->end);
    return action;
  }

  /// Gives the index of its `endregion`.
  std::optional<size_t> addRegion(Action &action, Statements all, size_t index) {
    const HostDirective &directive = action.directive();
    size_t end = index + 1;
    while (end < all.size() && !isOfKind(all[end], HostKind::EndRegion))
      ++end;
    if (end == all.size()) {
      diagnostics.error(directive.location, "no 'endregion' follows in this block");
      return std::nullopt;
    }
    const HostDirective &closing = *hostDirectiveOf(all[end]);
    if (!closing.label.text.empty() && closing.label.text != directive.label.text)
      diagnostics.error(closing.label.location, "this is not the label of the open region");
    action.regionEnd = all[end].first;

    const Statements statements = all.slice(index + 1, end - index - 1);
    const std::string name =
        directive.label.text.empty() ? unit.name + "_region" : directive.label.text;
    Label label{.name = directive.label.text,
                .group = groupNameOf(directive, host),
                .location = directive.location,
                .directives = {&directive},
                .code = {name, directive.location, action.scope, statements, /*isRegion=*/true},
                .isDefinedHere = true,
                .isTangled = areLeft(statements, {}) ||
                             isCrossedByGoto(unit.body, all[index].first, action.regionEnd)};
    std::ranges::replace(label.code.name, '-', '_');
    for (const directive::Name &listed : directive.names) {
      if (const Entity *entity = action.scope->lookUp(listed.text))
        label.code.privates.push_back(entity);
      else
        diagnostics.error(listed.location,
                          "no variable named '" + listed.text + "' is visible here");
    }
    for (const Label &other : host.labels)
      if (other.isDefinedHere && !label.name.empty() && other.name == label.name &&
          other.group == label.group)
        diagnostics.error(directive.location, "the label '" + label.name + "' is already in use");
    action.label = &host.labels.emplace_back(std::move(label));
    return end;
  }

  const Program &program;
  const Scope &unit;
  HostProgram &host;
  Diagnostics &diagnostics;
};

} // namespace

void findActions(const Program &program, HostProgram &host, Diagnostics &diagnostics) {
  for (const Scope &unit : program.scopes)
    if (program.isInOwnFile(unit.first))
      ActionFinder(program, unit, host, diagnostics).search(unit.body, nullptr, false);
  llvm::sort(host.actions, [](const Action &left, const Action &right) {
    return left.source->position < right.source->position;
  });
}

} // namespace hmppc::fortran
