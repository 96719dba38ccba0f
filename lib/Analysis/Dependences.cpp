#include "hmppc/Analysis/Dependences.h"

#include "AccessModel.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Print.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::analysis {

using namespace ir;
using Answer = Verdict::Answer;

namespace {

bool isAlike(const Access &left, const Access &right) {
  return left.isWrite() == right.isWrite() && left.isCertain == right.isCertain &&
         left.run == right.run && left.statement == right.statement &&
         left.domain == right.domain && left.position.isKnown == right.position.isKnown &&
         left.position.subscripts == right.position.subscripts &&
         left.position.within == right.position.within;
}

/// `found = 1` gives the same result in any order.
bool isFlag(const std::vector<Access> &accesses) {
  const Access &first = accesses.front();
  return llvm::all_of(accesses, [&](const Access &access) {
    return access.isWrite() && access.place->is<Reference>() && constantValue(access.storedValue) &&
           sameExpr(access.storedValue, first.storedValue);
  });
}

Conflict conflictOf(const Access &earlier, const Access &later) {
  return {earlier.place, earlier.isWrite(), later.place, later.isWrite()};
}

} // namespace

class Dependences::Solver {
public:
  struct Question {
    Asker asker;
    /// For two accesses, the iterations in which the rewrite would have them change places.
    llvm::function_ref<isl::set(const Access &earlier, const Access &later)> hazard;
    size_t depth = 0;               ///< Of the loop that it is about.
    bool needsTwoIterations = true; ///< No hazard arises within one iteration of that loop.
  };

  Solver(const Stmt &loop, const Context &context, const VariableSet &ignored)
      : band(bandFrom(loop)), model({loop}, context) {
    VariableSet seen = ignored;
    for (const Access &access : model.list.accesses)
      if (access.isWrite() && seen.insert(access.object).second)
        objects.push_back({&access});
  }

  Verdict ask(const Question &question) {
    Verdict verdict;
    for (Object &object : objects) {
      try {
        model.sets.resetQuota();
        askOf(object, question, verdict);
      } catch (const isl::exception &) {
        verdict = {Answer::TooComplex, conflictOf(*object.firstWrite, *object.firstWrite)};
      }
      if (verdict.stops(question.asker))
        break;
    }
    return verdict;
  }

  const For &loopAt(size_t depth) const { return loopOf(band[depth]); }

  /// Where the second side comes later when the loops nest in `order`.
  isl::set isLaterIn(llvm::ArrayRef<size_t> order, bool reversed) {
    if (order.empty())
      return model.sets.nothing();
    const For &loop = loopAt(order.front());
    isl::set decidedHere = reversed ? model.isEarlier(loop) : model.isLater(loop);
    return decidedHere.unite(model.isSame(loop).intersect(isLaterIn(order.drop_front(), reversed)));
  }

  Band band;
  AccessModel model;

private:
  struct Pair {
    const Access &earlier;
    const Access &later;
    std::optional<isl::set> meeting;
  };

  struct Object {
    const Access *firstWrite;
    std::vector<Access> accesses;
    std::optional<std::vector<Pair>> pairs;
  };

  void findPairs(Object &object) {
    std::vector<Access> all = model.comparableAccesses(object.firstWrite->object);
    object.pairs.emplace();
    if (isFlag(all))
      return;
    for (const Access &access : all)
      if (llvm::none_of(object.accesses,
                        [&](const Access &known) { return isAlike(known, access); }))
        object.accesses.push_back(access);
    for (const Access &earlier : object.accesses)
      for (const Access &later : object.accesses)
        if (earlier.isWrite() || later.isWrite())
          object.pairs->push_back({earlier, later});
  }

  /// Most pairs have a subscript such as `i` against `i`, which settles the matter without isl.
  bool meetsOnlyInOneIteration(const Pair &pair, const For &loop) const {
    const Position &first = pair.earlier.position;
    const Position &second = pair.later.position;
    Polynomial counter = Polynomial::atom(reference(loop.counter));
    return first.isKnown && second.isKnown &&
           llvm::any_of(llvm::zip(first.subscripts, second.subscripts), [&](const auto &both) {
             const auto &[left, right] = both;
             return left == right && (left - counter).isConstant();
           });
  }

  void askOf(Object &object, const Question &question, Verdict &verdict) {
    if (!object.pairs)
      findPairs(object);
    for (Pair &pair : *object.pairs) {
      if (question.needsTwoIterations && meetsOnlyInOneIteration(pair, loopAt(question.depth)))
        continue;
      isl::set hazard = question.hazard(pair.earlier, pair.later);
      if (hazard.is_empty())
        continue;
      if (!pair.meeting)
        pair.meeting = model.touchSameLocation(pair.earlier, pair.later)
                           .intersect(model.domain(pair.earlier, Side::First))
                           .intersect(model.domain(pair.later, Side::Second));
      isl::set conflicts = pair.meeting->intersect(hazard);
      if (conflicts.is_empty())
        continue;
      bool needsProof = question.asker == Asker::Planner;
      Answer answer = needsProof ? Answer::Unknown : judge(pair, conflicts, question.depth);
      if (answer == Answer::Safe)
        continue;
      verdict = {answer, conflictOf(pair.earlier, pair.later)};
      if (verdict.stops(question.asker))
        return;
    }
  }

