/* The mock driver's modules and launches. */

typedef struct loaded {
  struct loaded *next;
  int card;
  const mock_module *code; /* Null for the runtime's packing kernel. */
} loaded;

static loaded *modules;
static const mock_module real_fatbin = {NULL, NULL};

static const mock_module *code_of(const char *image) {
  if (memcmp(image, "\x50\xed\x55\xba", 4) == 0)
    return &real_fatbin;
  return strncmp(image, "\n.version", 9) == 0 ? NULL : (const mock_module *)image;
}

int cuModuleLoadData(loaded **module, const char *image) {
  IN_CONTEXT();
  *module = malloc(sizeof **module);
  **module = (loaded){modules, current_card(), code_of(image)};
  modules = *module;
  ++counts.modules;
  return 0;
}

int cuModuleGetFunction(const loaded **function, const loaded *module, const char *name) {
  IN_CONTEXT();
  ++counts.lookups;
  const char *only = module->code ? module->code->kernel : "hmpprt_pack";
  if (only && strcmp(only, name) != 0)
    return NOT_FOUND;
  *function = module;
  return 0;
}

/* All modules have the same constant memory, which a test can look at. */
char mock_constants[64];

int cuModuleGetGlobal_v2(pointer *address, size_t *bytes, const loaded *module, const char *name) {
  IN_CONTEXT();
  assert(module->card == current_card() && !bytes);
  if (strcmp(name, "hmpp_constants") != 0)
    return NOT_FOUND;
  *address = (pointer)add_region(ON_CARD, mock_constants, sizeof mock_constants) | MOCK_TAG;
  return 0;
}

/* Does what the PTX in runtime/cuda/Packing.cpp does, and checks what that relies on. */
static void queue_packing(stream *queue, long threads, void **arguments) {
  pointer packed = *(pointer *)arguments[0];
  pointer spread = *(pointer *)arguments[1];
  unsigned units = *(unsigned *)arguments[2];
  unsigned unit = *(unsigned *)arguments[3];
  unsigned packs = *(unsigned *)arguments[4];
  const struct {
    size_t count, stride;
  } *levels = arguments[5];
  assert(threads >= units && unit && 16 % unit == 0 && (packed | spread) % unit == 0);
  assert(levels[0].stride == unit);

  operation work = {.counts = {levels[0].count * unit}};
  side *dense = packs ? &work.to : &work.from;
  side *sparse = packs ? &work.from : &work.to;
  size_t bytes = work.counts[0];
  for (int level = 1; bytes < (size_t)units * unit; level++) {
    assert(level < LEVELS && levels[level].count && levels[level].stride % unit == 0);
    work.counts[level] = levels[level].count;
    dense->strides[level] = bytes;
    sparse->strides[level] = levels[level].stride;
    bytes *= levels[level].count;
  }
  assert(bytes == (size_t)units * unit);
  dense->address = host_view(packed, bytes);
  sparse->address = host_view(spread, span_of(&work, sparse));
  enqueue(queue, work);
  ++counts.packs;
}

int cuLaunchKernel(const loaded *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   stream *queue, void **arguments, void **extra) {
  long threads = (long)grid_x * grid_y * grid_z * block_x * block_y * block_z;
  IN_CONTEXT();
  assert(function->card == current_card() && threads > 0 && shared_bytes == 0 && !extra);
  if (!function->code) {
    queue_packing(queue, threads, arguments);
    return 0;
  }
  /* The arguments' sizes are not known, so they cannot be kept for later. */
  finish(queue);
  for (long thread = 0; function->code->run && thread < threads; thread++)
    function->code->run(thread, arguments);
  queue->milliseconds = clock_of(queue) + setting("MOCK_KERNEL_US", 1500) / 1e3;
  ++counts.launches;
  return 0;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const loaded *function, int threads,
                                                size_t shared_bytes) {
  IN_CONTEXT();
  assert(function->card == current_card() && shared_bytes == 0);
  *blocks = THREADS_AT_ONCE / threads;
  return 0;
}

int cuLaunchCooperativeKernel(const loaded *function, unsigned grid_x, unsigned grid_y,
                              unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                              unsigned shared_bytes, stream *queue, void **arguments) {
  unsigned blocks_each = THREADS_AT_ONCE / (block_x * block_y * block_z);
  assert(grid_x * grid_y * grid_z <= blocks_each * MULTIPROCESSORS);
  return cuLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
                        queue, arguments, NULL);
}
