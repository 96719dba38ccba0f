#include "porting/CallCheck.h"

#include "core/Rows.h"
#include "porting/Findings.h"
#include "porting/Ledger.h"

#include <cstring>

namespace hmpprt {
namespace {

/// For each parameter, what it holds of its written span; and then the result.
using Results = std::vector<Bytes>;

std::string uploadOf(const Binding &binding, std::size_t index, Position position) {
  const hmpprt_codelet &codelet = binding.codelet;
  const Argument &argument = *binding.arguments[index];
  const std::string name = argument.parameter.name;
  const bool hasGroup = *codelet.group && *codelet.group != '(';
  std::string words = hasGroup ? text("<", codelet.group, "> ") : "";
  if (*codelet.label && !argument.resident)
    words += text(codelet.label, " ");
  words += "advancedload, ";
  if (argument.isMirror(binding.label.clauses[index]))
    return text(spellDirective(position, words + "data[...]"), ", with what is passed for '", name,
                "',");
  return spellDirective(position, text(words, "args[", argument.resident ? "::" : "", name, "]"));
}

hmpprt_shape shapeOf(const Label &label, std::size_t index) {
  const hmpprt_table *table = label.call.plan.codelet->parameters[index].table;
  if (!table)
    return label.extents[index].shape;
  hmpprt_shape shape = {table->rank};
  for (int dimension = 1; dimension < table->rank; ++dimension)
    if (const int length = table->lengths[dimension - 1]; length >= 0)
      shape.extents[dimension] = *static_cast<const long *>(label.values[length]);
  return shape;
}

/// Whether the original's results can be had, and are those that the device has to give.
bool outlastsCall(const hmpprt_codelet &codelet, std::size_t index) {
  const hmpprt_data *data = dataOf(codelet, index);
  // Old C's functions are of type `int`, whether they return one or not.
  if (isResultOf(codelet, index))
    return !data || data->stores;
  const hmpprt_parameter &parameter = codelet.parameters[index];
  const hmpprt_member *member = parameter.member;
  const bool isPassedByValue = member && member->kind == HMPPRT_MEMBER_INLINE &&
                               member->offset_count == 1 && member->formal >= 0 &&
                               !codelet.parameters[member->formal].is_array;
  // A procedure of Fortran has returned by the time that its own variables could be read.
  const bool isLocal = (parameter.flags & HMPPRT_RESULT) && !codelet.is_region;
  return !isPassedByValue && !isLocal && !(data && data->is_workspace);
}

class CallCheck {
public:
  explicit CallCheck(const Binding &binding)
      : binding(binding), codelet(binding.codelet), plan(binding.label.call.plan),
        count(plan.arguments.size()), tolerance(toleranceOf(codelet)) {
    for (std::size_t i = 0; i < count; ++i)
      shapes.push_back(shapeOf(binding.label, i));
  }

  void rehearse(Lock &lock) {
    for (const ArgumentPlan &argument : plan.arguments) {
      ledger().beginTransfers(plan, argument);
      if (argument.buffer)
        transfer(lock, argument.loading());
    }
    before = fetchResults(lock);
    onDevice = runDevice(lock);
    for (std::size_t i = 0; i < count; ++i)
      if (mayBeStale(plan.arguments[i]))
        checkFreshness(lock, i);
  }

  void compareWithOriginal(Lock &lock) {
    Results original = fetchResults(lock);
    if (plan.result)
      original.back().assign(asBytes(plan.result), asBytes(plan.result) + codelet.result_bytes);
    countCheckedCall(tolerance);
    for (std::size_t i = 0; i <= count; ++i) {
      if (!outlastsCall(codelet, i))
        continue;
      if (i < count && hasAliases(plan.arguments[i]))
        dropUntouched(original[i], i);
      auto inputOf = [&](std::size_t other) {
        return fetch(lock, plan.arguments[other], plan.arguments[other].read);
      };
      if (auto difference = compareResults(codelet, i, original[i], onDevice[i], inputOf))
        reportDifference(i, *difference);
    }
    for (std::size_t i = 0; i < count; ++i) {
      ledger().noteResults(plan, plan.arguments[i], before[i], original[i]);
      ledger().endTransfers(plan, plan.arguments[i]);
    }
  }

private:
  void transfer(Lock &lock, ArgumentPlan argument) const {
    scheduler().run(lock, {{plan.position, plan.placement, nullptr, {std::move(argument)}},
                           &binding.label.owner});
  }

