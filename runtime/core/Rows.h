#pragma once

#include "core/Device.h"
#include "core/Plan.h"

namespace hmpprt {

/// How the elements of a row table lie in its buffer: as those of an array of this shape, whose
/// inner subscripts may start below 0.
struct TableLayout {
  using Indices = std::array<long, HMPPRT_MAX_RANK>;

  /// In elements from the buffer's origin.
  long offsetOf(const Indices &indices) const;
  /// The converse for the first element of a row, which counts from the one at the origin.
  Indices indicesOfRow(long row) const;

  hmpprt_shape shape = {}; ///< The outermost extent plays no part.
  Indices firsts = {};
};

/// Whether any two rows of a table of this shape overlap on the host.
bool hasSharedRows(const std::byte *table, const hmpprt_shape &shape, long elementBytes);

/// The rows of a table on the host, as they are where a directive stands. They travel packed, a few
/// megabytes at a time.
class Rows {
public:
  /// What a directive does with one row, in bytes from the row's pointer.
  struct Use {
    Span moved;   ///< What an upload takes.
    Span touched; ///< What a call reads or writes.
    Span written;
    Span returned; ///< What a download gives back.
    /// The rest may not be the program's: it is read in a way that cannot fault, and comes back
    /// only where it has changed.
    Span owned;
  };
  using Describe = std::function<Use(const TableLayout::Indices &)>;

  /// Those that lie in `window` of the buffer. `isStated`: a `size` vouches for their length.
  Rows(const std::byte *table, const TableLayout &layout, long elementBytes, Span window,
       bool isStated, const Describe &describe);

  void upload(Queue &queue, std::byte *origin, const Move &move);
  void download(Queue &queue, std::byte *origin, const Move &move) const;
  /// Exchanges what a call touches with `span` of a copy of the buffer.
  void swap(std::byte *origin, Span span) const;

  /// Whether a row that is written shares memory with another.
  bool overlapsItself() const { return isAliased; }

  const bool isStated;

  // Addresses on the host.
  Span bounds;
  SpanSet touched;
  SpanSet written;

private:
  struct Row {
    std::byte *host;
    Use use;
  };

  /// Calls `visit(row, part, offset)` for each row that is not null: `part` counts from its
  /// pointer, which stands for `offset` in the buffer.
  template <class Visit> void forEachRow(Span span, Visit visit) const;
  long rowAt(long offset) const;
  void findOverlaps();
  void gather(std::byte *origin, Span span, Span Use::*which) const;
  void scatter(const std::byte *origin, Span span) const;
  void copyChanges(std::byte *host, const std::byte *now, const std::byte *before, Span span) const;

  const long elementBytes;
  Span columns; ///< Of every row, from its pointer.
  long firstRow = 0;
  std::vector<Row> rows;
  bool isAliased = false;
  bool returnsAll = true;                ///< A download may overwrite all that an upload takes.
  std::byte *denseOrigin = nullptr;      ///< Set if the host has them as the buffer does.
  Span doubtful;                         ///< Of the buffer: what may be written and is not owned.
  std::unique_ptr<std::byte[]> uploaded; ///< A copy of that, once it has gone up.
  SpanSet uploadedParts;
};

/// A table whose rows lie evenly in one block of the host, seen as that block.
struct TableBlock {
  hmpprt_shape shape; ///< Its rows are as long as they are apart.
  std::byte *origin;  ///< Where subscripts of 0 would lead.
  Rows::Use use;      ///< From there.
};

/// Nothing unless the rows that are used lie so, and `layout` has rows of twice their distance or
/// more. The distances are measured from the row at `corner`.
std::optional<TableBlock> findBlock(const std::byte *table, const TableLayout &layout,
                                    const TableLayout::Indices &corner, long elementBytes,
                                    const Rows::Describe &describe);

} // namespace hmpprt
