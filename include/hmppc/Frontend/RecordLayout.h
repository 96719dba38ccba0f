#pragma once

#include "hmppc/IR/Type.h"

/// How the host's compiler lays out a record.
namespace hmppc::frontend {

uint64_t alignmentBits(const ir::Record &record);
uint64_t alignmentBits(const ir::Type &type);
uint64_t bitsOf(const ir::Field &field);

/// Where each field starts.
std::vector<uint64_t> bitOffsetsOf(const ir::Record &record);

} // namespace hmppc::frontend
