#include "hmppc/Frontend/SpanWriter.h"

#include "hmppc/Frontend/RecordLayout.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {
namespace {

using llvm::formatv;

/// The prologue has a function for each operation that C lacks, or that might trap.
ir::Expr withCalls(const ir::Expr &expr) {
  using enum ir::BinaryOp;
  static const std::map<ir::BinaryOp, std::string> functions = {{Min, "hmpp_min"},
                                                                {Max, "hmpp_max"},
                                                                {Modulo, "hmpp_modulo"},
                                                                {Divide, "hmpp_quotient"},
                                                                {Remainder, "hmpp_remainder"}};
  if (expr->type->isPointer() && expr->is<ir::IntegerConstant>())
    return ir::constant(0, ir::longType());
  const auto *node = expr->as<ir::Binary>();
  if (!node || !functions.contains(node->op) ||
      (node->op < Min && ir::constantValue(node->right).value_or(0) > 0))
    return expr;
  return ir::makeExpr(expr->type, ir::MathCall{functions.at(node->op), {node->left, node->right}});
}

/// Of a stored integer's place. The type may have no name where `describe` is defined.
uint64_t byteOffsetOf(const ir::Expr &place) {
  if (const auto *member = place->as<ir::Member>())
    return byteOffsetOf(member->base) +
           bitOffsetsOf(*member->base->type->record)[member->field] / 8;
  const auto *element = place->as<ir::Index>();
  return element ? byteOffsetOf(element->base) +
                       *ir::constantValue(element->index) * *ir::constantBytes(place->type)
                 : 0;
}

/// The calls of `hmpp_span` for one array. Spans with one condition share its test, and those with
/// the same ends too share a call.
class SpanCalls {
public:
  void add(const std::string &condition, const std::string &ends, llvm::StringRef kind) {
    std::vector<llvm::StringRef> &kinds = table[condition][ends];
    if (!llvm::is_contained(kinds, kind))
      kinds.push_back(kind);
  }

  std::string text(const std::string &extent) const {
    std::string all;
    for (const auto &[condition, spans] : table) {
      std::string calls;
      for (const auto &[ends, kinds] : spans)
        calls += formatv("hmpp_span(&{0}, {1}, {2});\n", extent, llvm::join(kinds, " | "), ends);
      all += condition.empty() ? calls : under(condition, calls);
    }
    return all;
  }

private:
  template <class Value>
  using InOrder = llvm::MapVector<std::string, Value, std::map<std::string, unsigned>>;

  InOrder<InOrder<std::vector<llvm::StringRef>>> table;
};

} // namespace

std::string indented(llvm::StringRef lines) {
  std::string text;
  for (llvm::StringRef line : llvm::split(lines.drop_back(), '\n'))
    text += (line.starts_with("#") ? "" : "  ") + line.str() + "\n";
  return lines.empty() ? "" : text;
}

std::string under(llvm::ArrayRef<std::string> conditions, const std::string &lines) {
  if (conditions.empty() || lines.empty())
    return lines;
  return "if (" + llvm::join(conditions, " && ") + ") {\n" + indented(lines) + "}\n";
}

bool givesBounds(size_t parameter, llvm::ArrayRef<ir::ParameterUse> uses) {
  return llvm::any_of(uses, [&](const ir::ParameterUse &use) {
    return llvm::any_of(use.storedIntegers, [&](auto &i) { return i.parameter == parameter; });
  });
}

std::vector<std::string> SpanWriter::areKnown(const std::set<size_t> &needed) const {
  std::vector<std::string> tests;
  for (size_t index : needed)
    if (parameters[index].mayBeUnknown)
      tests.push_back(formatv("hmpp_values[{0}]", index));
  return tests;
}

