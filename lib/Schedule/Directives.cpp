#include "Directives.h"

#include "Expansion.h"
#include "Fission.h"
#include "Fusion.h"
#include "LastValues.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Support/Limits.h"
#include "hmppc/Transform/Distribute.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

#include <deque>
#include <numeric>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;
using transform::Checked;
using transform::Checks;
using transform::Objection;
using transform::SplitNest;

namespace {

using LoopList = std::vector<LoopId>;

/// The loops from `root` down to the first one that `isWanted`; empty if there is none.
Band pathTo(const Stmt &root, llvm::function_ref<bool(const Band &)> isWanted, Band above = {}) {
  if (root->is<For>()) {
    above.push_back(root);
    if (isWanted(above))
      return above;
  }
  Band found;
  forEachBlock(root, [&](const Block &block) {
    for (const Stmt &stmt : block)
      found = found.empty() ? pathTo(stmt, isWanted, above) : found;
  });
  return found;
}

size_t depthOf(const Band &band, LoopId id) {
  return llvm::find_if(band, [&](const Stmt &loop) { return loopOf(loop).id == id; }) -
         band.begin();
}

/// Applies the requests of one loop, in the order written, to the nest below it. A `fuse` and those
/// after it are left on the outermost loop.
class NestEditor {
public:
  NestEditor(const Stmt &loop, const Context &context, Draft &draft)
      : parts{.nest = changeLoop(loop, [](For &bare) { bare.requests.clear(); })},
        subject(loopOf(loop).id), context(context), draft(draft) {
    const std::vector<Request> &all = loopOf(loop).requests;
    auto fuse = llvm::find_if(all, [](const Request &each) { return each.as<request::Fuse>(); });
    for (const Request &request : llvm::make_range(all.begin(), fuse)) {
      // These tell the checks of the other requests which variables are reduced.
      if (request.as<request::Parallel>())
        mark(subject, request);
      else
        waiting.push_back(request);
    }
    while (!waiting.empty()) {
      Request request = std::move(waiting.front());
      waiting.pop_front();
      std::visit([&](const auto &what) { apply(request, what); }, request.what);
    }
    parts.nest = changeLoop(
        parts.nest, [&](For &root) { root.requests.insert(root.requests.end(), fuse, all.end()); });
  }

  SplitNest parts;

private:
  template <class Kind> void apply(const Request &request, const Kind & /*mark*/) {
    mark(subject, request);
  }

  void apply(const Request &request, const request::FullUnroll &unroll) {
    Request unnamed = request;
    unnamed.what = request::FullUnroll{{}, unroll.options};
    if (unroll.loops.empty())
      mark(subject, unnamed);
    for (const std::string &name : unroll.loops) {
      LoopList loops = allNamed(name);
      if (loops.empty())
        draft.refuse(request, "fullunroll", {"the nest has no counted loop '" + name + "'"});
      for (LoopId loop : loops)
        mark(loop, unnamed);
    }
  }

  void apply(const Request &request, const request::Distribute & /*distribute*/) {
    Band path =
        pathTo(parts.nest, [&](const Band &above) { return loopOf(above.back()).id == subject; });
    Block pieces = distributeAsAsked(path.back(), request, around(path, path.size() - 1), draft);
    if (pieces.empty())
      return;
    std::erase_if(waiting, [&](const Request &later) { return handOver(later, pieces); });
    walk(pieces, [&](const Stmt &stmt) {
      if (stmt->is<For>())
        draft.keptApart.insert(loopOf(stmt).id);
    });
    splice(subject, {Block(pieces.begin(), pieces.end() - 1), pieces.back(), {}});
    subject = loopOf(pieces.back()).id;
  }

  void apply(const Request &request, const request::Unroll &unroll) {
    for (const LoopFactor &factor : unroll.factors) {
      Request single = request;
      single.what = request::Unroll{{{"", factor.factor}}, unroll.options};
      LoopList loops = factor.loop.empty() ? LoopList{subject} : allNamed(factor.loop);
      if (loops.empty())
        draft.refuse(request, "unroll", {"the nest has no counted loop '" + factor.loop + "'"});
      for (LoopId loop : loops)
        mark(loop, single);
    }
  }

