#include "ArgumentGrammar.h"

#include "Values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hmppc::directive {
namespace {

/// Far beyond any codelet. A range becomes one entry for each number.
constexpr unsigned maximumArgumentIndex = 1023;

/// Reads `=word` and gives the word's place in `words`.
size_t parseChoice(Cursor &cursor, llvm::ArrayRef<llvm::StringRef> words) {
  cursor.expect("=");
  for (auto [place, word] : llvm::enumerate(words))
    if (cursor.accept(word))
      return place;
  cursor.failExpecting("'" + llvm::join(words.drop_back(), "', '") + "' or '" + words.back() + "'");
  return 0;
}

/// The `label::`, `*::` or `::` before an argument.
void parseOwner(Cursor &cursor, Selector &selector) {
  size_t length = 1;
  while (cursor.peek(length).is("-") && canBeLabel(cursor.peek(length + 1)))
    length += 2;
  if (cursor.peek().is(":")) {
    selector.scope = Scope::Resident;
  } else if (!cursor.peek(length).is(":")) {
    return;
  } else if (cursor.accept("*")) {
    selector.scope = Scope::Any;
  } else {
    selector.scope = Scope::Label;
    selector.label = expectLabel(cursor, "a label");
  }
  cursor.expect(":");
  cursor.expect(":");
}

unsigned parseIndex(Cursor &cursor) {
  unsigned value = 0;
  if (llvm::StringRef(cursor.peek().text).getAsInteger(10, value) || value > maximumArgumentIndex)
    cursor.failExpecting("an argument's number");
  cursor.take();
  return value;
}

std::optional<MemberStep> parseMemberStep(Cursor &cursor) {
  for (llvm::StringRef separator : {"->", ".", "%"})
    if (cursor.accept(separator))
      return MemberStep{separator.str(), cursor.expectWord("a member's name")};
  if (!cursor.accept("["))
    return std::nullopt;
  unsigned subscript = 0;
  if (llvm::StringRef(cursor.peek().text).getAsInteger(10, subscript))
    cursor.failExpecting("a number");
  MemberStep step{"[", {std::to_string(subscript), cursor.take().location}};
  cursor.expect("]");
  return step;
}

Selector parseSelector(Cursor &cursor) {
  Selector result;
  parseOwner(cursor, result);
  result.location = cursor.peek().location;
  if (cursor.accept("*"))
    return result;
  bool isResident = result.scope == Scope::Resident;
  if (cursor.peek().kind == Token::Kind::Number && !isResident) {
    result.kind = Selector::Kind::Range;
    result.first = parseIndex(cursor);
    result.last = cursor.accept("-") ? parseIndex(cursor) : result.first;
    if (result.last < result.first)
      cursor.fail(result.location, "this range of arguments runs backwards");
    return result;
  }
  result.kind = Selector::Kind::Named;
  result.name =
      cursor.expectWord(isResident ? "a resident's name" : "an argument's name, its number or '*'")
          .text;
  while (std::optional<MemberStep> step = parseMemberStep(cursor))
    result.members.push_back(*step);
  return result;
}

Selector parseDataItem(Cursor &cursor) {
  Selector result{
      .kind = Selector::Kind::Named, .location = cursor.peek().location, .scope = Scope::Data};
  result.data = hostExpression(cursor, cursor.takeUntil(",;"));
  for (const Token &token : result.data->written)
    result.name += token.text;
  return result;
}

/// `{lo:hi:step, ...}`.
std::vector<SectionRange> parseRanges(Cursor &cursor, bool takesSteps) {
  auto part = [&] { return hostExpression(cursor, cursor.takeUntil(",:")); };
  std::vector<SectionRange> ranges;
  cursor.expect("{");
  do {
    SectionRange &range = ranges.emplace_back(SectionRange{part()});
    if (cursor.accept(":"))
      range.last = part();
    if (takesSteps && cursor.accept(":"))
      range.step = part();
  } while (cursor.accept(",") && !cursor.peek().is("}"));
  cursor.expect("}");
  return ranges;
}

Section parseSection(Cursor &cursor, const Location &location) {
  cursor.expect("=");
  Section section{location, parseRanges(cursor, /*takesSteps=*/true)};
  if (cursor.accept("of"))
    section.whole = parseRanges(cursor, /*takesSteps=*/false);
  return section;
}

ArgumentProperties parseSize(Cursor &cursor) {
  cursor.expect("=");
  if (!cursor.accept("{"))
    return {.size = hostExpressions(cursor, cursor.takeValue())};
  ArgumentProperties result;
  do {
    llvm::append_range(result.size, hostExpressions(cursor, cursor.takeUntil(",:")));
    if (cursor.peek().is(":") && !result.size.empty()) {
      cursor.findings.fortranForm = {"a size with bounds", cursor.take().location};
      result.lowerBounds[result.size.size() - 1] =
          std::exchange(result.size.back(), hostExpression(cursor, cursor.takeUntil(",:")));
    }
  } while (cursor.accept(",") && !cursor.peek().is("}"));
  cursor.expect("}");
  return result;
}

ArgumentClause parseClause(Cursor &cursor, const Form &form, Selector (*parseItem)(Cursor &)) {
  ArgumentClause clause;
  cursor.expect("[");
  do
    clause.selectors.push_back(parseItem(cursor));
  while ((cursor.accept(";") || cursor.accept(",")) && !cursor.peek().is("]"));
  cursor.expect("]");
  clause.isBare = !cursor.accept(".");
  if (!clause.isBare)
    clause.properties = parseProperty(cursor, expectProperty(cursor, form));
  return clause;
}

} // namespace

ArgumentClause parseArguments(Cursor &cursor, const Form &form) {
  return parseClause(cursor, form, parseSelector);
}

ArgumentClause parseData(Cursor &cursor, const Form &form) {
  ArgumentClause clause = parseClause(cursor, form, parseDataItem);
  if (const std::optional<HostExpression> &address = clause.properties.address;
      address && !cursor.hasFailed())
    cursor.fail(address->written.front().location, "'data[...]' is an address, and takes no other");
  return clause;
}

bool parseFlag(Cursor &cursor) {
  return !cursor.peek().is("=") || parseChoice(cursor, {"true", "false"}) == 0;
}

Transfer parseTransfer(Cursor &cursor) {
  return static_cast<Transfer>(parseChoice(cursor, {"atcall", "manual", "auto", "atfirstcall"}));
}

HostExpression parseValue(Cursor &cursor) {
  cursor.expect("=");
  return hostExpression(cursor, cursor.takeValue());
}

ArgumentProperties parseProperty(Cursor &cursor, const Name &property) {
  const std::string &name = property.text;
  ArgumentProperties result;
  if (name == "io")
    result.io = static_cast<Io>(parseChoice(cursor, {"in", "out", "inout", "none"}));
  else if (name == "transfer")
    result.transfer = parseTransfer(cursor);
  else if (name == "size")
    result = parseSize(cursor);
  else if (name == "addr" || name == "hostdata")
    result.address = parseValue(cursor);
  else if (name == "section")
    result.section = parseSection(cursor, property.location);
  else if (name == "advancedload")
    result.isPreloaded = parseFlag(cursor);
  else if (name == "noupdate")
    result.isNoUpdate = parseFlag(cursor);
  else if (name == "mirror")
    result.isMirror = parseFlag(cursor);
  else if (name == "pinned")
    result.isPinned = parseFlag(cursor);
  else if (name == "const")
    result.isConstant = parseFlag(cursor);
  return result;
}

} // namespace hmppc::directive
