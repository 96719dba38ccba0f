#include "core/TableRules.h"

#include <utility>

namespace hmpprt {
namespace {

Span asSpan(hmpprt_span span) {
  return span.first < span.end ? Span{span.first, span.end} : Span();
}

Span touchedIn(const hmpprt_extent &extent) {
  return hull(asSpan(extent.read), asSpan(extent.written));
}

/// Null unless it has an extent for each level of the table.
const hmpprt_shape *fitting(const hmpprt_shape *shape, const Argument &argument) {
  bool fits = shape && shape->rank == argument.parameter.table->rank &&
              shape->extents[0] != HMPPRT_UNKNOWN_SIZE;
  return fits ? shape : nullptr;
}

const hmpprt_shape *statedBy(const Clauses &clauses, const Argument &argument) {
  return clauses.statedBytes ? fitting(clauses.shape, argument) : nullptr;
}

Size bytesIn(const hmpprt_shape &shape, const Argument &argument) {
  long bytes = argument.parameter.element_bytes;
  for (long extent : std::span(shape.extents, shape.rank))
    if (__builtin_mul_overflow(bytes, extent, &bytes) || bytes >= Everything.end)
      return std::nullopt;
  return bytes;
}

/// `wanted` with the rows of the buffer, if what that holds is to be kept.
hmpprt_shape withinBuffer(const hmpprt_shape &wanted, const Argument &argument, Position position,
                          bool mayBeShorter) {
  const Slot &slot = *argument.slot;
  hmpprt_shape shape = slot.state.table;
  if (shape.rank != wanted.rank || !slot.contents.buffer())
    return wanted;
  for (int level = 1; level < shape.rank; ++level)
    if (wanted.extents[level] > shape.extents[level] ||
        (!mayBeShorter && wanted.extents[level] < shape.extents[level]))
      stop(position, text("the rows of ", argument.subject, " have ", wanted.extents[level],
                          " elements here, but ", shape.extents[level], " on the device"));
  shape.extents[0] = wanted.extents[0];
  return shape;
}

Span windowOf(const ArgumentPlan &plan) {
  Span window = plan.extent;
  for (const std::vector<Move> *moves : {&plan.uploads, &plan.downloads})
    for (const Move &move : *moves)
      window = hull(window, move.span);
  return window;
}

/// It travels as a table of one row, which covers all that is used of the buffer.
void attach(ArgumentPlan &plan, const TableBlock &block) {
  if (!plan.buffer)
    return;
  Span window = windowOf(plan);
  TableLayout layout;
  layout.shape.rank = 2;
  layout.shape.extents[1] = window.size() / plan.elementBytes;
  layout.firsts[1] = window.first / long(plan.elementBytes);
  plan.rows = plan.sourceRows = std::make_shared<Rows>(
      reinterpret_cast<const std::byte *>(&block.origin), layout, plan.elementBytes, window,
      /*isStated=*/false, [&](const auto &) { return block.use; });
}

void attach(ArgumentPlan &plan, const TableLayout &layout, bool isStated,
            const Rows::Describe &describe) {
  if (!plan.buffer || layout.shape.rank == 0)
    return;
  Span window = windowOf(plan);
  auto rowsAt = [&](const std::byte *table) {
    return std::make_shared<Rows>(table, layout, plan.elementBytes, window, isStated, describe);
  };
  plan.rows = rowsAt(plan.host);
  plan.sourceRows = plan.source == plan.host ? plan.rows : rowsAt(plan.source);
}

} // namespace

TableCall::TableCall(Binding &binding, const hmpprt_directive &directive, bool staysOnHost)
    : binding(binding), label(binding.label), directive(directive) {
  for (std::size_t i = 0; i < binding.arguments.size(); ++i)
    if (const hmpprt_table *table = binding.codelet.parameters[i].table)
      tables.push_back({i, table->rank});
  if (!staysOnHost)
    for (Table &table : tables)
      chooseLayout(table);
  shareLengths();
  // Only with the lengths of its rows can it be told whether a table is filled.
  if (std::ranges::any_of(tables, &Table::hasFootprint)) {
    for (const Table &table : tables)
      label.extents[table.index] = UnknownExtent;
    binding.codelet.describe(label.values.data(), label.extents.data());
  }
  for (const Table &table : tables)
    restate(table);
}

void TableCall::chooseLayout(Table &table) {
  const Argument &argument = *binding.arguments[table.index];
  const Clauses &clauses = label.clauses[table.index];
  const Slot::State &state = argument.slot->state;
  if (argument.isMirror(clauses))
    stop(directive.position, text(argument.subject, " is a table of rows, so it has no mirror"));
  Motion motion = argument.motionAt(clauses, directive.is_asynchronous);
  table.isAutomatic =
      motion.isAutomatic() && (clauses.section.empty() || argument.slot->followsHost());
  if (auto *describe = binding.codelet.parameters[table.index].table->describe)
    describe(label.values.data(), label.extents.data(), nullptr, table.dimensions.data());
  std::span dimensions(table.dimensions.data(), table.rank);
  table.hasFootprint = std::ranges::all_of(dimensions, &hmpprt_extent::has_footprint);

  const hmpprt_shape *stated = statedBy(clauses, argument);
  if (!stated)
    stated = fitting(&label.extents[table.index].shape, argument);
  hmpprt_extent ofResident = UnknownExtent;
  if (!stated && argument.resident && argument.resident->describe(ofResident))
    stated = fitting(&ofResident.shape, argument);
  if (!stated && (!table.isAutomatic || !table.hasFootprint || state.allocatedBytes))
    stated = !table.isAutomatic || state.statedBytes ? fitting(&state.table, argument) : nullptr;
  for (int level = 0; stated && level < table.rank; ++level) {
    Span sure = asSpan(dimensions[level].owned);
    if (Span{0, stated->extents[level]}.contains(sure))
      continue;
    if (!table.isAutomatic)
      stop(directive.position,
           text("dimension ", level + 1, " of ", argument.subject, " was given ",
                stated->extents[level], " elements, but element ",
                sure.first < 0 ? sure.first : sure.end - 1, " is used here"));
    stated = nullptr;
  }

  table.isStated = stated;
  if (stated) {
    table.layout.shape = table.isAutomatic ? *stated
                                           : withinBuffer(*stated, argument, directive.position,
                                                          /*mayBeShorter=*/!motion.downloads);
    return checkRows(table, motion);
  }
  // A footprint holds for one call, so nothing of it may stay on the device alone.
  bool leavesResults = (argument.parameter.uses & HMPPRT_WRITTEN) && !motion.downloads;
  if (!table.hasFootprint || !table.isAutomatic || leavesResults)
    return;
  table.layout.shape.rank = table.rank;
  for (int level = 0; level < table.rank; ++level) {
    Span touched = hull(touchedIn(dimensions[level]), {0, 1});
    table.layout.firsts[level] = touched.first;
    table.layout.shape.extents[level] = touched.size();
  }
  chooseBlock(table);
}

/// A body may take `a[0]` for the whole matrix, and use `a[i][j]` as well. Rows of that length
/// would each hold a matrix. If they are only read, they can share memory as they do on the host.
void TableCall::chooseBlock(Table &table) const {
  const hmpprt_parameter &parameter = binding.codelet.parameters[table.index];
  auto sharesLength = [&](const hmpprt_parameter &other) {
    return &other != &parameter && other.table && parameter.table->lengths[0] >= 0 &&
           other.table->lengths[0] == parameter.table->lengths[0];
  };
  std::byte *host = *static_cast<std::byte **>(label.values[table.index]);
  if ((parameter.uses & HMPPRT_WRITTEN) ||
      label.clauses[table.index].statedAddress.value_or(host) != host ||
      std::ranges::any_of(std::span(binding.codelet.parameters, binding.arguments.size()),
                          sharesLength))
    return;
  TableLayout::Indices corner = {};
  for (int level = 0; level + 1 < table.rank; ++level)
    corner[level] = touchedIn(table.dimensions[level]).first;
  table.block = findBlock(host, table.layout, corner, parameter.element_bytes,
                          [&](const auto &row) { return useOf(table, row); });
  if (table.block)
    table.layout = {table.block->shape};
}

/// Copies of one row would drift apart on a device, and a store could not tell which one counts.
void TableCall::checkRows(Table &table, const Motion &motion) {
  const Argument &argument = *binding.arguments[table.index];
  Slot::State &state = argument.slot->state;
  std::byte *host = *static_cast<std::byte **>(label.values[table.index]);
  if (!(argument.parameter.uses & HMPPRT_WRITTEN) || !host ||
      !bytesIn(table.layout.shape, argument) || (!table.isAutomatic && host == state.checkedTable))
    return;
  table.hasSharedRows = hasSharedRows(host, table.layout.shape, argument.parameter.element_bytes);
  state.checkedTable = table.hasSharedRows ? nullptr : host;
  if (!table.hasSharedRows ||
      (table.isAutomatic && (motion.downloads || !directive.is_asynchronous)))
    return;
  if (!table.isAutomatic && !argument.slot->contents.unstored().empty())
    stop(directive.position, text("the rows of ", argument.subject,
                                  " overlap, and its buffer holds results of another table"));
  state.hasSharedRows = table.isAutomatic = true;
}

/// Tables that the body exchanges have rows of one length.
void TableCall::shareLengths() {
  auto forEachLength = [&](auto visit) {
    for (Table &table : tables)
      for (int level = 1; level < table.rank; ++level)
        if (int index = binding.codelet.parameters[table.index].table->lengths[level - 1];
            index >= 0)
          visit(table, table.layout.shape.extents[level], index);
  };
  label.lengths.assign(binding.arguments.size(), 1);
  forEachLength([&](Table &, long own, int index) {
    label.lengths[index] = std::max(label.lengths[index], own);
    label.values[index] = &label.lengths[index];
  });
  forEachLength([&](Table &table, long &own, int index) {
    if (!table.isStated) {
      own = label.lengths[index];
    } else if (own != label.lengths[index] && own > 0) {
      if (!table.isAutomatic)
        stop(directive.position, text(binding.arguments[table.index]->subject,
                                      " takes turns with a table that has longer rows"));
      table.layout.shape.rank = 0;
    }
  });
  for (Table &table : tables)
    if (!bytesIn(table.layout.shape, *binding.arguments[table.index]))
      table.layout.shape.rank = 0;
}

void TableCall::restate(const Table &table) {
  const Argument &argument = *binding.arguments[table.index];
  hmpprt_extent &extent = label.extents[table.index];
  Clauses &clauses = label.clauses[table.index];
  hmpprt_span filled = extent.filled;
  extent = UnknownExtent;
  clauses.statedBytes = clauses.inferredBytes = std::nullopt;
  clauses.shape = nullptr;
  if (table.layout.shape.rank == 0)
    return;
  if (table.isStated) {
    extent.shape = table.layout.shape;
    clauses.statedBytes = bytesIn(extent.shape, argument);
  }
  if (!table.hasFootprint)
    return;
  auto flat = [&](hmpprt_span hmpprt_extent::*kind) {
    TableLayout::Indices firsts = {};
    TableLayout::Indices lasts = {};
    for (int level = 0; level < table.rank; ++level) {
      Span span = asSpan(table.dimensions[level].*kind);
      if (table.isStated)
        span = span & Span{0, table.layout.shape.extents[level]};
      if (span.empty())
        return hmpprt_span();
      firsts[level] = span.first;
      lasts[level] = span.end - 1;
    }
    return hmpprt_span{table.layout.offsetOf(firsts), table.layout.offsetOf(lasts) + 1};
  };
  extent.has_footprint = 1;
  extent.read = flat(&hmpprt_extent::read);
  extent.written = flat(&hmpprt_extent::written);
  extent.filled = filled;
  if (const long bytes = argument.parameter.element_bytes; table.block)
    extent.read = {table.block->use.touched.first / bytes, table.block->use.touched.end / bytes};
  // The rows see to what the host may not own.
  Span touched = touchedIn(extent);
  extent.owned = {touched.first, touched.end};
}

Rows::Use TableCall::useOf(const Table &table, const TableLayout::Indices &row) const {
  const hmpprt_parameter &parameter = binding.codelet.parameters[table.index];
  hmpprt_extent columns = UnknownExtent;
  if (parameter.table->describe)
    parameter.table->describe(label.values.data(), label.extents.data(), row.data(), &columns);
  if (!columns.has_footprint && table.hasFootprint) {
    columns.has_footprint = 1;
    columns.read = table.dimensions[table.rank - 1].read;
    columns.written = table.dimensions[table.rank - 1].written;
    for (int level = 0; level + 1 < table.rank; ++level)
      if (!touchedIn(table.dimensions[level]).contains({row[level], row[level] + 1}))
        columns.read = columns.written = {};
  }
  Extent extent(directive.position, parameter, columns);
  return {table.isStated ? Everything : extent.touched(), extent.touched(), extent.written,
          table.isAutomatic ? extent.written : Everything, extent.owned};
}

void TableCall::attachRows(ArgumentPlan &plan, const Table &table) const {
  if (table.block)
    return attach(plan, *table.block);
  attach(plan, table.layout, table.isStated, [&](const auto &row) { return useOf(table, row); });
}

void TableCall::attachAllRows(Plan &plan) const {
  for (const Table &table : tables)
    if (!plan.arguments[table.index].rows)
      attachRows(plan.arguments[table.index], table);
}

void TableCall::complete(ArgumentPlan &plan, std::size_t index) const {
  const Table &table = *std::ranges::find(tables, index, &Table::index);
  Slot &slot = *binding.arguments[index]->slot;
  plan.pinned = {};
  if (!plan.buffer)
    return;
  bool moves = !plan.uploads.empty() || !plan.downloads.empty();
  if (moves || plan.isAutomatic)
    attachRows(plan, table);
  slot.state.table = table.isStated ? table.layout.shape : hmpprt_shape();
  if (!table.isStated || table.hasSharedRows)
    slot.contents.owe(plan.host, Everything);
}

void noteTableSize(Argument &argument, const Clauses &clauses) {
  if (const hmpprt_shape *stated = statedBy(clauses, argument))
    argument.slot->state.table = withinBuffer(*stated, argument, clauses.position, false);
}

Clauses withTableSize(Argument &argument, Clauses clauses, hmpprt_extent &atCall, bool isLoad) {
  Slot::State &state = argument.slot->state;
  const hmpprt_shape *shape = statedBy(clauses, argument);
  bool isStated = shape;
  bool isWholeLoad = isLoad && clauses.section.empty();
  const hmpprt_shape *known = &state.table;
  // As for an array, a size that was stated for another table says nothing of this one.
  bool isOtherTable = state.loadedAddress && argument.addressToLoad(clauses) != state.loadedAddress;
  bool prefersKnown = !isWholeLoad || state.allocatedBytes || (state.statedBytes && !isOtherTable);
  for (const hmpprt_shape *other :
       {prefersKnown ? known : nullptr, clauses.shape, &std::as_const(atCall).shape,
        &argument.parameter.constant_shape, known})
    if (!shape)
      shape = fitting(other, argument);
  if (shape && clauses.isListed)
    state.table = isWholeLoad ? *shape : withinBuffer(*shape, argument, clauses.position, false);
  atCall = UnknownExtent;
  clauses.shape = shape ? &state.table : nullptr;
  clauses.inferredBytes = shape ? bytesIn(state.table, argument) : std::nullopt;
  clauses.statedBytes = isStated && clauses.isListed ? clauses.inferredBytes : std::nullopt;
  return clauses;
}

void attachRows(ArgumentPlan &plan, const Argument &argument) {
  const hmpprt_shape &shape = argument.slot->state.table;
  if (shape.rank == 0 && !(plan.uploads.empty() && plan.downloads.empty()))
    stop({}, argument.unknownSize());
  plan.pinned = {};
  attach(plan, {shape}, /*isStated=*/true,
         [](const auto &) { return Rows::Use{Everything, Everything, {}, Everything, {}}; });
  if (!plan.uploads.empty())
    argument.slot->state.checkedTable = nullptr;
}

} // namespace hmpprt
