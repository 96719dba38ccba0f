#pragma once

#include "core/Slot.h"

namespace hmpprt {

struct Resident;

/// A parameter of one label, or a resident: its slot, and the properties that it has been given.
class Argument {
public:
  /// `groupTransfer` outlives it, and may be set later.
  Argument(const hmpprt_parameter &parameter, std::string subject, bool isHidden,
           const hmpprt_transfer &groupTransfer)
      : parameter(parameter), subject(std::move(subject)), isHidden(isHidden),
        groupTransfer(groupTransfer) {}

  /// Keeps the `addr` of any directive.
  void rememberAddress(const Clauses &clauses);
  /// The same for a callsite.
  void rememberCall(const Clauses &clauses);
  /// Keeps the properties of an `acquire` or `allocate`.
  void rememberProperties(const Clauses &clauses);
  /// What `release` does.
  void forgetProperties() { given = {}; }

  std::optional<std::byte *> statedAddress() const { return given.address; }
  std::optional<std::byte *> addressToLoad(const Clauses &clauses) const;
  std::optional<std::byte *> addressToStore(const Clauses &clauses) const;

  bool has(hmpprt_flag flag, const Clauses &clauses) const {
    return (parameter.flags | given.flags | clauses.flags) & flag;
  }
  bool isMirror(const Clauses &clauses) const {
    return parameter.is_array && !resident && has(HMPPRT_MIRROR, clauses);
  }
  bool isPinned(const Clauses &clauses) const;
  Motion motionAt(const Clauses &clauses, bool isAsynchronous) const;
  /// What the directives alone say, which the slot may overrule.
  Motion statedMotionAt(const Clauses &clauses, bool isAsynchronous) const;
  Size constantBytes(Position position) const;

  /// Starts a plan for it.
  void introduce(ArgumentPlan &plan, std::byte *host) const;
  /// Gives the plan the slot's buffer, which must hold `needed`.
  void reserve(ArgumentPlan &plan, Position position, Span needed) const;
  /// Empty if the clauses have none.
  std::optional<Move> sectionOf(const Clauses &clauses, Size bytes,
                                const hmpprt_shape *callShape = nullptr) const;

  std::string elements(std::size_t bytes) const;
  std::string unknownSize() const;
  [[noreturn]] void stopTooSmall(Position position, std::size_t given, std::size_t needed) const;
  [[noreturn]] void stopDiscarded(Position position) const;

  const hmpprt_parameter &parameter;
  const std::string subject; ///< How messages speak of it.
  const bool isHidden;
  std::shared_ptr<Slot> slot = std::make_shared<Slot>();
  const Resident *resident = nullptr; ///< If it is one, or stands for one.

  Argument *holder = nullptr; ///< Of a member: the formal that holds it, if one does.
  bool holdsMembers = false;
  /// Another label's argument that has some of its bytes in another buffer, in spite of a map.
  const Argument *rival = nullptr;

  bool hasWarnedOfSize = false;
  bool hasWarnedOfLateLoad = false;
  bool hasWarnedOfStaleHost = false;
  bool hasWarnedOfHostValue = false;
  bool hasWarnedOfMotion = false;

private:
  struct Given {
    hmpprt_io io = HMPPRT_IO_UNSET;
    hmpprt_transfer transfer = HMPPRT_TRANSFER_UNSET;
    int flags = 0;
    std::optional<std::byte *> address;
    bool wasCalledSinceAddress = false;
  };

  /// The one whose properties count.
  const Argument &governor() const;
  /// Whether it is a member to which a directive gives a transfer of its own.
  bool isSteered(const Clauses &clauses) const;
  hmpprt_io ioAt(const Clauses &clauses) const;
  hmpprt_transfer transferAt(const Clauses &clauses) const;

  const hmpprt_transfer &groupTransfer;
  Given given;
};

/// A file-scope variable that has one buffer in a group.
struct Resident {
  Resident(const hmpprt_resident &first, const std::string &subject,
           const hmpprt_transfer &groupTransfer);

  /// Its host memory as it is now, and what the files that declare it know of its size.
  std::byte *describe(hmpprt_extent &extent) const;

  std::vector<const hmpprt_resident *> declarations;
  Argument argument;
  /// For a member that stays on the host, which may do anything with it.
  hmpprt_parameter asArray;
  Argument borrowed;
};

} // namespace hmpprt
