#include "Describe.h"

#include "Import.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {
namespace {

using llvm::formatv;

std::vector<Parameter> parametersOf(const DefinedCodelet &codelet) {
  std::vector<Parameter> all = codelet.label.signature.formals;
  llvm::append_range(all, codelet.hidden);
  return all;
}

bool hasStatedSize(const DefinedCodelet &codelet, size_t index) {
  const size_t formals = codelet.label.properties.size();
  return !(index < formals ? codelet.label.properties[index]
                           : codelet.hiddenProperties[index - formals])
              .size.empty();
}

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

class DescribeWriter {
public:
  DescribeWriter(const DefinedCodelet &codelet, const CodeletOutcome &outcome)
      : codelet(codelet), label(codelet.label), uses(outcome.uses),
        parameters(parametersOf(codelet)) {}

  std::string run() {
    std::string statements;
    for (auto [index, parameter] : llvm::enumerate(parameters))
      if (parameter.isArray)
        statements +=
            sizeOf(index) + (index < uses.size()
                                 ? spansOf(index, uses[index], formatv("hmpp_extents[{0}]", index))
                                 : "");
    std::string body = declarations + "(void)hmpp_values;\n(void)hmpp_extents;\n" + statements;
    return "\n__extension__ static void hmpp_describe_" + label.symbol +
           "(void *const *hmpp_values, hmpprt_extent *hmpp_extents) {\n" + indented(body) + "}\n";
  }

  std::string runForRows(size_t index, const std::string &name) {
    const ir::ParameterUse &table = uses[index];
    for (auto [level, row] : llvm::enumerate(table.rowIndices))
      locals[row] =
          ir::index(ir::reference(ir::makeVariable("hmpp_row", ir::pointerTo(ir::longType()))),
                    ir::constant(level));
    std::string all;
    for (auto [level, dimension] : llvm::enumerate(table.dimensions))
      all += spansOf(index, dimension, formatv("hmpp_parts[{0}]", level));
    const std::string one = spansOf(index, table.row.front(), "hmpp_parts[0]");
    return "\n__extension__ static void " + name +
           "(void *const *hmpp_values, const hmpprt_extent *hmpp_extents,\n"
           "    const long *hmpp_row, hmpprt_extent *hmpp_parts) {\n" +
           indented(
               declarations +
               "(void)hmpp_values;\n(void)hmpp_extents;\n(void)hmpp_row;\n(void)hmpp_parts;\n" +
               under(std::string("!hmpp_row"), all) + under(std::string("hmpp_row"), one)) +
           "}\n";
  }

private:
  std::string load(size_t index) const {
    const Parameter &parameter = parameters[index];
    if (parameter.isArray)
      return formatv("{0}({1})*(void **)hmpp_values[{2}]", parameter.isReference ? "*" : "",
                     parameter.exactType, index);
    return formatv("*({0})hmpp_values[{1}]", declaration(parameter.passedType, "*"), index);
  }

  /// A transfer that comes before any call may lack some values.
  std::vector<std::string> areKnown(const std::set<size_t> &needed) const {
    std::vector<std::string> tests;
    for (size_t index : needed)
      if (index < label.signature.formals.size() || parameters[index].member ||
          parameters[index].isRowLength)
        tests.push_back(formatv("hmpp_values[{0}]", index));
    return tests;
  }

  std::string sizeOf(size_t index) const {
    const Parameter &parameter = parameters[index];
    bool isFormal = index < label.signature.formals.size();
    std::set<size_t> needed;
    auto withLoads = [&](const SizeFormula &formula) {
      return *withValues(formula, [&](unsigned formal) {
        needed.insert(formal);
        return std::optional(load(formal));
      });
    };
    std::optional<SizeFormula> size = isFormal ? label.sizeOf(index) : parameter.declaredSize;
    std::vector<std::string> shape = extentsOf(parameter.rows);
    std::string text;
    if (size) {
      // The user's compiler may find fault with a size, and should then point at it.
      const Location &origin = size->extents.front().front().location;
      if (hasStatedSize(codelet, index) && origin.isKnown())
        text += lineMarker(origin.line, *origin.file);
      text += formatv("hmpp_extents[{0}].elements = {1};\n", index, productOf(withLoads(*size)));
      shape = extentsOf(withLoads(isFormal ? *label.shapeOf(index) : *size));
    }
    std::vector<std::string> tests = areKnown(needed);
    // The size of a member may rest on a struct that is there only if the member is.
    if (parameter.member && !needed.empty())
      tests.push_back(formatv("hmpp_values[{0}] && *(void **)hmpp_values[{0}]", index));
    return under(tests, text + setShape(index, shape));
  }

  static std::string setShape(size_t index, llvm::ArrayRef<std::string> extents) {
    if (extents.empty() || extents.size() > maximumRank)
      return "";
    std::string text = formatv("hmpp_extents[{0}].shape.rank = {1};\n", index, extents.size());
    for (auto [dimension, extent] : llvm::enumerate(extents))
      text += formatv("hmpp_extents[{0}].shape.extents[{1}] = {2};\n", index, dimension, extent);
    return text;
  }

