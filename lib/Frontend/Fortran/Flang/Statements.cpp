#include "Converter.h"

#include <flang/Evaluate/tools.h>

namespace hmppc::fortran {
namespace {

using Fortran::common::Indirection;
using Kind = Statement::Kind;

template <class Part, class Node> const Part &part(const Node &node) {
  return std::get<Part>(node.t);
}

template <class Node> const auto &lastPart(const Node &node) {
  return std::get<std::tuple_size_v<decltype(node.t)> - 1>(node.t);
}

Expression node(ExpressionNode::Kind kind, std::vector<Expression> operands) {
  return std::make_shared<ExpressionNode>(
      ExpressionNode{.kind = kind, .operands = std::move(operands)});
}

std::string nameOf(const std::optional<parser::Name> &name) {
  return name ? name->ToString() : "";
}

class StatementConverter {
public:
  StatementConverter(Converter &converter, semantics::SemanticsContext &context)
      : converter(converter), context(context) {}

  template <class Item> Body body(const std::list<Item> &items, Position begin, Position end) {
    std::vector<Statement> outer = std::exchange(statements, {});
    for (const Item &item : items)
      add(item);
    return {std::exchange(statements, std::move(outer)), begin, end};
  }

private:
  template <class Tree> Expression expression(const Tree &tree) {
    const auto *source = parser::Unwrap<parser::Expr>(tree);
    return source ? converter.expression(*source) : nullptr;
  }

  const Entity *entityOf(const parser::Name &name) {
    return name.symbol ? converter.entityOf(*name.symbol) : nullptr;
  }

  Expression variable(const parser::Name &name) {
    const Entity *entity = entityOf(name);
    return entity ? variableNode(*entity, converter.locate(name.source))
                  : converter.unfit(name.source);
  }

  Statement start(parser::CharBlock source, std::optional<parser::Label> label = {}) {
    const char *text = llvm::StringRef(source.begin(), source.size()).ltrim("0123456789 ").data();
    return {.location = converter.locate({text, source.end()}),
            .first = converter.startOf(source),
            .end = converter.endOf(source),
            .label = label};
  }

  template <class Opening> Statement open(Kind kind, const parser::Statement<Opening> &opening) {
    Statement statement = start(opening.source, opening.label);
    statement.kind = kind;
    if constexpr (TupleTrait<Opening>)
      statement.name = nameOf(std::get<0>(opening.statement.t));
    else
      statement.name = nameOf(opening.statement.v);
    return statement;
  }

  /// `previous` opens the body, and ends the one before it.
  template <class Items>
  void addBody(Statement &construct, parser::CharBlock previous, const Items &items) {
    if (!construct.bodies.empty())
      construct.bodies.back().end = converter.startOf(previous);
    construct.bodies.push_back(body(items, converter.endOf(previous), {}));
  }

  /// A jump to the closing statement is one to the end of the construct.
  template <class Closing> void close(Statement construct, const Closing &closing) {
    construct.end = converter.endOf(closing.source);
    if (!construct.bodies.empty())
      construct.bodies.back().end = converter.startOf(closing.source);
    const Position end = construct.end;
    statements.push_back(std::move(construct));
    if (closing.label)
      statements.push_back({.first = end, .end = end, .label = closing.label});
  }

  // What may stand in a list of statements.

  template <class Node> void add(const Indirection<Node> &source) { add(source.value()); }

  template <class Union, IfOneOf<Union, parser::ExecutionPartConstruct, parser::ExecutableConstruct,
                                 parser::WhereBodyConstruct, parser::ForallBodyConstruct> = 0>
  void add(const Union &source) {
    std::visit([&](const auto &node) { add(node); }, source.u);
  }

  template <class Node> void add(const parser::Statement<Node> &source) {
    statements.push_back(simple(source.statement, source.source, source.label));
  }

  template <class Node, IfOneOf<Node, parser::CompilerDirective, parser::ErrorRecovery,
                                parser::OpenACCConstruct, parser::AccEndCombinedDirective,
                                parser::OpenMPConstruct, parser::OpenMPMisplacedEndDirective,
                                parser::OpenMPInvalidDirective, parser::CUFKernelDoConstruct> = 0>
  void add(const Node &) {}

  /// Host directives may stand in its blocks.
  template <class Node, IfOneOf<Node, parser::ChangeTeamConstruct, parser::CriticalConstruct,
                                parser::SelectRankConstruct, parser::SelectTypeConstruct> = 0>
  void add(const Node &source) {
    const auto &opening = std::get<0>(source.t);
    Statement construct = start(opening.source, opening.label);
    construct.kind = Kind::Unfit;
    construct.name = "this construct has no device form; move it out of the codelet";
    const auto &inner = std::get<1>(source.t);
    if constexpr (std::is_same_v<decltype(inner), const parser::Block &>)
      addBody(construct, opening.source, inner);
    else
      for (const auto &arm : inner)
        addBody(construct, std::get<0>(arm.t).source, std::get<1>(arm.t));
    close(std::move(construct), lastPart(source));
  }

