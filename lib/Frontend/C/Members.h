#pragma once

#include "Binding.h"
#include "Import.h"

/// What host code needs to know of the members of arguments.
namespace hmppc::frontend {

/// The hidden parameter for a part of one of the label's formals, or of a file-scope variable.
Parameter memberParameter(const Part &part, const ir::Parameter &passed, const Label &label);

/// What the label's `codelet` or `region` directive says of a member, or of what holds it.
directive::ArgumentProperties propertiesOfMember(const Parameter &member, const Label &label);

/// The argument for `selector`, which names a member of `holder`. Reports one that it has not.
Argument memberArgument(Argument holder, const directive::Selector &selector, const Label *subject,
                        Diagnostics &diagnostics);

/// Puts each after those that hold it, so that its own properties win.
void sortMembers(std::vector<Argument> &members);

} // namespace hmppc::frontend
