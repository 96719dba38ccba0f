#pragma once

#include "hmppc/Frontend/FortranSource.h"
#include "hmppc/Frontend/TranslationUnit.h"

#include <llvm/ADT/ArrayRef.h>

namespace hmppc::fortran {

/// `text` may be the preprocessor's output, with its line markers and definitions.
SourceText readSource(llvm::StringRef text, const std::string &path, unsigned fixedColumns,
                      llvm::ArrayRef<std::string> includeFolders);

bool hasDirectives(const SourceText &source);

/// What files that use the modules of `source` will need, by the path to write it to. The compiler
/// has just written those modules to `folder`.
std::map<std::string, std::string>
moduleRecords(const SourceText &source, const std::string &folder, const Environment &environment);

/// Null after an error. `symbol` starts the link names of the host code.
std::unique_ptr<frontend::TranslationUnit>
parse(const SourceText &source, const std::string &symbol, const Environment &environment,
      const frontend::Defaults &defaults, Diagnostics &diagnostics);

} // namespace hmppc::fortran