  template <class Construct> void addBranches(Kind kind, const Construct &source) {
    const auto &[opening, first, others, otherwise, closing] = source.t;
    Statement construct = open(kind, opening);
    construct.expressions = {expression(std::get<1>(opening.statement.t))};
    addBody(construct, opening.source, first);
    for (const auto &other : others) {
      const auto &[test, items] = other.t;
      construct.expressions.push_back(expression(std::get<0>(test.statement.t)));
      addBody(construct, test.source, items);
    }
    if (otherwise)
      addBody(construct, std::get<0>(otherwise->t).source, std::get<1>(otherwise->t));
    close(std::move(construct), closing);
  }

  void add(const parser::IfConstruct &source) { addBranches(Kind::If, source); }
  void add(const parser::WhereConstruct &source) { addBranches(Kind::Where, source); }

  Expression caseRange(const parser::CaseValueRange &source) {
    if (const auto *range = std::get_if<parser::CaseValueRange::Range>(&source.u))
      return node(ExpressionNode::Kind::Triplet,
                  {expression(std::get<0>(range->t)), expression(std::get<1>(range->t))});
    const Expression value = expression(source);
    return node(ExpressionNode::Kind::Triplet, {value, value});
  }

  void add(const parser::CaseConstruct &source) {
    const auto &[opening, cases, closing] = source.t;
    Statement construct = open(Kind::Select, opening);
    construct.expressions = {expression(std::get<1>(opening.statement.t))};
    for (const parser::CaseConstruct::Case &each : cases) {
      const auto &[test, items] = each.t;
      std::vector<Expression> ranges;
      forEach<parser::CaseValueRange>(test,
                                      [&](const auto &one) { ranges.push_back(caseRange(one)); });
      construct.expressions.push_back(ranges.empty() ? nullptr
                                                     : node(ExpressionNode::Kind::List, ranges));
      addBody(construct, test.source, items);
    }
    close(std::move(construct), closing);
  }

  void readHeader(const parser::ConcurrentHeader &header, Statement &statement) {
    for (const auto &control : part<std::list<parser::ConcurrentControl>>(header)) {
      const auto &[name, lower, upper, step] = control.t;
      statement.entities.push_back(entityOf(name));
      statement.expressions.push_back(node(
          ExpressionNode::Kind::Triplet, {expression(lower), expression(upper), expression(step)}));
      if (name.symbol)
        statement.scope = converter.scopeOf(name.symbol->owner());
    }
    statement.expressions.push_back(expression(lastPart(header)));
  }

  void add(const parser::DoConstruct &source) {
    const auto &[opening, items, closing] = source.t;
    Statement loop = open(Kind::While, opening);
    const std::optional<parser::LoopControl> &control = source.GetLoopControl();
    if (source.IsDoNormal()) {
      const auto &bounds = std::get<parser::LoopControl::Bounds>(control->u);
      loop.kind = Kind::Do;
      loop.expressions = {variable(bounds.name.thing), expression(bounds.lower),
                          expression(bounds.upper), expression(bounds.step)};
    } else if (source.IsDoConcurrent()) {
      loop.kind = Kind::Concurrent;
      readHeader(std::get<0>(std::get<parser::LoopControl::Concurrent>(control->u).t), loop);
    } else {
      loop.expressions = {control ? expression(std::get<parser::ScalarLogicalExpr>(control->u))
                                  : nullptr};
    }
    addBody(loop, opening.source, items);
    // A labelled DO ends with a statement of its body, and flang makes up its END DO.
    Body &inner = loop.bodies.back();
    if (closing.source.empty()) {
      loop.end = inner.end = inner.statements.empty() ? inner.begin : inner.statements.back().end;
    } else {
      inner.end = converter.startOf(closing.source);
      loop.end = converter.endOf(closing.source);
      if (closing.label)
        inner.statements.push_back({.first = inner.end, .end = loop.end, .label = closing.label});
    }
    statements.push_back(std::move(loop));
  }

  void add(const parser::ForallConstruct &source) {
    const auto &[opening, items, closing] = source.t;
    Statement construct = open(Kind::Forall, opening);
    readHeader(lastPart(opening.statement).value(), construct);
    addBody(construct, opening.source, items);
    close(std::move(construct), closing);
  }

