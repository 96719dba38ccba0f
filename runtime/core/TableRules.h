#pragma once

#include "core/Group.h"
#include "core/Rows.h"

// A row table has a dense buffer. These rules choose its shape, and tell the rules of arrays of it.

namespace hmpprt {

/// The row tables of one callsite. The label's scalars, clauses and extents must be set.
class TableCall {
public:
  /// Gives the values of the row lengths, and rewrites the tables' extents and sizes to suit them.
  TableCall(Binding &binding, const hmpprt_directive &directive, bool staysOnHost);

  /// Completes the plan that the rules of arrays have made for a table.
  void complete(ArgumentPlan &plan, std::size_t index) const;
  /// A call that moves no rows need not find them, unless the original is to run.
  void attachAllRows(Plan &plan) const;

private:
  struct Table {
    std::size_t index;
    int rank;
    bool isAutomatic = false;
    /// What the body does along each dimension.
    std::array<hmpprt_extent, HMPPRT_MAX_RANK> dimensions = {};
    bool hasFootprint = false;
    bool isStated = false;
    bool hasSharedRows = false;      ///< At its stated size; known only if it is written.
    TableLayout layout;              ///< Of rank 0 if it has no size.
    std::optional<TableBlock> block; ///< Set if it travels as one.
  };

  void chooseLayout(Table &table);
  void checkRows(Table &table, const Motion &motion);
  void chooseBlock(Table &table) const;
  void shareLengths();
  void restate(const Table &table);
  void attachRows(ArgumentPlan &plan, const Table &table) const;
  Rows::Use useOf(const Table &table, const TableLayout::Indices &row) const;

  Binding &binding;
  Label &label;
  const hmpprt_directive &directive;
  std::vector<Table> tables;
};

/// Keeps the shape that an `acquire` or `allocate` states.
void noteTableSize(Argument &argument, const Clauses &clauses);

/// `clauses` of a load or a store, with the size and the shape that the table's buffer has.
/// `atCall` is what the coming call will make of it, and is left with nothing else to say.
Clauses withTableSize(Argument &argument, Clauses clauses, hmpprt_extent &atCall, bool isLoad);

/// Completes the plan of anything but a call.
void attachRows(ArgumentPlan &plan, const Argument &argument);

} // namespace hmpprt
