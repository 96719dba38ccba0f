#pragma once

#include "core/Clauses.h"
#include "core/Plan.h"

namespace hmpprt {

/// What a label's directives have said of one parameter so far, and the language's rules for
/// turning the next directive into a plan. It follows program order and never touches a device.
class Argument {
public:
  Argument(const hmpprt_codelet &codelet, int index, int slot)
      : codelet(codelet), parameter(codelet.parameters[index]), slot(slot),
        isHidden(index >= codelet.formal_count) {}

  /// Each gives nothing if the device has nothing to do.
  std::optional<ArrayPlan> acquire(const Clauses &clauses);
  std::optional<ArrayPlan> allocate(const Clauses &clauses);
  std::optional<ArrayPlan> load(const Clauses &clauses);
  std::optional<ArrayPlan> store(const Clauses &clauses);

  /// A scalar travels with the launch, so its buffer is here.
  ArgumentPlan passScalar(const Clauses &clauses, void *actual);

  /// `declared` is the size that the codelet's directive or declarator gives for this call.
  ArgumentPlan passArray(const Clauses &clauses, void *actual, std::optional<std::size_t> declared,
                         bool isAsynchronous);

  void release(Position position);

private:
  using Size = std::optional<std::size_t>;

  /// All that `release` forgets.
  struct State {
    hmpprt_io io = HMPPRT_IO_UNSET;
    hmpprt_transfer transfer = HMPPRT_TRANSFER_UNSET;
    std::optional<void *> statedAddress;
    std::optional<void *> latestAddress; ///< Of an `addr`, a load or a callsite.
    Size allocatedBytes;                 ///< Stated by `allocate`: the buffer does not grow.
    Size statedBytes;                    ///< By `allocate` or `advancedload`.
    Size latestBytes;                    ///< What a `delegatedstore` moves.
    std::size_t capacity = 0;
    void *loadedAddress = nullptr;
    std::size_t loadedBytes = 0;
    bool wasCalledSinceAddress = false;
    bool exists = false;
    bool wasUploaded = false;
    /// The last call or load went past the buffer, and left the value at this host address.
    void *bypassedAt = nullptr;
    std::vector<std::byte> scalar;
  };

  void remember(const Clauses &clauses);
  std::optional<void *> addressToLoad(const Clauses &clauses) const;
  void leaveLoadToCall(Position position, void *host);
  hmpprt_io ioAt(const Clauses &clauses) const;
  bool movesAtCall(const Clauses &clauses) const;
  Size constantBytes(Position position) const;
  Size sizeAtCall(const Clauses &clauses, void *host, Size declared, bool isAutomatic);
  ArrayPlan reserve(Position position, void *host, std::size_t bytes, std::size_t capacity);
  ArrayPlan planTransfer(Position position, std::optional<void *> host, Size bytes);
  void storeScalar(const Clauses &clauses);

  std::string subject() const;
  std::string elements(std::size_t bytes) const;
  std::string unknownSize() const;
  [[noreturn]] void stopTooSmall(Position position, std::size_t given, std::size_t needed) const;
  [[noreturn]] void stopReleased(Position position) const;

  const hmpprt_codelet &codelet;
  const hmpprt_parameter &parameter;
  int slot;
  bool isHidden;
  State state;
  std::optional<Position> releasedAt;
  bool wasUploadReleased = false;
  bool hasWarnedOfSize = false;
  bool hasWarnedOfLateLoad = false;
};

} // namespace hmpprt
