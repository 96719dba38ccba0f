#include "Tables.h"

#include "Footprints.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// The pointer that a place is reached from, and its subscripts as far as the first member.
struct Cell {
  Expr start;
  std::vector<Expr> subscripts;
};

Cell cellOf(const Expr &place) {
  if (const auto *member = place->as<Member>())
    return cellOf(member->base);
  const auto *element = place->as<Index>();
  if (!element)
    return {};
  const Expr &base = element->base;
  const auto *address = base->as<AddressOf>();
  if (base->type->isPointer() && !address)
    return {base, {element->index}};
  const Expr &outer = address ? address->place : base;
  Cell cell = cellOf(outer);
  Expr whole = outer;
  while (const auto *part = whole->as<Index>())
    whole = part->base;
  if (!cell.start || whole->is<Member>())
    return cell;
  if (address)
    cell.subscripts.back() =
        add(convert(cell.subscripts.back(), longType()), convert(element->index, longType()));
  else
    cell.subscripts.push_back(element->index);
  return cell;
}

class TableDescriber {
public:
  TableDescriber(const Block &body, const AccessList &list, const PointsTo &pointsTo,
                 const std::vector<ParameterUse> &uses, ParameterUse &table)
      : body(body), list(list), pointsTo(pointsTo), uses(uses), table(table),
        unmoved(unmovedPointers(body, parametersOf(uses))) {
    for (Type row = table.parameter->type->element; row->isArray(); row = row->element)
      table.rowIndices.push_back(makeVariable("row", longType()));
  }

  void run() {
    const size_t last = table.rowIndices.size();
    for (size_t dimension = 0; dimension <= last; ++dimension)
      table.dimensions.push_back(along(dimension, /*isOneRow=*/false));
    table.row = {along(last, /*isOneRow=*/true)};
    table.footprint = Footprint{};
    table.touched.clear();
    for (const ParameterUse &dimension : table.dimensions)
      if (!dimension.footprint && std::exchange(table.footprint, std::nullopt))
        table.unboundedAt = dimension.unboundedAt;
    findTests();
  }

private:
  static VariableSet parametersOf(const std::vector<ParameterUse> &uses) {
    VariableSet parameters;
    for (const ParameterUse &use : uses)
      parameters.insert(use.parameter);
    return parameters;
  }

  /// What a flat array would see if it had this subscript of each access.
  ParameterUse along(size_t dimension, bool isOneRow) const {
    const Variable line = makeVariable(table.parameter->name, pointerTo(intType()));
    AccessList projected{.counters = list.counters, .unknowns = list.unknowns};
    for (const Access &access : list.accesses) {
      if (access.object != table.parameter)
        continue;
      const Cell cell = cellOf(access.place);
      if (!cell.start || !unmoved.contains(referencedVariable(cell.start)) ||
          cell.subscripts.size() != table.rowIndices.size() + 1)
        return {.parameter = line, .unboundedAt = access.place->location};
      Access &own = projected.accesses.emplace_back(access);
      own.object = line;
      own.place = index(reference(line), cell.subscripts[dimension], access.place->location);
      own.isCertain &= pointsTo.objectsAt(access.place).size() == 1;
      for (auto [row, subscript] : llvm::zip(table.rowIndices, cell.subscripts))
        if (isOneRow)
          own.domain.push_back(equal(convert(subscript, longType()), reference(row)));
    }
    std::vector<Variable> parameters = table.rowIndices;
    for (const ParameterUse &use : uses)
      parameters.push_back(use.parameter);
    ParameterUse use = footprintOf(line, projected, parameters);
    use.filled.clear();
    return use;
  }

  bool isRow(const Expr &pointer) const {
    return pointer->type->isPointer() && !unmoved.contains(referencedVariable(pointer)) &&
           pointsTo.objectsAt(makeExpr(pointer->type->element, Index{pointer, constant(0)}))
               .contains(table.parameter);
  }

  /// The order of two pointers means something only within one row, where the copy keeps it.
  bool isSound(const Binary &node) const {
    if (node.op >= BinaryOp::Less && node.op <= BinaryOp::GreaterEqual)
      return true;
    Cell left = cellOf(index(node.left, constant(0)));
    Cell right = cellOf(index(node.right, constant(0)));
    return left.start && right.start && sameExpr(left.start, right.start) &&
           left.start->is<Reference>() && unmoved.contains(referencedVariable(left.start)) &&
           llvm::equal(llvm::drop_end(left.subscripts), llvm::drop_end(right.subscripts), sameExpr);
  }

  void findTests() {
    walk(body, [&](const Stmt &stmt) {
      auto test = [&](const Expr &operand) {
        if (isRow(operand) && !table.rowTestedAt)
          table.rowTestedAt = stmt->location;
      };
      auto check = [&](const Expr &expr) {
        const auto *node = expr->as<Binary>();
        if (const auto *choice = expr->as<Select>())
          test(choice->condition);
        else if (expr->is<Unary>() || (expr->is<Convert>() && !expr->type->isPointer()) ||
                 (node && !(node->left->type->isPointer() && node->right->type->isPointer() &&
                            node->op <= BinaryOp::NotEqual && isSound(*node))))
          forEachOperand(expr, test);
      };
      if (stmt->is<If>() || stmt->is<While>())
        forEachOperand(stmt, test);
      forEachOperand(stmt, [&](const Expr &operand) { walk(operand, check); });
    });
  }

  const Block &body;
  const AccessList &list;
  const PointsTo &pointsTo;
  const std::vector<ParameterUse> &uses;
  ParameterUse &table;
  VariableSet unmoved;
};

} // namespace

void describeTable(const Block &body, const AccessList &list, const PointsTo &pointsTo,
                   const std::vector<ParameterUse> &uses, ParameterUse &table) {
  TableDescriber(body, list, pointsTo, uses, table).run();
}

} // namespace hmppc::analysis
