#include "MistakesBuffers.h"

namespace hmppc::frontend {
namespace {

using directive::HostKind;
using directive::Io;
using directive::Transfer;

/// The first step of `body` of this kind on an array that `selects` accepts.
const Step *findAccess(const Flow &body, Step::Kind kind,
                       llvm::function_ref<bool(const Step &)> selects) {
  auto found = llvm::find_if(body.steps,
                             [&](const Step &step) { return step.kind == kind && selects(step); });
  return found == body.steps.end() ? nullptr : &*found;
}

} // namespace

Buffers::Buffers(const HostProgram &program, const TokenLog &log, const Outline &outline)
    : program(program) {
  for (const Label &label : program.labels)
    if (label.isDefinedHere())
      bodies[&label] = flowOfCodelet(label, log, outline);
}

const Flow *Buffers::bodyOf(const Label &label) const {
  auto found = bodies.find(&label);
  return found == bodies.end() ? nullptr : &found->second;
}

std::vector<Operand> Buffers::operandsOf(const Step &step) const {
  return step.action ? operandsOf(*step.action, step.actuals) : std::vector<Operand>();
}

std::vector<Operand> Buffers::operandsOf(const Action &callsite,
                                         llvm::ArrayRef<NamedArray> actuals) const {
  std::vector<Operand> operands;
  if (!callsite.is(HostKind::Callsite) || !callsite.label)
    return operands;
  const Label &label = *callsite.label;
  const Flow *body = bodyOf(label);

  for (const Resident &resident : program.residents) {
    if (!body || resident.group != label.group)
      continue;
    auto isResident = [&](const Step &step) {
      return step.array.name == resident.parameter.name && (label.region || !step.formal);
    };
    const Step *read = findAccess(*body, Step::Kind::Read, isResident);
    const Step *write = findAccess(*body, Step::Kind::Write, isResident);
    if (read || write)
      operands.push_back({.resident = &resident,
                          .name = "::" + resident.parameter.name,
                          .host = (read ? read : write)->array,
                          .isRead = read != nullptr,
                          .isWritten = write != nullptr});
  }

  for (unsigned index = 0; index < label.properties.size(); ++index) {
    const Parameter &formal = label.signature.formals[index];
    auto isSameVariable = [&](const Operand &other) { return other.name == "::" + formal.name; };
    if (!formal.isArray || formal.holdsPointers ||
        (label.region && llvm::any_of(operands, isSameVariable)))
      continue;
    directive::ArgumentProperties properties = label.properties[index];
    for (const Argument &argument : callsite.arguments)
      if (argument.is(label, index))
        properties.add(argument.properties);

    Operand operand{.formal = {&label, index},
                    .name = formal.name,
                    .host = index < actuals.size() ? actuals[index] : NamedArray(),
                    .io = properties.io,
                    .isMirror = properties.isMirror.value_or(false)};
    Transfer transfer = properties.transfer.value_or(
        operand.isMirror ? Transfer::Manual : program.transferOf(operand.formal));
    bool isAutomatic = transfer != Transfer::Manual && !properties.isNoUpdate.value_or(false);
    operand.mayUpload = isAutomatic && !properties.isPreloaded.value_or(false);
    operand.mayDownload =
        isAutomatic && !label.isAsynchronous && !callsite.directive().isAsynchronous;
    auto isFormal = [&](const Step &step) { return step.formal == index; };
    if (body) {
      operand.isRead = findAccess(*body, Step::Kind::Read, isFormal);
      operand.isWritten = findAccess(*body, Step::Kind::Write, isFormal);
    } else {
      operand.isRead = operand.io != Io::Out && operand.io != Io::None;
      operand.isWritten = operand.io == Io::Out || operand.io == Io::InOut;
    }
    operands.push_back(std::move(operand));
  }
  return operands;
}

bool Buffers::mayShare(const Operand &first, const Operand &second) const {
  if (first.resident || second.resident)
    return first.resident == second.resident;
  return (first.isMirror && second.isMirror) ||
         llvm::is_contained(program.sharersOf(first.formal), second.formal);
}

bool Buffers::names(const Argument &argument, const Operand &operand) const {
  if (operand.resident)
    return argument.resident == operand.resident;
  return llvm::any_of(program.sharersOf(operand.formal), [&](const Formal &sharer) {
    return argument.is(*sharer.label, sharer.index);
  });
}

bool Buffers::isMirror(const Argument &argument) const {
  return argument.data || argument.properties.isMirror.value_or(false) ||
         (argument.label && argument.label->properties[*argument.formal].isMirror.value_or(false));
}

bool Buffers::mayMove(const Action &transfer, const Operand &operand) const {
  const std::string &group =
      operand.resident ? operand.resident->group : operand.formal.label->group;
  // A member of the group that is out of sight may share the buffer.
  if (!transfer.label && !transfer.directive().label.text.empty() &&
      (operand.isMirror || (!group.empty() && transfer.group == group)))
    return true;
  return llvm::any_of(transfer.arguments, [&](const Argument &argument) {
    return isMoved(argument) &&
           (names(argument, operand) || (operand.isMirror && isMirror(argument)));
  });
}

bool Buffers::drops(const Action &action, const Operand &operand) const {
  if ((!action.is(HostKind::Release) && !action.is(HostKind::Free)) || action.directive().condition)
    return false;
  if (operand.isMirror || !action.arguments.empty())
    return mayMove(action, operand);
  if (operand.resident)
    return action.isForWholeGroup() && action.group == operand.resident->group;
  return action.label == operand.formal.label ||
         (action.isForWholeGroup() && action.group == operand.formal.label->group);
}

bool Buffers::isConfinedToFile(const Operand &operand) const {
  return !operand.resident && !operand.isMirror && operand.formal.label->group.empty() &&
         operand.formal.label->isConfinedToFile();
}

} // namespace hmppc::frontend
