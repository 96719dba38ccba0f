#pragma once

#include "core/KnownCopies.h"

namespace hmpprt {

/// How a callsite moves one argument.
struct Motion {
  enum class Upload { Never, Once, IfChanged, Always };

  bool isAutomatic() const { return upload == Upload::IfChanged || upload == Upload::Always; }

  Upload upload = Upload::Never;
  bool downloads = false;
  bool isPinned = false;
  bool returnsEarlierResults = false; ///< Its download also covers what earlier calls left.
  Stretch stretch = 0;
  std::optional<Move> section; ///< If set, it is all that moves.
  Span owned = Everything;
};

/// A buffer as program order sees it, ahead of the device: which parts are current where. It adds
/// the transfers to plans whose host origin is set.
///
/// A part is *owed* if the buffer should hold the value that lies on the host, which was never
/// uploaded: its size was unknown, or the original function made it. It goes up when it is needed.
class Contents {
public:
  /// Gives the plan the buffer, which is made if need be, and grows to hold `needed`.
  void attach(ArgumentPlan &plan, const std::string &subject, Span needed);

  void planLoad(ArgumentPlan &plan, const Move &move, bool isWhole);
  void planStore(ArgumentPlan &plan, const Move &move);
  /// Of a plan whose spans are set.
  void planCall(ArgumentPlan &plan, const Motion &motion);
  /// Uploads what is owed within `span`.
  void planDebts(ArgumentPlan &plan, Span span, Span owned = Everything);

  /// From now on the host holds the value of `span`.
  void owe(std::byte *host, Span span);
  /// The original function has used the host's copy alone. False if what it read is out of date.
  bool noteHostRun(std::byte *host, Span read, Span written, bool isAutomatic);
  void noteExposed() { isExposed = true; }
  /// A scalar that was captured takes the place of all that it held.
  void noteReplaced();

  /// Forgets all, and gives the buffer, which pending work may still use.
  std::shared_ptr<Buffer> drop();

  const Buffer *buffer() const { return storage.get(); }
  Span window() const { return bounds; }
  bool wasUploaded() const { return hasHadUpload; }
  bool owesAnything() const { return !owed.empty(); }
  bool owesAll(const std::byte *host) const { return host == owedAt && owed.contains(Everything); }
  /// What calls have written since it last went to or from the host.
  const SpanSet &unstored() const { return newer; }
  /// What calls have written that the array at `host` has not been given.
  SpanSet resultsFor(const std::byte *host) const;
  bool hasFringesElsewhere(const std::byte *host) const {
    return !fringes.empty() && host != fringesAt;
  }

private:
  void upload(ArgumentPlan &plan, const Move &move, Span owned);
  void download(ArgumentPlan &plan, const Move &move);
  void planAutomaticUpload(ArgumentPlan &plan, const Motion &motion, bool needsOldValues);
  void planCallDownloads(ArgumentPlan &plan, const Motion &motion);
  void noteResults(const ArgumentPlan &plan);
  void forgetResults(Span span);

  std::shared_ptr<Buffer> storage;
  Span bounds;
  bool hasHadUpload = false;
  bool isExposed = false;
  SpanSet owed;
  std::byte *owedAt = nullptr;
  SpanSet newer;
  /// What calls on the array at `resultsAt` have written, and the part not yet returned to it.
  SpanSet results;
  SpanSet unreturned;
  std::byte *resultsAt = nullptr;
  std::vector<Fringe> fringes;
  std::byte *fringesAt = nullptr;
};

} // namespace hmpprt