  void apply(const Request &request, const request::Permute &permute) {
    if (permute.order.empty()) {
      mark(subject, request);
      return;
    }
    LoopList loops = resolve(request, "permute", permute.order);
    auto reorder = [&](const Stmt &nest, const Checks &checks) {
      // Loops that are not named keep their places.
      Band band = bandFrom(nest);
      std::vector<size_t> places = depths(band, loops);
      llvm::sort(places);
      std::vector<size_t> order(places.back() + 1);
      std::iota(order.begin(), order.end(), 0);
      for (auto [place, depth] : llvm::zip(places, depths(band, loops)))
        order[place] = depth;
      return transform::permute(nest, order, checks);
    };
    if (!editBand(request, "permute", loops, permute.order, reorder))
      return;
    for (LoopId loop : loops)
      mark(loop, {request.location, {}, false, request::Permute{}});
  }

  void apply(const Request &request, const request::Tile &tile) {
    std::vector<std::string> names;
    std::vector<std::string> operands;
    for (const LoopFactor &size : tile.sizes) {
      names.push_back(size.loop);
      operands.push_back(llvm::formatv("{0}:{1}", size.loop, size.factor));
    }
    LoopList loops = resolve(request, "tile", names);
    auto stripMineAll = [&](Stmt nest, const Checks &checks) -> Checked<Stmt> {
      Band band = bandFrom(nest);
      if (checks.context.counters().size() + band.size() + loops.size() > limits::deepestLoops)
        return Objection{llvm::formatv("loops nest at most {0} deep", limits::deepestLoops)};
      for (auto [depth, size] : llvm::zip(depths(band, loops), tile.sizes))
        if (!llvm::isInt<32>(loopOf(band[depth]).step * size.factor))
          return Objection{"a tile would span more than 2^31 values of its counter"};
      for (auto [loop, size] : llvm::zip(loops, tile.sizes))
        nest = replace(nest, loop, [&](const Stmt &whole) {
          return transform::stripMine(whole, size.factor, draft.ids);
        });
      std::vector<size_t> tiles = depths(bandFrom(nest), loops);
      llvm::sort(tiles);
      return bringToFront(nest, tiles, checks);
    };
    if (editBand(request, "tile", loops, operands, stripMineAll))
      tiled = loops;
  }

  /// After a `tile`, it is the innermost tile that is to fit in shared memory.
  template <class Kind>
    requires llvm::is_one_of<Kind, request::Cache, request::Pipeline>::value
  void apply(const Request &request, const Kind & /*staging*/) {
    LoopId place = subject;
    walk({parts.nest}, [&](const Stmt &stmt) {
      if (stmt->is<For>() && llvm::is_contained(tiled, loopOf(stmt).id))
        place = loopOf(stmt).id;
    });
    mark(place, request);
  }

  void apply(const Request &request, const request::Collapse &collapse) {
    LoopList loops;
    if (!collapse.loops.empty()) {
      loops = resolve(request, "collapse", collapse.loops);
    } else {
      auto isDeepEnough = [&](const Band &path) {
        return path.size() == depthOf(path, subject) + collapse.depth;
      };
      Band path = pathTo(parts.nest, isDeepEnough);
      for (size_t depth = depthOf(path, subject); depth < path.size(); ++depth)
        loops.push_back(loopOf(path[depth]).id);
      if (loops.empty())
        draft.refuse(request, "collapse", {"the nest does not have that many counted loops"});
    }
    if (gather(request, "collapse", loops))
      mark(loops.front(),
           {request.location, {}, false, request::Collapse{{}, unsigned(loops.size())}});
  }

