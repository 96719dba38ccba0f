#include "hmppc/Analysis/Dependences.h"

#include "FirstPasses.h"
#include "Judge.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Print.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::analysis {

using namespace ir;
using Answer = Verdict::Answer;

namespace {

std::optional<BinaryOp> commutesAs(const Access &access) {
  return access.atomic ? access.atomic->commutesAs : std::nullopt;
}

/// The values that atomic updates capture show their order, which only a directive may waive.
bool commute(const Access &left, const Access &right, Asker asker) {
  return commutesAs(left) && commutesAs(left) == commutesAs(right) &&
         sameType(left.place->type, right.place->type) &&
         (asker == Asker::Directive || !(left.atomic->isCaptured || right.atomic->isCaptured));
}

bool isAlike(const Access &left, const Access &right) {
  return left.isWrite() == right.isWrite() && left.isCertain == right.isCertain &&
         left.run == right.run && left.statement == right.statement &&
         left.domain == right.domain && left.position.isKnown == right.position.isKnown &&
         left.position.subscripts == right.position.subscripts &&
         left.position.within == right.position.within &&
         (left.atomic || right.atomic ? commute(left, right, Asker::Planner) : true);
}

std::vector<Access> withoutRepeats(const std::vector<Access> &all) {
  std::vector<Access> distinct;
  std::map<std::pair<size_t, int64_t>, std::vector<size_t>> similar;
  for (const Access &access : all) {
    std::vector<size_t> &known = similar[{access.statement, access.position.offset.constant()}];
    if (llvm::any_of(known, [&](size_t number) { return isAlike(distinct[number], access); }))
      continue;
    known.push_back(distinct.size());
    distinct.push_back(access);
  }
  return distinct;
}

bool differInConstant(const Access &first, const Access &second) {
  return first.position.isKnown && second.position.isKnown &&
         llvm::any_of(llvm::zip(first.position.subscripts, second.position.subscripts),
                      [](const auto &both) {
                        const auto &[left, right] = both;
                        return left.isConstant() && right.isConstant() &&
                               left.constant() != right.constant();
                      });
}

/// `found = 1` gives the same result in any order. So does `*found = 1`, for which the planner has
/// better ways than to have all threads store there.
bool isFlag(const std::vector<Access> &accesses, Asker asker) {
  const Access &first = accesses.front();
  return llvm::all_of(accesses, [&](const Access &access) {
    bool mayBeShared =
        access.place->is<Reference>() || (asker == Asker::Directive && access.place->is<Index>());
    return access.isWrite() && mayBeShared && sameType(access.place->type, first.place->type) &&
           constantValue(access.storedValue) && sameExpr(access.storedValue, first.storedValue);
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
    /// No hazard arises where the loops at all of these depths are in one iteration.
    std::vector<size_t> depths = {0};
    bool movesWholeIterations = false; ///< So it keeps atomic updates whole.
    bool isAboutThreads = false; ///< What the threads of a block share is the user's to order.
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
  struct Object {
    const Access *firstWrite;
    std::optional<std::vector<Access>> accesses;
    bool isDistinct = false; ///< No two of the accesses are alike.
    std::map<std::pair<const Access *, const Access *>, isl::set> meetings;
  };

  /// Whether all accesses have one subscript such as `i`, which settles the matter without isl.
  bool meetOnlyInOneIteration(llvm::ArrayRef<const Access *> accesses, size_t depth) const {
    if (!llvm::all_of(accesses, [](const Access *access) { return access->position.isKnown; }))
      return false;
    Polynomial counter = Polynomial::atom(reference(loopAt(depth).counter));
    return llvm::any_of(llvm::enumerate(accesses.front()->position.subscripts), [&](auto entry) {
      return (entry.value() - counter).isConstant() &&
             llvm::all_of(accesses.drop_front(), [&](const Access *other) {
               const std::vector<Polynomial> &subscripts = other->position.subscripts;
               return entry.index() < subscripts.size() &&
                      subscripts[entry.index()] == entry.value();
             });
    });
  }

  bool isSettled(llvm::ArrayRef<const Access *> accesses, const Question &question) const {
    return llvm::all_of(question.depths,
                        [&](size_t depth) { return meetOnlyInOneIteration(accesses, depth); });
  }

  void askOf(Object &object, const Question &question, Verdict &verdict) {
    if (question.isAboutThreads && object.firstWrite->object->isPerBlock)
      return;
    if (!object.accesses)
      object.accesses = model.comparableAccesses(object.firstWrite->object);
    std::vector<Access> &accesses = *object.accesses;
    if (isFlag(accesses, question.asker) ||
        isSettled(llvm::to_vector(llvm::make_pointer_range(accesses)), question))
      return;
    if (!std::exchange(object.isDistinct, true))
      accesses = withoutRepeats(accesses);
    for (const Access &earlier : accesses) {
      for (const Access &later : accesses) {
        if ((!earlier.isWrite() && !later.isWrite()) || differInConstant(earlier, later) ||
            isSettled({&earlier, &later}, question) ||
            (question.movesWholeIterations && commute(earlier, later, question.asker)))
          continue;
        Answer answer = askOf(object, earlier, later, question);
        if (answer != Answer::Safe)
          verdict = {answer, conflictOf(earlier, later)};
        if (verdict.stops(question.asker))
          return;
      }
    }
  }

  Answer askOf(Object &object, const Access &earlier, const Access &later,
               const Question &question) {
    isl::set hazard = question.hazard(earlier, later);
    if (hazard.is_empty())
      return Answer::Safe;
    isl::set &meeting = object.meetings[{&earlier, &later}];
    if (meeting.is_null())
      meeting = model.touchSameLocation(earlier, later)
                    .intersect(model.domain(earlier, Side::First))
                    .intersect(model.domain(later, Side::Second));
    isl::set conflicts = meeting.intersect(hazard);
    if (conflicts.is_empty())
      return Answer::Safe;
    Judge judge(model, earlier, later, hazard, conflicts);
    return question.asker == Asker::Planner ? judge.forPlanner()
                                            : judge.forDirective(loopAt(question.depths.front()));
  }

  std::vector<Object> objects;
};

Dependences::Dependences(const Stmt &loop, const Context &context, const VariableSet &ignored)
    : solver(std::make_unique<Solver>(withFirstPasses(loop), context, ignored)) {}

Dependences::~Dependences() = default;

Verdict Dependences::independence(size_t depth, const std::vector<size_t> &agreeing, Asker asker) {
  solver->model.sets.resetQuota();
  isl::set hazard = solver->model.isLater(solver->loopAt(depth));
  for (size_t outer : agreeing)
    hazard = hazard.intersect(solver->model.isSame(solver->loopAt(outer)));
  return solver->ask(
      {asker, [&](const Access &, const Access &) { return hazard; }, {depth}, true, true});
}

Verdict Dependences::reordering(const std::vector<size_t> &order, Asker asker) {
  solver->model.sets.resetQuota();
  std::vector<size_t> written = order;
  llvm::sort(written);
  isl::set hazard = solver->isLaterIn(written, false).intersect(solver->isLaterIn(order, true));
  return solver->ask(
      {asker, [&](const Access &, const Access &) { return hazard; }, written, true});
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

Verdict Dependences::wavefront(const std::vector<int64_t> &weights) {
  AccessModel &model = solver->model;
  model.sets.resetQuota();
  Polynomial front;
  std::vector<size_t> written;
  for (auto [depth, weight] : llvm::enumerate(weights)) {
    front = front + Polynomial::atom(reference(solver->loopAt(depth).counter)) * weight;
    written.push_back(depth);
  }
  isl::set hazard = model.sets.value(front, Side::Second)
                        .le_set(model.sets.value(front, Side::First))
                        .intersect(solver->isLaterIn(written, false));
  return solver->ask(
      {Asker::Planner, [&](const Access &, const Access &) { return hazard; }, written});
}

Verdict Dependences::cutting(size_t position, Asker asker) {
  AccessModel &model = solver->model;
  auto hazard = [&](const Access &earlier, const Access &later) {
    bool crossesBack = earlier.statement >= position && later.statement < position;
    return crossesBack ? model.isLater(solver->loopAt(0)) : model.sets.nothing();
  };
  return solver->ask({asker, hazard});
}

Verdict Dependences::separation(size_t position) {
  AccessModel &model = solver->model;
  auto hazard = [&](const Access &earlier, const Access &later) {
    bool crosses = (earlier.statement < position) != (later.statement < position);
    return crosses ? model.isLater(solver->loopAt(0)) : model.sets.nothing();
  };
  return solver->ask({Asker::Planner, hazard});
}

std::string describe(const Conflict &conflict) {
  auto verb = [](bool writes) { return writes ? "written" : "read"; };
  return llvm::formatv("'{0}' is {1} after '{2}' is {3}", toString(conflict.later),
                       verb(conflict.laterWrites), toString(conflict.earlier),
                       verb(conflict.earlierWrites));
}

} // namespace hmppc::analysis
