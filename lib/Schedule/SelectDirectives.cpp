#include "Directives.h"

#include "Fission.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;

namespace {

bool concernsOnlyGpus(const Request &request) {
  return request.as<request::BlockSize>() || request.as<request::Cache>() ||
         request.as<request::Scratch>() || request.as<request::Pipeline>() ||
         request.as<request::Registers>();
}

/// The last mapping of the update's arrays before it, or else the first after it.
Stmt mappingOf(const Stmt &updateStmt, const Block &inTextOrder) {
  const auto &update = *updateStmt->as<UpdateScratch>();
  Stmt chosen;
  bool isPast = false;
  for (const Stmt &stmt : inTextOrder) {
    isPast |= stmt == updateStmt;
    const auto *mapping = stmt->as<BeginMapping>();
    if (mapping && mapping->scratch == update.scratch && sameExpr(mapping->array, update.array) &&
        !(isPast && chosen))
      chosen = stmt;
  }
  return chosen;
}

Block withoutStrayEnds(const Block &block) {
  bool hasUpdate = llvm::any_of(block, [](const Stmt &stmt) { return stmt->is<UpdateScratch>(); });
  Block result;
  for (const Stmt &stmt : block)
    if (hasUpdate || !stmt->is<EndMapping>())
      result.push_back(mapBlocks(stmt, withoutStrayEnds));
  return result;
}

} // namespace

Block selectDirectives(const Block &body, const Draft &draft) {
  auto isForUs = [&](std::optional<Target> only) { return !only || *only == draft.options.target; };
  Block blockDirectives;
  walk(body, [&](const Stmt &stmt) {
    const auto *mapping = stmt->as<BeginMapping>();
    if (stmt->is<UpdateScratch>() || (mapping && isForUs(mapping->onlyFor)))
      blockDirectives.push_back(stmt);
  });
  Block selected = rewriteStmts(withoutStrayCuts(body, draft), [&](const Stmt &stmt) -> Block {
    if (const auto *cut = stmt->as<Cut>())
      return isForUs(cut->onlyFor) ? Block{stmt} : Block();
    if (stmt->is<For>())
      return {changeLoop(stmt, [&](For &loop) {
        std::erase_if(loop.requests, [&](const Request &request) {
          return !isForUs(request.onlyFor) || (!draft.isForGpu() && concernsOnlyGpus(request));
        });
      })};
    const auto *update = stmt->as<UpdateScratch>();
    if (!update)
      return stmt->is<BeginMapping>() ? Block() : Block{stmt};
    if (!draft.isForGpu() || !isForUs(update->onlyFor))
      return {};
    if (Stmt mapping = mappingOf(stmt, blockDirectives))
      return {mapping, stmt};
    draft.refuse({stmt->location}, "block update", {"no 'block mapping' says where the data goes"});
    return {};
  });
  return withoutStrayEnds(selected);
}

} // namespace hmppc::schedule
