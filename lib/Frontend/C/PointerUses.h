#pragma once

#include "Path.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>
#include <set>

namespace clang {
class ASTContext;
class Expr;
class RecordDecl;
class Stmt;
} // namespace clang

namespace hmppc::frontend {

struct Region;

/// What a codelet and its helpers do with structs that hold pointers, and with row tables. It is
/// known before they are imported.
///
/// Such a struct is *split* if the code only ever picks members of it along a `Path`: each of those
/// then travels by itself. Otherwise it travels whole, with its pointers as numbers, and only the
/// pointer members that are followed travel by themselves.
class PointerUses {
public:
  /// The codelet's own body comes first.
  PointerUses(llvm::ArrayRef<const clang::Stmt *> bodies, const Region *region,
              clang::ASTContext &context);

  /// Nothing if it depends on the run.
  std::optional<Path> placeOf(const clang::Expr &object) const;
  std::optional<Path> pointeeOf(const clang::Expr &pointer) const;
  /// The pointer member on the way, or at the end, that the code may change. Null if there is none.
  const clang::FieldDecl *changedPointerIn(const Path &path) const;

  bool isSplit(const clang::RecordDecl &record) const;
  /// Of a split struct, or of a pointer to one.
  bool isSplit(clang::QualType type) const;
  /// Whether only its truth is used.
  bool isTested(const clang::Expr &expression) const { return tested.contains(&expression); }
  bool isNull(const clang::Expr &expression) const;

  bool isChanged(const clang::FieldDecl &field) const { return changed.contains(&field); }
  /// Through a pointer to it, or by a helper.
  bool isChangedIndirectly(const clang::FieldDecl &field) const {
    return changedIndirectly.contains(&field);
  }
  /// Whether it is a pointer member of a split struct that is only ever given other such members.
  /// The host's address for it then travels beside the device's.
  bool isExchanged(const clang::FieldDecl &field) const;
  /// Whether it is a local pointer through which such members are exchanged.
  bool carriesAddress(const clang::VarDecl &variable) const { return carriers.contains(&variable); }
  bool isAssigned(const Path &path) const { return assignedPaths.contains(path); }

  /// The one that stands for all the tables and variables that are assigned to one another with
  /// this one. Nothing if none of them comes from the host.
  std::optional<Path> familyOf(const Path &table) const;
  bool isTable(const clang::Expr &expression) const;

private:
  bool isRoot(const clang::VarDecl &variable) const;
  const clang::Expr *definitionOf(const clang::VarDecl &variable) const;
  std::optional<Path> throughAlias(const clang::VarDecl &variable) const;

  void noteChanges(const clang::Stmt &node, bool isInHelper);
  /// `value` is null unless it is plainly assigned.
  void noteChange(const clang::Expr &object, const clang::Expr *value, bool isIndirect);
  void noteHolders(const clang::Expr &object, bool isIndirect);
  void noteReference(const clang::Expr &bound);
  void noteAllChanged(clang::QualType type);
  void noteExchange(const clang::Stmt &node);
  bool isCarried(const clang::Expr &pointer);
  void noteTests(const clang::Stmt &node);
  void noteWholeUses(const clang::Stmt &node, const clang::Stmt *parent);
  bool keepsApart(const clang::Expr &use, const clang::Stmt *parent) const;
  void keepWhole(clang::QualType type);
  void keepWholeIfChanged(clang::QualType copied);

  // TableFamilies.cpp.
  std::vector<Path> tablesIn(const clang::Expr &expression) const;
  void noteFamilies(const clang::Stmt &node);
  void join(llvm::ArrayRef<Path> tables);

  clang::ASTContext &context;
  std::map<const clang::VarDecl *, bool> captures; ///< Whether each comes from the host.

  /// Null for a change that is no plain assignment.
  std::map<const clang::VarDecl *, std::vector<const clang::Expr *>> definitions;
  mutable std::set<const clang::VarDecl *> resolving;
  std::set<const clang::Expr *> subscripted;
  std::set<const clang::Expr *> tested;
  std::set<const clang::FieldDecl *> changed;
  std::set<const clang::FieldDecl *> changedIndirectly;
  std::set<const clang::FieldDecl *> repointed; ///< Changed other than by an exchange.
  std::set<const clang::VarDecl *> carriers;
  std::set<Path> assignedPaths;
  std::set<const clang::RecordDecl *> whole;
  std::vector<std::set<Path>> families;
};

/// Without parentheses, and the conversions that only read a value or add a qualifier.
const clang::Expr &plain(const clang::Expr &expression);

/// The variable that it only names, or null. It is canonical.
const clang::VarDecl *variableIn(const clang::Expr &expression);

} // namespace hmppc::frontend
