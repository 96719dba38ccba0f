#include "core/Rows.h"

#include "core/SafeReads.h"

#include <cstring>
#include <span>

namespace hmpprt {
namespace {

/// Small enough to stay in the cache between packing and the transfer.
constexpr long PackBytes = 4 << 20;

long floorQuotient(long value, long divisor) {
  return value / divisor - (value % divisor < 0);
}

/// The pointers of `count` rows from `first` on. One that cannot be reached is null.
std::vector<std::byte *> pointersOf(const std::byte *table, const TableLayout &layout, long first,
                                    long count) {
  std::vector<std::byte *> pointers(count, const_cast<std::byte *>(table));
  for (int level = 0; level + 1 < layout.shape.rank; ++level) {
    std::vector<std::byte *> next(count);
    SafeReads reads;
    for (long row = 0; row < count; ++row)
      if (pointers[row])
        reads.add(static_cast<void *>(&next[row]),
                  pointers[row] + layout.indicesOfRow(first + row)[level] * long{sizeof(void *)},
                  sizeof(void *));
    reads.finish();
    pointers = std::move(next);
  }
  return pointers;
}

long numberOfRow(const TableLayout &layout, TableLayout::Indices indices) {
  int last = layout.shape.rank - 1;
  indices[last] = 0;
  return layout.offsetOf(indices) / layout.shape.extents[last];
}

template <class Visit> void forEachRun(const Layout &layout, int level, long first, Visit visit) {
  if (level < 0)
    return visit(firstBytes(layout.runBytes) + first);
  for (std::size_t i = 0; i < layout.repeats[level].count; ++i)
    forEachRun(layout, level - 1, first + i * layout.repeats[level].stride, visit);
}

template <class Visit> void forEachRun(const Move &move, Visit visit) {
  forEachRun(move.layout, int(move.layout.repeats.size()) - 1, move.span.first, visit);
}

/// Calls `visit(part, origin)`, where `origin` has room for the part's span.
template <class Visit> void forEachPack(const Move &move, long elementBytes, Visit visit) {
  long bytes = move.span.size();
  if (move.layout.isContiguous())
    bytes = std::min(bytes, std::max(PackBytes / elementBytes, 1L) * elementBytes);
  auto pack = std::make_unique_for_overwrite<std::byte[]>(bytes);
  for (long first = move.span.first; first < move.span.end; first += bytes)
    visit(move.layout.isContiguous() ? Move(Span{first, first + bytes} & move.span) : move,
          pack.get() - first);
}

} // namespace

long TableLayout::offsetOf(const Indices &indices) const {
  long offset = indices[0];
  for (int level = 1; level < shape.rank; ++level)
    offset = offset * shape.extents[level] + indices[level];
  return offset;
}

TableLayout::Indices TableLayout::indicesOfRow(long row) const {
  Indices indices = {};
  for (int level = shape.rank - 2; level > 0; --level) {
    long outer = floorQuotient(row - firsts[level], shape.extents[level]);
    indices[level] = row - outer * shape.extents[level];
    row = outer;
  }
  indices[0] = row;
  return indices;
}

bool hasSharedRows(const std::byte *table, const hmpprt_shape &shape, long elementBytes) {
  long count = 1;
  for (long extent : std::span(shape.extents, shape.rank - 1))
    count *= extent;
  std::vector<std::byte *> rows = pointersOf(table, {shape}, 0, count);
  std::erase(rows, nullptr);
  std::ranges::sort(rows);
  return std::ranges::adjacent_find(rows, [&](std::byte *lower, std::byte *upper) {
           return numberOf(upper) - numberOf(lower) < shape.extents[shape.rank - 1] * elementBytes;
         }) != rows.end();
}

std::optional<TableBlock> findBlock(const std::byte *table, const TableLayout &layout,
                                    const TableLayout::Indices &corner, long elementBytes,
                                    const Rows::Describe &describe) {
  auto addressOfRow = [&](const TableLayout::Indices &indices) {
    return numberOf(pointersOf(table, layout, numberOfRow(layout, indices), 1).front());
  };
  const int last = layout.shape.rank - 1;
  const long atCorner = addressOfRow(corner);
  TableLayout even = {layout.shape};
  long stride = elementBytes;
  long count = 1;
  for (int level = last - 1; level >= 0; --level) {
    TableLayout::Indices next = corner;
    ++next[level];
    long distance = 0;
    if (__builtin_sub_overflow(addressOfRow(next), atCorner, &distance) || distance <= 0 ||
        distance % stride != 0 || distance / stride > layout.shape.extents[last] / 2)
      return std::nullopt;
    even.shape.extents[level + 1] = distance / stride;
    stride = distance;
    count *= layout.shape.extents[level];
  }

  // So far that is a guess, which every row that is used must bear out.
  TableBlock block = {even.shape, nullptr, {}};
  long number = numberOfRow(layout, layout.firsts);
  for (std::byte *host : pointersOf(table, layout, number, count)) {
    TableLayout::Indices indices = layout.indicesOfRow(number++);
    Rows::Use use = host ? describe(indices) : Rows::Use();
    if (use.touched.empty())
      continue;
    long offset = even.offsetOf(indices) * elementBytes;
    if (block.origin && block.origin != host - offset)
      return std::nullopt;
    block.origin = host - offset;
    block.use.moved = block.use.touched = hull(block.use.touched, use.touched + offset);
    if (use.owned.size() > block.use.owned.size())
      block.use.owned = use.owned + offset;
  }
  return block.origin ? std::optional(block) : std::nullopt;
}

Rows::Rows(const std::byte *table, const TableLayout &layout, long elementBytes, Span window,
           bool isStated, const Describe &describe)
    : isStated(isStated), elementBytes(elementBytes) {
  int last = layout.shape.rank - 1;
  columns =
      firstBytes(layout.shape.extents[last] * elementBytes) + layout.firsts[last] * elementBytes;
  if (window.empty() || columns.empty())
    return;
  firstRow = rowAt(window.first);
  long count = rowAt(window.end - 1) + 1 - firstRow;
  rows.reserve(count);
  long pitch = columns.size();
  bool isDense = !isStated || count > 1;
  for (std::byte *host : pointersOf(table, layout, firstRow, count)) {
    long number = firstRow + rows.size();
    Use use = host ? describe(layout.indicesOfRow(number)) : Use();
    for (Span *part : {&use.moved, &use.touched, &use.written, &use.returned})
      *part = *part & columns;
    isDense &= host && (rows.empty() || numberOf(host) - pitch == numberOf(rows.back().host)) &&
               (isStated || (!use.moved.empty() && use.owned.contains(use.moved)));
    returnsAll &= use.returned.contains(columns);
    if (!use.owned.contains(use.returned))
      doubtful = hull(doubtful, use.returned + number * pitch);
    bounds = hull(bounds, at(host, hull(use.moved, use.touched)));
    rows.push_back({host, use});
  }
  if (isDense)
    denseOrigin = rows.front().host - firstRow * pitch;
  findOverlaps();
}

long Rows::rowAt(long offset) const {
  return floorQuotient(offset - columns.first, columns.size());
}

void Rows::findOverlaps() {
  std::vector<std::pair<Span, Span>> parts;
  for (const auto &[host, use] : rows)
    if (!use.touched.empty())
      parts.emplace_back(at(host, use.touched), at(host, use.written));
  std::ranges::sort(parts, {}, [](const auto &part) { return part.first.first; });
  for (const auto &[all, changed] : parts) {
    isAliased |= touched.overlaps(changed) || written.overlaps(all);
    touched.insert(all);
    written.insert(changed);
  }
}

template <class Visit> void Rows::forEachRow(Span span, Visit visit) const {
  if (span.empty() || rows.empty())
    return;
  long end = std::min<long>(rowAt(span.end - 1) + 1, firstRow + rows.size());
  for (long number = std::max(rowAt(span.first), firstRow); number < end; ++number) {
    long offset = number * long(columns.size());
    if (const Row &row = rows[number - firstRow]; row.host)
      visit(row, (span + -offset) & columns, offset);
  }
}

void Rows::gather(std::byte *origin, Span span, Span Use::*which) const {
  SafeReads reads;
  forEachRow(span, [&](const Row &row, Span part, long offset) {
    part = part & row.use.*which;
    if (part.empty())
      return;
    if (row.use.owned.contains(part))
      std::memcpy(origin + offset + part.first, row.host + part.first, part.size());
    else
      reads.add(origin + offset + part.first, row.host + part.first, part.size());
  });
  reads.finish();
}

void Rows::copyChanges(std::byte *host, const std::byte *now, const std::byte *before,
                       Span span) const {
  for (long first = span.first; first < span.end; first += elementBytes)
    if (std::memcmp(now + first, before + first, elementBytes) != 0)
      std::memcpy(host + first, now + first, elementBytes);
}

void Rows::scatter(const std::byte *origin, Span span) const {
  forEachRow(span, [&](const Row &row, Span part, long offset) {
    part = part & row.use.returned;
    if (part.empty())
      return;
    if (row.use.owned.contains(part) || !uploadedParts.contains(part + offset))
      std::memcpy(row.host + part.first, origin + offset + part.first, part.size());
    else
      copyChanges(row.host, origin + offset, uploaded.get() + (offset - doubtful.first), part);
  });
}

void Rows::upload(Queue &queue, std::byte *origin, const Move &move) {
  // All of a dense table is the host's, so no copy is needed to tell what may come back.
  if (denseOrigin) {
    // But a footprint's box may reach beyond the ends of its first and last rows.
    Move part = isStated || !move.layout.isContiguous()
                    ? move
                    : Move(move.span & (bounds + -numberOf(denseOrigin)));
    if (!part.span.empty())
      queue.upload(origin + part.span.first, denseOrigin + part.span.first, part.layout);
    return;
  }
  forEachPack(move, elementBytes, [&](const Move &part, std::byte *pack) {
    std::memset(pack + part.span.first, 0, part.span.size());
    forEachRun(part, [&](Span run) {
      gather(pack, run, &Use::moved);
      run = run & doubtful;
      if (run.empty())
        return;
      if (!uploaded)
        uploaded = std::make_unique_for_overwrite<std::byte[]>(doubtful.size());
      std::memcpy(&uploaded[run.first - doubtful.first], pack + run.first, run.size());
      uploadedParts.insert(run);
    });
    queue.upload(origin + part.span.first, pack + part.span.first, part.layout);
  });
}

void Rows::download(Queue &queue, std::byte *origin, const Move &move) const {
  if (denseOrigin && returnsAll)
    return queue.download(denseOrigin + move.span.first, origin + move.span.first, move.layout);
  forEachPack(move, elementBytes, [&](const Move &part, std::byte *pack) {
    queue.download(pack + part.span.first, origin + part.span.first, part.layout);
    forEachRun(part, [&](Span run) { scatter(pack, run); });
  });
}

void Rows::swap(std::byte *origin, Span span) const {
  std::vector<std::byte> old(origin + span.first, origin + span.end);
  std::byte *oldOrigin = old.data() - span.first;
  gather(oldOrigin, span, &Use::touched);
  forEachRow(span, [&](const Row &row, Span part, long offset) {
    copyChanges(row.host, origin + offset, oldOrigin + offset, part);
  });
  std::ranges::copy(old, origin + span.first);
}

} // namespace hmpprt
