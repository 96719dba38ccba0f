#pragma once

#include "Labels.h"

namespace clang {
class FieldDecl;
} // namespace clang

/// The order in which a function runs directives and touches arrays. It follows arrays by name and
/// may miss an alias, so it serves warnings, and never decides what a program does.
namespace hmppc::frontend {

/// An array as a program names it: `a`, `s.a` or `s->a`.
struct NamedArray {
  const clang::VarDecl *variable = nullptr;
  std::vector<const clang::FieldDecl *> members;
  std::string name;

  explicit operator bool() const { return variable != nullptr; }
  /// Whether it is `other`, or a struct that leads to it.
  bool holds(const NamedArray &other) const {
    return variable && variable == other.variable && members.size() <= other.members.size() &&
           std::equal(members.begin(), members.end(), other.members.begin());
  }
};

using StepIndex = unsigned;

struct Step {
  enum class Kind {
    Join,
    Directive,
    Read,
    Write,
    MayWrite,    ///< It is handed to a function whose body is not in sight.
    Alias,       ///< Its address is kept under another name.
    Repoint,     ///< The name now means other memory.
    ForeignCall, ///< Of a function in another of the program's files.
    UnseenCall,  ///< It may run any directive, of this file too.
    Return,      ///< From the function whose flow this is.
  };

  Kind kind = Kind::Join;
  Location location; ///< Within a called function, that of the outermost call.
  NamedArray array;
  bool includesFirstElement = false;
  const Action *action = nullptr;
  std::vector<NamedArray> actuals; ///< Of a callsite or a region; empty where there is no name.
  /// In the flow of a codelet, the formal that `array` is.
  std::optional<unsigned> formal;
  /// The innermost branch that holds it, as an index of `Flow::branches`. Tests within a loop that
  /// has no directive do not count.
  unsigned branch = 0;
  std::vector<StepIndex> next;
};

/// Steps are in the order of the text, with the bodies of this file's functions in place of their
/// calls. The end of a loop leads both back to its start and on to what follows.
struct Flow {
  enum class Edges { All, Forward };

  struct Branch {
    StepIndex first = 0;
    StepIndex end = 0;
  };

  std::vector<Step> steps; ///< The first is the entry.
  std::vector<Branch> branches;
  bool isMain = false;
  /// Variables whose memory holds nothing of the program's until a step says so.
  std::vector<const clang::VarDecl *> blank;

  /// The steps that may follow `start`, up to and including those at which `stops` holds.
  std::vector<StepIndex> after(StepIndex start, Edges edges,
                               llvm::function_ref<bool(const Step &)> stops) const;
};

/// One for each function that holds a directive, and one for `main`.
std::vector<Flow> flowsOfHost(const HostProgram &program, const TokenLog &log,
                              const Outline &outline);

/// `label` is defined here.
Flow flowOfCodelet(const Label &label, const TokenLog &log, const Outline &outline);

} // namespace hmppc::frontend
