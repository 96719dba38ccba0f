// Joins a callsite of Fortran to the procedure that it calls.

#include "core/Callsite.h"
#include "core/KnownCopies.h"
#include "core/Registry.h"
#include "core/Views.h"

#include <list>

namespace hmpprt {
namespace {

/// One callsite, from `hmpprt_arm` to `hmpprt_disarm`.
class ArmedCall {
public:
  ArmedCall(const hmpprt_directive &callsite, std::span<const hmpprt_actual> passed)
      : directive(callsite), actuals(passed.begin(), passed.end()),
        arguments(callsite.arguments, callsite.arguments + callsite.argument_count) {
    for (hmpprt_argument &argument : arguments) {
      if (argument.shape)
        argument.shape = &shapes.emplace_back(*argument.shape);
      argument.section =
          sections.emplace_back(argument.section, argument.section + argument.section_rank).data();
    }
  }

  bool wants(const hmpprt_codelet &codelet) const {
    auto fits = [](std::string_view wanted, const char *name) {
      return wanted.empty() || wanted == name;
    };
    if (isEntered || directive.codelet)
      return !isEntered && directive.codelet == &codelet;
    return fits(directive.group, codelet.group) &&
           (*directive.label ? fits(directive.label, codelet.label)
                             : fits(directive.function, codelet.function));
  }

  bool enter(const hmpprt_directive &own, const hmpprt_object *given) {
    isEntered = true;
    const hmpprt_codelet &codelet = *own.codelet;
    parameters = {codelet.parameters, std::size_t(codelet.formal_count + codelet.hidden_count)};
    objects.assign(given, given + parameters.size());
    inheritClauses(own);
    for (int formal = 0; formal < codelet.formal_count; ++formal) {
      inheritFlags(formal);
      if (parameters[formal].is_array)
        lookBehindCopy(formal);
    }
    directive.argument_count = arguments.size();
    directive.arguments = arguments.data();

    Lock lock = scheduler().lock();
    std::vector<void *> values = valuesOfObjects(lock);
    if (!directive.is_declined)
      overlap = findOverlappingViews();
    if (!overlap.empty())
      directive.reason = overlap.c_str();
    directive.is_declined |= directive.reason != nullptr;
    hostRun = call(lock, registry().add(codelet), directive, values.data(), nullptr);
    // The compiler copies these back to the actuals, and the procedure may yet read them.
    for (const auto &[copy, view] : copies)
      view.gather(copy, firstBytes(view.bytes()));
    return !hostRun;
  }

  void finish() {
    if (hostRun)
      return hostRun->finish();
    if (isEntered || directive.codelet)
      return;
    Lock lock = scheduler().lock();
    registry().noteUndefined(directive, Registry::Use::Callsite);
    knownCopies().forgetAll();
  }

private:
  void inheritClauses(const hmpprt_directive &own) {
    directive.codelet = own.codelet;
    directive.is_asynchronous |= own.is_asynchronous;
    directive.is_declined |= own.is_declined;
    if (!directive.is_declined)
      directive.reason = own.reason;
    if (!directive.has_device) {
      directive.has_device = own.has_device;
      directive.device = own.device;
    }
  }

  hmpprt_argument &addClause(int formal) {
    return arguments.emplace_back(
        hmpprt_argument{.selector = {.index = formal}, .elements = HMPPRT_UNKNOWN_SIZE});
  }

  void inheritFlags(int formal) {
    int flags = parameters[formal].flags & (HMPPRT_NOUPDATE | HMPPRT_PRELOADED);
    for (const hmpprt_argument &argument : arguments) {
      if (!names(argument.selector, parameters[formal].name, formal))
        continue;
      if (argument.flags & HMPPRT_UPDATE)
        flags &= ~HMPPRT_NOUPDATE;
      if (argument.flags & HMPPRT_NOT_PRELOADED)
        flags &= ~HMPPRT_PRELOADED;
    }
    if (flags != 0)
      addClause(formal).flags = flags;
  }

