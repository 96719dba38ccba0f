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

bool isCovered(AccessModel &model, const Access &read, const std::vector<Access> &accesses) {
  if (!read.position.isKnown)
    return false;
  model.sets.resetQuota();
  if (model.domain(read, Side::First).is_subset(coveredInstances(model, read, accesses)))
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
