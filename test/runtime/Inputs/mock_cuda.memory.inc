/* The mock driver's memory and copies. */

enum kind { ON_CARD, STAGE, REGISTERED };
enum { HOST_TYPE = 1, DEVICE_TYPE = 2 };

typedef struct region {
  struct region *next;
  enum kind kind;
  int card;
  char *begin;
  size_t bytes;
} region;

static region *regions;
static size_t used_bytes[MAX_CARDS];

static region *find_region(const char *begin, size_t bytes) {
  region *each = regions;
  while (each && (each->begin >= begin + bytes || each->begin + each->bytes <= begin))
    each = each->next;
  return each;
}

static void *add_region(enum kind kind, char *begin, size_t bytes) {
  region *added = malloc(sizeof *added);
  *added = (region){regions, kind, current_card(), begin, bytes};
  regions = added;
  return begin;
}

/* Gives its size. No queued work may use it. */
static size_t remove_region(enum kind kind, const char *begin) {
  region **link = &regions;
  while (*link && (*link)->begin != begin)
    link = &(*link)->next;
  region *found = *link;
  assert(found && found->kind == kind && found->card == current_card());
  size_t bytes = found->bytes;
  for (stream *queue = streams; queue && !setting("MOCK_STICKY", 0); queue = queue->next)
    for (operation *work = queue->first; work; work = work->next)
      assert(find_region(work->to.address, 1) != found &&
             (!work->from.address || find_region(work->from.address, 1) != found));
  *link = found->next;
  free(found);
  return bytes;
}

static int holds(const region *whole, const char *begin, size_t bytes) {
  return whole && begin >= whole->begin && begin + bytes <= whole->begin + whole->bytes;
}

static char *host_view(pointer address, size_t bytes) {
  char *begin = MOCK_UNTAG(address);
  const region *block = find_region(begin, 1);
  assert(bytes > 0 && holds(block, begin, bytes));
  assert(block->kind == ON_CARD && block->card == current_card());
  return begin;
}

static size_t span_of(const operation *work, const side *which) {
  size_t bytes = work->counts[0];
  for (int level = 1; level < LEVELS && work->counts[level]; level++)
    bytes += (work->counts[level] - 1) * which->strides[level];
  return bytes;
}

int cuMemAlloc_v2(pointer *address, size_t bytes) {
  IN_CONTEXT();
  assert(bytes > 0);
  void *memory = NULL;
  if (bytes > card_bytes() - used_bytes[current_card()] || posix_memalign(&memory, 256, bytes))
    return OUT_OF_MEMORY;
  /* The pages of a huge block cost nothing until they are used. */
  memset(memory, 0x5a, bytes < 1L << 28 ? bytes : 0);
  used_bytes[current_card()] += bytes;
  ++counts.allocations;
  ++counts.live;
  *address = (pointer)add_region(ON_CARD, memory, bytes) | MOCK_TAG;
  return 0;
}

int cuMemFree_v2(pointer address) {
  IN_CONTEXT();
  for (stream *queue = streams; queue; queue = queue->next)
    if (queue->card == current_card())
      finish(queue);
  used_bytes[current_card()] -= remove_region(ON_CARD, MOCK_UNTAG(address));
  free(MOCK_UNTAG(address));
  --counts.live;
  return 0;
}

int cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
  IN_CONTEXT();
  assert(flags == 1);
  size_t page = sysconf(_SC_PAGESIZE);
  *address = add_region(STAGE, aligned_alloc(page, (bytes + page - 1) / page * page), bytes);
  ++counts.stages;
  return 0;
}

/* As strict as any driver: two registrations cannot share even a page. */
int cuMemHostRegister_v2(char *begin, size_t bytes, unsigned flags) {
  IN_CONTEXT();
  assert(bytes > 0 && flags == 1);
  size_t page = sysconf(_SC_PAGESIZE);
  char *low = begin - (size_t)begin % page;
  char *high = begin + bytes + -(size_t)(begin + bytes) % page;
  for (region *each = regions; each; each = each->next)
    if (each->kind != ON_CARD && each->begin < high && each->begin + each->bytes > low)
      return ALREADY_REGISTERED;
  add_region(REGISTERED, begin, bytes);
  counts.locked += bytes;
  return 0;
}

