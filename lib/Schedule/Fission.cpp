#include "Fission.h"

#include "hmppc/IR/Build.h"
#include "hmppc/Transform/Distribute.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;

namespace {

bool isCut(const Stmt &stmt) {
  return stmt->is<Cut>();
}

/// Whether `stmt` is a loop whose cuts are those of the `distribute` around it.
bool sharesCuts(const Stmt &stmt) {
  return stmt->is<For>() && !findRequest<request::Distribute>(loopOf(stmt)) &&
         llvm::any_of(loopOf(stmt).body,
                      [](const Stmt &inner) { return isCut(inner) || sharesCuts(inner); });
}

/// A declaration stays with the statement after it, and what normalisation has added at the end,
/// which has the place of a loop, with the one before.
Stmt withCutsEverywhere(const Stmt &stmt, const Location &location) {
  const Block &body = loopOf(stmt).body;
  if (body.size() == 1 && body.front()->is<For>())
    return withBody(stmt, {withCutsEverywhere(body.front(), location)});
  // In a macro, all statements have one place.
  bool hasPlaces = llvm::any_of(
      body, [&](const Stmt &each) { return each->location.line != stmt->location.line; });
  auto belongsTo = [&](const Stmt &next, const Stmt &previous) {
    bool isAdded = !next->is<For>() && isSamePlace(next->location, stmt->location);
    return hasPlaces && (isAdded || isSamePlace(previous->location, next->location));
  };
  Block marked;
  for (const Stmt &next : body) {
    if (!marked.empty() && !marked.back()->is<Declare>() && !belongsTo(next, marked.back()))
      marked.push_back(makeStmt(Cut{}, location));
    marked.push_back(next);
  }
  return withBody(stmt, marked);
}

class Cutter {
public:
  Cutter(const Request &request, Draft &draft) : request(request), draft(draft) {}

  /// The loops come with a `Cut` between them, for the loop around to part there too.
  Block cut(const Stmt &loop, const Context &context) {
    auto cutInner = [&](const Stmt &stmt, const Context &here) {
      return sharesCuts(stmt) ? cut(stmt, here) : Block{stmt};
    };
    Stmt marked = withBody(loop, context.inside(loopOf(loop)).map(loopOf(loop).body, cutInner));
    transform::Checks checks{context, analysis::Asker::Directive, request.unchecked,
                             draft.options.mayReorderTerms};
    transform::Parts parts = transform::cutAtMarks(marked, checks, draft.ids);
    for (const transform::Objection &objection : parts.objections)
      draft.refuse(request, "distribute", objection);
    isRefused |= !parts.objections.empty();
    Block result = parts.declarations;
    for (const Stmt &part : parts.loops) {
      if (part != parts.loops.front())
        result.push_back(makeStmt(Cut{}, request.location));
      result.push_back(part);
    }
    if (parts.loops.size() > 1) {
      draft.record(Author::Directive, loop, "distribute", counterNames({loop}));
      hasCut = true;
    }
    return result;
  }