  void add(const parser::AssociateConstruct &source) {
    const auto &[opening, items, closing] = source.t;
    Statement construct = open(Kind::Associate, opening);
    for (const parser::Association &association : lastPart(opening.statement)) {
      const auto &selector = part<parser::Selector>(association);
      construct.entities.push_back(entityOf(part<parser::Name>(association)));
      construct.expressions.push_back(
          std::visit([&](const auto &value) { return converter.expression(value); }, selector.u));
    }
    addBody(construct, opening.source, items);
    close(std::move(construct), closing);
  }

  void add(const parser::BlockConstruct &source) {
    const auto &[opening, specification, items, closing] = source.t;
    Statement construct = open(Kind::Block, opening);
    construct.scope = converter.scopeOf(context.FindScope(closing.source));
    addBody(construct, opening.source, items);
    Body &inner = construct.bodies.back();
    inner.begin =
        inner.statements.empty() ? converter.startOf(closing.source) : inner.statements[0].first;
    close(std::move(construct), closing);
  }

  // Single statements.

  template <class Node>
  Statement simple(const Node &source, parser::CharBlock text,
                   std::optional<parser::Label> label = {}) {
    Statement statement = start(text, label);
    fill(source, text, statement);
    if (statement.bodies.empty())
      noteCallsAndJumps(source, statement);
    return statement;
  }

  template <class Node> void noteCallsAndJumps(const Node &source, Statement &statement) {
    forEach<parser::Expr>(source, [&](const parser::Expr &each) {
      const auto *reference = std::get_if<Indirection<parser::FunctionReference>>(&each.u);
      const semantics::SomeExpr *typed = semantics::GetExpr(nullptr, each);
      if (reference)
        statement.calls.push_back(converter.callOf(
            reference->value().v, typed ? evaluate::UnwrapProcedureRef(*typed) : nullptr));
    });
    auto addTarget = [&](const auto &jump) { statement.targets.push_back(jump.v); };
    forEach<parser::ErrLabel>(source, addTarget);
    forEach<parser::EndLabel>(source, addTarget);
    forEach<parser::EorLabel>(source, addTarget);
    forEach<parser::AltReturnSpec>(source, addTarget);
  }

  template <class Node>
  void fill(const Indirection<Node> &source, parser::CharBlock text, Statement &statement) {
    fill(source.value(), text, statement);
  }

  template <class Node> void fill(const Node &source, parser::CharBlock text, Statement &result) {
    using namespace parser;
    if constexpr (llvm::is_one_of<Node, ActionStmt, ForallAssignmentStmt>::value) {
      std::visit([&](const auto &node) { fill(node, text, result); }, source.u);
    } else if constexpr (llvm::is_one_of<Node, ExitStmt, CycleStmt>::value) {
      result.kind = std::is_same_v<Node, ExitStmt> ? Kind::Exit : Kind::Cycle;
      result.name = nameOf(source.v);
    } else if constexpr (llvm::is_one_of<Node, PrintStmt, ReadStmt, WriteStmt, OpenStmt, CloseStmt,
                                         FlushStmt, InquireStmt, RewindStmt>::value) {
      refuse(result, "it does input or output; do that before or after the call");
    } else if constexpr (std::is_same_v<Node, StopStmt>) {
      refuse(result, "it may stop the program; set a flag, and test that after the call");
    } else if constexpr (llvm::is_one_of<Node, PointerAssignmentStmt, NullifyStmt>::value) {
      refuse(result, "it changes a pointer; use ASSOCIATE, or set the pointer before the call");
    } else if constexpr (!llvm::is_one_of<Node, ContinueStmt, FormatStmt, EntryStmt, DataStmt,
                                          NamelistStmt>::value) {
      refuse(result, "this statement has no device form; move it out of the codelet");
    }
  }

  static void refuse(Statement &statement, const std::string &reason) {
    statement.kind = Kind::Unfit;
    statement.name = reason;
  }

  void fill(const parser::AssignmentStmt &source, parser::CharBlock text, Statement &statement) {
    const evaluate::Assignment *typed =
        source.typedAssignment && source.typedAssignment->v ? &*source.typedAssignment->v : nullptr;
    statement.kind = Kind::Assign;
    statement.expressions = {converter.expression(part<parser::Variable>(source)),
                             converter.expression(part<parser::Expr>(source))};
    auto isUnfit = [](const Expression &side) { return side->kind == ExpressionNode::Kind::Unfit; };
    if (llvm::any_of(statement.expressions, isUnfit))
      return;
    if (!typed) {
      statement.expressions.back() = converter.unfit(text);
    } else if (const auto *defined = std::get_if<evaluate::ProcedureRef>(&typed->u)) {
      statement.kind = Kind::Call;
      // The right side is read before anything is stored.
      ExpressionNode call = *converter.call(*defined, statement.location);
      if (call.kind == ExpressionNode::Kind::Call && isPlain(call.operands.back()->type))
        call.operands.back() =
            std::make_shared<ExpressionNode>(ExpressionNode{ExpressionNode::Kind::Intrinsic,
                                                            call.operands.back()->type,
                                                            call.location,
                                                            "()",
                                                            {call.operands.back()}});
      statement.expressions = {std::make_shared<ExpressionNode>(std::move(call))};
    }
  }

