#include "Mistakes.h"

#include "Binding.h"
#include "MistakesBuffers.h"

#include <set>

namespace hmppc::frontend {
namespace {

using directive::HostKind;
using directive::Io;
using Kind = Step::Kind;

bool is(const Step &step, HostKind kind) {
  return step.action && step.action->is(kind);
}

/// The name in `a`, `(float *)a`, `&a[0][0]` or `s->a`; empty if the text may point elsewhere.
std::string arrayNamedBy(const directive::HostExpression &address) {
  llvm::ArrayRef<directive::Token> tokens = address.expanded;
  while (tokens.size() > 3 && tokens.back().is("]") && tokens[tokens.size() - 2].text == "0" &&
         tokens[tokens.size() - 3].is("["))
    tokens = tokens.drop_back(3);
  std::string name;
  for (; !tokens.empty() && !tokens.back().is(")") && !tokens.back().is("&");
       tokens = tokens.drop_back())
    name.insert(0, tokens.back().text);
  return name;
}

class MistakeFinder {
public:
  MistakeFinder(const HostProgram &program, const TokenLog &log, const Outline &outline,
                Diagnostics &diagnostics)
      : program(program), log(log), outline(outline), diagnostics(diagnostics),
        buffers(program, log, outline), flows(flowsOfHost(program, log, outline)) {}

  void run() {
    for (const Label &label : program.labels) {
      warnOfOutputRead(label);
      warnIfNeverCalled(label);
    }
    for (const Flow &flow : flows)
      for (auto [index, step] : llvm::enumerate(flow.steps)) {
        if (is(step, HostKind::AdvancedLoad))
          warnOfEarlyLoad(flow, index);
        else if (is(step, HostKind::Callsite) &&
                 (step.action->directive().isAsynchronous || step.action->label->isAsynchronous))
          warnOfUnstoredResult(flow, index);
      }
  }

private:
  /// Only if the first access is a read on every path: `out[i] = i ? out[i - 1] : 0` is sound.
  void warnOfOutputRead(const Label &label) {
    const Flow *body = buffers.bodyOf(label);
    for (unsigned formal = 0; body && formal < label.properties.size(); ++formal) {
      if (label.properties[formal].io != Io::Out)
        continue;
      auto touches = [&](const Step &step) { return step.formal == formal; };
      std::vector<StepIndex> first = body->after(0, Flow::Edges::All, touches);
      llvm::erase_if(first, [&](StepIndex index) { return !touches(body->steps[index]); });
      auto reads = [&](StepIndex index) { return body->steps[index].kind == Kind::Read; };
      if (first.empty() || !llvm::all_of(first, reads))
        continue;
      const std::string &name = label.signature.formals[formal].name;
      diagnostics.warn(Warning::OutputRead, body->steps[first.front()].location,
                       inQuotes(name) +
                           " is 'io=out', but is read here before it is written; set " +
                           "it first, or say args[" + name + "].io=inout");
      diagnostics.note(label.location, "its direction is given here");
    }
  }

  /// This file has `main`, and `main` reaches no other file's code.
  bool isWholeProgram() const {
    return llvm::any_of(flows, [](const Flow &flow) {
      return flow.isMain && llvm::none_of(flow.steps, [](const Step &step) {
               return step.kind == Kind::ForeignCall || step.kind == Kind::UnseenCall;
             });
    });
  }

  /// The first transfer of a buffer that only this label's calls can use.
  const Action *findOwnTransfer(HostKind kind, const Label &label) const {
    for (const Action &action : program.actions)
      for (const Argument &argument : action.arguments)
        if (action.is(kind) && argument.label == &label && isMoved(argument) &&
            !label.properties[*argument.formal].isMirror.value_or(false) &&
            program.sharersOf({&label, *argument.formal}).size() == 1)
          return &action;
    return nullptr;
  }

  void warnIfNeverCalled(const Label &label) {
    const Action *load = findOwnTransfer(HostKind::AdvancedLoad, label);
    const Action *store = findOwnTransfer(HostKind::DelegatedStore, label);
    if (!load || !store || llvm::any_of(program.actions, [&](const Action &action) {
          return action.label == &label && action.is(HostKind::Callsite);
        }))
      return;
    std::vector<Call> calls =
        outline.callsBetween(load->placed->nextToken, store->placed->nextToken);
    llvm::erase_if(calls, [&](const Call &call) { return call.callee != label.signature.name; });
    if (!label.isConfinedToFile() && !isWholeProgram() && (label.isInHeader() || calls.empty()))
      return;
    diagnostics.warn(Warning::NoCallsite, store->directive().location,
                     describeLabel(label.name) +
                         " has a load and a store but no 'callsite', so this brings back what was "
                         "loaded; put a 'callsite' before the call of " +
                         inQuotes(label.signature.name));
    if (calls.empty())
      diagnostics.note(load->directive().location, "the load is here");
    else
      diagnostics.note(log.token(calls.front().calleeToken).location, "this call runs on the host");
  }