  void apply(const Request &request, const request::Gridify &gridify) {
    draft.gridifyLines.insert(request.location.line);
    Request parallel = request;
    parallel.what = gridify.clauses;
    if (gridify.axes.empty()) {
      mark(subject, parallel);
      mark(subject, {request.location, {}, false, request::Permute{}});
      return;
    }
    if (gridify.axes.front().front().empty()) {
      mark(subject, request);
      return;
    }
    request::Gridify shape;
    std::vector<std::string> names;
    for (const auto &axis : gridify.axes) {
      shape.axes.emplace_back(axis.size());
      for (const std::string &name : axis)
        names.push_back(allNamed(transform::tileName(name)).empty() ? name
                                                                    : transform::tileName(name));
    }
    LoopList loops = resolve(request, "gridify", names);
    for (LoopId loop : loops)
      mark(loop, parallel);
    if (gather(request, "gridify", loops))
      mark(loops.front(), {request.location, {}, false, shape});
  }

  /// Makes `loops` the start of a band, in this order.
  bool gather(const Request &request, llvm::StringRef what, const LoopList &loops) {
    return editBand(request, what, loops, {}, [&](const Stmt &nest, const Checks &checks) {
      return bringToFront(nest, depths(bandFrom(nest), loops), checks);
    });
  }

  static Checked<Stmt> bringToFront(const Stmt &nest, std::vector<size_t> order,
                                    const Checks &checks) {
    size_t deepest = *llvm::max_element(order);
    for (size_t depth = 0; depth < deepest; ++depth)
      if (!llvm::is_contained(order, depth))
        order.push_back(depth);
    return transform::permute(nest, order, checks);
  }

  Context around(const Band &path, size_t depth) const {
    Context inner = context;
    for (const Stmt &outer : llvm::ArrayRef(path).take_front(depth))
      inner = inner.inside(loopOf(outer));
    return inner;
  }

  using BandEdit = llvm::function_ref<Checked<Stmt>(const Stmt &, const Checks &)>;

  /// Makes one band of `loops` and those between them, and edits it; or changes nothing and says
  /// why.
  bool editBand(const Request &request, llvm::StringRef what, const LoopList &loops,
                std::vector<std::string> operands, BandEdit edit) {
    if (loops.empty())
      return false;
    Band path = pathTo(parts.nest, [&](const Band &above) {
      return llvm::all_of(loops, [&](LoopId loop) { return depthOf(above, loop) < above.size(); });
    });
    size_t top = *llvm::min_element(depths(path, loops));
    Context here = around(path, top);
    Checks checks{here, analysis::Asker::Directive, request.unchecked,
                  draft.options.mayReorderTerms};

    Checked<SplitNest> split =
        transform::makePerfect(path[top], loopOf(path.back()).id, checks, draft.ids);
    auto *pieces = std::get_if<SplitNest>(&split);
    Checked<Stmt> edited = pieces ? edit(pieces->nest, checks) : std::get<Objection>(split);
    if (const auto *objection = std::get_if<Objection>(&edited)) {
      draft.refuse(request, what, *objection);
      return false;
    }
    if (!pieces->before.empty() || !pieces->after.empty())
      draft.record(Author::Directive, path[top], "distribute", counterNames({path[top]}));
    if (!operands.empty())
      draft.record(Author::Directive, path[top], what.str(), std::move(operands));
    pieces->nest = std::get<Stmt>(edited);
    splice(loopOf(path[top]).id, *pieces);
    return true;
  }

  void splice(LoopId replaced, const SplitNest &pieces) {
    if (replaced == loopOf(parts.nest).id) {
      append(parts.before, pieces.before);
      parts.after.insert(parts.after.begin(), pieces.after.begin(), pieces.after.end());
      parts.nest = pieces.nest;
      return;
    }
    Block flat = pieces.before;
    flat.push_back(pieces.nest);
    append(flat, pieces.after);
    parts.nest = rewriteStmts({parts.nest}, [&](const Stmt &stmt) {
                   return stmt->is<For>() && loopOf(stmt).id == replaced ? flat : Block{stmt};
                 }).front();
  }