  Bytes fetch(Lock &lock, const ArgumentPlan &argument, Span span) const {
    Bytes bytes(argument.buffer ? span.size() : 0);
    if (!bytes.empty())
      transfer(lock, argument.fetching(span, bytes.data()));
    return bytes;
  }

  Results fetchResults(Lock &lock) const {
    Results results;
    for (const ArgumentPlan &argument : plan.arguments)
      results.push_back(fetch(lock, argument, argument.written));
    results.emplace_back();
    return results;
  }

  /// Leaves the written spans as they were before the call.
  Results runDevice(Lock &lock) const {
    Bytes result(plan.result ? codelet.result_bytes : 0);
    Plan call = plan;
    call.result = plan.result ? result.data() : nullptr;
    for (ArgumentPlan &argument : call.arguments) {
      argument.uploads.clear();
      argument.downloads.clear();
      if (argument.buffer)
        argument.scalar.clear();
    }
    scheduler().run(lock, {std::move(call), &binding.label.owner});
    Results results = fetchResults(lock);
    results.back() = std::move(result);
    for (std::size_t i = 0; i < count; ++i)
      if (!before[i].empty())
        transfer(lock, plan.arguments[i].storing(plan.arguments[i].written, before[i].data()));
    return results;
  }

  /// Whether the original may write its elements under other names, which a device keeps apart.
  bool hasAliases(const ArgumentPlan &argument) const {
    return (argument.rows && argument.rows->isStated) ||
           std::ranges::any_of(plan.arguments, [&](const ArgumentPlan &other) {
             return &other != &argument && other.buffer &&
                    other.onHost(other.written).overlaps(argument.onHost(argument.written));
           });
  }

  /// Takes back the original's changes to the elements that the device has left alone.
  void dropUntouched(Bytes &original, std::size_t index) const {
    const std::size_t size = plan.arguments[index].elementBytes;
    for (std::size_t at = 0; at + size <= original.size(); at += size)
      if (std::memcmp(&onDevice[index][at], &before[index][at], size) == 0)
        std::memcpy(&original[at], &before[index][at], size);
  }

  bool mayBeStale(const ArgumentPlan &argument) const {
    return argument.buffer && !argument.isAutomatic && !argument.read.empty() &&
           argument.filled.empty() && !isReported(plan.position, text("stale ", argument.name));
  }

  /// A footprint only bounds what is read, so the device runs again with the host's values, to see
  /// whether they matter.
  void checkFreshness(Lock &lock, std::size_t index) {
    const ArgumentPlan &argument = plan.arguments[index];
    const Span span = argument.touched();
    const Bytes stale = fetch(lock, argument, span);
    const Bytes fresh = ledger().withMissedValues(argument, stale);
    const auto missed = compare(elementOf(codelet, index), fresh, stale, 0);
    if (!missed)
      return;
    transfer(lock, argument.storing(span, fresh.data()));
    Results mended = runDevice(lock);
    transfer(lock, argument.storing(span, stale.data()));

    // What the call leaves alone is no result of it.
    const long size = argument.elementBytes;
    const long start = argument.written.first - span.first;
    for (long at = 0; at + size <= std::ssize(mended[index]); at += size)
      if (std::memcmp(&mended[index][at], &fresh[start + at], size) == 0 &&
          std::memcmp(&onDevice[index][at], &stale[start + at], size) == 0)
        std::memcpy(&mended[index][at], &onDevice[index][at], size);
    // Atomic sums differ from run to run in any case.
    if (differs(mended, 0) && (differs(mended, tolerance) || !differs(runDevice(lock), 0)))
      reportStale(index, *missed);
  }

  bool differs(const Results &results, double share) const {
    for (std::size_t i = 0; i <= count; ++i)
      if (compare(elementOf(codelet, i), results[i], onDevice[i], share))
        return true;
    return false;
  }

