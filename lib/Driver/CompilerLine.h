#pragma once

#include "Words.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace hmppc::driver {

/// Where the compiler stops. Of several that are asked for, the earliest holds.
enum class Stage { Preprocess, CheckSyntax, Assembly, Object, Link };

enum class Language { C, Cxx, Preprocessed, Cuda, Fortran, Header, Other };

enum class Role {
  Input,
  Output,       ///< `-o`
  Stage,        ///< `-c`, `-S`...
  Language,     ///< `-x`
  Dependency,   ///< `-MD`, `-MF`...
  Preprocessor, ///< The user's macros, headers and folders of headers.
  Link,         ///< Libraries, their folders, and what is handed to the linker.
  OwnWarning,   ///< `-Wno-hmpp-host-only`, which the compiler must not see.
  Other,
};

/// An option with its values, or an input.
struct Argument {
  Words words; ///< As written.
  Role role = Role::Other;
  Language language = Language::Other; ///< Of an input.
  std::string forcedLanguage;          ///< Of an input: the `-x` that holds for it.

  const std::string &first() const { return words.front(); }
};

/// The arguments of the wrapped compiler, in their order.
struct CompilerLine {
  std::vector<Argument> arguments;
  Stage stage = Stage::Link;
  std::optional<std::string> output;

  /// The words of the arguments that have one of these roles.
  Words wordsOf(std::initializer_list<Role> roles) const;
  Words wordsWhere(llvm::function_ref<bool(const Argument &)> isWanted) const;
  /// Whether an option is written exactly so.
  bool has(llvm::StringRef option) const;
  bool hasPrefix(llvm::StringRef prefix) const;
};

CompilerLine parseCompilerLine(const Words &words);

bool isCompilerOption(const std::string &word);

/// Whether a word names a file to compile or link, rather than a compiler.
bool looksLikeInput(llvm::StringRef word);

} // namespace hmppc::driver
