#include "ArgumentGrammar.h"
#include "Grammar.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace hmppc::directive {
namespace {

class HostParser {
public:
  explicit HostParser(Cursor &cursor) : cursor(cursor) {}

  HostDirective run() {
    parseGroupAndLabel(cursor, directive);
    cursor.nextClause();
    form = formNamed(cursor.peek());
    if (!form) {
      failOnKeyword();
      return directive;
    }
    directive.kind = form->kind;
    directive.location = cursor.take().location;
    if (form->kind == HostKind::EndRegion)
      cursor.findings.fortranForm = {"'endregion'", directive.location};

    if (form->kind == HostKind::MapByName) {
      cursor.nextClause();
      directive.names = cursor.names("an argument's name");
    }
    while (cursor.nextClause())
      clause();
    checkSubject();
    return directive;
  }

private:
  void failOnKeyword() {
    const Token &next = cursor.peek();
    const Name &label = directive.label;
    if (next.isWord() && !next.is("args"))
      cursor.fail(next.location, "unknown directive '" + next.text + "'");
    else if (!label.text.empty())
      cursor.fail(label.location, "'" + label.text + "' is not a directive, and none follows it");
    else
      cursor.failExpecting("a directive such as 'codelet' or 'callsite'");
  }

  void checkSubject() {
    bool isTransfer =
        form->kind == HostKind::AdvancedLoad || form->kind == HostKind::DelegatedStore;
    if ((isTransfer || form->kind == HostKind::Map) && directive.arguments.empty())
      cursor.fail(directive.location, "'" + form->keyword + "' needs 'args[...]'");
    if (leadingName && latestData.empty())
      cursor.fail(leadingName->location, "'" + leadingName->text +
                                             "' needs an argument: write 'args[name]." +
                                             leadingName->text + "', or add 'data[...]'");
  }

  void clause() {
    if (cursor.accept("version"))
      return version();
    Name word = expectClause(cursor, *form);
    const std::string &name = word.text;
    if (name == "args") {
      directive.arguments.push_back(parseArguments(cursor, *form));
    } else if (name == "data") {
      data();
    } else if (name == "size" || name == "section" || name == "pinned") {
      bareProperty(word);
    } else if (name == "asynchronous") {
      directive.isAsynchronous = parseFlag(cursor);
    } else if (name == "private") {
      cursor.accept("=");
      llvm::append_range(directive.names, privateNames());
    } else if (name == "transfer") {
      directive.defaultTransfer = parseTransfer(cursor);
    } else if (name == "target") {
      cursor.expect("=");
      llvm::append_range(directive.targets, parseTargets(cursor));
    } else {
      std::optional<HostExpression> &value =
          name == "cond" ? directive.condition : directive.device;
      if (value)
        cursor.fail(word.location, "'" + name + "' is given twice");
      value = parseValue(cursor);
    }
  }

  void data() {
    directive.arguments.push_back(parseData(cursor, *form));
    std::vector<Selector> items = directive.arguments.back().selectors;
    if (std::exchange(isDataDescribed, false))
      latestData.clear();
    llvm::append_range(latestData, items);
    if (leadingName)
      directive.arguments.push_back({.selectors = items, .properties = leadingProperties});
  }

  /// In `data[p; q], size={n}, data[r], size={m}`, each size belongs to the items before it. One
  /// that precedes all items belongs to all.
  void bareProperty(const Name &name) {
    ArgumentProperties properties = parseProperty(cursor, name);
    isDataDescribed = true;
    if (!latestData.empty())
      return directive.arguments.push_back({.selectors = latestData, .properties = properties});
    leadingName = name;
    leadingProperties.add(properties);
  }

  /// `(a, b)` or `[a, b]`.
  std::vector<Name> privateNames() {
    bool isBracketed = cursor.accept("[");
    std::vector<Name> names = cursor.names("a variable");
    if (isBracketed)
      cursor.expect("]");
    return names;
  }

  void version() {
    cursor.expect("=");
    if (cursor.takeValue().empty())
      cursor.failExpecting("a version");
  }

  Cursor &cursor;
  HostDirective directive;
  const Form *form = nullptr;
  std::vector<Selector> latestData;
  bool isDataDescribed = false;
  std::optional<Name> leadingName;
  ArgumentProperties leadingProperties;
};

} // namespace

void parseGroupAndLabel(Cursor &cursor, HostDirective &directive) {
  if (cursor.accept("<")) {
    directive.group = expectLabel(cursor, "a group's name");
    cursor.expect(">");
  }
  bool isKeyword =
      formNamed(cursor.peek()) && !formNamed(cursor.peek(1)) && !cursor.peek(1).is("-");
  if (canBeLabel(cursor.peek()) && !isKeyword)
    directive.label = expectLabel(cursor, "a label");
}

HostDirective parseHostDirective(Cursor &cursor) {
  return HostParser(cursor).run();
}

} // namespace hmppc::directive
