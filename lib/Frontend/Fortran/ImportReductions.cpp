// Intrinsics that combine elements. Each becomes the loop that one would write in C, for the
// planner to find again.

#include "Importer.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <cfloat>
#include <cmath>

namespace hmppc::fortran {
namespace {

using ir::BinaryOp;

struct Fold {
  BinaryOp op;
  int64_t start;
};

std::optional<Fold> foldNamed(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<Fold>>(name)
      .Cases({"sum", "count"}, Fold{BinaryOp::Add, 0})
      .Case("product", Fold{BinaryOp::Multiply, 1})
      .Case("all", Fold{BinaryOp::And, 1})
      .Case("any", Fold{BinaryOp::Or, 0})
      .Case("iall", Fold{BinaryOp::BitAnd, -1})
      .Case("iany", Fold{BinaryOp::BitOr, 0})
      .Cases({"iparity", "parity"}, Fold{BinaryOp::BitXor, 0})
      .Default(std::nullopt);
}

/// What every value of the type equals or beats.
Expr worstOf(const ir::Type &type, bool isMaximum) {
  if (type->isFloating())
    return realConstant(isMaximum ? -INFINITY : INFINITY, type);
  return ir::constant(isMaximum ? llvm::minIntN(type->bits) : llvm::maxIntN(type->bits), type);
}

} // namespace

Value Importer::reduceAlong(const Value &array, const std::optional<Value> &dimension,
                            const std::optional<Value> &mask, const ir::Type &type,
                            const std::function<Expr(Terms)> &reduce) {
  const std::optional<size_t> along =
      dimension ? std::optional(dimensionOf(*dimension, array.rank())) : std::nullopt;
  const Value selection = frozen(mask.value_or(scalarValue(ir::constant(1))));
  Value result{.type = type};
  if (along) {
    result.extents = array.extents;
    result.extents.erase(result.extents.begin() + *along);
  }
  result.at = [=, this, location = here](const Subscripts &outer) {
    const llvm::SaveAndRestore position(here, location);
    return reduce([&](auto visit) {
      auto take = [&](const Subscripts &all, const Subscripts &own) {
        emitIf(selection.element(all), [&] { visit(array.at(all), own); });
      };
      if (!along)
        return forEachElement(array.extents, [&](const Subscripts &all) { take(all, all); });
      countTo("k", array.extents[*along], [&](const Expr &counter) {
        Subscripts all = outer;
        all.insert(all.begin() + *along, counter);
        take(all, {counter});
      });
    });
  };
  return result.rank() > 0 ? result : scalarValue(result.element());
}

Expr Importer::fold(const std::string &name, const ir::Type &type, Terms terms) {
  if (const std::optional<Fold> plain = foldNamed(name)) {
    const Expr total = declareVariable(name, type, converted(ir::constant(plain->start), type));
    terms([&](const Expr &term, const Subscripts &) {
      store(total, arithmetic(plain->op, total, term));
    });
    return total;
  }
  const bool isMaximum = name == "maxval";
  if (!type->isFloating()) {
    const Expr best = declareVariable(name, type, worstOf(type, isMaximum));
    terms([&](const Expr &term, const Subscripts &) {
      store(best, numericFunction(name.substr(0, 3), {best, term}, type));
    });
    return best;
  }
  // NaNs count only if there is nothing else, and the extreme of nothing is finite.
  const Expr best = declareVariable(name, type, realConstant(NAN, type));
  const Expr isAny = declareVariable("is_any", ir::intType(), ir::constant(0));
  terms([&](const Expr &term, const Subscripts &) {
    store(best, numericFunction(name.substr(0, 3), {best, term}, type));
    store(isAny, ir::binary(BinaryOp::BitOr, isAny, ir::constant(1)));
  });
  const double huge = type->bits == 32 ? FLT_MAX : DBL_MAX;
  return ir::select(isAny, best, realConstant(isMaximum ? -huge : huge, type));
}

/// Scaled, so that no square overflows.
Expr Importer::norm(const ir::Type &type, Terms terms) {
  const Expr scale = declareVariable("scale", type, realConstant(FLT_MIN, type));
  terms([&](const Expr &term, const Subscripts &) {
    store(scale, math("fmax", {scale, math("fabs", {term})}));
  });
  const Expr squares = declareVariable("squares", type, ir::constant(0));
  terms([&](const Expr &term, const Subscripts &) {
    const Expr scaled = reused(ir::divide(term, scale));
    store(squares, ir::add(squares, ir::multiply(scaled, scaled)));
  });
  return ir::multiply(scale, math("sqrt", {squares}));
}

/// MAXLOC, MINLOC and FINDLOC.
Value Importer::location(const ExpressionNode &source, const Arguments &arguments) {
  const bool searches = source.name == "findloc";
  const bool isMaximum = source.name == "maxloc";
  const Value array = *arguments[0];
  const Expr wanted = searches ? frozen("wanted", arguments[1]->element()) : nullptr;
  const std::optional<Value> &dimension = arguments[1 + searches];
  const std::optional<Value> &mask = arguments[2 + searches];
  const std::optional<Value> &back = arguments[4 + searches];
  const std::optional<int64_t> takesLast = back ? ir::constantValue(back->element()) : 0;
  if (!takesLast)
    refuse(here, "BACK is not a constant", "write a statement for each direction");
  const ir::Type type = irTypeOf(source.type);
  const std::vector<Expr> searched =
      dimension ? std::vector{array.extents[dimensionOf(*dimension, array.rank())]} : array.extents;

  auto places = std::make_shared<std::vector<Expr>>();
  auto find = [=, this, hasMask = mask.has_value()](Terms terms) {
    // With nothing to leave out, the first element is the answer until a better one comes.
    const bool startsAtFirst = !searches && !hasMask;
    places->clear();
    for (size_t count = 0; count < searched.size(); ++count)
      places->push_back(
          declareVariable("place", type,
                          startsAtFirst ? ir::simplify(ir::less(ir::constant(0), sizeOf(searched)))
                                        : ir::constant(0)));
    const Expr isFirst = ir::equal(places->front(), ir::constant(0));
    const Expr best =
        searches ? nullptr : declareVariable("best", array.type, worstOf(array.type, isMaximum));
    terms([&](const Expr &given, const Subscripts &own) {
      const Expr term = reused(given);
      Expr isBetter;
      if (searches) {
        isBetter = ir::allOf(
            {*takesLast ? ir::constant(1) : isFirst, arithmetic(BinaryOp::Equal, term, wanted)});
      } else {
        const BinaryOp beats = isMaximum ? BinaryOp::Greater : BinaryOp::Less;
        const BinaryOp ties = isMaximum ? BinaryOp::GreaterEqual : BinaryOp::LessEqual;
        isBetter = ir::binary(*takesLast ? ties : beats, term, best);
      }
      auto note = [&] {
        for (auto [place, subscript] : llvm::zip(*places, own))
          store(place, ir::add(subscript, 1));
      };
      if (!searches && hasMask)
        emitIf(isFirst, note);
      emitIf(ir::simplify(isBetter), [&] {
        if (best)
          store(best, term);
        note();
      });
    });
    return places->front();
  };
  const Value result = reduceAlong(array, dimension, mask, type, find);
  return dimension ? result : listOf(*places);
}

Value Importer::product(const Value &givenLeft, const Value &givenRight, const Type &type,
                        bool isDot) {
  // Each element of a matrix is used many times.
  const Value left = isDot || givenLeft.isPlace ? givenLeft : cheapened(givenLeft);
  const Value right = isDot || givenRight.isPlace ? givenRight : cheapened(givenRight);
  const bool isLogical = type.kind == Type::Kind::Logical;
  Value result{.type = irTypeOf(type)};
  if (left.rank() == 2)
    result.extents.push_back(left.extents.front());
  if (right.rank() == 2)
    result.extents.push_back(right.extents.back());
  result.at = [=, this, element = result.type](const Subscripts &own) {
    return fold(isLogical ? "any" : "sum", element, [&](auto visit) {
      countTo("k", left.extents.back(), [&](const Expr &k) {
        Expr first = converted(
            left.at(left.rank() == 2 ? Subscripts{own.front(), k} : Subscripts{k}), element);
        const Expr second = converted(
            right.at(right.rank() == 2 ? Subscripts{k, own.back()} : Subscripts{k}), element);
        if (isDot && element->isComplex())
          first = complexFunction("conjg", first);
        visit(arithmetic(isLogical ? BinaryOp::And : BinaryOp::Multiply, first, second), {k});
      });
    });
  };
  return result.rank() > 0 ? result : scalarValue(result.element());
}

std::optional<Value> Importer::reduction(const ExpressionNode &source, const Arguments &arguments) {
  const std::string &name = source.name;
  if (name == "matmul" || name == "dot_product")
    return product(*arguments[0], *arguments[1], source.type, name == "dot_product");
  if (name == "maxloc" || name == "minloc" || name == "findloc")
    return location(source, arguments);
  if (!foldNamed(name) && name != "maxval" && name != "minval" && name != "norm2")
    return std::nullopt;
  const ir::Type type = irTypeOf(source.type);
  // The third argument of COUNT is a kind.
  return reduceAlong(*arguments[0], arguments[1], name == "count" ? std::nullopt : arguments[2],
                     type, [=, this](Terms terms) {
                       return name == "norm2" ? norm(type, terms) : fold(name, type, terms);
                     });
}

} // namespace hmppc::fortran