int cuMemHostUnregister(char *begin) {
  IN_CONTEXT();
  counts.locked -= remove_region(REGISTERED, begin);
  return 0;
}

int cuPointerGetAttributes(unsigned count, const unsigned *attributes, void **values,
                           pointer address) {
  IN_CONTEXT();
  assert(count == 3 && attributes[0] == 2 && attributes[1] == 11 && attributes[2] == 12);
  const region *found = find_region((char *)address, 1);
  *(unsigned *)values[0] = found ? HOST_TYPE : 0;
  *(pointer *)values[1] = found ? (pointer)found->begin : 0;
  *(size_t *)values[2] = found ? found->bytes : 0;
  return 0;
}

int cuMemsetD8Async(pointer address, unsigned char value, size_t bytes, stream *queue) {
  IN_CONTEXT();
  enqueue(queue, (operation){.to = {host_view(address, bytes)}, .value = value, .counts = {bytes}});
  return 0;
}

int cuMemsetD2D8Async(pointer address, size_t pitch, unsigned char value, size_t width,
                      size_t height, stream *queue) {
  IN_CONTEXT();
  side to = {host_view(address, (height - 1) * pitch + width), {1, pitch}};
  enqueue(queue, (operation){.to = to, .value = value, .counts = {width, height}});
  return 0;
}

/* A copy that starts in locked memory must end in the same registration. */
static int queue_transfer(stream *queue, operation work, int is_upload) {
  side *host = is_upload ? &work.from : &work.to;
  side *device = is_upload ? &work.to : &work.from;
  device->address = host_view((pointer)device->address, span_of(&work, device));
  const region *locked = find_region(host->address, 1);
  if (locked && !holds(locked, host->address, span_of(&work, host)))
    return INVALID_VALUE;
  size_t bytes = 1;
  for (int level = 0; level < LEVELS && work.counts[level]; level++)
    bytes *= work.counts[level];
  enqueue(queue, work);
  ++counts.copies;
  counts.pitched += work.counts[1] != 0;
  counts.direct += locked && locked->kind == REGISTERED ? bytes : 0;
  if (!locked) {
    counts.pageable += bytes;
    finish(queue);
  }
  return 0;
}

int cuMemcpyHtoDAsync_v2(pointer to, void *from, size_t bytes, stream *queue) {
  IN_CONTEXT();
  return queue_transfer(queue, (operation){NULL, {(char *)to}, {from}, .counts = {bytes}}, 1);
}

int cuMemcpyDtoHAsync_v2(void *to, pointer from, size_t bytes, stream *queue) {
  LOCK();
  if (fails(__func__)) {
    /* A copy that fails may have written a part. */
    memset(to, 0x5a, bytes / 2);
    return UNKNOWN;
  }
  return queue_transfer(queue, (operation){NULL, {to}, {(char *)from}, .counts = {bytes}}, 0);
}

int cuMemcpyDtoDAsync_v2(pointer to, pointer from, size_t bytes, stream *queue) {
  IN_CONTEXT();
  enqueue(queue,
          (operation){NULL, {host_view(to, bytes)}, {host_view(from, bytes)}, .counts = {bytes}});
  return 0;
}

typedef struct {
  size_t x, y, z, detail;
  unsigned type;
  char *host;
  pointer device;
  void *array, *reserved;
  size_t pitch, height;
} pitched_side;

typedef struct {
  pitched_side from, to;
  size_t width, height, depth;
} pitched_copy;

static side side_of(const pitched_copy *copy, const pitched_side *which) {
  assert(!which->x && !which->y && !which->z && !which->detail && !which->reserved);
  assert(which->pitch >= copy->width && which->pitch < 1UL << 31 && which->height >= copy->height);
  return (side){which->type == HOST_TYPE ? which->host : (char *)which->device,
                {1, which->pitch, which->pitch * which->height}};
}

int cuMemcpy3DAsync_v2(const pitched_copy *copy, stream *queue) {
  IN_CONTEXT();
  assert(copy->from.type + copy->to.type == HOST_TYPE + DEVICE_TYPE);
  assert(copy->width && copy->height && copy->depth);
  operation work = {NULL, side_of(copy, &copy->to), side_of(copy, &copy->from),
                    .counts = {copy->width, copy->height, copy->depth}};
  return queue_transfer(queue, work, copy->from.type == HOST_TYPE);
}
