#pragma once

#include "CodeletCode.h"
#include "Import.h"

/// The codelets and regions whose bodies are in this file.
namespace hmppc::frontend {

struct Definition {
  Codelet imported;       ///< For the compiler's passes.
  DefinedCodelet defined; ///< For the host's code.
};

/// The stretches of tokens that would run on a device with this label.
class OffloadedCode {
public:
  void add(const Label &label, const Outline &outline);
  bool contains(const PlacedDirective &placed) const;

private:
  std::vector<const Outline::Function *> functions;
  std::vector<const Label *> regions;
};

Definition importDefinition(const Label &label, const HostProgram &program,
                            const std::vector<PlacedLoopDirective> &loopDirectives,
                            clang::ASTContext &context, const TokenLog &log, const Outline &outline,
                            Diagnostics &diagnostics);

} // namespace hmppc::frontend