  void fill(const parser::CallStmt &source, parser::CharBlock text, Statement &statement) {
    statement.kind = Kind::Call;
    statement.expressions = {source.typedCall
                                 ? converter.call(*source.typedCall, statement.location)
                                 : converter.unfit(text)};
    forEach<parser::Name>(source, [&](const parser::Name &name) {
      if (Expression doubt = converter.doubtAt(name))
        statement.expressions = {doubt};
    });
    statement.calls = {converter.callOf(source.call, source.typedCall.get())};
  }

  template <class Node>
  void setOnlyStatement(Statement &outer, const Node &inner, parser::CharBlock text) {
    Statement only = simple(inner, text);
    outer.isOneLine = true;
    outer.bodies = {{{only}, only.first, only.end}};
  }

  void fill(const parser::IfStmt &source, parser::CharBlock, Statement &statement) {
    const auto &[condition, action] = source.t;
    statement.kind = Kind::If;
    statement.expressions = {expression(condition)};
    setOnlyStatement(statement, action.statement, action.source);
  }

  void fill(const parser::WhereStmt &source, parser::CharBlock text, Statement &statement) {
    statement.kind = Kind::Where;
    statement.expressions = {expression(std::get<0>(source.t))};
    setOnlyStatement(statement, std::get<1>(source.t), text);
  }

  void fill(const parser::ForallStmt &source, parser::CharBlock, Statement &statement) {
    const auto &[header, action] = source.t;
    statement.kind = Kind::Forall;
    readHeader(header.value(), statement);
    setOnlyStatement(statement, action.statement, action.source);
  }

  void fill(const parser::GotoStmt &source, parser::CharBlock, Statement &statement) {
    statement.kind = Kind::Goto;
    statement.targets = {source.v};
  }

  void fill(const parser::ComputedGotoStmt &source, parser::CharBlock, Statement &statement) {
    const auto &[labels, selector] = source.t;
    statement.kind = Kind::Goto;
    statement.targets.assign(labels.begin(), labels.end());
    statement.expressions = {expression(selector)};
  }

  void fill(const parser::ArithmeticIfStmt &source, parser::CharBlock, Statement &statement) {
    const auto &[value, below, zero, above] = source.t;
    statement.kind = Kind::ArithmeticIf;
    statement.targets = {below, zero, above};
    statement.expressions = {expression(value)};
  }

  void fill(const parser::ReturnStmt &source, parser::CharBlock, Statement &statement) {
    statement.kind = Kind::Return;
    if (source.v)
      refuse(statement, "it has an alternate return; set an argument instead");
  }

  void fill(const parser::AllocateStmt &source, parser::CharBlock, Statement &statement) {
    statement.kind = Kind::Allocate;
    bool isPlain = lastPart(source).empty();
    for (const parser::Allocation &allocation : part<std::list<parser::Allocation>>(source)) {
      const auto *name = std::get_if<parser::Name>(&part<parser::AllocateObject>(allocation).u);
      isPlain &= name != nullptr;
      std::vector<Expression> operands = {name ? variable(*name) : nullptr};
      for (const auto &bounds : part<std::list<parser::AllocateShapeSpec>>(allocation))
        operands.push_back(
            node(ExpressionNode::Kind::Triplet,
                 {expression(std::get<0>(bounds.t)), expression(std::get<1>(bounds.t))}));
      statement.expressions.push_back(node(ExpressionNode::Kind::Subscripted, operands));
    }
    if (!isPlain)
      refuse(statement, "this ALLOCATE has options, or is of a component; give only a local "
                        "array and its bounds");
  }

  void fill(const parser::DeallocateStmt &source, parser::CharBlock, Statement &statement) {
    statement.kind = Kind::Deallocate;
    bool isPlain = lastPart(source).empty();
    for (const parser::AllocateObject &object : std::get<0>(source.t)) {
      const auto *name = std::get_if<parser::Name>(&object.u);
      isPlain &= name != nullptr;
      statement.expressions.push_back(name ? variable(*name) : nullptr);
    }
    if (!isPlain)
      refuse(statement,
             "this DEALLOCATE has options, or is of a component; give only a local array");
  }

  Converter &converter;
  semantics::SemanticsContext &context;
  std::vector<Statement> statements;
};

} // namespace

Body Converter::body(const parser::Block &source, Position begin, Position end) {
  return StatementConverter(*this, context).body(source, begin, end);
}

} // namespace hmppc::fortran