/// A variable of `describe` with the parameter's value: a `long` for an integer, and for a
/// pointer whether it is null.
ir::Expr SpanWriter::localFor(size_t index) {
  const ir::Variable &parameter = uses[index].parameter;
  if (locals.contains(parameter))
    return locals[parameter];
  std::string name = formatv("hmpp_{0}_{1}", parameter->name, index);
  ir::Type type = parameter->type->isFloating() ? parameter->type : ir::longType();
  std::string value = formatv("*(void **)hmpp_values[{0}] != 0", index);
  if (!parameter->type->isPointer())
    value = formatv("({0})*({1} *)hmpp_values[{2}]", ir::toString(type),
                    parameter->type->isInteger() ? ir::toString(parameter->type)
                                                 : parameters[index].type,
                    index);
  declarations += formatv("const {0} {1} = hmpp_values[{2}] ? {3} : 0;\n", ir::toString(type), name,
                          index, value);
  return locals[parameter] = ir::reference(ir::makeVariable(name, type));
}

std::string SpanWriter::canRead(const ir::StoredInteger &integer) const {
  return formatv(parameters[integer.parameter].isArray ? "hmpp_extents[{0}].is_current"
                                                       : "hmpp_values[{0}]",
                 integer.parameter);
}

ir::Expr SpanWriter::localFor(const ir::StoredInteger &integer) {
  if (locals.contains(integer.name))
    return locals[integer.name];
  std::string name = formatv("hmpp_in_{0}_{1}", integer.name->name, locals.size());
  declarations +=
      formatv("const long {0} = {1} ? (long)*({2} *)(void *)({3}hmpp_values[{4}] + {5}) : 0;\n",
              name, canRead(integer), ir::toString(integer.name->type),
              parameters[integer.parameter].isArray ? "*(char **)" : "(char *)", integer.parameter,
              byteOffsetOf(integer.place));
  return locals[integer.name] = ir::reference(ir::makeVariable(name, ir::longType()));
}

std::string SpanWriter::spell(const ir::Expr &expr, Needs &needed) {
  ir::Expr local = ir::rewrite(expr, [&](const ir::Expr &part) {
    for (const ir::StoredInteger &integer : needed.candidates)
      if (integer.name == ir::referencedVariable(part)) {
        needed.tests.insert(canRead(integer));
        return localFor(integer);
      }
    auto use = llvm::find_if(uses, [&](const ir::ParameterUse &candidate) {
      return candidate.parameter == ir::referencedVariable(part);
    });
    if (use == uses.end())
      return locals.contains(ir::referencedVariable(part)) ? locals[ir::referencedVariable(part)]
                                                           : part;
    needed.values.insert(use - uses.begin());
    return localFor(use - uses.begin());
  });
  return ir::toString(ir::rewrite(ir::simplify(local), withCalls));
}

/// Empty if it always holds.
std::string SpanWriter::spellTest(const ir::Expr &condition, Needs &needed) {
  return ir::constantValue(condition).value_or(0) != 0 ? "" : spell(condition, needed);
}

std::string SpanWriter::spansOf(size_t index, const ir::ParameterUse &use,
                                const std::string &extent, bool mayBeUnderstated) {
  Needs needed{uses[index].storedIntegers};
  SpanCalls calls;
  SpanCalls lastCalls;
  auto add = [&](const std::vector<ir::Span> &spans, llvm::StringRef kind) {
    for (const ir::Span &span : spans) {
      std::string condition = spellTest(span.condition, needed);
      std::string first = spell(span.first, needed);
      // The ends of a filled span join it only once its middle is there.
      bool isEdge = &spans == &use.filled && ir::sameExpr(span.first, span.last);
      (isEdge ? lastCalls : calls).add(condition, first + ", " + spell(span.last, needed), kind);
    }
  };
  if (use.footprint) {
    add(use.footprint->read, "hmpp_read");
    add(use.footprint->written, "hmpp_written");
  }
  add(use.touched, "hmpp_owned");
  add(use.filled, "hmpp_filled");

  std::string text = use.footprint ? extent + ".has_footprint = 1;\n" : "";
  text += calls.text(extent) + lastCalls.text(extent);
  if (!use.touched.empty() && mayBeUnderstated)
    text += "hmpp_extend(&" + extent + ");\n";
  if (text.empty())
    return "";
  std::string premise = spellTest(use.premise, needed);
  std::vector<std::string> conditions = areKnown(needed.values);
  llvm::append_range(conditions, needed.tests);
  if (!premise.empty())
    conditions.push_back("(" + premise + ")");
  return under(conditions, text);
}

} // namespace hmppc::frontend
