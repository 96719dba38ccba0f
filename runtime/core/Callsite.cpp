#include "core/Callsite.h"

#include "core/CallRules.h"
#include "core/MemberRules.h"
#include "core/MirrorRules.h"
#include "core/Settings.h"
#include "core/TableRules.h"
#include "core/Views.h"
#include "porting/CallCheck.h"
#include "porting/Ledger.h"

#include <cstring>
#include <utility>

namespace hmpprt {
namespace {

/// What the `cond` and `device` clauses of a callsite, its codelet and its group come to.
struct Choice {
  bool isDeclined = false;
  std::optional<long> card;
};

/// Turns one callsite into the plan of its label's `call`.
class CallPlanner {
public:
  CallPlanner(Binding &binding, const hmpprt_directive &directive, bool isDeclined)
      : binding(binding), label(binding.label), codelet(binding.codelet), directive(directive),
        plan(label.call.plan), count(binding.arguments.size()), isDeclined(isDeclined) {}

  /// The only step that may release the lock.
  void prepare(Lock &lock, std::optional<long> card, void *const *actuals) {
    label.group.resolve();
    if (card && !isDeclined)
      label.group.card = card;
    isCardGiven = card.has_value();
    plan.position = directive.position;
    plan.placement = label.group.placement(&label);
    plan.codelet = &codelet;
    gatherClauses();
    label.values.assign(actuals, actuals + (codelet.bind ? codelet.formal_count : count));
    label.values.resize(count);
    if (codelet.bind)
      codelet.bind(label.values.data());
    label.extents.assign(count, UnknownExtent);
    plan.arguments.resize(count);
    for (std::size_t i = 0; i < count; ++i)
      if (!codelet.parameters[i].member)
        await(lock, i);
    if (binding.hasMembers)
      bindMembers(lock);
  }

  void planArguments() {
    // Sizes follow the scalars that the body will see, which may have been loaded earlier.
    for (std::size_t i = 0; i < count; ++i)
      if (!codelet.parameters[i].is_array && !isRowLength(i) && !binding.arguments[i]->holdsMembers)
        planScalar(i);
    if (codelet.describe)
      codelet.describe(label.values.data(), label.extents.data());
    if (binding.hasTables)
      tables.emplace(binding, directive, isDeclined || label.isInert);
    for (std::size_t i = 0; i < count; ++i) {
      if (isRowLength(i))
        planScalar(i);
      else if (codelet.parameters[i].is_array)
        planArray(i);
      if (tables && codelet.parameters[i].table)
        tables->complete(plan.arguments[i], i);
    }
    if (!codelet.code && !isDeclined) {
      borrowResidents();
      leaveMembersToHost(label, plan.position);
    }
    for (Mirror *mirror : label.usedMirrors)
      mirror->home = plan.placement;
    label.usedMirrors.clear();
  }

  void prepareOriginal(void *const *actuals) {
    if (tables)
      tables->attachAllRows(plan);
    warnOfHostScalars(actuals);
  }

private:
  /// A region that runs as written finds its scalars by name, perhaps in registers.
  void warnOfHostScalars(void *const *actuals) {
    if (codelet.original)
      return;
    for (int i = 0; i < codelet.formal_count; ++i) {
      Argument &argument = *binding.arguments[i];
      const std::vector<std::byte> &uploaded = plan.arguments[i].scalar;
      if (argument.parameter.is_array || argument.resident ||
          std::memcmp(actuals[i], uploaded.data(), uploaded.size()) == 0)
        continue;
      if (!std::exchange(argument.hasWarnedOfHostValue, true))
        warn(plan.position, text("the body runs on the host, so it reads the host's value of ",
                                 argument.subject, ", which is not the one last uploaded"));
    }
  }

  bool isRowLength(std::size_t index) const {
    return codelet.parameters[index].flags & HMPPRT_ROW_LENGTH;
  }

  void await(Lock &lock, std::size_t index) {
    const hmpprt_parameter &parameter = codelet.parameters[index];
    if (parameter.member && !parameter.is_array)
      scheduler().waitForHost(lock, at(label.values[index], firstBytes(parameter.element_bytes)),
                              /*isWrite=*/false);
    if (!parameter.is_array)
      awaitScalar(lock, *binding.arguments[index], label.clauses[index]);
    else if (parameter.uses & HMPPRT_GIVES_BOUNDS)
      awaitBounds(lock, index);
  }