  /// A variable of `describe` with the parameter's value: a `long` for an integer, and for a
  /// pointer whether it is null.
  ir::Expr localFor(size_t index) {
    const ir::Variable &parameter = uses[index].parameter;
    if (locals.contains(parameter))
      return locals[parameter];
    std::string name = formatv("hmpp_{0}_{1}", parameter->name, index);
    ir::Type type = parameter->type->isFloating() ? parameter->type : ir::longType();
    std::string value = formatv("*(void **)hmpp_values[{0}] != 0", index);
    if (!parameter->type->isPointer())
      value = formatv("({0})*({1} *)hmpp_values[{2}]", ir::toString(type),
                      parameter->type->isInteger() ? ir::toString(parameter->type)
                                                   : parameters[index].elementType,
                      index);
    declarations += formatv("const {0} {1} = hmpp_values[{2}] ? {3} : 0;\n", ir::toString(type),
                            name, index, value);
    return locals[parameter] = ir::reference(ir::makeVariable(name, type));
  }

  std::string canRead(const ir::StoredInteger &integer) const {
    return formatv(parameters[integer.parameter].isArray ? "hmpp_extents[{0}].is_current"
                                                         : "hmpp_values[{0}]",
                   integer.parameter);
  }

  ir::Expr localFor(const ir::StoredInteger &integer) {
    if (locals.contains(integer.name))
      return locals[integer.name];
    std::string name = formatv("hmpp_in_{0}_{1}", integer.name->name, locals.size());
    declarations +=
        formatv("const long {0} = {1} ? (long)*({2} *)(void *)({3}hmpp_values[{4}] + {5}) : 0;\n",
                name, canRead(integer), ir::toString(integer.name->type),
                parameters[integer.parameter].isArray ? "*(char **)" : "(char *)",
                integer.parameter, byteOffsetOf(integer.place));
    return locals[integer.name] = ir::reference(ir::makeVariable(name, ir::longType()));
  }

  /// What the spans of one array rest on.
  struct Needs {
    llvm::ArrayRef<ir::StoredInteger> candidates;
    std::set<size_t> values;
    std::set<std::string> tests;
  };

  std::string spell(const ir::Expr &expr, Needs &needed) {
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
  std::string spellTest(const ir::Expr &condition, Needs &needed) {
    return ir::constantValue(condition).value_or(0) != 0 ? "" : spell(condition, needed);
  }

  /// C lets a body go beyond the outermost extent that the declarator of a parameter states.
  bool mayBeUnderstated(size_t index) const {
    return index < label.signature.formals.size() && parameters[index].declaredSize &&
           !hasStatedSize(codelet, index) &&
           (!label.region || label.region->captures[index].kind == Capture::Kind::Pointer);
  }

  /// `use` is that of the parameter, or a part of it.
  std::string spansOf(size_t index, const ir::ParameterUse &use, const std::string &extent) {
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
    if (!use.touched.empty() && mayBeUnderstated(index))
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

  const DefinedCodelet &codelet;
  const Label &label;
  const std::vector<ir::ParameterUse> &uses;
  const std::vector<Parameter> parameters;
  std::string declarations;
  ir::Substitution locals;
};

std::string writeBind(const DefinedCodelet &codelet) {
  std::string declarations;
  std::string statements = "  (void)hmpp_values;\n";
  for (auto [number, hidden] : llvm::enumerate(codelet.hidden)) {
    size_t index = codelet.label.signature.formals.size() + number;
    if (!hidden.isFileScope)
      continue;
    std::string holder = hidden.fullName();
    if (hidden.isArray && !hidden.isPointerVariable) {
      holder = formatv("hmpp_address_{0}", index);
      declarations +=
          formatv("  static const volatile void *{0} = &{1};\n", holder, hidden.fullName());
    }
    statements += formatv("  hmpp_values[{0}] = (void *)&{1};\n", index, holder);
  }
  return "\n__extension__ static void hmpp_bind_" + codelet.label.symbol +
         "(void **hmpp_values) {\n" + declarations + statements + "}\n";
}

} // namespace

constexpr llvm::StringLiteral describePrologue = "#include <hmpp/describe.h>\n";

std::string writeBindAndDescribe(const DefinedCodelet &codelet, const CodeletOutcome &outcome) {
  return writeBind(codelet) + DescribeWriter(codelet, outcome).run();
}

std::string writeDescribeRows(const DefinedCodelet &codelet, const CodeletOutcome &outcome,
                              size_t parameter, const std::string &name) {
  return DescribeWriter(codelet, outcome).runForRows(parameter, name);
}

std::string usesOf(const DefinedCodelet &codelet, const CodeletOutcome &outcome, size_t parameter) {
  const Parameter described = parametersOf(codelet)[parameter];
  if (parameter >= outcome.uses.size())
    return described.isArray && !described.isConstant &&
                   (described.tableRank > 0 || !described.passedType.starts_with("const "))
               ? "HMPPRT_READ | HMPPRT_WRITTEN"
               : "HMPPRT_READ";
  const ir::ParameterUse &use = outcome.uses[parameter];
  std::vector<llvm::StringRef> flags;
  if (use.isRead || described.isConstant)
    flags.emplace_back("HMPPRT_READ");
  if (use.isWritten && !described.isConstant)
    flags.emplace_back("HMPPRT_WRITTEN");
  if (use.isOverwritten && !described.isConstant && !hasStatedSize(codelet, parameter))
    flags.emplace_back("HMPPRT_OVERWRITTEN");
  auto restsOnIt = [&](const ir::ParameterUse &other) {
    return llvm::any_of(other.storedIntegers, [&](auto &i) { return i.parameter == parameter; });
  };
  if (described.isArray && llvm::any_of(outcome.uses, restsOnIt))
    flags.emplace_back("HMPPRT_GIVES_BOUNDS");
  return flags.empty() ? "0" : llvm::join(flags, " | ");
}

} // namespace hmppc::frontend
