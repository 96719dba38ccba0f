#include "core/Registry.h"

using namespace hmpprt;

namespace {

void dispatch(const hmpprt_directive &directive,
              void (Label::*operation)(const hmpprt_directive &)) {
  if (Label *label = registry().find(directive))
    (label->*operation)(directive);
  else
    registry().noteUndefined(directive, /*isCallsite=*/false);
}

} // namespace

void hmpprt_register(const hmpprt_codelet *codelet) {
  registry().add(*codelet);
}

int hmpprt_callsite(const hmpprt_directive *directive, void *const *values, void *result) {
  Label *label = registry().find(*directive);
  if (label)
    label->callsite(*directive, values, result);
  else
    registry().noteUndefined(*directive, /*isCallsite=*/true);
  return label != nullptr;
}

void hmpprt_acquire(const hmpprt_directive *directive) {
  dispatch(*directive, &Label::acquire);
}

void hmpprt_allocate(const hmpprt_directive *directive) {
  dispatch(*directive, &Label::allocate);
}

void hmpprt_release(const hmpprt_directive *directive) {
  dispatch(*directive, &Label::release);
}

void hmpprt_advancedload(const hmpprt_directive *directive) {
  dispatch(*directive, &Label::advancedload);
}

void hmpprt_delegatedstore(const hmpprt_directive *directive) {
  dispatch(*directive, &Label::delegatedstore);
}

void hmpprt_synchronize(const hmpprt_directive *directive) {
  dispatch(*directive, &Label::synchronize);
}
