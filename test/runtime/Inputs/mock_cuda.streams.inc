/* The mock driver's streams and events. */

/* One side of a queued operation: bytes in boxes of up to nine levels, the first of which is the
   run. */
enum { LEVELS = 9 };
typedef struct {
  char *address;
  size_t strides[LEVELS];
} side;

typedef struct operation {
  struct operation *next;
  side to;
  side from; /* With no address, the bytes are set to `value`. */
  int value;
  size_t counts[LEVELS]; /* 0 from the first level that is not used. */
} operation;

typedef struct stream {
  struct stream *next;
  int card;
  operation *first;
  operation **last;
  long queued;
  long done;
  double milliseconds; /* When its last kernel ends. */
} stream;

typedef struct {
  int card;
  stream *queue;
  long position;
  double milliseconds;
} event;

static stream *streams;

static void carry_out(const operation *work, int level, char *to, const char *from) {
  if (level == 0 && from)
    memcpy(to, from, work->counts[0]);
  else if (level == 0)
    memset(to, work->value, work->counts[0]);
  else if (work->counts[level] == 0)
    carry_out(work, level - 1, to, from);
  for (size_t step = 0; level > 0 && step < work->counts[level]; step++)
    carry_out(work, level - 1, to + step * work->to.strides[level],
              from + step * work->from.strides[level]);
}

static void enqueue(stream *queue, operation work) {
  assert(queue->card == current_card());
  *queue->last = memcpy(malloc(sizeof work), &work, sizeof work);
  queue->last = &(*queue->last)->next;
  ++queue->queued;
}

enum fate { DONE, LOST };

static void advance(stream *queue, long position, enum fate fate) {
  for (; queue->done < position; ++queue->done) {
    operation *work = queue->first;
    if (fate == DONE)
      carry_out(work, LEVELS - 1, work->to.address, work->from.address);
    queue->first = work->next;
    free(work);
  }
  if (!queue->first)
    queue->last = &queue->first;
}

static void finish(stream *queue) {
  assert(queue->card == current_card());
  advance(queue, queue->queued, DONE);
}

/* The cards' clock stands still between kernels unless they take real time. */
static double clock_of(const stream *queue) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  double milliseconds = 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
  int is_running = setting("MOCK_KERNEL_US", 0) && milliseconds > queue->milliseconds;
  return is_running ? milliseconds : queue->milliseconds;
}

static void sleep_until(double milliseconds) {
  if (!setting("MOCK_KERNEL_US", 0))
    return;
  long nanoseconds = (long)(milliseconds * 1e6);
  struct timespec time = {nanoseconds / 1000000000, nanoseconds % 1000000000};
  pthread_mutex_unlock(&mutex);
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
  pthread_mutex_lock(&mutex);
}

int cuStreamCreateWithPriority(stream **result, unsigned flags, int priority) {
  IN_CONTEXT();
  assert(flags == 1 && priority <= 0);
  stream *queue = calloc(1, sizeof *queue);
  *queue = (stream){streams, current_card(), NULL, &queue->first};
  *result = streams = queue;
  ++counts.streams;
  return 0;
}

int cuStreamSynchronize(stream *queue) {
  LOCK();
  if (fails(__func__)) {
    advance(queue, queue->queued, LOST);
    return UNKNOWN;
  }
  finish(queue);
  sleep_until(queue->milliseconds);
  return 0;
}

int cuCtxSynchronize(void) {
  IN_CONTEXT();
  for (stream *queue = streams; queue; queue = queue->next)
    finish(queue);
  return 0;
}

int cuStreamDestroy_v2(stream *queue) {
  IN_CONTEXT();
  assert(!queue->first);
  stream **link = &streams;
  while (*link != queue)
    link = &(*link)->next;
  *link = queue->next;
  free(queue);
  --counts.streams;
  return 0;
}

int cuEventCreate(event **result, unsigned flags) {
  (void)flags;
  IN_CONTEXT();
  *result = calloc(1, sizeof **result);
  (*result)->card = current_card();
  ++counts.events;
  return 0;
}

int cuEventRecord(event *mark, stream *queue) {
  IN_CONTEXT();
  assert(mark->card == queue->card);
  *mark = (event){mark->card, queue, queue->queued, clock_of(queue)};
  return 0;
}

int cuEventSynchronize(event *mark) {
  IN_CONTEXT();
  assert(mark->queue);
  advance(mark->queue, mark->position, DONE);
  sleep_until(mark->milliseconds);
  return 0;
}

int cuStreamWaitEvent(stream *queue, event *mark, unsigned flags) {
  IN_CONTEXT();
  assert(mark->card == queue->card && flags == 0);
  /* The event's stream may be gone, and another be at its address. */
  for (stream *other = streams; other; other = other->next)
    if (other == mark->queue && mark->position <= other->queued)
      advance(other, mark->position, DONE);
  return 0;
}

int cuEventElapsedTime(float *milliseconds, event *first, event *second) {
  IN_CONTEXT();
  if (second->position > second->queue->done)
    return NOT_READY;
  *milliseconds = (float)(second->milliseconds - first->milliseconds);
  return 0;
}

int cuEventDestroy_v2(event *mark) {
  IN_CONTEXT();
  free(mark);
  --counts.events;
  return 0;
}
