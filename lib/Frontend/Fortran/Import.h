#pragma once

#include "Tree.h"
#include "hmppc/IR/Stmt.h"
#include "hmppc/Support/Diagnostics.h"

#include <llvm/ADT/ArrayRef.h>

namespace hmppc::fortran {

/// A variable, and then the components that lead to one piece of its data.
using Path = std::vector<const Entity *>;

/// `%u%v` of `g%u%v`.
std::string componentsOf(const Path &path);

/// Something that the host hands to a codelet.
struct Parameter {
  /// Directives can name all but the hidden ones.
  enum class Role { Formal, Member, Hidden };
  enum class Source {
    Object,
    Extent,   ///< Of `dimension`; so is the next.
    Origin,   ///< The lower bound.
    Presence, ///< Whether it is present, allocated or associated.
    Nothing,  ///< It only keeps a formal's place.
  };

  Role role = Role::Hidden;
  Source source = Source::Object;
  std::string name;
  Path path;
  unsigned dimension = 0;
  size_t position = 0; ///< Of the dummy that it is, or lies in.
  ir::Variable variable;
  /// Over the parameters, fastest first. The last is null if the size is assumed.
  std::vector<ir::Expr> extents;
  std::vector<ir::Expr> origins;
  bool isResult = false; ///< The host's code needs it as soon as the call returns.

  bool isArray() const { return variable->type->isPointer(); }
};

/// A procedure, or the statements of a region.
struct OffloadedCode {
  std::string name;
  Location location;
  const Scope *scope = nullptr;
  llvm::ArrayRef<Statement> statements;
  bool isRegion = false;
  std::vector<const Entity *> privates;
  std::set<const Entity *> residents;
};

struct ImportedCodelet {
  /// By role. After a refusal, the formals and whatever was met before it.
  std::vector<Parameter> parameters;
  std::variant<ir::Function, Refusal> body;
  /// Over the parameters. Unless all hold, only the original does what Fortran asks.
  std::vector<ir::Expr> conditions;
};

ImportedCodelet importCodelet(const OffloadedCode &code, const Program &program,
                              Diagnostics &diagnostics);

/// Whether host code can pass it to generated C.
bool canBePassed(const Type &type);

/// For a plain type.
ir::Type irTypeOf(const Type &type);

} // namespace hmppc::fortran
