#pragma once

#include "Import.h"
#include "hmppc/Directive/HostDirective.h"

namespace hmppc::fortran {

/// A call from the user's Fortran to a function of generated C. Every argument travels as a
/// descriptor, so one kind of interface serves for any type and rank.
class Stub {
public:
  /// The call is to stand in `scope`.
  Stub(std::string name, const Scope &scope) : name(std::move(name)), scope(scope) {}

  // Each of these takes Fortran and gives C.

  /// A `hmpp_descriptor`.
  std::string pass(const std::string &text, bool isWritten = false);
  /// A `long`, of an integer or a logical.
  std::string number(const std::string &text);
  std::string number(const directive::HostExpression &expression);
  std::string lowerBound(const std::string &array, size_t dimension);

  /// How the call can spell it. Empty if it cannot.
  std::string spell(const Path &path);

  /// Opens a BLOCK and makes the call. The caller closes the block.
  std::vector<std::string> openCall(const std::string &condition = "") const;
  std::vector<std::string> call(const std::string &condition = "") const;
  std::string function(const std::string &body) const;

  /// The logical that `pass` may be given, to learn whether the device has done the work.
  static constexpr const char *done = "hmpp_done";

private:
  std::string name;
  const Scope &scope;
  std::vector<std::string> texts;
  std::set<size_t> written;
  std::vector<const Entity *> imported;
};

std::string spell(const directive::HostExpression &expression);

} // namespace hmppc::fortran