  /// Whether `argument` of a load uploads the operand's own host array into its buffer.
  bool loads(const Argument &argument, const Operand &operand) const {
    if (argument.data)
      return operand.isMirror && arrayNamedBy(*argument.data) == operand.host.name;
    if (!buffers.names(argument, operand))
      return false;
    if (argument.properties.address)
      return arrayNamedBy(*argument.properties.address) == operand.host.name;
    auto pointsElsewhere = [&](const directive::ArgumentProperties &other) {
      return other.address && arrayNamedBy(*other.address) != operand.host.name;
    };
    return operand.resident ||
           !program.anyActionGives(*argument.label, *argument.formal, pointsElsewhere);
  }

  /// Whether anything before the step may have put values in the array.
  static bool mayBeFilled(const Flow &flow, StepIndex end, const NamedArray &array) {
    auto holdsArray = [&](const NamedArray &other) { return other.holds(array); };
    return !llvm::is_contained(flow.blank, array.variable) ||
           llvm::any_of(llvm::ArrayRef(flow.steps).take_front(end), [&](const Step &step) {
             return (step.kind != Kind::Read && holdsArray(step.array)) ||
                    llvm::any_of(step.actuals, holdsArray) || is(step, HostKind::DelegatedStore) ||
                    step.kind == Kind::UnseenCall;
           });
  }

  void warnOfEarlyLoad(const Flow &flow, StepIndex load) {
    const Action &action = *flow.steps[load].action;
    for (const Argument &argument : action.arguments) {
      if (!isMoved(argument) || warnedOf.contains(&argument))
        continue;
      for (StepIndex call = load + 1; call < flow.steps.size(); ++call) {
        std::vector<Operand> operands = buffers.operandsOf(flow.steps[call]);
        auto operand = llvm::find_if(operands, [&](const Operand &candidate) {
          return argument.data ? loads(argument, candidate) : buffers.names(argument, candidate);
        });
        if (operand == operands.end())
          continue;
        if (operand->host && operand->isRead && !operand->mayUpload && loads(argument, *operand))
          if (const Step *write = findLostWrite(flow, load, call, argument, *operand))
            reportEarlyLoad(argument, *operand, *write, flow.steps[call],
                            mayBeFilled(flow, load, operand->host));
        break;
      }
    }
  }

  /// A write between a load and the call that relies on it, which no other load may make good.
  const Step *findLostWrite(const Flow &flow, StepIndex load, StepIndex call,
                            const Argument &argument, const Operand &operand) const {
    auto mayMend = [&](const Step &step) {
      return step.kind == Kind::UnseenCall ||
             (step.kind == Kind::Repoint && step.array.holds(operand.host)) ||
             (step.action && buffers.drops(*step.action, operand)) ||
             ((is(step, HostKind::AdvancedLoad) || is(step, HostKind::DelegatedStore)) &&
              buffers.mayMove(*step.action, operand));
    };
    auto stops = [&](const Step &step) { return mayMend(step) || &step == &flow.steps[call]; };
    auto mayMendLater = [&](StepIndex index) {
      const Step &step = flow.steps[index];
      return index < call && (mayMend(step) || (step.kind == Kind::ForeignCall &&
                                                !buffers.isConfinedToFile(operand)));
    };
    // Part of a filled array may be written while another part is on the device.
    bool isBlank = !mayBeFilled(flow, load, operand.host);
    if (!isBlank && argument.properties.section)
      return nullptr;

    for (StepIndex index : flow.after(load, Flow::Edges::Forward, stops)) {
      const Step &step = flow.steps[index];
      bool fills = isBlank ? step.kind == Kind::Write || step.kind == Kind::MayWrite
                           : step.kind == Kind::Write && step.includesFirstElement;
      if (!fills || !step.array.holds(operand.host) || !operand.host.holds(step.array))
        continue;
      // A write under a test of its own may never happen in a run that makes the call.
      auto [first, end] = flow.branches[step.branch];
      if (load < first && call >= end)
        continue;
      std::vector<StepIndex> later = flow.after(index, Flow::Edges::Forward, stops);
      if (llvm::is_contained(later, call) && llvm::none_of(later, mayMendLater))
        return &step;
    }
    return nullptr;
  }

