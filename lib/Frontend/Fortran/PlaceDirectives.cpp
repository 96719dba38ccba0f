#include "Labels.h"

namespace hmppc::fortran {
namespace {

using directive::HostKind;

bool standsAmongStatements(const Directive &source) {
  const std::optional<directive::HostDirective> &host = source.parsed.host;
  return !host || !llvm::is_contained({HostKind::Codelet, HostKind::Group, HostKind::Map,
                                       HostKind::MapByName, HostKind::Resident},
                                      host->kind);
}

/// False if the directive lies between the lines of one statement.
bool place(const Directive &source, const Location &location, Body &body) {
  const Position &position = source.position;
  auto next = llvm::find_if(body.statements,
                            [&](const Statement &statement) { return position < statement.end; });
  if (next == body.statements.end() || position < next->first) {
    body.statements.insert(next, {.kind = Statement::Kind::Directive,
                                  .location = location,
                                  .first = position,
                                  .end = position,
                                  .directive = &source});
    return true;
  }
  for (Body &inner : next->bodies)
    if (position < inner.end && !next->isOneLine)
      return place(source, location, inner);
  return false;
}

} // namespace

void placeDirectives(Program &program, const std::deque<Directive> &directives,
                     Diagnostics &diagnostics) {
  for (const Directive &source : directives) {
    if (!standsAmongStatements(source) || source.parsed.syntaxError)
      continue;
    const Location location = program.locate(source.position);
    auto unit = llvm::find_if(program.scopes, [&](const Scope &scope) {
      // With no PROGRAM statement, a program starts at its first directive.
      const bool isHeadless = scope.kind == Scope::Kind::Program && scope.name.empty() &&
                              !program.scopeAt(source.position);
      return source.position.isIn(isHeadless ? Position{scope.first.source} : scope.first,
                                  scope.body.end);
    });
    const bool isPlaced = unit != program.scopes.end() && place(source, location, unit->body);
    if (isPlaced || !program.isInOwnFile(source.position))
      continue;
    if (unit != program.scopes.end())
      diagnostics.error(location, "this directive stands between the lines of a statement");
    else if (source.parsed.host)
      diagnostics.error(location, "'" + directive::keywordOf(source.parsed.host->kind) +
                                      "' must stand among the statements of a procedure");
  }
}

} // namespace hmppc::fortran
