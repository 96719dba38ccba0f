#pragma once

#include "Editor.h"
#include "Labels.h"
#include "Stub.h"

/// The host's part of a file: the user's Fortran with calls added, and the C that those call.
namespace hmppc::fortran {

/// An initialiser that names its fields. An empty value is left out.
using Fields = std::vector<std::pair<std::string, std::string>>;
std::string initialiser(const Fields &fields);
/// A compound literal, or a null pointer if there are no elements.
std::string arrayLiteral(const std::string &type, llvm::ArrayRef<std::string> elements);
/// A `hmpprt_shape`, of bounds in Fortran's order. Either list may be empty, and so may an origin.
std::string shapeOf(std::vector<std::string> extents, std::vector<std::string> origins);
std::string selectorOf(const Argument &argument);

class HostCode {
public:
  HostCode(const Program &program, const HostProgram &host, std::string symbol,
           const Dialect &dialect)
      : program(program), host(host), symbol(std::move(symbol)), dialect(dialect),
        editor(program.sources.back()) {}

  /// `outcomes` has an entry for each label that is defined here.
  frontend::HostSources write(const std::vector<frontend::CodeletOutcome> &outcomes);

private:
  /// The object of an inferred address, as Fortran spells it.
  struct HostMemory {
    std::string text;
    int rank = 0; ///< 0 unless its shape is the formal's.
    bool givesSize = false;
    bool givesOrigins = false;
    std::string values; ///< For `describe`, if that can tell the size.
  };

  // HostCode.cpp.
  Stub newStub(const Scope &scope);
  std::string descriptorOf(const Label &label) const;
  /// The `hmpp_variable` by whose address all files know it.
  std::string identityOf(const Entity &entity);
  std::string locate(const Resident &resident, Stub &stub);
  std::string locateResidents(const std::string &group, Stub &stub);
  std::string writeGroup(const Group &group);

  // CodeletCode.cpp.
  std::string writeDescriptor(const Label &label, const frontend::CodeletOutcome &outcome);
  std::string objectOf(const Parameter &parameter, bool isWritten, Stub &stub);
  std::string commonObjectOf(const Entity &entity);
  /// Statements that run the codelet if it is wanted.
  std::string entryOf(const Label &label, const frontend::CodeletOutcome &outcome, Stub &stub);

  // ActionCode.cpp.
  std::string directiveLiteral(const Action &action, Stub &stub);
  std::string argumentInitialiser(const Action &action, const Argument &argument, Stub &stub);
  std::string actualsOf(const Call &call, Stub &stub);
  void writeTransfer(const Action &action);
  void mentionImplicitVariables();
  void writeCallsite(const Action &action);
  void writeRegion(const Action &action, const frontend::CodeletOutcome &outcome);

  // HostMemory.cpp.
  const Action *nearestRun(const Action &action, const Label *label) const;
  bool isPassedAsTemporary(const Action &action, const Argument &argument) const;
  static std::string valuesFor(const Action &action, const Call &call, const Label &label,
                               const Parameter &array, Stub &stub);
  /// Tells the optimiser that the directive may change them.
  static void keepVariablesOf(const Actual &actual, Stub &stub);
  std::optional<HostMemory> findHostMemory(const Action &action, const Argument &argument,
                                           Stub &stub);
  /// What a load must tell of a codelet whose formals this file does not see.
  std::vector<std::string> actualsByPosition(const Action &action, Stub &stub);

  const Program &program;
  const HostProgram &host;
  const std::string symbol;
  const Dialect dialect;
  Editor editor;
  std::set<std::string> declarations;
  std::map<const Entity *, std::string> identities;
  std::string functions;
  unsigned stubCount = 0;
};

} // namespace hmppc::fortran
