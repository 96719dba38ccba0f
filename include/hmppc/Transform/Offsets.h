#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::transform {

/// For a device whose addresses hold only within one kernel and one kind of memory: turns each
/// pointer variable into an offset, and a number for the object if it has several. Each access then
/// names its object. Pointers in arrays, and those whose address is taken, stay.
///
///     p = c ? &a[i] : &t; *p = 1;
/// =>  p_object = c ? 0 : 1; p = c ? i : 0; if (p_object == 0) a[p] = 1; else (&t)[p] = 1;
void pointersAsOffsets(ir::Function &function);

} // namespace hmppc::transform
