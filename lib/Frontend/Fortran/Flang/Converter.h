#pragma once

#include "../Tree.h"

#include <flang/Evaluate/expression.h>
#include <flang/Parser/parse-tree-visitor.h>
#include <flang/Parser/parse-tree.h>
#include <flang/Semantics/semantics.h>
#include <flang/Semantics/tools.h>
#include <llvm/ADT/STLExtras.h>

namespace hmppc::fortran {

namespace evaluate = Fortran::evaluate;
namespace parser = Fortran::parser;
namespace semantics = Fortran::semantics;

template <class Node, class... Kinds>
using IfOneOf = std::enable_if_t<llvm::is_one_of<Node, Kinds...>::value, int>;

/// Calls `visit` for each `Node` within `tree`, parents first.
template <class Node> struct NodeFinder {
  llvm::function_ref<void(const Node &)> visit;

  template <class Other> bool Pre(const Other &) { return true; }
  template <class Other> void Post(const Other &) {}
  bool Pre(const Node &node) {
    visit(node);
    return true;
  }
};

template <class Node, class Tree>
void forEach(const Tree &tree, llvm::function_ref<void(const Node &)> visit) {
  NodeFinder<Node> finder{visit};
  parser::Walk(tree, finder);
}

Expression variableNode(const Entity &entity, const Location &location);

/// Turns flang's trees and symbols into ours.
class Converter {
public:
  /// `paths` are those under which flang has read the program's sources.
  Converter(Program &program, std::vector<std::string> paths, semantics::SemanticsContext &context)
      : program(program), paths(std::move(paths)), context(context) {}

  // Symbols.cpp.
  void convert(const parser::Program &tree);
  /// Nothing if the character is not from the program's sources.
  std::optional<Position> positionOf(const char *character) const;
  std::optional<Position> positionOf(const parser::Message &message) const;
  Position startOf(parser::CharBlock source) const;
  Position endOf(parser::CharBlock source) const;
  Location locate(parser::CharBlock source) const;
  Scope *scopeOf(const semantics::Scope &source);
  /// Null unless it is data.
  const Entity *entityOf(const semantics::Symbol &source);
  Type typeOf(const std::optional<evaluate::DynamicType> &source);
  /// Null unless its body is in the program and its name leads there.
  const Scope *calleeOf(const semantics::Symbol &source);

  // Expressions.cpp.
  Expression expression(const semantics::SomeExpr &source, const Location &location);
  Expression expression(const parser::Expr &source);
  Expression expression(const parser::Variable &source);
  Expression call(const evaluate::ProcedureRef &source, const Location &location);
  /// For a place that flang could not make sense of.
  Expression unfit(parser::CharBlock source) const;
  /// Null if the name is sure to mean what flang takes it to.
  Expression doubtAt(const parser::Name &name);
  Call callOf(const parser::Call &source, const evaluate::ProcedureRef *typed);

  // Statements.cpp.
  Body body(const parser::Block &source, Position begin, Position end);

  /// The names of the statement in hand, whose positions flang's typed expressions lack.
  std::multimap<const Entity *, Location> mentions;

private:
  /// The USE statements of one scope that name modules with no source.
  struct Missing {
    std::string wholeModule;
    std::string openModule; ///< A whole module whose names may be any.
    std::map<std::string, std::string> moduleOfName;
  };

  template <class Unit> void convertUnit(const Unit &unit);
  void noteMissing(const parser::UseStmt &use);
  void noteErrors(const parser::SpecificationPart &part);
  void noteDeclarations(const parser::SpecificationPart &part, Scope &scope);
  std::string errorIn(Position first, Position end) const;
  std::string faultOf(const semantics::Symbol &symbol) const;
  void describe(const semantics::Symbol &symbol, Entity &entity);
  const Derived *derivedOf(const semantics::DerivedTypeSpec &source);
  /// Empty unless the name is listed in the USE of a module with no source.
  std::string doubtAbout(const parser::Name &name) const;
  template <class Tree> Expression withMentions(const Tree &tree, parser::CharBlock source);

  Program &program;
  std::vector<std::string> paths;
  semantics::SemanticsContext &context;
  std::map<const semantics::Scope *, Scope *> scopes;
  std::map<const semantics::Symbol *, Entity *> entities;
  std::map<const semantics::Symbol *, Derived *> types;
  std::map<Position, std::string> errors;
  std::map<const semantics::Symbol *, std::string> damaged;
  std::map<const semantics::Scope *, Missing> missing;
};

} // namespace hmppc::fortran