  /// The members of a struct that is passed by value are those of the value that the body sees.
  void bindMembers(Lock &lock) {
    for (int i = 0; i < codelet.formal_count; ++i) {
      const Argument &formal = *binding.arguments[i];
      if (formal.holdsMembers && formal.isMirror(label.clauses[i]))
        stop(plan.position, text(formal.subject, " holds pointers, so it has no mirror; make "
                                                 "mirrors of its members"));
      if (formal.holdsMembers && !formal.parameter.is_array)
        planScalar(i);
    }
    label.memberValues.bind(codelet, label.values);
    for (std::size_t i = 0; i < count; ++i)
      if (codelet.parameters[i].member)
        await(lock, i);
  }

  bool selects(const hmpprt_selector &selector, std::size_t index) const {
    const Argument &argument = *binding.arguments[index];
    if (selector.scope == HMPPRT_SCOPE_RESIDENT)
      return argument.resident && Group::selects(selector, *argument.resident);
    return !argument.isHidden && names(selector, argument.parameter.name, index) &&
           Group::isInScope(selector, label, &label);
  }

  void gatherClauses() {
    label.clauses.assign(count, {directive.position});
    for (const auto &item : std::span(directive.arguments, directive.argument_count)) {
      const hmpprt_selector &selector = item.selector;
      bool isMatched =
          isWildcard(selector) || selector.scope != HMPPRT_SCOPE_OWN || namesMember(selector);
      for (std::size_t i = 0; i < count; ++i) {
        if (codelet.parameters[i].member)
          isMatched |= Group::isInScope(selector, label, &label) &&
                       addMemberClauses(label.clauses[i], item, *binding.arguments[i]);
        if (codelet.parameters[i].member || !selects(selector, i))
          continue;
        label.clauses[i].add(item, codelet.parameters[i].name, codelet.parameters[i].element_bytes);
        isMatched = true;
      }
      if (!isMatched)
        stop(directive.position, text(describe(codelet), " has no argument ", spell(selector)));
    }
  }

  /// A scalar is captured now, so the work that makes its value must be done.
  void awaitScalar(Lock &lock, Argument &argument, const Clauses &clauses) {
    Span span = firstBytes(argument.parameter.element_bytes);
    if (argument.parameter.variable)
      scheduler().waitForHost(lock, at(argument.parameter.variable, span), /*isWrite=*/false);
    if (isDeclined || label.isInert || !needsScalarFromBuffer(argument, clauses))
      return;
    std::shared_ptr<Slot> slot = argument.slot;
    std::vector<std::byte> value(span.size());
    ArgumentPlan scalar;
    argument.introduce(scalar, value.data());
    argument.reserve(scalar, plan.position, span);
    scalar.download(Move(span));
    scheduler().run(lock, {{plan.position, plan.placement, nullptr, {scalar}}, &label.owner});
    slot->state.scalar = std::move(value);
  }

  /// Footprints may rest on the host's copy only if that is what the call uploads.
  void awaitBounds(Lock &lock, std::size_t index) {
    const Argument &argument = *binding.arguments[index];
    const Clauses &clauses = label.clauses[index];
    std::byte *actual = *static_cast<std::byte **>(label.values[index]);
    if (!actual || clauses.statedAddress.value_or(actual) != actual || !clauses.section.empty() ||
        !argument.motionAt(clauses, false).isAutomatic() || findView(actual))
      return;
    scheduler().waitForHost(lock, at(actual, firstBytes(argument.parameter.element_bytes)),
                            /*isWrite=*/false);
    label.extents[index].is_current = 1;
  }

  void planScalar(std::size_t index) {
    Argument &argument = *binding.arguments[index];
    ArgumentPlan &scalar = plan.arguments[index];
    std::byte *actual = asBytes(label.values[index]);
    argument.introduce(scalar, nullptr);
    argument.rememberCall(label.clauses[index]);
    if (argument.rival && !isDeclined)
      checkRival(argument, label.clauses[index]);
    Span span = firstBytes(scalar.elementBytes);
    if (isDeclined || label.isInert) {
      scalar.scalar.assign(actual, actual + span.size());
      if (argument.resident && !argument.slot->contents.unstored().empty())
        warnOfStaleHost(argument, plan.position);
      return;
    }
    passScalar(scalar, argument, label.clauses[index], actual);
    if (settings().isChecking)
      checkScalar(binding, index, plan, actual);
    label.values[index] = scalar.scalar.data();
    // An array argument may point at a variable that the body reads by name.
    if (argument.resident || argument.parameter.member ||
        (scalar.isAutomatic && (argument.isHidden || !codelet.original ||
                                (argument.parameter.flags & HMPPRT_IN_PLACE)))) {
      scalar.host =
          argument.resident && !argument.isHidden ? asBytes(argument.parameter.variable) : actual;
      scalar.extent = span;
    }
  }

