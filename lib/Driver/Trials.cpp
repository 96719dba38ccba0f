#include "Trials.h"

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Loops.h"

#include <llvm/Support/FormatVariadic.h>

namespace hmppc::driver {

using namespace ir;
using llvm::StringRef;

namespace {

constexpr double typicalTrips = 1000;
constexpr double fewestIterations = 64;
/// About how much slower one thread of a GPU is than one of a CPU.
constexpr double costOfSerialWork = 20;

/// In iterations of innermost loops.
struct Work {
  double parallel = 0;
  double serial = 0;
};

void addWork(const Block &block, const schedule::Schedule &schedule, double repeats, bool isInNest,
             Work &work) {
  for (const Stmt &stmt : block) {
    const bool isParallel = isInNest || schedule.nestAt(stmt);
    double trips = stmt->is<While>() ? typicalTrips : 1;
    if (stmt->is<For>())
      trips = constantTripCount(loopOf(stmt)).value_or(typicalTrips);
    const bool choosesNest = stmt->is<If>() && schedule.holdsNest(stmt);
    forEachBlock(stmt, [&](const Block &inner) {
      auto holdsNest = [&](const Stmt &each) { return schedule.holdsNest(each); };
      // The other branch is the version for sizes that are too small.
      if (choosesNest && llvm::none_of(inner, holdsNest))
        return;
      if ((stmt->is<For>() || stmt->is<While>()) && !contains<For, While>(inner))
        (isParallel ? work.parallel : work.serial) += repeats * trips;
      addWork(inner, schedule, repeats * trips, isParallel, work);
    });
  }
}

size_t loopDepthOf(const Block &block) {
  size_t deepest = 0;
  for (const Stmt &stmt : block)
    forEachBlock(stmt, [&](const Block &inner) {
      deepest = std::max(deepest, loopDepthOf(inner) + (stmt->is<For>() || stmt->is<While>()));
    });
  return deepest;
}

/// Whether it has no more loops around any statement than some access has counters, and calls
/// nothing.
bool doesLittlePerElement(const Block &body) {
  analysis::VariableSet counters;
  size_t rank = 1;
  walk(body, [&](const Stmt &stmt) {
    if (stmt->is<For>())
      counters.insert(loopOf(stmt).counter);
  });
  bool calls = false;
  walkExprs(body, [&](const Expr &expr) {
    calls |= expr->is<MathCall>() || expr->is<Call>();
    if (expr->is<Index>())
      rank = std::max<size_t>(rank, llvm::count_if(freeVariables(expr), [&](const Variable &each) {
                                return counters.contains(each);
                              }));
  });
  return !calls && !contains<While>(body) && loopDepthOf(body) <= rank;
}

bool readsMemory(const Block &body) {
  bool reads = false;
  walk(body, [&](const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    forEachOperand(stmt, [&](const Expr &operand) {
      reads |= (!store || operand != store->place) && analysis::readsThroughPointer(operand);
    });
  });
  return reads;
}

Verdict judge(const Account &account) {
  if (account.refusal)
    return {Verdict::Kind::Refused, {{account.refusal->location, account.refusal->reason}}};
  const auto &[target, code] = *account.schedules.begin();
  Verdict verdict{Verdict::Kind::Worthwhile, {}, doesLittlePerElement(code.body)};
  for (const Remark &remark : account.remarks)
    if (StringRef text = remark.text;
        text.consume_front(nameOf(target)) && text.consume_front(": ") &&
        text.contains(" runs in order: ") && !text.contains("otherwise runs"))
      verdict.obstacles.push_back({remark.location, text.str()});

  Work work;
  addWork(code.body, code.schedule, 1, false, work);
  if (work.parallel + work.serial < fewestIterations)
    verdict.kind = Verdict::Kind::TooShort;
  else if (work.parallel < costOfSerialWork * work.serial)
    verdict.kind = Verdict::Kind::Serial;
  else if (verdict.isBoundByTransfers && !readsMemory(code.body))
    verdict.kind = Verdict::Kind::OnlyFills;
  return verdict;
}

} // namespace

std::pair<size_t, FixIt> fixFor(const Insertion &insertion, StringRef source) {
  const frontend::Spot &spot = insertion.spot;
  const std::string end = source.split('\n').first.ends_with("\r") ? "\r\n" : "\n";
  StringRef before = source.take_front(spot.offset).take_back(spot.insertion.column - 1);
  before.consume_front("\xEF\xBB\xBF");
  FixIt fix{spot.insertion, insertion.directive + end};
  const bool continuesLine =
      source.take_front(spot.offset).rtrim(" \t").rtrim("\r\n").ends_with("\\");
  if (before.trim().empty() && !continuesLine) {
    fix.location.column -= before.size();
    return {spot.offset - before.size(), fix};
  }
  fix.text = end + fix.text + before.take_front(before.find_first_not_of(" \t")).str() + "  ";
  return {spot.offset, fix};
}

std::string withInsertions(StringRef source, std::vector<Insertion> insertions,
                           bool keepsPositions) {
  std::ranges::sort(insertions, std::greater(),
                    [](const Insertion &each) { return each.spot.offset; });
  std::string text = source.str();
  for (const Insertion &insertion : insertions) {
    const auto [offset, fix] = fixFor(insertion, source);
    const Location &place = insertion.spot.insertion;
    if (keepsPositions)
      text.insert(insertion.spot.offset,
                  llvm::formatv("\n{0}\n#line {1}\n{2}", insertion.directive, place.line,
                                std::string(place.column - 1, ' ')));
    else
      text.insert(offset, fix.text);
  }
  return text;
}

std::map<std::string, Verdict> tryOut(llvm::ArrayRef<Proposal> proposals, const Source &source,
                                      StringRef text, Session &session) {
  if (proposals.empty())
    return {};
  std::vector<Insertion> insertions;
  for (const Proposal &proposal : proposals)
    llvm::append_range(insertions, proposal.insertions);
  Source edited = source;
  edited.standIn = session.system.temporary("trial");
  if (!session.system.write(edited.standIn, withInsertions(text, insertions, true)))
    return {};

  Diagnostics muted(llvm::nulls(), {.keepsRemarks = true});
  Session trial = session.reportingTo(muted);
  std::map<std::string, Verdict> verdicts;
  if (const std::optional<Translation> translation = translate(edited, trial)) {
    for (const Account &account : translation->accounts)
      if (account.refusal || !account.schedules.empty())
        verdicts[account.label] = judge(account);
    return verdicts;
  }
  // One mistake spoils the whole file, so it is found by halves.
  if (proposals.size() == 1) {
    Verdict refused{Verdict::Kind::Refused, muted.takeRemarks()};
    for (Remark &error : refused.obstacles)
      error.location = proposals.front().insertions.front().spot.location;
    return {{proposals.front().label, refused}};
  }
  verdicts = tryOut(proposals.take_front(proposals.size() / 2), source, text, session);
  verdicts.merge(tryOut(proposals.drop_front(proposals.size() / 2), source, text, session));
  return verdicts;
}

} // namespace hmppc::driver
