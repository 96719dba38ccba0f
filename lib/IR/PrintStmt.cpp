#include "PrintConversions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Jumps.h"
#include "hmppc/IR/Printer.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::ir {
namespace {

/// A body that needs no braces.
bool isOneLine(const Block &body) {
  if (body.size() != 1)
    return false;
  const Stmt &stmt = body.front();
  return stmt->is<Assign>() || stmt->is<Evaluate>() || stmt->is<Goto>() || stmt->is<Break>() ||
         stmt->is<Continue>() || stmt->is<Return>();
}

const If *elseIf(const If &branch) {
  return branch.whenFalse.size() == 1 ? branch.whenFalse.front()->as<If>() : nullptr;
}

bool needsBraces(const If &branch) {
  if (!isOneLine(branch.whenTrue))
    return true;
  if (const If *next = elseIf(branch))
    return needsBraces(*next);
  return !branch.whenFalse.empty() && !isOneLine(branch.whenFalse);
}

bool isConstantTable(const Expr &value) {
  const auto *values = value->as<Aggregate>();
  return values && llvm::all_of(values->elements, [](const Expr &element) {
           return element->is<IntegerConstant>() || element->is<FloatingConstant>() ||
                  isConstantTable(element);
         });
}

bool hasChoice(const Expr &pointer) {
  bool found = false;
  walk(pointer, [&](const Expr &part) { found |= part->is<Select>() && part->type->isPointer(); });
  return found;
}

} // namespace

std::string Printer::parameterText(const Parameter &parameter) {
  const Variable &variable = parameter.variable;
  const bool isRestrict = parameter.isRestrict && !style.restrictName.empty();
  const std::string qualifier = isRestrict ? style.restrictName + " " : "";
  return spaceOf(reference(variable)) + (parameter.isReadOnly ? "const " : "") +
         declarator(variable->type, qualifier + nameOf(variable));
}

void Printer::printFunction(const Function &function, const std::string &prefix,
                            const std::string &name, std::vector<std::string> leadingParameters) {
  const Block body = withoutSkippedInitialisers(function.body);
  changes = changesIn(body);
  labelNames.clear();
  constData.clear();
  for (const Parameter &parameter : function.parameters)
    introduce(parameter.variable);

  std::vector<std::string> parameters = std::move(leadingParameters);
  for (const Parameter &parameter : function.parameters) {
    parameters.push_back(parameterText(parameter));
    if (parameter.isReadOnly)
      constData.insert(parameter.variable);
  }
  if (parameters.empty())
    parameters.emplace_back("void");
  out.line(prefix + declarator(function.result, call(name, parameters).text) + " {");
  printPrologue(function);
  printBlock(body);
  out.line("}");
  visible.clear();
}

void Printer::printBlock(const Block &block) {
  const size_t outerCount = visible.size();
  out.indent();
  for (size_t position = 0; position < block.size(); ++position)
    printStatement(block[position], position + 1 < block.size() ? block[position + 1] : nullptr);
  out.outdent();
  visible.resize(outerCount);
}

void Printer::printBody(const std::string &heading, const Block &body, const std::string &comment) {
  const bool hasBraces = !isOneLine(body);
  out.line(heading + (hasBraces ? " {" : "") + (comment.empty() ? "" : " // " + comment));
  printBlock(body);
  if (hasBraces)
    out.line("}");
}

void Printer::printStatement(const Stmt &stmt, const Stmt &next) {
  // Before C23, a label needs a statement after it.
  const std::string labelEnd = !next || next->is<Declare>() ? ":;" : ":";
  if (const auto *declare = stmt->as<Declare>()) {
    printDeclare(*declare);
  } else if (stmt->is<Assign>() || stmt->is<Evaluate>()) {
    out.line(effect(stmt) + ";");
  } else if (const auto *branch = stmt->as<If>()) {
    printIf(*branch);
  } else if (const auto *counted = stmt->as<For>()) {
    printFor(*counted, stmt->location);
  } else if (const auto *loop = stmt->as<While>()) {
    printWhile(*loop);
  } else if (const auto *choice = stmt->as<Switch>()) {
    const Expr outerValue = std::exchange(switchValue, choice->value);
    out.line("switch (" + exact(implied::byPromotion(choice->value)) + ") {");
    printBlock(choice->body);
    out.line("}");
    switchValue = outerValue;
  } else if (const auto *entry = stmt->as<Case>()) {
    const std::string value =
        entry->value ? assigned(constant(*entry->value, switchValue->type)) : "";
    out.label((entry->value ? "case " + value : "default") + labelEnd);
  } else if (const auto *label = stmt->as<Label>()) {
    out.label(labelName(label->name) + labelEnd);
  } else if (const auto *jump = stmt->as<Goto>()) {
    out.line("goto " + labelName(jump->label) + ";");
  } else if (stmt->is<Break>()) {
    out.line("break;");
  } else if (stmt->is<Continue>()) {
    out.line("continue;");
  } else if (const auto *exit = stmt->as<Return>()) {
    out.line(exit->value ? "return " + assigned(exit->value) + ";" : "return;");
  } else {
    printExtension(stmt);
  }
}