  /// A copy that the compiler makes ends with the call, so no later directive may rely on it.
  void lookBehindCopy(int formal) {
    hmpprt_object &object = objects[formal];
    auto actual = std::ranges::find_if(actuals, [&](const hmpprt_actual &each) {
      return names(each.selector, parameters[formal].name, formal);
    });
    if (actual == actuals.end() || !object.address)
      return;
    if (!actual->is_variable) {
      addClause(formal).flags = HMPPRT_TEMPORARY;
      directive.is_asynchronous = 0;
      return;
    }
    const hmpprt_object &variable = actual->object;
    if (!variable.address || variable.extents[variable.rank - 1] == HMPPRT_UNKNOWN_SIZE)
      return;
    View view(variable);
    hmpprt_argument &size = addClause(formal);
    size.elements = view.bytes() / object.element_bytes;
    size.is_size_inferred = 1;
    if (!view.isContiguous() && View(object).isContiguous()) {
      copies.emplace_back(asBytes(object.address), view);
      object = variable;
    }
  }

  std::vector<void *> valuesOfObjects(Lock &lock) {
    std::vector<void *> values;
    addresses.resize(parameters.size());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const hmpprt_object &object = objects[i];
      const hmpprt_parameter &parameter = parameters[i];
      if (object.address && object.element_bytes != parameter.element_bytes)
        stop(directive.position,
             text("the elements of '", parameter.name, "' have ", object.element_bytes,
                  " bytes, but the codelet was compiled for ", parameter.element_bytes));
      if (parameter.is_array) {
        View view(object);
        if (!view.isContiguous())
          scheduler().waitForHost(lock, view.bounds(), /*isWrite=*/true);
        addresses[i] = hmpprt_address_of(&object);
        values.push_back(static_cast<void *>(&addresses[i]));
      } else {
        values.push_back(object.address ? object.address
                                        : absent.emplace_back(parameter.element_bytes).data());
      }
    }
    return values;
  }

  /// The rules for buffers see only the addresses that stand for views.
  std::string findOverlappingViews() const {
    for (std::size_t writer = 0; writer < parameters.size(); ++writer) {
      if (!parameters[writer].is_array || !(parameters[writer].uses & HMPPRT_WRITTEN))
        continue;
      View written(objects[writer]);
      for (std::size_t other = 0; other < parameters.size(); ++other) {
        View view(objects[other]);
        if (other != writer && parameters[other].is_array &&
            !(written.isContiguous() && view.isContiguous()) && written.overlaps(view))
          return text("'", parameters[std::min(writer, other)].name, "' and '",
                      parameters[std::max(writer, other)].name, "' overlap");
      }
    }
    return "";
  }

  hmpprt_directive directive;
  std::vector<hmpprt_actual> actuals;
  std::vector<hmpprt_argument> arguments;
  std::list<hmpprt_shape> shapes;
  std::list<std::vector<hmpprt_range>> sections;

  bool isEntered = false;
  std::span<const hmpprt_parameter> parameters;
  std::vector<hmpprt_object> objects;
  std::vector<void *> addresses;
  std::list<std::vector<std::byte>> absent; ///< Zeros for optional scalars.
  std::vector<std::pair<std::byte *, View>> copies;
  std::string overlap;
  std::unique_ptr<hmpprt_host_run> hostRun;
};

/// An actual argument, or a procedure that runs on the host, may hold a callsite too.
thread_local std::list<ArmedCall> armedCalls;

} // namespace
} // namespace hmpprt

void *hmpprt_address_of(const hmpprt_object *object) {
  hmpprt::View view(*object);
  return view.isContiguous() ? object->address : hmpprt::addressFor(view);
}

void hmpprt_arm(const hmpprt_directive *callsite, int actualCount, const hmpprt_actual *actuals) {
  hmpprt::armedCalls.emplace_back(*callsite, std::span(actuals, actualCount));
}

int hmpprt_is_wanted(const hmpprt_codelet *codelet) {
  return !hmpprt::armedCalls.empty() && hmpprt::armedCalls.back().wants(*codelet);
}

int hmpprt_enter(const hmpprt_directive *own, const hmpprt_object *objects) {
  return hmpprt::armedCalls.back().enter(*own, objects);
}

void hmpprt_disarm() {
  hmpprt::armedCalls.back().finish();
  hmpprt::armedCalls.pop_back();
}
