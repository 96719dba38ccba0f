#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clang {
class FieldDecl;
class QualType;
class VarDecl;
} // namespace clang

namespace hmppc::frontend {

/// A place that the host can find before a call: `g->mesh->x`, `levels[1].n`.
struct Path {
  /// A member, or with none, a constant subscript of an array or a pointer.
  struct Step {
    const clang::FieldDecl *field = nullptr;
    int64_t index = 0;

    auto operator<=>(const Step &) const = default;
  };

  const clang::VarDecl *root = nullptr; ///< Canonical.
  std::vector<Step> steps;

  auto operator<=>(const Path &) const = default;

  Path then(Step step) const;
  /// Without its last step.
  Path parent() const;
  /// The element so many places further on. Nothing if this is no element.
  std::optional<Path> shifted(int64_t distance) const;

  clang::QualType type() const;
  /// Whether the last step goes through a pointer.
  bool followsPointer() const;
  /// What follows the root's name in C: "->mesh->x".
  std::string suffix() const;
  std::string name() const;
  /// The same as a selector has it, whichever way the user spells it: ".mesh.x".
  std::string key() const;
  /// In bytes: from the root, and then from where each pointer on the way leads.
  std::vector<int64_t> offsets() const;
};

/// A member that travels as a parameter of its own.
struct Part {
  enum class Kind {
    Inline,  ///< Its own bytes: a number, an array, or a struct that travels whole.
    Pointer, ///< What it points to.
    Address, ///< The pointer itself, as a number, for code that exchanges it with another.
    Presence ///< Whether the last pointer that the path follows is not null.
  };

  Path path;
  Kind kind = Kind::Inline;

  auto operator<=>(const Part &) const = default;
};

/// Whether it is a struct or a union with pointers in it, or with a flexible array at its end.
bool holdsPointers(clang::QualType type);

/// `float v[]`, or one of the older ways to say that, at the end of a struct.
bool isFlexibleArray(const clang::FieldDecl &field);

/// 2 of `double **` and of `double *[]`, and so on. 0 if it is no table of rows.
unsigned tableRankOf(clang::QualType type);

/// What its last subscript gives.
clang::QualType elementOfTable(clang::QualType type);

} // namespace hmppc::frontend