  /// A conflict is certain if it arises whenever the loops are long. One that depends on the
  /// parameters is tested for at the start, and one that depends on the data is unknown.
  Answer judge(const Pair &pair, const isl::set &conflicts, size_t depth) {
    const Access &earlier = pair.earlier;
    const Access &later = pair.later;
    bool isLocated = earlier.position.isKnown && later.position.isKnown;
    if (!earlier.isCertain || !later.isCertain || !isLocated || !model.isExact(conflicts)) {
      // Whatever the data, iterations that all reach for the same places cannot be independent.
      // Nor can those that share a work array, which the user may have taken to be private.
      bool isLocal = !model.context.pointsTo().isParameter(earlier.object);
      bool collides = isLocated
                          ? staysPut(earlier, depth, isLocal) && staysPut(later, depth, isLocal)
                          : isLocal;
      return collides || !model.context.trustsDirectives() ? Answer::Violated : Answer::Unknown;
    }
    model.context.noteWrongDirective();
    isl::set realistic =
        model.realisticInvariants(earlier).intersect(model.realisticInvariants(later));
    if (realistic.is_subset(model.invariantsOf(conflicts)) || !model.context.mayAssume())
      return Answer::Violated;
    Expr condition = model.conditionAgainst(conflicts, realistic, model.sets.everything());
    if (!condition)
      return model.restsOnParameters(conflicts) ? Answer::Violated : Answer::Unknown;
    model.context.assume(condition);
    return Answer::Safe;
  }

  /// Whether the access reaches the same places in each iteration of the loop at `depth`.
  bool staysPut(const Access &access, size_t depth, bool unknownsStay) const {
    VariableSet moving = unknownsStay ? VariableSet() : model.list.unknowns;
    moving.insert(loopAt(depth).counter);
    auto moves = [&](const Expr &expr) {
      return llvm::any_of(freeVariables(expr),
                          [&](const Variable &used) { return moving.contains(used); });
    };
    for (const For &loop : access.headers)
      if (moves(loop.begin) && (moves(loop.end) || std::abs(loop.step) != 1))
        moving.insert(loop.counter);
    auto partMoves = [&](const Polynomial &part) { return moves(part.toExpr(longType())); };
    return !partMoves(access.position.offset) && llvm::none_of(access.position.within, partMoves);
  }

  std::vector<Object> objects;
};

Dependences::Dependences(const Stmt &loop, const Context &context, const VariableSet &ignored)
    : solver(std::make_unique<Solver>(loop, context, ignored)) {}

Dependences::~Dependences() = default;

Verdict Dependences::independence(size_t depth, const std::vector<size_t> &agreeing, Asker asker) {
  solver->model.sets.resetQuota();
  isl::set hazard = solver->model.isLater(solver->loopAt(depth));
  for (size_t outer : agreeing)
    hazard = hazard.intersect(solver->model.isSame(solver->loopAt(outer)));
  return solver->ask({asker, [&](const Access &, const Access &) { return hazard; }, depth});
}

Verdict Dependences::reordering(const std::vector<size_t> &order, Asker asker) {
  solver->model.sets.resetQuota();
  std::vector<size_t> written = order;
  llvm::sort(written);
  isl::set hazard = solver->isLaterIn(written, false).intersect(solver->isLaterIn(order, true));
  return solver->ask({asker, [&](const Access &, const Access &) { return hazard; }, 0, false});
}

Verdict Dependences::jamming(int64_t factor, Asker asker) {
  AccessModel &model = solver->model;
  model.sets.resetQuota();
  const For &loop = solver->loopAt(0);
  Expr counter = reference(loop.counter);
  isl::pw_aff beyondGroup = model.sets.value(add(counter, factor * loop.step), Side::First);
  isl::pw_aff second = model.sets.value(counter, Side::Second);
  isl::set inGroup = loop.step > 0 ? second.lt_set(beyondGroup) : second.gt_set(beyondGroup);
  inGroup = inGroup.intersect(model.isLater(loop));
  auto hazard = [&](const Access &earlier, const Access &later) {
    return inGroup.intersect(model.secondRunsFirst(earlier, later, 1, later.run < earlier.run));
  };
  return solver->ask({asker, hazard});
}

Verdict Dependences::cutting(size_t position, Asker asker) {
  AccessModel &model = solver->model;
  auto hazard = [&](const Access &earlier, const Access &later) {
    bool crossesBack = earlier.statement >= position && later.statement < position;
    return crossesBack ? model.isLater(solver->loopAt(0)) : model.sets.nothing();
  };
  return solver->ask({asker, hazard});
}

std::string describe(const Conflict &conflict) {
  auto verb = [](bool writes) { return writes ? "written" : "read"; };
  return llvm::formatv("'{0}' is {1} after '{2}' is {3}", toString(conflict.later),
                       verb(conflict.laterWrites), toString(conflict.earlier),
                       verb(conflict.earlierWrites));
}

} // namespace hmppc::analysis