  /// The loops with these names that lie one within another.
  LoopList resolve(const Request &request, llvm::StringRef what,
                   const std::vector<std::string> &names) const {
    LoopList loops;
    auto holdsAll = [&](const Band &path) {
      loops.clear();
      for (const std::string &name : names) {
        auto found = llvm::find_if(path, [&](const Stmt &loop) {
          bool isNamed =
              name.empty() ? loopOf(loop).id == subject : loopOf(loop).counter->name == name;
          return isNamed && !llvm::is_contained(loops, loopOf(loop).id);
        });
        if (found == path.end())
          return false;
        loops.push_back(loopOf(*found).id);
      }
      return true;
    };
    if (!pathTo(parts.nest, holdsAll).empty())
      return loops;
    draft.refuse(request, what,
                 {"the loops that it names are not counted loops, one within another"});
    return {};
  }

  LoopList allNamed(const std::string &name) const {
    LoopList loops;
    walk({parts.nest}, [&](const Stmt &stmt) {
      if (stmt->is<For>() && loopOf(stmt).counter->name == name)
        loops.push_back(loopOf(stmt).id);
    });
    return loops;
  }

  static std::vector<size_t> depths(const Band &band, const LoopList &loops) {
    std::vector<size_t> found;
    for (LoopId loop : loops)
      found.push_back(depthOf(band, loop));
    return found;
  }

  static Stmt replace(const Stmt &root, LoopId id, llvm::function_ref<Stmt(const Stmt &)> change) {
    auto changeIfNamed = [&](const Stmt &stmt) {
      return Block{stmt->is<For>() && loopOf(stmt).id == id ? change(stmt) : stmt};
    };
    return rewriteStmts({root}, changeIfNamed).front();
  }

  void mark(LoopId id, const Request &request) {
    parts.nest = replace(parts.nest, id, [&](const Stmt &stmt) {
      return changeLoop(stmt, [&](For &loop) { loop.requests.push_back(request); });
    });
  }

  LoopId subject;
  LoopList tiled;
  std::deque<Request> waiting;
  const Context &context;
  Draft &draft;
};

bool asksToFuse(const Stmt &stmt) {
  return stmt->is<For>() && findRequest<request::Fuse>(loopOf(stmt));
}

/// A mark is a request that only marks its loop again, so a loop may be visited with both.
Block editNests(const Block &block, const Context &context, Draft &draft, std::set<LoopId> &done) {
  return context.map(block, [&](const Stmt &stmt, const Context &here) -> Block {
    const auto *loop = stmt->as<For>();
    if (!loop || loop->requests.empty() || !done.insert(loop->id).second)
      return {stmt};
    auto [pieces, nest, after] = NestEditor(stmt, here, draft).parts;
    pieces.push_back(nest);
    append(pieces, after);
    return editNests(pieces, here, draft, done);
  });
}

Block applyAll(Block block, const Context &context, Draft &draft, std::set<LoopId> &done) {
  block = editNests(block, context, draft, done);
  while (llvm::any_of(block, asksToFuse)) {
    for (const Stmt &loop : llvm::make_filter_range(block, asksToFuse))
      done.erase(loopOf(loop).id);
    block = editNests(fuseAsAsked(block, context, draft), context, draft, done);
  }
  return context.map(block, [&](const Stmt &stmt, const Context &here) -> Block {
    Context inside = stmt->is<For>() ? here.inside(loopOf(stmt)) : here;
    return {
        mapBlocks(stmt, [&](const Block &inner) { return applyAll(inner, inside, draft, done); })};
  });
}

} // namespace

Block applyDirectives(const Block &body, const Context &context, Draft &draft) {
  std::set<LoopId> done;
  Block edited = applyAll(reduceLastValues(body, context, draft), context, draft, done);
  return expandLoops(withoutCuts(edited), context, draft);
}

} // namespace hmppc::schedule
