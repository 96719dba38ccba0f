#include "Grammar.h"
#include "Values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hmppc::directive {
namespace {

/// No C compiler takes a function with more parameters.
constexpr unsigned maximumArgumentIndex = 65535;

/// A directive, with the clauses and the properties of `args[...]` that it takes.
struct Form {
  HostKind kind;
  llvm::StringLiteral keyword;
  llvm::StringLiteral clauses;
  llvm::StringLiteral properties;
};

constexpr Form forms[] = {
    {HostKind::Codelet, "codelet", "args target cond device transfer asynchronous",
     "io size transfer advancedload noupdate const mirror pinned"},
    {HostKind::Callsite, "callsite", "args cond device asynchronous",
     "io size addr hostdata section transfer advancedload noupdate const mirror pinned"},
    {HostKind::Region, "region", "args target cond device transfer asynchronous private",
     "io size addr hostdata section transfer advancedload noupdate const mirror pinned"},
    {HostKind::EndRegion, "endregion", "", ""},
    {HostKind::Group, "group", "target cond device transfer", ""},
    {HostKind::Map, "map", "args", ""},
    {HostKind::MapByName, "mapbyname", "", ""},
    {HostKind::Resident, "resident", "args", "io size addr hostdata transfer const pinned"},
    {HostKind::Acquire, "acquire", "device", ""},
    {HostKind::Allocate, "allocate", "args data size device",
     "io size addr hostdata transfer const mirror pinned"},
    {HostKind::Free, "free", "args data", ""},
    {HostKind::Release, "release", "device", ""},
    {HostKind::AdvancedLoad, "advancedload", "args data size device asynchronous",
     "io size addr hostdata section const pinned"},
    {HostKind::DelegatedStore, "delegatedstore", "args data size device asynchronous",
     "io size addr hostdata section pinned"},
    {HostKind::Synchronize, "synchronize", "device", ""},
};

const Form *formNamed(const Token &token) {
  const Form *form = llvm::find_if(forms, [&](const Form &f) { return token.is(f.keyword); });
  return form == std::end(forms) ? nullptr : form;
}

bool lists(llvm::StringRef words, llvm::StringRef word) {
  return llvm::is_contained(llvm::split(words, ' '), word);
}

bool canBeLabel(const Token &token) {
  return token.isWord() || token.kind == Token::Kind::Number;
}

Name expectLabel(Cursor &cursor, llvm::StringRef what) {
  if (!canBeLabel(cursor.peek()))
    cursor.failExpecting(what);
  const Token &token = cursor.take();
  Name label{token.text, token.location};
  while (cursor.peek().is("-") && canBeLabel(cursor.peek(1))) {
    cursor.take();
    label.text += "-" + cursor.take().text;
  }
  return label;
}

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
    cursor.meet("'" + form->keyword + "'", directive.location);
    if (!directive.group.text.empty())
      cursor.meet("'group'", directive.group.location);

    if (form->kind == HostKind::MapByName) {
      cursor.nextClause();
      cursor.names("an argument's name");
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
    if ((isTransfer || form->kind == HostKind::Map) && directive.arguments.empty() && !hasData)
      cursor.fail(directive.location, "'" + form->keyword + "' needs 'args[...]'");
    if (bareSize && !hasData)
      cursor.fail(*bareSize, "'size' needs an argument: write 'args[name].size={...}'");
  }

  /// Reads the name of a clause or a property, which `field` of this directive's form must list.
  std::string allowedName(llvm::StringLiteral Form::*field, llvm::StringRef what) {
    Name name = cursor.expectWord(("a " + what).str());
    std::string lower = llvm::StringRef(name.text).lower();
    if (llvm::none_of(forms, [&](const Form &other) { return lists(other.*field, lower); }))
      cursor.fail(name.location, "unknown " + what + " '" + name.text + "'");
    else if (!lists(form->*field, lower))
      cursor.fail(name.location, "'" + form->keyword + "' does not take '" + name.text + "'");
    return lower;
  }

  void clause() {
    Location location = cursor.peek().location;
    if (cursor.accept("version"))
      return version();
    std::string name = allowedName(&Form::clauses, "clause");
    cursor.meet("'" + name + "'", location);
    if (name == "args") {
      arguments();
    } else if (name == "data") {
      data();
    } else if (name == "asynchronous") {
      directive.isAsynchronous = flag();
    } else if (name == "private") {
      cursor.names("a variable");
    } else if (name == "size") {
      bareSize = location;
      size();
    } else if (name == "transfer") {
      directive.defaultTransfer = transfer();
    } else if (name == "target") {
      cursor.expect("=");
      llvm::append_range(directive.targets, parseTargets(cursor));
    } else {
      expression();
    }
  }

  void version() {
    cursor.expect("=");
    if (cursor.takeValue().empty())
      cursor.failExpecting("a version");
  }

  void arguments() {
    ArgumentClause clause;
    cursor.expect("[");
    do
      clause.selectors.push_back(selector());
    while ((cursor.accept(";") || cursor.accept(",")) && !cursor.peek().is("]"));
    cursor.expect("]");
    clause.isBare = !cursor.accept(".");
    if (!clause.isBare)
      clause.properties = property();
    directive.arguments.push_back(std::move(clause));
  }