  void reportEarlyLoad(const Argument &argument, const Operand &operand, const Step &write,
                       const Step &call, bool mayHaveValues) {
    warnedOf.insert(&argument);
    std::string name = inQuotes(operand.host.name);
    std::string verb = mayHaveValues ? "change" : "fill";
    diagnostics.warn(Warning::EarlyLoad, argument.location,
                     name + " is uploaded before it is " + (mayHaveValues ? "changed" : "filled") +
                         ", so the device computes with its old contents; move this " +
                         "'advancedload' below the code that " + verb + "s it");
    diagnostics.note(write.location,
                     name + (write.kind == Kind::Write ? " is" : " may be") + " written here");
    diagnostics.note(call.location, "this call does not upload " + name + " again");
  }

  /// Whether a directive brings the result back, or hands it to another codelet.
  bool takes(const Action &action, const Operand &result) const {
    if (action.is(HostKind::DelegatedStore))
      return buffers.mayMove(action, result);
    return llvm::any_of(buffers.operandsOf(action, {}), [&](const Operand &other) {
      return buffers.mayShare(result, other) &&
             (other.formal != result.formal || other.mayDownload);
    });
  }

  bool mayBeTaken(const Flow &flow, StepIndex call, const Operand &result) const {
    bool mayBeTakenElsewhere =
        !buffers.isConfinedToFile(result) ||
        llvm::any_of(program.actions, [&](const Action &action) { return takes(action, result); });
    // A mirror that is freed may be another one.
    auto drops = [&](const Step &step) {
      return step.action && !result.isMirror && buffers.drops(*step.action, result);
    };
    return llvm::any_of(flow.after(call, Flow::Edges::All, drops), [&](StepIndex index) {
      const Step &step = flow.steps[index];
      if (step.kind == Kind::ForeignCall || (step.kind == Kind::Return && !flow.isMain))
        return mayBeTakenElsewhere;
      return step.kind == Kind::UnseenCall || (step.action && takes(*step.action, result));
    });
  }

  static const Step *findHostRead(const Flow &flow, StepIndex call, const NamedArray &array) {
    auto touches = [&](const Step &step) { return step.array.holds(array); };
    for (StepIndex index : flow.after(call, Flow::Edges::Forward, touches))
      if (flow.steps[index].kind == Kind::Read && touches(flow.steps[index]))
        return &flow.steps[index];
    return nullptr;
  }

  /// An array that stays on the device may be scratch or state. It is a lost result only if the
  /// host reads it, or if nothing at all comes of the call.
  void warnOfUnstoredResult(const Flow &flow, StepIndex call) {
    std::vector<Operand> lost;
    bool isAnyTaken = false;
    for (const Operand &operand : buffers.operandsOf(flow.steps[call])) {
      if (!operand.isWritten)
        continue;
      if (operand.resident || mayBeTaken(flow, call, operand))
        isAnyTaken = true;
      else if (operand.io != Io::In && operand.io != Io::None)
        lost.push_back(operand);
    }
    auto isReadByHost = [&](const Operand &result) {
      return findHostRead(flow, call, result.host);
    };
    if (isAnyTaken || llvm::any_of(lost, isReadByHost))
      llvm::erase_if(lost, std::not_fn(isReadByHost));
    const Action *callsite = flow.steps[call].action;
    if (lost.empty() || !warnedOfCalls.insert(callsite).second)
      return;

    for (const Operand &result : lost) {
      diagnostics.warn(Warning::UnstoredResult, callsite->directive().location,
                       "this asynchronous call writes " + inQuotes(result.name) +
                           ", which is never stored; add 'delegatedstore, args[" + result.name +
                           "]', since 'synchronize' only waits");
      if (const Step *read = findHostRead(flow, call, result.host))
        diagnostics.note(read->location, "the host reads the old contents of " +
                                             inQuotes(result.host.name) + " here");
      else
        diagnostics.note(result.formal.label->signature.formals[result.formal.index].location,
                         inQuotes(result.name) + " is declared here");
    }
  }

  const HostProgram &program;
  const TokenLog &log;
  const Outline &outline;
  Diagnostics &diagnostics;
  Buffers buffers;
  std::vector<Flow> flows;
  // A directive is met again in the flow of each caller.
  std::set<const Argument *> warnedOf;
  std::set<const Action *> warnedOfCalls;
};

} // namespace

void warnOfMistakes(const HostProgram &program, const TokenLog &log, const Outline &outline,
                    Diagnostics &diagnostics) {
  MistakeFinder(program, log, outline, diagnostics).run();
}

} // namespace hmppc::frontend
