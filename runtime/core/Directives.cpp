#include "core/Callsite.h"
#include "core/DataDirective.h"

using namespace hmpprt;

void hmpprt_register(const hmpprt_codelet *codelet) {
  Lock lock = scheduler().lock();
  registry().add(*codelet);
}

void hmpprt_register_group(const hmpprt_group *group) {
  Lock lock = scheduler().lock();
  registry().add(*group);
}

int hmpprt_callsite(const hmpprt_directive *directive, void *const *values, void *result) {
  Lock lock = scheduler().lock();
  Binding *binding = registry().findCodelet(*directive);
  if (!binding) {
    registry().noteUndefined(*directive, Registry::Use::Callsite);
    knownCopies().forgetAll();
    return 0;
  }
  if (auto run = call(lock, *binding, *directive, values, result)) {
    run->callFunction();
    run->finish();
  }
  return 1;
}

hmpprt_host_run *hmpprt_region(const hmpprt_directive *directive, void *const *values) {
  Lock lock = scheduler().lock();
  return call(lock, registry().add(*directive->codelet), *directive, values, nullptr).release();
}

void hmpprt_end_region(hmpprt_host_run *run) {
  std::unique_ptr<hmpprt_host_run>(run)->finish();
}

void hmpprt_acquire(const hmpprt_directive *directive) {
  DataDirective::perform(*directive, &DataDirective::acquire);
}

void hmpprt_allocate(const hmpprt_directive *directive) {
  DataDirective::perform(*directive, &DataDirective::allocate);
}

void hmpprt_free(const hmpprt_directive *directive) {
  DataDirective::perform(*directive, &DataDirective::free);
}

void hmpprt_release(const hmpprt_directive *directive) {
  DataDirective::perform(*directive, &DataDirective::release);
}

void hmpprt_advancedload(const hmpprt_directive *directive) {
  DataDirective::perform(*directive, &DataDirective::advancedload);
}

void hmpprt_delegatedstore(const hmpprt_directive *directive) {
  DataDirective::perform(*directive, &DataDirective::delegatedstore);
}

void hmpprt_synchronize(const hmpprt_directive *directive) {
  DataDirective::perform(*directive, &DataDirective::synchronize);
}

void hmpprt_begin_quiet() {
  beginStretch();
}