  void planArray(std::size_t index) {
    Argument &argument = *binding.arguments[index];
    ArgumentPlan &array = plan.arguments[index];
    Clauses &clauses = label.clauses[index];
    argument.slot->state.isTemporary |= (clauses.flags & HMPPRT_TEMPORARY) != 0;
    if (argument.slot->followsHost() && !argument.isMirror(clauses))
      overruleTransfers(argument, clauses);
    std::byte *actual = *static_cast<std::byte **>(label.values[index]);
    bool staysOnHost = isDeclined || (label.isInert && !argument.isMirror(clauses));
    argument.introduce(array, staysOnHost ? actual : clauses.statedAddress.value_or(actual));
    argument.rememberCall(clauses);
    if (argument.rival && !isDeclined)
      checkRival(argument, clauses);
    Extent extent(plan.position, argument.parameter, describeArray(index));
    Motion motion = argument.motionAt(clauses, directive.is_asynchronous);
    motion.stretch = stretchOf(directive);

    if (argument.isMirror(clauses)) {
      bool isRequired = !isDeclined && motion.upload == Motion::Upload::Never;
      Mirror *mirror = findMirror(array, argument, clauses, extent, isRequired);
      if (mirror || isRequired)
        argument.slot->state.latestAddress = array.host;
      if (mirror)
        return planMirror(array, argument, *mirror, clauses, extent, motion);
      if (isRequired)
        return;
    }
    if (label.isInert)
      passOnHost(array, extent);
    else if (isDeclined)
      decline(array, argument, clauses, extent);
    else
      passArray(array, argument, clauses, extent, motion);
  }

  const hmpprt_extent &describeArray(std::size_t index) {
    hmpprt_extent &extent = label.extents[index];
    const Resident *resident = binding.arguments[index]->resident;
    if (resident && extent.elements == HMPPRT_UNKNOWN_SIZE && !codelet.parameters[index].table) {
      hmpprt_extent declared;
      resident->describe(declared);
      extent.elements = declared.elements;
      extent.shape = declared.shape;
    }
    return extent;
  }

  void planMirror(ArgumentPlan &array, Argument &argument, Mirror &mirror, const Clauses &clauses,
                  const Extent &extent, Motion &motion) {
    if (isDeclined)
      return declineMirror(array, argument, mirror, clauses, extent);
    passMirror(array, argument, mirror, clauses, extent, motion);
    if (!isCardGiven && label.usedMirrors.empty())
      plan.placement.card = mirror.home.card;
    if (!plan.placement.codelet)
      plan.placement = mirror.home;
    label.usedMirrors.push_back(&mirror);
  }

  /// Nothing tells which residents a member that stays on the host uses.
  void borrowResidents() {
    for (Resident &resident : label.group.residents) {
      auto standsForIt = [&](const Argument *argument) { return argument->resident == &resident; };
      hmpprt_extent declared;
      std::byte *host = resident.describe(declared);
      if (!host || std::ranges::any_of(binding.arguments, standsForIt))
        continue;
      ArgumentPlan &array = plan.arguments.emplace_back();
      resident.borrowed.introduce(array, host);
      Clauses clauses = {plan.position};
      if (array.isTable) {
        clauses = withTableSize(resident.borrowed, clauses, declared, /*isLoad=*/false);
        clauses.statedBytes = clauses.inferredBytes;
      }
      Extent extent(plan.position, resident.asArray, declared);
      Motion motion;
      if (!resident.argument.slot->followsHost() && lendsBuffer(resident, host, extent))
        passArray(array, resident.borrowed, clauses, extent, motion);
      else
        decline(array, resident.borrowed, clauses, extent);
      if (array.isTable)
        attachRows(array, resident.borrowed);
    }
  }

  /// False if the member is to use the host's copy. Warns if a device would read zeros instead.
  bool lendsBuffer(Resident &resident, const std::byte *host, const Extent &extent) {
    Argument &argument = resident.argument;
    Slot &slot = *argument.slot;
    if (slot.contents.wasUploaded() || slot.state.isScalarInBuffer || !slot.state.scalar.empty())
      return true;
    if (slot.contents.owesAnything() ||
        argument.motionAt({plan.position}, false).upload != Motion::Upload::Never)
      return false;
    // Zeros must not be swapped into a constant, nor through a pointer that may not be valid yet.
    if (extent.declared && (argument.parameter.uses & HMPPRT_WRITTEN) &&
        host == asBytes(argument.parameter.variable)) {
      // The member may not use it, so a value that was discarded is no reason to stop.
      slot.state.exists = true;
      return true;
    }
    if (!std::exchange(argument.hasWarnedOfHostValue, true))
      warn(plan.position,
           text(describe(codelet), " stays on the host, so ", argument.subject,
                ", which was never loaded, starts from the host's values, not zero"));
    return false;
  }

