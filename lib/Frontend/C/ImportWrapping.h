#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::frontend {

/// For `-fwrapv`: computes signed sums and products as unsigned ones, since our passes and nvcc
/// take them never to overflow. Those that make up a subscript or a loop's bound stay as they are.
ir::Block withWrappingArithmetic(const ir::Block &body);

} // namespace hmppc::frontend
