#include "Converter.h"

#include <flang/Evaluate/tools.h>
#include <llvm/ADT/bit.h>

namespace hmppc::fortran {
namespace {

using Fortran::common::TypeCategory;
using Kind = ExpressionNode::Kind;

/// Far more than a device's thread should hold.
constexpr size_t mostConstantElements = 65536;

constexpr Type subscriptType = {Type::Kind::Integer, 8};

Expression share(ExpressionNode node) {
  return std::make_shared<const ExpressionNode>(std::move(node));
}

class ExpressionConverter {
public:
  ExpressionConverter(Converter &converter, Location location)
      : converter(converter), location(std::move(location)) {}

  template <class T> Expression convert(const evaluate::Expr<T> &source) {
    if constexpr (isOfNoUse<T>())
      return unfit("character data and kinds other than those of C have no device form; keep this "
                   "on the host");
    else
      return convertAny(source.u, converter.typeOf(source.GetType()));
  }

  Expression convert(const evaluate::ProcedureRef &source, const Type &type) {
    std::vector<Expression> arguments;
    for (const std::optional<evaluate::ActualArgument> &argument : source.arguments())
      arguments.push_back(!argument                ? nullptr
                          : argument->UnwrapExpr() ? convert(*argument->UnwrapExpr())
                                                   : unfit("this argument is not data; pass data"));
    const std::string name = source.proc().GetName();
    if (source.proc().GetSpecificIntrinsic())
      return intrinsic(name, type, arguments);
    const semantics::Symbol &symbol = source.proc().GetSymbol()->GetUltimate();
    if (source.proc().GetComponent() || semantics::IsDummy(symbol) ||
        semantics::IsProcedurePointer(symbol))
      return unfit("'" + name + "' is chosen at run time; call a procedure by its own name");
    return share({.kind = Kind::Call,
                  .type = type,
                  .location = location,
                  .name = symbol.name().ToString(),
                  .operands = arguments,
                  .callee = converter.calleeOf(symbol)});
  }

private:
  template <class T> static constexpr bool isOfNoUse() {
    if constexpr (!evaluate::IsSpecificIntrinsicType<T>)
      return false;
    else if constexpr (T::category == TypeCategory::Real || T::category == TypeCategory::Complex)
      return T::kind != 4 && T::kind != 8;
    else
      return T::kind > 8 || T::category == TypeCategory::Character ||
             T::category == TypeCategory::Unsigned;
  }

  Expression unfit(const std::string &reason) const {
    return share({.location = location, .name = reason});
  }

  Expression intrinsic(const std::string &name, const Type &type,
                       std::vector<Expression> operands) const {
    return share({Kind::Intrinsic, type, location, name, std::move(operands)});
  }

  Expression integer(int64_t value, const Type &type) const {
    return share({.kind = Kind::Integer, .type = type, .location = location, .integer = value});
  }

  template <class Variant> Expression convertAny(const Variant &source, const Type &type) {
    return std::visit([&](const auto &node) { return convert(node, type); }, source);
  }

  template <class T> Expression convert(const evaluate::Expr<T> &source, const Type &) {
    return convert(source);
  }

  Expression convert(const evaluate::BOZLiteralConstant &source, const Type &) {
    return integer(source.ToInt64(), subscriptType);
  }

  template <class Other, IfOneOf<Other, evaluate::NullPointer, evaluate::ProcedureDesignator,
                                 evaluate::TypeParamInquiry, evaluate::CoarrayRef> = 0>
  Expression convert(const Other &, const Type &) {
    return unfit("pointers, procedures and coarrays are no values on a device; keep this on the "
                 "host");
  }

  // Constants.

  template <class T> Expression scalar(const evaluate::Scalar<T> &value, const Type &type) {
    if constexpr (T::category == TypeCategory::Integer) {
      return integer(value.ToInt64(), type);
    } else if constexpr (T::category == TypeCategory::Logical) {
      return integer(value.IsTrue(), type);
    } else if constexpr (T::category == TypeCategory::Complex) {
      const Type part = {Type::Kind::Real, type.bytes};
      using Part = typename T::Part;
      return intrinsic("cmplx", type,
                       {scalar<Part>(value.REAL(), part), scalar<Part>(value.AIMAG(), part)});
    } else {
      const uint64_t bits = value.RawBits().ToUInt64();
      return share({.kind = Kind::Real,
                    .type = type,
                    .location = location,
                    .real = T::kind == 4 ? llvm::bit_cast<float>(static_cast<uint32_t>(bits))
                                         : llvm::bit_cast<double>(bits)});
    }
  }