  Binding &binding;
  Label &label;
  const hmpprt_codelet &codelet;
  const hmpprt_directive &directive;
  Plan &plan;
  const std::size_t count;
  const bool isDeclined;
  bool isCardGiven = false;
  std::optional<TableCall> tables;
};

/// Releases the lock, since the clauses are the user's code.
Choice choose(Lock &lock, const Binding &binding, const hmpprt_directive &directive,
              void *const *values) {
  const hmpprt_codelet &codelet = binding.codelet;
  auto *groupCondition = binding.label.group.condition;
  auto *groupDevice = binding.label.group.device;
  lock.unlock();
  if (directive.is_declined || (codelet.condition && !codelet.condition(values)) ||
      (groupCondition && !groupCondition()))
    return {true, std::nullopt};
  if (directive.has_device)
    return {false, directive.device};
  if (codelet.device)
    return {false, codelet.device(values)};
  return {false, groupDevice ? std::optional(groupDevice()) : std::nullopt};
}

/// Says why, if so, or stops if the settings forbid it.
bool mustRunOriginal(Label &label, bool isDeclined, const char *whyDeclined) {
  const Plan &plan = label.call.plan;
  const hmpprt_codelet &codelet = *plan.codelet;
  if (isDeclined) {
    if (settings().isLogging)
      log(plan.position, text(describe(codelet), ": ", whyDeclined ? whyDeclined : "cond is false",
                              "; fallback to the host"));
    return true;
  }
  if (!codelet.code) {
    if (settings().forbidsFallback)
      stop(plan.position, text(settings().fallbackBan(), ", but ", describe(codelet),
                               " stays on the host; the compiler's warning says why"));
    log(plan.position, text(describe(codelet), " has no device version; fallback to the host"));
    return true;
  }
  std::optional<std::string> reason = reasonForOriginal(plan);
  if (!reason)
    return false;
  std::string message = text(describe(codelet), ": ", *reason, "; fallback to the host");
  bool lacksSize = !std::ranges::all_of(plan.arguments, &ArgumentPlan::isSized);
  if (lacksSize && settings().forbidsFallback)
    stop(plan.position,
         text(settings().fallbackBan(), ", but in ", describe(codelet), " ", *reason));
  if (lacksSize && !std::exchange(label.hasWarnedOfSize, true))
    warn(plan.position, message);
  else
    log(plan.position, message);
  return true;
}

bool givesValue(const Plan &plan) {
  const hmpprt_codelet &codelet = *plan.codelet;
  auto isResult = [](const hmpprt_parameter &each) { return each.flags & HMPPRT_RESULT; };
  return (plan.result && codelet.result_bytes > 0) ||
         std::ranges::any_of(
             std::span(codelet.parameters, codelet.formal_count + codelet.hidden_count), isResult);
}

} // namespace

std::unique_ptr<hmpprt_host_run> call(Lock &lock, Binding &binding,
                                      const hmpprt_directive &directive, void *const *values,
                                      void *result) {
  Label &label = binding.label;
  Plan &plan = label.call.plan;
  Choice choice = choose(lock, binding, directive, values);
  hmpprt_host_run::Turn turn(label.turn);
  lock.lock();

  CallPlanner planner(binding, directive, choice.isDeclined);
  planner.prepare(lock, choice.card, values);
  planner.planArguments();
  plan.result = result;
  if (mustRunOriginal(label, choice.isDeclined, directive.reason)) {
    planner.prepareOriginal(values);
    if (settings().isChecking)
      ledger().forget(plan);
    return std::make_unique<hmpprt_host_run>(lock, std::exchange(plan, {}), label.owner,
                                             std::move(turn));
  }
  if (settings().isChecking) {
    auto compare = rehearseCall(lock, binding);
    planner.prepareOriginal(values);
    return std::make_unique<hmpprt_host_run>(lock, std::exchange(plan, {}), label.owner,
                                             std::move(turn), std::move(compare));
  }

  knownCopies().update(plan, stretchOf(directive));
  if (directive.is_asynchronous && !givesValue(plan)) {
    Submission submission = {std::exchange(plan, {}), &label.owner};
    scheduler().post(lock, {&submission, 1});
    return nullptr;
  }
  scheduler().run(lock, label.call);
  // The plan stays for its memory, but must not keep buffers alive.
  for (ArgumentPlan &argument : plan.arguments) {
    argument.buffer.reset();
    argument.sourceRows = argument.rows = nullptr;
  }
  scheduler().waitFor(lock, label.owner);
  return nullptr;
}

} // namespace hmpprt
