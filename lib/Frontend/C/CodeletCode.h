#pragma once

#include "PropertyCode.h"

namespace hmppc::frontend {

/// A label whose function or region is in this file. Nothing that is read of it needs Clang's data.
struct DefinedCodelet {
  Label label;
  std::vector<Parameter> hidden;
  std::vector<directive::ArgumentProperties> hiddenProperties; ///< Only a member has any.
  std::vector<ConstantSize> constantSizes; ///< For each formal, then each hidden parameter.
  std::string digest;                      ///< Of what it does and where it stands.
};

/// The address of the label's `hmpprt_codelet`. It names no variable, as OpenMP's `default(none)`
/// would refuse that.
std::string descriptorAddress(const Label &label);

/// What `descriptorAddress` needs. It precedes the user's text.
std::string declareDescriptor(const Label &label);

/// Defines the label's `hmpprt_codelet`, and registers it.
std::string writeDescriptor(const DefinedCodelet &codelet, const CodeletOutcome &outcome);

} // namespace hmppc::frontend
