#pragma once

#include "core/Pool.h"
#include "cuda/Driver.h"
#include "hmpp/code.h"

#include <map>
#include <mutex>
#include <set>

namespace hmpprt::cuda {

/// Two host buffers of `HMPP_COPY_CHUNK` bytes: one thread works on one while the card has the
/// other. They are page-locked if the driver allowed it.
struct Stage {
  std::array<char *, 2> buffers;
  std::array<Event, 2> events;
};

/// A module's constant memory, which its launches take in turn.
struct ConstantMemory {
  std::mutex mutex; ///< Held while a launch and its copies are queued.
  Pointer address = 0;
  Event lastUse = nullptr;
};

/// What the queues of one card share. It lasts as long as the process. Callers of `function`,
/// `constants` and `borrowStage` are in its context.
class Card final : private Pool::Source {
public:
  struct Facts {
    CardHandle handle = 0;
    std::size_t memoryBytes = 0;
    int multiprocessors = 0;
  };

  Card(Context context, Facts facts)
      : context(context), facts(facts), pool(*this, facts.memoryBytes) {}

  /// The driver would otherwise load each kernel at its first launch.
  void load(const hmpprt_version &version);
  /// `image` is a fatbin or PTX.
  Function function(const void *image, const char *name);
  ConstantMemory &constants(const void *image);

  struct StageReturner {
    Card *card;
    void operator()(Stage *stage) const;
  };
  using BorrowedStage = std::unique_ptr<Stage, StageReturner>;

  /// A stage is made only when all are in use. Nothing queued may use it when it is dropped.
  BorrowedStage borrowStage();

  const Context context;
  const Facts facts;
  Pool pool;

private:
  /// With `options`, the image is a source.
  Module load(const void *image, const char *options = nullptr);
  int capability() const;
  void *obtain(std::size_t bytes) override;
  void giveBack(void *address) override;

  std::mutex moduleMutex;
  std::map<const void *, Module> modules;
  std::set<const hmpprt_version *> loadedVersions;
  std::map<const void *, ConstantMemory> constantMemories;
  /// By the address of the name, which is a literal.
  std::map<std::pair<const void *, const char *>, Function> functions;

  std::mutex stageMutex;
  std::vector<Stage *> idleStages;
};

} // namespace hmpprt::cuda