  /// `span` is the one that was compared.
  std::string placeOf(std::size_t index, Span span, const Difference &difference) const {
    const ArgumentPlan &argument = plan.arguments[index];
    const bool isVariable =
        (codelet.parameters[index].flags & HMPPRT_RESULT) ||
        (shapes[index].rank <= 1 && argument.extent.size() == std::size_t(argument.elementBytes) &&
         codelet.parameters[index].variable);
    const long element =
        (span.first - argument.offset) / argument.elementBytes + difference.element;
    return (isVariable ? argument.name : spellElement(argument.name, shapes[index], element)) +
           difference.member;
  }

  void reportStale(std::size_t index, const Difference &missed) const {
    const ArgumentPlan &argument = plan.arguments[index];
    const Position newer = ledger().newerCall(argument, argument.touched().first +
                                                            missed.element * argument.elementBytes);
    reportError(plan.position, text("stale ", argument.name),
                text(describe(codelet), " reads stale data: ",
                     placeOf(index, argument.touched(), missed), " is ", missed.expected,
                     newer.file ? " in another buffer, but " : " on the host, but ", missed.found,
                     newer.file ? " in its own" : " on the device"));
    if (newer.file)
      return note(newer, "this call left it there; make the two arguments one buffer with 'map', "
                         "or with 'mirror' if the pointers change places");
    const Position latest = ledger().latestTransfer(argument);
    if (latest.file)
      note(latest, text("'", argument.name, "' last moved here"));
    note(plan.position, text(latest.file ? "" : text("'", argument.name, "' was never uploaded; "),
                             "add ", uploadOf(binding, index, plan.position), " before this line"));
  }

  void reportDifference(std::size_t index, const Difference &difference) const {
    const bool isResult = index == count;
    const std::string place = isResult ? "its value" + difference.member
                                       : placeOf(index, plan.arguments[index].written, difference);
    const std::string name = isResult ? "its value" : text("'", plan.arguments[index].name, "'");
    std::string message =
        text(describe(codelet), " gives another result: ", place, " is ", difference.found,
             " on the device, and ", difference.expected, " in the original");
    if (difference.share > 0)
      message += text(" (a scaled error of ", decimal(difference.share), "; the tolerance is ",
                      decimal(tolerance), ")");
    if (difference.count > 1)
      message += text("; ", difference.count, " elements differ");
    if (!reportError(plan.position, name, message) || !dataOf(codelet, index))
      return;

    const hmpprt_data &data = *dataOf(codelet, index);
    for (const Position *store = data.stores; store && store->file; ++store)
      note(*store, text(name, isResult ? " is returned here" : " is written here"));
    for (const Position *trusted = data.trusted_directives; trusted && trusted->file; ++trusted)
      note(*trusted, "this directive could not be proved; remove it if the iterations of its loop "
                     "depend on each other");
    if (!data.trusted_directives && difference.share > 0)
      note(plan.position, "a sum in another order, or a fused multiply-add, rounds differently: "
                          "build with --fp=strict to rule that out, or set HMPP_CHECK_TOLERANCE");
  }

  const Binding &binding;
  const hmpprt_codelet &codelet;
  const Plan plan;
  const std::size_t count;
  const double tolerance;
  std::vector<hmpprt_shape> shapes;
  Results before;
  Results onDevice;
};

} // namespace

std::function<void(Lock &)> rehearseCall(Lock &lock, const Binding &binding) {
  auto check = std::make_shared<CallCheck>(binding);
  check->rehearse(lock);
  return [check](Lock &held) { check->compareWithOriginal(held); };
}

void checkScalar(const Binding &binding, std::size_t index, const Plan &plan,
                 const std::byte *actual) {
  const Argument &argument = *binding.arguments[index];
  const Bytes &planned = plan.arguments[index].scalar;
  if (!plan.codelet->code || argument.slot->state.isScalarInBuffer || argument.holdsMembers)
    return;
  const auto missed =
      compare(elementOf(*plan.codelet, index), {actual, planned.size()}, planned, 0);
  if (missed && reportError(plan.position, text("stale ", argument.parameter.name),
                            text(describe(*plan.codelet), " reads stale data: ",
                                 argument.parameter.name, missed->member, " is ", missed->expected,
                                 " on the host, but ", missed->found, " on the device")))
    note(plan.position, text("add ", uploadOf(binding, index, plan.position), " before this line"));
}

} // namespace hmpprt
