#pragma once

#include "Labels.h"
#include "hmppc/Frontend/TranslationUnit.h"

namespace hmppc::frontend {

/// A label whose function is defined in this file. Nothing in it needs Clang's data any more.
struct DefinedCodelet {
  Label label;
  std::vector<Parameter> hidden;
  std::vector<bool> hasConstantSize; ///< For each formal.
  std::string digest;                ///< Of what it does and where it stands.
};

/// The name of the label's `hmpprt_codelet`.
std::string descriptorName(const Label &label);

llvm::StringRef enumeratorOf(std::optional<directive::Io> io);
llvm::StringRef enumeratorOf(std::optional<directive::Transfer> transfer);

/// Defines the label's `hmpprt_codelet`, and registers it.
std::string writeDescriptor(const DefinedCodelet &codelet, const CodeletOutcome &outcome);

} // namespace hmppc::frontend
