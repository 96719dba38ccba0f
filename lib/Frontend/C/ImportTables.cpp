// Tables of rows. The body sees a dense array, whose row length the runtime chooses:
//
//     void f(double **a)   =>   f(double (*a)[a_length], long a_length)

#include "Importer.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace hmppc::frontend {
namespace {

[[noreturn]] void refuseMixing(const Location &location) {
  refuse(location,
         "this table of rows is mixed with another kind of pointer, or with a table whose "
         "rows may have another length",
         "use it only by subscripts, or through variables of its own type");
}

} // namespace

ir::Type FunctionImporter::tableType(const Path &table, clang::QualType written,
                                     const Location &location) {
  const unsigned rank = tableRankOf(written);
  const std::optional<Path> family =
      rank > 0 && rank <= maximumRank ? shared.pointerUses().familyOf(table) : std::nullopt;
  if (!family)
    return nullptr;
  std::vector<ir::Variable> &lengths = lengthsOfFamily[*family];
  ir::Type row = type(elementOfTable(written), location);
  for (unsigned level = 0; level + 1 < rank; ++level) {
    if (level == lengths.size()) {
      const clang::NamedDecl *named = table.steps.empty() ? nullptr : table.steps.back().field;
      const std::string name = (named ? named : table.root)->getNameAsString();
      lengths.push_back(
          ir::makeVariable(name + (level == 0 ? "_length" : "_rows"), ir::longType()));
      rowLengths.push_back(lengths.back());
      fixed.insert(lengths.back());
    }
    row = ir::arrayOf(row, ir::reference(lengths[level]));
  }
  return ir::pointerTo(row);
}

bool FunctionImporter::isTable(const ir::Type &type) const {
  return type->isPointer() && type->element->isArray() &&
         llvm::is_contained(rowLengths, ir::referencedVariable(type->element->extent));
}

ir::Type FunctionImporter::localType(const clang::VarDecl &source, const Location &location) {
  const clang::QualType written = source.getMostRecentDecl()->getType();
  const ir::Type table =
      written->isPointerType() ? tableType({&source}, written, location) : nullptr;
  return table ? table : type(written, location);
}

ir::Expr FunctionImporter::rowsValue(const clang::Expr &source) {
  const auto *cast = llvm::dyn_cast<clang::CastExpr>(&source);
  if (!cast || !source.getType()->isPointerType())
    return nullptr;
  const clang::Expr &operand = *cast->getSubExpr();
  if (cast->getCastKind() == clang::CK_LValueToRValue) {
    const ir::Expr read = place(operand);
    return read->type->isArray() ? decayed(read) : read;
  }
  if (!shared.pointerUses().isTable(operand))
    return nullptr;
  // `(const double **)a` is the same table.
  if (context.hasCvrSimilarType(source.getType(), operand.getType()))
    return value(operand);
  if (cast->getCastKind() == clang::CK_BitCast)
    refuseMixing(at(source.getBeginLoc()));
  return nullptr;
}

ir::Expr FunctionImporter::assignedPlace(const clang::Expr &source) {
  const ir::Expr target = place(source);
  if (target->type->isArray())
    refuse(at(source.getBeginLoc()),
           "a pointer in a table of rows is changed, and a device has the rows but not the table",
           "exchange the elements of the rows, or keep their order in an array of subscripts");
  return target;
}

void FunctionImporter::passRowLengths(const ir::Function &helper, std::vector<ir::Expr> &arguments,
                                      const Location &location) {
  ir::Substitution lengths;
  for (auto [formal, argument] : llvm::zip(helper.parameters, arguments)) {
    if (!formal.isTable || argument->is<ir::IntegerConstant>())
      continue;
    if (!isTable(argument->type))
      refuse(location,
             "'" + helper.name + "' takes '" + formal.variable->name +
                 "' for a table of rows, but this one does not come from the host",
             "pass the pointers one by one");
    ir::Type given = argument->type->element;
    for (ir::Type row = formal.variable->type->element; row->isArray() && given->isArray();
         row = row->element, given = given->element)
      lengths.emplace(ir::referencedVariable(row->extent), given->extent);
  }
  for (const ir::Parameter &formal : llvm::drop_begin(helper.parameters, arguments.size()))
    arguments.push_back(lengths.contains(formal.variable) ? lengths[formal.variable]
                                                          : ir::constant(1, ir::longType()));
}

void FunctionImporter::finishParameters() {
  ir::Function &function = imported.function;
  llvm::append_range(function.parameters, partParameters);
  for (const ir::Variable &length : rowLengths)
    function.parameters.push_back({length});
  ir::walkExprs(function.body, [&](const ir::Expr &expr) {
    const auto *conversion = expr->as<ir::Convert>();
    if (conversion && expr->type->isPointer() &&
        (isTable(expr->type) || isTable(conversion->operand->type)))
      refuseMixing(conversion->operand->location.isKnown() ? conversion->operand->location
                                                           : function.location);
  });
}

} // namespace hmppc::frontend
