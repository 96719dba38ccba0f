#pragma once

#include "hmppc/Directive/HostDirective.h"

#include <llvm/ADT/STLFunctionalExtras.h>

/// The grammar of all directives. A front end collects a directive's lines with `append`, and
/// parses them while its macros are still those of that place.
namespace hmppc::directive {

enum class Sentinel { Hmpp, Hmppcg };

/// Ignores case.
std::optional<Sentinel> sentinelNamed(llvm::StringRef word);

/// What follows a sentinel, on one line or joined from several.
struct Text {
  Sentinel sentinel = Sentinel::Hmpp;
  Location location; ///< Of the sentinel.
  Tokens tokens;

  bool isContinued() const { return !tokens.empty() && tokens.back().is("&"); }
};

/// Joins `line` to `text`, which is continued. False, with `text` unchanged, if `line` does not
/// begin as a continuation does.
bool append(Text &text, const Text &line);

/// Replaces the macros in a value.
using Expander = llvm::function_ref<Tokens(llvm::ArrayRef<Token>)>;

struct Parsed {
  std::optional<Refusal> syntaxError; ///< If it is set, no directive is given.
  std::optional<Name> fortranForm;    ///< Something that no other language has, in words.
  std::vector<Name> retiredTargets;

  std::optional<HostDirective> host;
  std::vector<LoopDirective> loops; ///< One for each target that is named.
};

Parsed parse(const Text &text, Expander expand);

} // namespace hmppc::directive
