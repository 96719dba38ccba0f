#pragma once

#include "Tree.h"

#include <llvm/ADT/ArrayRef.h>

namespace hmppc::fortran {

/// Adds statements to the user's text, in its own source form.
class Editor {
public:
  explicit Editor(const SourceText &source) : source(source) {}

  /// Between two statements. Those at one position keep their order. The compiler is to blame
  /// `location` for them.
  void insert(Position position, llvm::ArrayRef<std::string> statements, const Location &location);
  /// Makes a block IF of a logical IF whose action starts here. The caller closes it.
  void insertThen(Position action);
  void removeLabel(Position statement);
  /// Above the `!$omp` lines and their like that belong to the statement.
  Position abovePragmas(Position statement) const;

  std::string render() const;

private:
  struct Insertion {
    bool addsThen = false;
    std::vector<Line> lines;
  };

  std::vector<std::string> wrapped(llvm::StringRef statement) const;

  SourceText source;
  std::map<Position, Insertion> insertions;
};

} // namespace hmppc::fortran
