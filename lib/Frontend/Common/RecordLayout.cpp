#include "hmppc/Frontend/RecordLayout.h"

#include <llvm/Support/MathExtras.h>

namespace hmppc::frontend {

uint64_t alignmentBits(const ir::Record &record) {
  uint64_t alignment = 8;
  for (const ir::Field &field : record.fields) {
    if (!field.name.empty() && !record.isPacked)
      alignment = std::max(alignment, alignmentBits(field.type));
  }
  return alignment;
}

uint64_t alignmentBits(const ir::Type &type) {
  if (type->isArray())
    return alignmentBits(type->element);
  return type->isRecord() ? alignmentBits(*type->record) : type->bits;
}

uint64_t bitsOf(const ir::Field &field) {
  return field.bitWidth.value_or(*ir::constantBytes(field.type) * 8);
}

std::vector<uint64_t> bitOffsetsOf(const ir::Record &record) {
  std::vector<uint64_t> offsets;
  for (const uint64_t bytes : record.offsets)
    offsets.push_back(bytes * 8);
  if (!offsets.empty())
    return offsets;
  uint64_t end = 0;
  for (const ir::Field &field : record.fields) {
    const uint64_t unit = alignmentBits(field.type);
    const uint64_t bits = bitsOf(field);
    uint64_t offset = record.isUnion ? 0 : end;
    if (!field.bitWidth || bits == 0 || offset % unit + bits > unit)
      offset = llvm::alignTo(offset, unit);
    offsets.push_back(offset);
    end = offset + bits;
  }
  return offsets;
}

} // namespace hmppc::frontend