  template <class T> Expression convert(const evaluate::Constant<T> &source, const Type &type) {
    if (source.size() > mostConstantElements)
      return unfit("this constant is too large; pass it as an argument");
    std::vector<Expression> elements;
    for (const auto &value : source.values()) {
      if constexpr (std::is_same_v<T, evaluate::SomeDerived>)
        elements.push_back(structure(value, type));
      else
        elements.push_back(scalar<T>(value, type));
    }
    if (source.Rank() == 0)
      return elements.front();
    return share({.kind = Kind::List,
                  .type = type,
                  .location = location,
                  .operands = elements,
                  .shape = source.shape()});
  }

  /// The components of a parent type may be given one by one.
  Expression structure(const evaluate::StructureConstructorValues &values, const Type &type) {
    if (!isPlain(type))
      return unfit("this structure holds more than numbers; set its components one by one");
    std::vector<Expression> operands;
    for (const Entity *component : type.derived->components) {
      auto given = llvm::find_if(
          values, [&](const auto &entry) { return entry.first->name() == component->name; });
      if (given != values.end())
        operands.push_back(convert(given->second.value()));
      else if (component->initial || !component->type.derived)
        operands.push_back(component->initial);
      else
        operands.push_back(structure(values, component->type));
    }
    return share(
        {.kind = Kind::Structure, .type = type, .location = location, .operands = operands});
  }

  Expression convert(const evaluate::StructureConstructor &source, const Type &type) {
    return structure(source.values(), type);
  }

  template <class T>
  Expression convert(const evaluate::ArrayConstructor<T> &source, const Type &type) {
    ExpressionNode list{Kind::List, type, location};
    addItems(source, list);
    return share(std::move(list));
  }

  template <class T>
  void addItems(const evaluate::ArrayConstructorValues<T> &source, ExpressionNode &list) {
    for (const evaluate::ArrayConstructorValue<T> &item : source)
      list.operands.push_back(convertAny(item.u, list.type));
  }

  template <class T> Expression convert(const evaluate::ImpliedDo<T> &source, const Type &type) {
    ExpressionNode loop{
        Kind::ImpliedDo,
        type,
        location,
        source.name().ToString(),
        {convert(source.lower()), convert(source.upper()), convert(source.stride())}};
    addItems(source.values(), loop);
    return share(std::move(loop));
  }

  Expression convert(const evaluate::ImpliedDoIndex &source, const Type &type) {
    return share({Kind::ImpliedIndex, type, location, source.name.ToString()});
  }

  // Variables.

  template <class T> Expression convert(const evaluate::Designator<T> &source, const Type &type) {
    return convertAny(source.u, type);
  }

  Expression convert(const semantics::SymbolRef &symbol, const Type &) {
    const Entity *entity = converter.entityOf(*symbol);
    if (!entity)
      return unfit("'" + symbol->name().ToString() + "' is not data; keep this on the host");
    auto mention = converter.mentions.lower_bound(entity);
    if (mention == converter.mentions.end() || mention->first != entity)
      return variableNode(*entity, location);
    return variableNode(*entity, converter.mentions.extract(mention).mapped());
  }

  Expression convert(const evaluate::Component &source, const Type &) {
    const Expression base = convertAny(source.base().u, {});
    const Entity *entity = converter.entityOf(source.GetLastSymbol());
    if (!entity)
      return unfit("this component is not data; keep it on the host");
    return share({.kind = Kind::Component,
                  .type = entity->type,
                  .location = base->location,
                  .operands = {base},
                  .entity = entity});
  }

  Expression named(const evaluate::NamedEntity &source) {
    return source.IsSymbol() ? convert(*source.UnwrapSymbolRef(), {})
                             : convert(source.GetComponent(), {});
  }

