#pragma once

#include "CodeletCode.h"

/// What the runtime is told of a codelet's arrays. Parameters count the formals, then the hidden.
namespace hmppc::frontend {

/// What `describe` calls. It precedes the user's text.
extern const llvm::StringLiteral describePrologue;

/// Defines `hmpp_bind_SYMBOL` and `hmpp_describe_SYMBOL`, for the label's `hmpprt_codelet`.
std::string writeBindAndDescribe(const DefinedCodelet &codelet, const CodeletOutcome &outcome);

/// Defines the `describe` of a `hmpprt_table`.
std::string writeDescribeRows(const DefinedCodelet &codelet, const CodeletOutcome &outcome,
                              size_t parameter, const std::string &name);

/// The field `uses` of a `hmpprt_parameter`.
std::string usesOf(const DefinedCodelet &codelet, const CodeletOutcome &outcome, size_t parameter);

} // namespace hmppc::frontend
