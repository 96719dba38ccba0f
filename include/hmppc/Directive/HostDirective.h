#pragma once

#include "hmppc/Directive/LoopDirective.h"
#include "hmppc/Directive/Token.h"

/// The `hmpp` directives as parsed. No language is assumed.
namespace hmppc::directive {

enum class HostKind {
  Codelet,
  Callsite,
  Region,
  EndRegion,
  Group,
  Map,
  MapByName,
  Resident,
  Acquire,
  Allocate,
  Free,
  Release,
  AdvancedLoad,
  DelegatedStore,
  Synchronize,
};

/// In lower case.
llvm::StringRef keywordOf(HostKind kind);

/// An expression of the host's language, without the quotes around it. Never empty.
struct HostExpression {
  Tokens written;
  Tokens expanded;
};

enum class Io { In, Out, InOut, None };
enum class Transfer { AtCall, Manual, Auto, AtFirstCall };

/// One item of `args[...]`.
struct Selector {
  enum class Kind { All, Named, Range };

  Kind kind = Kind::All;
  Location location;
  std::string name;
  unsigned first = 0; ///< A range counts from 0 and includes both ends.
  unsigned last = 0;
};

struct ArgumentProperties {
  std::optional<Io> io;
  std::optional<Transfer> transfer;
  std::vector<HostExpression> size; ///< The extents; empty if no size is given.
  std::optional<HostExpression> address;
  std::optional<bool> isPreloaded;

  /// Takes over whatever `later` gives.
  void add(const ArgumentProperties &later);
};

/// `args[...]` or `args[...].property`.
struct ArgumentClause {
  std::vector<Selector> selectors;
  bool isBare = false;
  ArgumentProperties properties;
};

struct HostDirective {
  HostKind kind = HostKind::Codelet;
  Location location; ///< Of the keyword.
  Name group;        ///< Empty if there is none; so is the label.
  Name label;
  std::vector<Target> targets;
  std::optional<Transfer> defaultTransfer;
  bool isAsynchronous = false;
  std::vector<ArgumentClause> arguments;
};

} // namespace hmppc::directive