  Expression convert(const evaluate::ArrayRef &source, const Type &) {
    const Expression base = named(source.base());
    ExpressionNode element{.kind = Kind::Subscripted,
                           .type = base->type,
                           .location = base->location,
                           .operands = {base}};
    for (const evaluate::Subscript &subscript : source.subscript())
      element.operands.push_back(convertAny(subscript.u, subscriptType));
    return share(std::move(element));
  }

  Expression convert(const evaluate::IndirectSubscriptIntegerExpr &source, const Type &) {
    return convert(source.value());
  }

  Expression convert(const evaluate::Triplet &source, const Type &type) {
    auto bound = [&](const auto *given) { return given ? convert(*given) : nullptr; };
    return share({.kind = Kind::Triplet,
                  .type = type,
                  .location = location,
                  .operands = {bound(source.GetLower()), bound(source.GetUpper()),
                               convert(source.GetStride())}});
  }

  Expression convert(const evaluate::ComplexPart &source, const Type &type) {
    return intrinsic(source.part() == evaluate::ComplexPart::Part::RE ? "%re" : "%im", type,
                     {convertAny(source.complex().u, {})});
  }

  Expression convert(const evaluate::DescriptorInquiry &source, const Type &type) {
    using Field = evaluate::DescriptorInquiry::Field;
    if (source.field() != Field::LowerBound && source.field() != Field::Extent)
      return unfit("this inquiry has no device form; pass its value as an argument");
    return intrinsic(source.field() == Field::Extent ? "size" : "%origin", type,
                     {named(source.base()), integer(source.dimension() + 1, type)});
  }

  // Operations.

  template <class T> static std::string nameOf(const evaluate::Parentheses<T> &) { return "()"; }
  template <class T> static std::string nameOf(const evaluate::Negate<T> &) { return "negate"; }
  template <class T> static std::string nameOf(const evaluate::Add<T> &) { return "+"; }
  template <class T> static std::string nameOf(const evaluate::Subtract<T> &) { return "-"; }
  template <class T> static std::string nameOf(const evaluate::Multiply<T> &) { return "*"; }
  template <class T> static std::string nameOf(const evaluate::Divide<T> &) { return "/"; }
  template <class T> static std::string nameOf(const evaluate::Power<T> &) { return "**"; }
  template <class T> static std::string nameOf(const evaluate::RealToIntPower<T> &) { return "**"; }
  template <int K> static std::string nameOf(const evaluate::Not<K> &) { return ".not."; }
  template <int K> static std::string nameOf(const evaluate::ComplexConstructor<K> &) {
    return "cmplx";
  }
  template <class T, TypeCategory From>
  static std::string nameOf(const evaluate::Convert<T, From> &) {
    return "convert";
  }
  template <int K> static std::string nameOf(const evaluate::ComplexComponent<K> &source) {
    return source.isImaginaryPart ? "aimag" : "real";
  }
  template <class T> static std::string nameOf(const evaluate::Extremum<T> &source) {
    return source.ordering == evaluate::Ordering::Greater ? "max" : "min";
  }
  template <int K> static std::string nameOf(const evaluate::LogicalOperation<K> &source) {
    return Fortran::common::AsFortran(source.logicalOperator);
  }
  template <class T> static std::string nameOf(const evaluate::Relational<T> &source) {
    return Fortran::common::AsFortran(source.opr);
  }

  template <class Derived, class Result, class... Operands>
  Expression convert(const evaluate::Operation<Derived, Result, Operands...> &source,
                     const Type &type) {
    std::vector<Expression> operands = {convert(source.left())};
    if constexpr (sizeof...(Operands) > 1)
      operands.push_back(convert(source.right()));
    return intrinsic(nameOf(source.derived()), type, operands);
  }

  Expression convert(const evaluate::Relational<evaluate::SomeType> &source, const Type &type) {
    return convertAny(source.u, type);
  }