  bool hasCut = false;
  bool isRefused = false;

private:
  const Request &request;
  Draft &draft;
};

template <class Kind> std::vector<std::string> namesIn(const Kind &what) {
  std::vector<std::string> names;
  if constexpr (std::is_same_v<Kind, request::Permute>) {
    names = what.order;
  } else if constexpr (requires { what.loops; }) {
    names = what.loops;
  } else if constexpr (std::is_same_v<Kind, request::Gridify>) {
    for (const auto &axis : what.axes)
      llvm::append_range(names, axis);
  } else if constexpr (std::is_same_v<Kind, request::Tile>) {
    for (const LoopFactor &size : what.sizes)
      names.push_back(size.loop);
  } else if constexpr (std::is_same_v<Kind, request::Unroll>) {
    for (const LoopFactor &factor : what.factors)
      names.push_back(factor.loop);
  }
  std::erase(names, "");
  return names;
}

bool hasLoop(const Stmt &root, const std::string &name) {
  bool found = name.empty();
  walk({root},
       [&](const Stmt &stmt) { found |= stmt->is<For>() && loopOf(stmt).counter->name == name; });
  return found;
}

/// As much of `request` as concerns `part`.
std::optional<Request> shareOf(Request request, const Stmt &part) {
  auto isMissing = [&](const std::string &name) { return !hasLoop(part, name); };
  bool applies = false;
  if (auto *unroll = std::get_if<request::Unroll>(&request.what)) {
    std::erase_if(unroll->factors, [&](const LoopFactor &each) { return isMissing(each.loop); });
    applies = !unroll->factors.empty();
  } else if (auto *full = std::get_if<request::FullUnroll>(&request.what)) {
    applies = std::erase_if(full->loops, isMissing) == 0 || !full->loops.empty();
  } else if (auto *cache = std::get_if<request::Cache>(&request.what)) {
    std::erase_if(cache->arrays, [&](const Variable &array) { return !mentions({part}, array); });
    applies = !cache->arrays.empty();
  } else if (const auto *collapse = request.as<request::Collapse>(); collapse && collapse->depth) {
    applies = contains<For>(loopOf(part).body);
  } else {
    applies = llvm::none_of(
        std::visit([](const auto &what) { return namesIn(what); }, request.what), isMissing);
  }
  return applies ? std::optional(request) : std::nullopt;
}

/// `obstacle` says why a cut here is of no use.
Block withoutStrayCuts(const Block &block, llvm::StringRef obstacle, const Draft &draft) {
  Block result;
  for (const Stmt &stmt : block) {
    if (isCut(stmt) && !obstacle.empty()) {
      draft.refuse({stmt->location}, "cut", {obstacle.str()});
      continue;
    }
    llvm::StringRef within = obstacle;
    if (stmt->is<For>() && findRequest<request::Distribute>(loopOf(stmt)))
      within = "";
    else if (stmt->is<While>() && !constantValue(stmt->as<While>()->condition) && obstacle.empty())
      within = "it stands in a loop that is not counted";
    else if (!stmt->is<For>() && obstacle.empty())
      within = "it stands under a condition or after a jump; only a whole iteration can be cut";
    result.push_back(mapBlocks(
        stmt, [&](const Block &inner) { return withoutStrayCuts(inner, within, draft); }));
  }
  return result;
}

} // namespace

Block distributeAsAsked(const Stmt &loop, const Request &request, const Context &context,
                        Draft &draft) {
  if (transform::worksAsBlock({loop})) {
    draft.refuse(request, "distribute", {"the threads of a block work together in this loop"});
    return {};
  }
  Cutter cutter(request, draft);
  Block result =
      cutter.cut(sharesCuts(loop) ? loop : withCutsEverywhere(loop, request.location), context);
  if (!cutter.hasCut && !cutter.isRefused)
    draft.refuse(request, "distribute", {"the loop has only one statement, or only one part"});
  std::erase_if(result, isCut);
  return cutter.hasCut ? result : Block();
}

bool handOver(const Request &request, Block &parts) {
  for (const std::string &name :
       std::visit([](const auto &what) { return namesIn(what); }, request.what))
    if (llvm::none_of(parts, [&](const Stmt &part) { return hasLoop(part, name); }))
      return false;
  bool isTaken = false;
  for (Stmt &part : parts) {
    if (auto share = part->is<For>() ? shareOf(request, part) : std::nullopt) {
      part = changeLoop(part, [&](For &loop) { loop.requests.push_back(*share); });
      isTaken = true;
    }
  }
  return isTaken;
}

Block withoutStrayCuts(const Block &body, const Draft &draft) {
  return withoutStrayCuts(body, "no counted loop around it has 'distribute'", draft);
}

Block withoutCuts(const Block &block) {
  return rewriteStmts(block, [](const Stmt &stmt) { return isCut(stmt) ? Block() : Block{stmt}; });
}

} // namespace hmppc::schedule
