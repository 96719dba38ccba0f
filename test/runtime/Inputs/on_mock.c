/* Gives every codelet of a program that was built with --target=cpu a CUDA version for the mock
   driver: one kernel, which runs the CPU's code on the mock's memory. It stands between the program
   and the runtime by the linker's --wrap. */
#include "mock_cuda.h"

#include <assert.h>
#include <hmpp/directives.h>

#define MAX_CODELETS 4
#define MAX_PARAMETERS 8

static struct twin {
  const hmpprt_codelet *real;
  hmpprt_codelet codelet;
  hmpprt_version versions[2];
  hmpprt_code code;
} twins[MAX_CODELETS];
static int twin_count;

struct call {
  const hmpprt_codelet *codelet;
  hmpprt_run *run;
  void *const *values;
};

static void run_thread(long thread, void **arguments) {
  const struct call *call = arguments[0];
  void *values[MAX_PARAMETERS], *addresses[MAX_PARAMETERS];
  assert(thread == 0);
  for (int i = 0; i < call->codelet->formal_count + call->codelet->hidden_count; i++) {
    values[i] = call->values[i];
    if (call->codelet->parameters[i].is_array) {
      addresses[i] = MOCK_UNTAG(*(void **)values[i]);
      values[i] = (void *)&addresses[i];
    }
  }
  call->codelet->code->versions[0].entry(call->run, values, 0);
}

static const mock_module module = {"twin", run_thread};
static const hmpprt_kernel kernel = {"twin", {"on_mock.c", 1}, {1, 1, 1}};

#define ENTRY(index)                                                                               \
  static void entry##index(hmpprt_run *run, void *const *values, void *result) {                   \
    struct call call = {twins[index].real, run, values};                                           \
    void *arguments[] = {&call};                                                                   \
    assert(!result);                                                                               \
    hmpprt_launch(run, &kernel, 1, 1, 1, arguments);                                               \
  }
ENTRY(0)
ENTRY(1)
ENTRY(2)
ENTRY(3)
static hmpprt_entry *const entries[MAX_CODELETS] = {entry0, entry1, entry2, entry3};

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void __real_hmpprt_register(const hmpprt_codelet *codelet);
void __wrap_hmpprt_register(const hmpprt_codelet *codelet) {
  struct twin *twin = &twins[twin_count];
  assert(twin_count < MAX_CODELETS);
  assert(codelet->formal_count + codelet->hidden_count <= MAX_PARAMETERS);
  *twin = (struct twin){codelet,
                        *codelet,
                        {{HMPPRT_CUDA, entries[twin_count++], &module}, codelet->code->versions[0]},
                        {2, twin->versions}};
  twin->codelet.code = &twin->code;
  __real_hmpprt_register(&twin->codelet);
}

static hmpprt_directive redirect(hmpprt_directive directive) {
  for (int i = 0; i < twin_count; i++)
    if (directive.codelet == twins[i].real)
      directive.codelet = &twins[i].codelet;
  return directive;
}

int __real_hmpprt_callsite(const hmpprt_directive *directive, void *const *values, void *result);
int __wrap_hmpprt_callsite(const hmpprt_directive *directive, void *const *values, void *result) {
  hmpprt_directive redirected = redirect(*directive);
  return __real_hmpprt_callsite(&redirected, values, result);
}

#define WRAP(name)                                                                                 \
  void __real_hmpprt_##name(const hmpprt_directive *directive);                                    \
  void __wrap_hmpprt_##name(const hmpprt_directive *directive) {                                   \
    hmpprt_directive redirected = redirect(*directive);                                            \
    __real_hmpprt_##name(&redirected);                                                             \
  }
WRAP(allocate)
WRAP(free)
WRAP(release)
WRAP(advancedload)
WRAP(delegatedstore)
WRAP(synchronize)
// NOLINTEND(bugprone-reserved-identifier)