  Converter &converter;
  Location location;
};

/// The compiler passes any other variable as a copy, even to a dummy of assumed shape.
bool isPassedInPlace(const semantics::SomeExpr &actual) {
  const std::optional<evaluate::DataRef> data = evaluate::ExtractDataRef(actual);
  if (!data || !evaluate::IsVariable(actual) || evaluate::HasVectorSubscript(actual))
    return false;
  const auto *component = std::get_if<evaluate::Component>(&data->u);
  if (const auto *element = std::get_if<evaluate::ArrayRef>(&data->u))
    component = element->base().UnwrapComponent();
  return !component || component->base().Rank() == 0;
}

} // namespace

Expression variableNode(const Entity &entity, const Location &location) {
  return share(
      {.kind = Kind::Variable, .type = entity.type, .location = location, .entity = &entity});
}

Expression Converter::expression(const semantics::SomeExpr &source, const Location &location) {
  return ExpressionConverter(*this, location).convert(source);
}

Expression Converter::doubtAt(const parser::Name &name) {
  const Entity *entity = name.symbol ? entityOf(*name.symbol) : nullptr;
  // flang has folded the constants, so nothing else would show that one is in doubt.
  const bool isUnfitConstant = entity && entity->isConstant && !entity->unfit.empty();
  const std::string reason = isUnfitConstant ? entity->unfit : doubtAbout(name);
  return reason.empty() ? nullptr : share({.location = locate(name.source), .name = reason});
}

template <class Tree>
Expression Converter::withMentions(const Tree &tree, parser::CharBlock source) {
  mentions.clear();
  Expression doubt;
  forEach<parser::Name>(tree, [&](const parser::Name &name) {
    if (const Entity *entity = name.symbol ? entityOf(*name.symbol) : nullptr)
      mentions.emplace(entity, locate(name.source));
    if (!doubt)
      doubt = doubtAt(name);
  });
  const semantics::SomeExpr *typed = semantics::GetExpr(nullptr, tree);
  return doubt ? doubt : typed ? expression(*typed, locate(source)) : unfit(source);
}

Expression Converter::expression(const parser::Expr &source) {
  return withMentions(source, source.source);
}

Expression Converter::expression(const parser::Variable &source) {
  return withMentions(source, source.GetSource());
}

Expression Converter::call(const evaluate::ProcedureRef &source, const Location &location) {
  mentions.clear();
  return ExpressionConverter(*this, location).convert(source, {});
}

Call Converter::callOf(const parser::Call &source, const evaluate::ProcedureRef *typed) {
  const auto &designator = std::get<parser::ProcedureDesignator>(source.t);
  const parser::Name &name = parser::GetLastName(designator);
  const semantics::Symbol *symbol = typed ? typed->proc().GetSymbol() : name.symbol;
  Call call{symbol ? symbol->GetUltimate().name().ToString() : name.ToString(),
            symbol ? calleeOf(*symbol) : nullptr};
  if (std::holds_alternative<parser::ProcComponentRef>(designator.u) &&
      !(name.symbol && name.symbol->attrs().test(semantics::Attr::NOPASS)))
    call.actuals.emplace_back();

  for (const parser::ActualArgSpec &given : std::get<std::list<parser::ActualArgSpec>>(source.t)) {
    Actual &actual = call.actuals.emplace_back();
    if (const auto &keyword = std::get<std::optional<parser::Keyword>>(given.t))
      actual.keyword = keyword->v.ToString();
    const auto &argument = std::get<parser::ActualArg>(given.t);
    const auto *written = parser::Unwrap<parser::Expr>(argument);
    const semantics::SomeExpr *value = written ? semantics::GetExpr(nullptr, *written) : nullptr;
    if (!value)
      continue;
    actual.text = written->source.ToString();
    actual.type = typeOf(value->GetType());
    actual.rank = value->Rank();
    if (const semantics::Symbol *whole = evaluate::UnwrapWholeSymbolDataRef(*value))
      actual.whole = entityOf(*whole);
    bool isRepeatable = true;
    forEach<parser::Name>(*written, [&](const parser::Name &part) {
      const Entity *entity = part.symbol ? entityOf(*part.symbol) : nullptr;
      if (entity && !part.symbol->owner().IsDerivedType())
        actual.names[part.ToString()] = entity;
      isRepeatable &= !part.symbol || !semantics::IsProcedure(*part.symbol) ||
                      part.symbol->attrs().test(semantics::Attr::INTRINSIC) ||
                      semantics::IsPureProcedure(*part.symbol);
    });
    if (isRepeatable)
      actual.form = isPassedInPlace(*value) ? Actual::Form::Variable : Actual::Form::Value;
  }
  return call;
}

} // namespace hmppc::fortran
