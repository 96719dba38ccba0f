#pragma once

#include "hmppc/Analysis/Context.h"

namespace hmppc::analysis {

/// Whether each element of the arrays of `places` sees its accesses in the same order if those
/// spelled as one of `places` leave `nest`: to before it where `isEarly`, a condition on counters,
/// holds, and to after it elsewhere.
bool mayRunApart(const ir::Stmt &nest, const std::vector<ir::Expr> &places, const ir::Expr &isEarly,
                 const Context &context);

} // namespace hmppc::analysis