void Printer::printDeclare(const Declare &declare) {
  const Variable &variable = declare.variable;
  const Type &type = variable->type;
  const std::string name = introduce(variable);
  const std::string space = holdsPointers(type) ? spaceOf(reference(variable)) : "";
  if (!declare.value) {
    out.line(space + declarator(type, name) + ";");
    return;
  }
  const bool isFixed = style.marksConstants && !changes.includes(variable);
  // A pointer chosen at run time may be written through when it is not the read-only one.
  const bool isConst =
      isFixed && (type->isPointer() ? pointsToConst(declare.value) && !hasChoice(declare.value)
                                    : !holdsPointers(type));
  if (isConst)
    constData.insert(variable);
  const bool isTable =
      style.hasStaticLocals && isConst && type->isArray() && isConstantTable(declare.value);
  const std::string qualifiers = isTable ? "static const " : isConst ? "const " : "";
  const std::string equals = declare.value->is<Aggregate>() ? " = " : std::string(" =") + softSpace;
  out.line(space + qualifiers + declarator(type, name) + equals +
           initialValue(declare.value, isConst) + ";");
}

void Printer::printIf(const If &first) {
  const bool hasBraces = needsBraces(first);
  const std::string opening = hasBraces ? " {" : "";
  const std::string otherwise = hasBraces ? "} else" : "else";
  const If *branch = &first;
  out.line("if (" + condition(branch->condition) + ")" + opening);
  printBlock(branch->whenTrue);
  while (const If *next = elseIf(*branch)) {
    branch = next;
    out.line(otherwise + " if (" + condition(branch->condition) + ")" + opening);
    printBlock(branch->whenTrue);
  }
  if (!branch->whenFalse.empty()) {
    out.line(otherwise + opening);
    printBlock(branch->whenFalse);
  }
  if (hasBraces)
    out.line("}");
}

void Printer::printWhile(const While &loop) {
  std::vector<std::string> advance;
  for (const Stmt &stmt : loop.advance)
    advance.push_back(effect(stmt));
  const std::string test = condition(loop.condition);
  if (!loop.testsFirst) {
    advance.push_back(test);
    out.line("do {");
    printBlock(loop.body);
    out.line("} while (" + commaSeparated(advance) + ");");
  } else if (advance.empty()) {
    printBody("while (" + test + ")", loop.body);
  } else {
    printBody("for (" + aligned("; " + test + ";" + softSpace + commaSeparated(advance)) + ")",
              loop.body);
  }
}

void Printer::printFor(const For &loop, const Location &) {
  printLoop(loop);
}

void Printer::printLoop(const For &loop, const std::string &pragma, const std::string &comment) {
  const bool isOpenMP = pragma.starts_with("omp");
  const bool ascends = loop.step > 0;
  const std::string begin = isOpenMP ? exact(loop.begin) : assigned(loop.begin);
  const std::string counter = introduceCounter(loop);

  std::string test;
  if (isOpenMP) {
    const Phrase end = phrase(loop.end);
    test =
        counter + (ascends ? " < " : " > ") +
        (end.precedence > Precedence::Relation ? aligned(end.text) : "(" + aligned(end.text) + ")");
  } else {
    const BinaryOp op = ascends ? BinaryOp::Less : BinaryOp::Greater;
    test = aligned(binary(Binary{op, reference(loop.counter), loop.end}).text);
  }
  std::string step = counter + (ascends ? "++" : "--");
  if (std::abs(loop.step) != 1)
    step = counter + (ascends ? " += " : " -= ") + std::to_string(std::abs(loop.step));

  if (!pragma.empty())
    out.verbatim("#pragma " + pragma);
  const std::string start = declarator(loop.counter->type, counter) + " = " + begin;
  printBody("for (" + aligned(start + ";" + softSpace + test + ";" + softSpace + step) + ")",
            loop.body, comment);
  visible.pop_back();
}

} // namespace hmppc::ir
