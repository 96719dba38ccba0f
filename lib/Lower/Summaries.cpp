#include "Summaries.h"

#include "Rounding.h"
#include "hmppc/Analysis/Cursors.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

Substitution bind(const std::vector<Variable> &variables, const Tuple &values,
                  Substitution others = {}) {
  for (auto [variable, value] : llvm::zip_equal(variables, values))
    others[variable] = value;
  return others;
}

Tuple declareLike(const std::vector<Variable> &models, const std::string &suffix,
                  const Tuple &values, Block &out) {
  Tuple declared;
  for (auto [model, value] : llvm::zip_equal(models, values)) {
    Variable variable = makeVariable(model->name + suffix, model->type, model->location);
    out.push_back(declare(variable, convert(value, model->type)));
    declared.push_back(reference(variable));
  }
  return declared;
}

} // namespace

Summaries::Summaries(const Band &axes, const schedule::Segments &plan,
                     const analysis::PointsTo &pointsTo, LoopIds &ids)
    : folded(std::get<analysis::FoldedBody>(
          analysis::findFolds(loopOf(axes.back()).body, pointsTo, plan.rules))),
      axes(axes), pointsTo(pointsTo), ids(ids) {}

Tuple Summaries::declareSummary(const std::string &suffix, Block &out, const Tuple &values) const {
  return declareLike(folded.summary.fields, suffix, values.empty() ? folded.summary.empty : values,
                     out);
}

Tuple Summaries::declareScalars(const std::string &suffix, Block &out, const Tuple &values) const {
  return declareLike(folded.carried, suffix, values, out);
}

Tuple Summaries::scalars() const {
  Tuple places;
  for (const Variable &variable : folded.carried)
    places.push_back(reference(variable));
  return places;
}

Block Summaries::step(const Tuple &summary) const {
  // A scan takes each iteration twice. If a test came out two ways, a compaction would leave a gap.
  Block code = folded.isScan ? roundAllProducts(folded.summary.step) : folded.summary.step;
  return clone(code, bind(folded.summary.fields, summary), ids);
}

Block Summaries::join(const Tuple &summary, const Tuple &next) const {
  return clone(folded.summary.join,
               bind(folded.summary.fields, summary, bind(folded.summary.next, next)), ids);
}

Block Summaries::advance(const Tuple &scalars, const Tuple &next) const {
  return clone(folded.summary.advance,
               bind(folded.carried, scalars, bind(folded.summary.next, next)), ids);
}

Block Summaries::carrying(const Block &code, const Tuple &scalars) const {
  return clone(roundAllProducts(code), bind(folded.carried, scalars), ids);
}

Expr Summaries::keepsCursorsApart(const Tuple &first, const Tuple &last) const {
  std::vector<analysis::Cursor> cursors = analysis::findCursors(
      loopOf(axes.back()).body, analysis::varyingVariables({axes.front()}), pointsTo);
  auto endsBelow = [&](const analysis::Cursor &lower, const analysis::Cursor &upper) {
    return lessEqual(substitute(lower.edge, bind(folded.carried, lower.ascends ? last : first)),
                     substitute(upper.edge, bind(folded.carried, upper.ascends ? first : last)));
  };
  // An unsigned one that starts or ends at -1 has no range to compare.
  auto keepsItsWay = [&](const analysis::Cursor &cursor) {
    Expr start = substitute(cursor.edge, bind(folded.carried, first));
    Expr end = substitute(cursor.edge, bind(folded.carried, last));
    if (cursor.position->type->isSigned)
      return constant(1);
    return cursor.ascends ? lessEqual(start, end) : lessEqual(end, start);
  };
  std::vector<Expr> conditions;
  for (auto [position, one] : llvm::enumerate(cursors))
    for (const analysis::Cursor &other : llvm::drop_begin(cursors, position + 1))
      if (one.object == other.object)
        conditions.push_back(
            allOf({keepsItsWay(one), keepsItsWay(other),
                   binary(BinaryOp::Or, endsBelow(one, other), endsBelow(other, one))}));
  return simplify(allOf(conditions));
}

Tuple elementsAt(const Tuple &arrays, const Expr &position) {
  Tuple elements;
  for (const Expr &array : arrays)
    elements.push_back(index(array, position));
  return elements;
}

Block assignAll(const Tuple &places, const Tuple &values) {
  Block block;
  for (auto [place, value] : llvm::zip_equal(places, values))
    block.push_back(assign(place, value));
  return block;
}

} // namespace hmppc::lower
