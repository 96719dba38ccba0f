#include "hmppc/Frontend/ImportRequests.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace hmppc::frontend {

using namespace ir;

namespace {

class BlockChecker {
public:
  BlockChecker(const Block &body, Diagnostics &diagnostics) : diagnostics(diagnostics) {
    walk(body, [&](const Stmt &stmt) {
      // A directive on a loop that is not counted has been dropped, with a warning.
      hasUncountedLoop |= stmt->is<While>();
      const auto *loop = stmt->as<For>();
      if (!loop)
        return;
      counters.insert(loop->counter->name);
      for (const Request &request : loop->requests) {
        if (const auto *scratch = request.as<request::Scratch>())
          scratches.push_back(scratch);
      }
    });
    for (const request::Scratch *scratch : scratches) {
      for (const Expr &extent : scratch->extents)
        checkSpans(extent);
    }
  }

  void check(const Block &block) {
    const size_t outerCount = open.size();
    for (const Stmt &stmt : block) {
      if (const auto *mapping = stmt->as<BeginMapping>())
        begin(stmt, *mapping);
      else if (const auto *closing = stmt->as<EndMapping>())
        end(stmt, *closing, outerCount);
      else if (const auto *update = stmt->as<UpdateScratch>())
        checkUpdate(stmt, *update);
      forEachBlock(stmt, [&](const Block &inner) { check(inner); });
    }
    for (const Stmt &unclosed : llvm::drop_begin(open, outerCount))
      diagnostics.error(unclosed->location, "this block has no 'end block mapping " +
                                                toString(unclosed->as<BeginMapping>()->array) +
                                                "'");
    open.resize(outerCount);
  }

private:
  void checkSpans(const Expr &root) {
    walk(root, [&](const Expr &expr) {
      const auto *span = expr->as<BlockSpan>();
      if (span && !counters.contains(span->loop) && !hasUncountedLoop)
        diagnostics.error(expr->location, "no loop has the counter '" + span->loop + "'");
    });
  }

  Block::iterator findMapping(const Expr &array, const std::optional<Target> &onlyFor) {
    return llvm::find_if(open, [&](const Stmt &stmt) {
      const BeginMapping &mapping = *stmt->as<BeginMapping>();
      return sameExpr(mapping.array, array) &&
             (!onlyFor || !mapping.onlyFor || onlyFor == mapping.onlyFor);
    });
  }

  void begin(const Stmt &stmt, const BeginMapping &mapping) {
    std::set<size_t> ranks;
    for (const request::Scratch *scratch : scratches) {
      if (scratch->name == mapping.scratch)
        ranks.insert(scratch->extents.size());
    }
    if (ranks.empty() && !hasUncountedLoop)
      diagnostics.error(stmt->location, "no 'block scratch' declares '" + mapping.scratch + "'");
    else if (!ranks.empty() && !ranks.contains(mapping.indices.size()))
      diagnostics.error(stmt->location, "'" + mapping.scratch + "' has rank " +
                                            llvm::Twine(*ranks.begin()) + ", not " +
                                            llvm::Twine(mapping.indices.size()));
    for (const Expr &subscript : mapping.indices)
      checkSpans(subscript);
    if (findMapping(mapping.array, mapping.onlyFor) != open.end())
      diagnostics.error(stmt->location, "'" + toString(mapping.array) + "' is already mapped");
    else
      open.push_back(stmt);
  }

  void end(const Stmt &stmt, const EndMapping &closing, size_t outerCount) {
    const auto mapping = findMapping(closing.array, closing.onlyFor);
    if (mapping != open.end() && mapping >= open.begin() + outerCount)
      open.erase(mapping);
    else
      diagnostics.error(stmt->location,
                        "no mapping of '" + toString(closing.array) + "' began in this block");
  }

  void checkUpdate(const Stmt &stmt, const UpdateScratch &update) {
    forEachOperand(stmt, [&](const Expr &operand) { checkSpans(operand); });
    const auto mapping = findMapping(update.array, update.onlyFor);
    if (mapping == open.end() || (*mapping)->as<BeginMapping>()->scratch != update.scratch)
      diagnostics.error(stmt->location, "no mapping of '" + toString(update.array) + "' to '" +
                                            update.scratch + "' holds here");
  }

  Diagnostics &diagnostics;
  std::set<std::string> counters;
  std::vector<const request::Scratch *> scratches;
  bool hasUncountedLoop = false;
  Block open; ///< The mappings that hold, outermost first.
};

} // namespace

void checkBlockDirectives(const Function &function, Diagnostics &diagnostics) {
  BlockChecker(function.body, diagnostics).check(function.body);
}

} // namespace hmppc::frontend