  void data() {
    hasData = true;
    cursor.expect("[");
    do
      hostExpression(cursor, cursor.takeUntil(",;"));
    while (cursor.accept(";") || cursor.accept(","));
    cursor.expect("]");
    if (cursor.accept("."))
      property();
  }

  /// The `label::`, `*::` or `::` before an argument.
  void owner() {
    const Token &first = cursor.peek();
    if (first.is(":")) {
      cursor.meet("'resident'", first.location);
    } else if (cursor.peek(1).is(":") && (first.is("*") || canBeLabel(first))) {
      if (!first.is("*") && first.text != directive.label.text)
        cursor.meet("an argument of another label", first.location);
      cursor.take();
    } else {
      return;
    }
    cursor.expect(":");
    cursor.expect(":");
  }

  Selector selector() {
    owner();
    Selector result{.location = cursor.peek().location};
    if (cursor.accept("*"))
      return result;
    if (cursor.peek().kind == Token::Kind::Number) {
      result.kind = Selector::Kind::Range;
      result.first = index();
      result.last = cursor.accept("-") ? index() : result.first;
      if (result.last < result.first)
        cursor.fail(result.location, "this range of arguments runs backwards");
      return result;
    }
    result.kind = Selector::Kind::Named;
    result.name = cursor.expectWord("an argument's name, its number or '*'").text;
    while (cursor.accept("->") || cursor.accept(".") || cursor.accept("%"))
      cursor.meet("a member of an argument", cursor.expectWord("a member's name").location);
    return result;
  }

  unsigned index() {
    unsigned value = 0;
    if (llvm::StringRef(cursor.peek().text).getAsInteger(10, value) || value > maximumArgumentIndex)
      cursor.failExpecting("an argument's number");
    cursor.take();
    return value;
  }

  ArgumentProperties property() {
    Location location = cursor.peek().location;
    std::string name = allowedName(&Form::properties, "property");
    ArgumentProperties result;
    if (name == "io")
      result.io = static_cast<Io>(choice({"in", "out", "inout", "none"}));
    else if (name == "transfer")
      result.transfer = transfer();
    else if (name == "size")
      result.size = size();
    else if (name == "addr" || name == "hostdata")
      result.address = expression();
    else if (name == "advancedload")
      result.isPreloaded = flag();
    else if (name == "section")
      section();
    else if (!flag())
      return result;
    cursor.meet("'" + name + "'", location);
    return result;
  }

  /// Reads `=word` and gives the word's place in `words`.
  size_t choice(llvm::ArrayRef<llvm::StringRef> words) {
    cursor.expect("=");
    for (auto [place, word] : llvm::enumerate(words))
      if (cursor.accept(word))
        return place;
    cursor.failExpecting("'" + llvm::join(words.drop_back(), "', '") + "' or '" + words.back() +
                         "'");
    return 0;
  }

  bool flag() { return !cursor.peek().is("=") || choice({"true", "false"}) == 0; }

  Transfer transfer() {
    static constexpr llvm::StringRef words[] = {"atcall", "manual", "auto", "atfirstcall"};
    Location location = cursor.peek(1).location;
    size_t place = choice(words);
    cursor.meet("'transfer=" + words[place] + "'", location);
    return static_cast<Transfer>(place);
  }

  HostExpression expression() {
    cursor.expect("=");
    return hostExpression(cursor, cursor.takeValue());
  }

  std::vector<HostExpression> size() {
    cursor.expect("=");
    if (!cursor.accept("{"))
      return hostExpressions(cursor, cursor.takeValue());
    std::vector<HostExpression> extents;
    do {
      llvm::append_range(extents, hostExpressions(cursor, cursor.takeUntil(",:")));
      if (cursor.peek().is(":")) {
        cursor.meet("a size with bounds", cursor.take().location);
        hostExpression(cursor, cursor.takeUntil(",:"));
      }
    } while (cursor.accept(",") && !cursor.peek().is("}"));
    cursor.expect("}");
    return extents;
  }

  void section() {
    cursor.expect("=");
    ranges(3);
    if (cursor.accept("of"))
      ranges(2);
  }

  /// `{lo:hi:step, ...}`, with at most `parts` in each.
  void ranges(unsigned parts) {
    cursor.expect("{");
    do {
      unsigned count = 0;
      do
        hostExpression(cursor, cursor.takeUntil(",:"));
      while (++count < parts && cursor.accept(":"));
    } while (cursor.accept(","));
    cursor.expect("}");
  }

  Cursor &cursor;
  HostDirective directive;
  const Form *form = nullptr;
  bool hasData = false;
  std::optional<Location> bareSize;
};

} // namespace

llvm::StringRef keywordOf(HostKind kind) {
  return llvm::find_if(forms, [&](const Form &form) { return form.kind == kind; })->keyword;
}

void ArgumentProperties::add(const ArgumentProperties &later) {
  if (later.io)
    io = later.io;
  if (later.transfer)
    transfer = later.transfer;
  if (!later.size.empty())
    size = later.size;
  if (later.address)
    address = later.address;
  if (later.isPreloaded)
    isPreloaded = later.isPreloaded;
}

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
