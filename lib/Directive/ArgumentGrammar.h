#pragma once

#include "HostForms.h"

/// `args[...]`, `data[...]` and the values of properties. Each function starts after its word.
namespace hmppc::directive {

ArgumentClause parseArguments(Cursor &cursor, const Form &form);
ArgumentClause parseData(Cursor &cursor, const Form &form);

/// Nothing, `=true` or `=false`.
bool parseFlag(Cursor &cursor);
Transfer parseTransfer(Cursor &cursor);
HostExpression parseValue(Cursor &cursor);
/// `property` is in lower case.
ArgumentProperties parseProperty(Cursor &cursor, const Name &property);

} // namespace hmppc::directive
