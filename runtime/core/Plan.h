#pragma once

#include "core/Placement.h"
#include "core/Span.h"

// What a directive asks of a device. A plan is made where the directive stands and holds all that
// it needs, so it can be carried out later, on another thread, or again on another device.

namespace hmpprt {

class Buffer;
class Rows;

/// One transfer.
struct Move {
  explicit Move(Span span) : span(span), layout{span.size(), {}} {}
  Move(long first, const Layout &layout)
      : span(firstBytes(layout.spannedBytes()) + first), layout(layout) {}

  Span span; ///< From its first byte to just past its last.
  Layout layout;
};

/// Part of a footprint that the host may not own. Only elements that differ from what was uploaded
/// come back.
struct Fringe {
  Span span;
  std::shared_ptr<std::byte[]> uploaded; ///< A copy of `span`.
};

/// What one directive does with one argument. Spans count from the buffer's origin.
struct ArgumentPlan {
  const char *name = nullptr;
  std::shared_ptr<Buffer> buffer; ///< Null for a scalar, and for an array that needs none.
  Span window;                    ///< The buffer must hold this.
  long elementBytes = 1;

  std::byte *source = nullptr; ///< The origin on the host, for uploads.
  std::byte *host = nullptr;   ///< The same for downloads and all else.
  /// Those two are tables of pointers, and these, where it has a buffer, are their rows.
  bool isTable = false;
  std::shared_ptr<Rows> sourceRows;
  std::shared_ptr<Rows> rows;
  std::vector<Move> uploads;
  std::vector<Move> downloads;
  std::vector<Fringe> fringes; ///< Rising.
  Span pinned;
  /// The buffer already equals the host, so the uploads serve only after a device has failed.
  bool areUploadsSpare = false;
  /// A scalar's value. With a buffer, it is uploaded before all else.
  std::vector<std::byte> scalar;

  // The rest is of a call.
  long offset = 0; ///< Where the argument points.
  Span extent;     ///< What it stands for.
  Span read;
  Span written;
  Span filled;   ///< Written whole, and not read before.
  Span returned; ///< What an automatic download covers.
  /// Host memory stands for it in this call: the user has not taken charge of its upload.
  bool isAutomatic = false;
  bool isSized = true;
  bool isReadable = true; ///< False if a fringe may not even be read.

  Span touched() const { return hull(read, written); }

  /// Addresses that include all that `span` stands for, from `host` or from `source`.
  Span onHost(Span span) const;
  Span atSource(Span span) const;

  /// Its buffer, with no transfers and nothing of the call.
  ArgumentPlan bare() const;
  /// Its buffer, with the uploads alone.
  ArgumentPlan loading() const;
  /// Its buffer, with a download of `span` to a plain array that holds only that.
  ArgumentPlan fetching(Span span, std::byte *copy) const;
  /// The converse.
  ArgumentPlan storing(Span span, const std::byte *copy) const;

  /// Like a new one, but it keeps its vectors' memory.
  void reset(const char *newName);

  /// These ignore an empty move.
  void upload(const Move &move);
  void download(const Move &move);
};

/// A call, or else transfers alone.
struct Plan {
  Position position = {};
  Placement placement;
  const hmpprt_codelet *codelet = nullptr; ///< What to call, if anything.
  std::vector<ArgumentPlan> arguments;     ///< Of a call: formal, then hidden.
  void *result = nullptr;
};

} // namespace hmpprt
