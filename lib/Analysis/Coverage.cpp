#include "hmppc/Analysis/Coverage.h"

#include "AccessModel.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// The instances of `read` that some write is sure to come before.
isl::set coveredInstances(AccessModel &model, const Access &read,
                          const std::vector<Access> &accesses) {
  isl::set covered = model.sets.nothing();
  for (const Access &write : accesses) {
    const Position &position = write.position;
    if (!write.isWrite() || !write.isCertain || !position.isKnown || !position.isComplete ||
        position.within.size() > read.position.within.size())
      continue;
    isl::set instances = model.domain(write, Side::Second);
    if (!model.isExact(instances.intersect(model.touchSameLocation(write, write))))
      continue;
    instances = instances.intersect(model.touchSameLocation(read, write))
                    .intersect(model.secondRunsFirst(read, write, 0, write.order < read.order));
    covered =
        covered.unite(model.sets.eliminate(instances, [](const IntegerSets::Unknown &unknown) {
          return unknown.side == Side::Second;
        }));
  }
  return covered;
}

/// Whatever a subscript rests on, a correct program reads a variable only within its bounds.
isl::set instancesInBounds(AccessModel &model, const Access &read) {
  isl::set instances = model.domain(read, Side::First);
  const Position &position = read.position;
  const Type &type = read.object->type;
  if (!type->isArray() || position.isReshaped || position.subscripts.empty() ||
      subscriptsOf(read.place).size() != position.subscripts.size())
    return instances;
  // Only the first: old code runs past the end of a row.
  isl::pw_aff row = model.sets.value(position.subscripts.front(), Side::First);
  return instances.intersect(row.ge_set(model.sets.value(constant(0), Side::First)))
      .intersect(row.lt_set(model.sets.value(type->extent, Side::First)));
}

bool isCovered(AccessModel &model, const Access &read, const std::vector<Access> &accesses) {
  if (!read.position.isKnown)
    return false;
  model.sets.resetQuota();
  if (instancesInBounds(model, read).is_subset(coveredInstances(model, read, accesses)))
    return true;
  // A whole record may have been written a field at a time.
  const Type &type = read.place->type;
  if (!type->isRecord() || type->record->isUnion || !read.position.isComplete)
    return false;
  return llvm::all_of(llvm::enumerate(type->record->fields), [&](const auto &field) {
    Access part = read;
    part.place = makeExpr(field.value().type, Member{read.place, unsigned(field.index())});
    part.position.within.emplace_back(field.index());
    return isCovered(model, part, accesses);
  });
}

} // namespace

bool writesBeforeReading(const Block &block, const Variable &object, const Context &context) {
  AccessModel model(block, context);
  try {
    std::vector<Access> accesses = model.comparableAccesses(object);
    return llvm::all_of(accesses, [&](const Access &access) {
      return access.isWrite() || isCovered(model, access, accesses);
    });
  } catch (const isl::exception &) {
    return false;
  }
}

} // namespace hmppc::analysis
