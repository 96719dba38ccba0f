#include "Grammar.h"
#include "Values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>

namespace hmppc::directive {
namespace {

class LoopParser {
public:
  explicit LoopParser(Cursor &cursor) : cursor(cursor) {}

  LoopDirective run() {
    Name name = cursor.expectWord("a loop directive such as 'parallel' or 'unroll'");
    directive.location = name.location;
    keyword = llvm::StringRef(name.text).lower();
    if (keyword == "grid" || keyword == "block" || keyword == "end") {
      cursor.nextClause();
      if (keyword == "end" && cursor.accept("block"))
        keyword += " block";
      keyword += " " + llvm::StringRef(cursor.expectWord("more of the directive").text).lower();
    }
    cursor.nextClause();
    if (!loopDirective() && !statementDirective())
      cursor.fail(name.location, "unknown loop directive '" + keyword + "'");
    while (nextClause())
      failOnClause();
    return directive;
  }

private:
  bool loopDirective() {
    if (keyword == "parallel")
      directive.what = parallel();
    else if (keyword == "noparallel")
      directive.what = NoParallel{};
    else if (keyword == "gridify")
      directive.what = gridify();
    else if (keyword == "grid blocksize")
      directive.what = blockSize(cursor);
    else if (keyword == "permute")
      directive.what = Permute{distinct(cursor.names("a loop's counter"))};
    else if (keyword == "unroll")
      directive.what = unroll();
    else if (keyword == "collapse")
      directive.what = collapse();
    else if (keyword == "tile")
      directive.what = Tile{factors()};
    else if (keyword == "cache")
      directive.what = Cache{distinct(cursor.names("an array"))};
    else if (keyword == "block scratch")
      directive.what = BlockScratch{cursor.expectWord("the scratch array's name"), subscripts()};
    else if (keyword == "fullunroll")
      directive.what = fullUnroll();
    else if (keyword == "distribute")
      directive.what = Distribute{};
    else if (keyword == "fuse")
      directive.what = Fuse{};
    else if (keyword == "pipeline")
      directive.what = Pipeline{value()};
    else if (keyword == "registers")
      directive.what = Registers{value()};
    else
      return false;
    return true;
  }

  /// Those that stand among statements.
  bool statementDirective() {
    if (keyword == "block mapping")
      directive.what = mapping();
    else if (keyword == "end block mapping")
      directive.what = EndBlockMapping{cursor.expectWord("the mapped array")};
    else if (keyword == "block update")
      directive.what = update();
    else if (keyword == "cut")
      directive.what = Cut{};
    else if (keyword == "grid shared")
      directive.what = GridShared{distinct(cursor.names("a variable"))};
    else if (keyword == "grid barrier")
      directive.what = GridBarrier{};
    else if (keyword == "constantmemory")
      directive.what = ConstantMemory{distinct(cursor.names("a variable"))};
    else if (keyword == "set")
      directive.what = set();
    else if (keyword == "atomic")
      directive.what = Atomic{};
    else if (keyword == "native")
      directive.what = native();
    else
      return false;
    return true;
  }

  Native native() {
    Native result;
    do {
      Name function = cursor.expectWord("a function");
      cursor.expect("=");
      result.bindings.emplace_back(function,
                                   cursor.expectWord("the function to call in its place"));
    } while (nextClause());
    return result;
  }

  Set set() {
    Name variable = cursor.expectWord("a variable");
    cursor.expect("=");
    return {std::move(variable), integerExpression(cursor, cursor.takeUntil(","))};
  }

  /// Passes over `unchecked`, which every directive takes.
  bool nextClause() {
    while (cursor.nextClause() && cursor.accept("unchecked"))
      directive.unchecked = true;
    return !cursor.atEnd();
  }

  void failOnClause() {
    const Token &token = cursor.peek();
    if (token.isWord())
      cursor.fail(token.location, "'" + keyword + "' does not take '" + token.text + "'");
    cursor.expectEnd();
  }

  Expression value() { return integerExpression(cursor, cursor.takeValue()); }

  std::vector<Name> distinct(std::vector<Name> names) {
    llvm::StringSet<> seen;
    for (const Name &name : names)
      if (!seen.insert(name.text).second)
        cursor.fail(name.location, "'" + name.text + "' is named twice");
    return names;
  }

  std::vector<Name> enclosedVariables() {
    if (!cursor.peek().is("("))
      cursor.failExpecting("'('");
    return cursor.names("a variable");
  }

  /// `(+:a, b, max:c)`: an operator holds until the next.
  void reductions(std::vector<Reduction> &list) {
    static constexpr llvm::StringLiteral operators[] = {"+", "*", "min", "max", "&",
                                                        "|", "^", "&&",  "||"};
    cursor.expect("(");
    Name op;
    do {
      if (op.text.empty() || cursor.peek(1).is(":")) {
        op = {llvm::StringRef(cursor.peek().text).lower(), cursor.peek().location};
        if (!llvm::is_contained(operators, op.text))
          cursor.failExpecting("one of the operators + * min max & | ^ && ||");
        cursor.take();
        cursor.expect(":");
      }
      list.push_back({op, cursor.expectWord("a variable")});
    } while (cursor.accept(",") && !cursor.peek().is(")"));
    cursor.expect(")");
  }

  void parallelClause(Parallel &clauses) {
    if (cursor.accept("reduce"))
      reductions(clauses.reductions);
    else if (cursor.accept("private"))
      llvm::append_range(clauses.privates, enclosedVariables());
    else if (cursor.accept("global"))
      llvm::append_range(clauses.globals, enclosedVariables());
    else if (cursor.peek().is("compensated"))
      clauses.compensated = cursor.take().location;
    else
      failOnClause();
  }

  Parallel parallel() {
    Parallel result;
    while (nextClause())
      parallelClause(result);
    return result;
  }

  std::vector<std::vector<Name>> axes() {
    std::vector<std::vector<Name>> result;
    std::vector<Name> all;
    do {
      if (result.size() == 3)
        cursor.fail(cursor.peek().location, "a grid has at most three axes; join loops with '*'");
      result.emplace_back();
      do
        result.back().push_back(cursor.expectWord("a loop's counter"));
      while (cursor.accept("*"));
      llvm::append_range(all, result.back());
    } while (cursor.accept(",") && !cursor.peek().is(")"));
    cursor.expect(")");
    distinct(std::move(all));
    return result;
  }

  Gridify gridify() {
    Gridify result;
    if (cursor.accept("(") && !cursor.accept(")"))
      result.axes = axes();
    while (nextClause())
      if (cursor.accept("blocksize"))
        result.blockSize = blockSize(cursor);
      else
        parallelClause(result.clauses);
    return result;
  }

  bool atNamedFactor(size_t ahead = 0) const {
    return cursor.peek(ahead).isWord() && cursor.peek(ahead + 1).is(":");
  }

  /// `4`, `(4)`, `j:3, i:2` or `(j:3, i:2)`.
  std::vector<LoopFactor> factors() {
    bool isEnclosed = atNamedFactor(1) && cursor.accept("(");
    if (!atNamedFactor())
      return {{Name{"", cursor.peek().location}, value()}};
    std::vector<LoopFactor> result;
    std::vector<Name> loops;
    do {
      loops.push_back(cursor.expectWord("a loop's counter"));
      cursor.expect(":");
      result.push_back({loops.back(), value()});
    } while (cursor.nextClause() && atNamedFactor());
    if (isEnclosed)
      cursor.expect(")");
    distinct(std::move(loops));
    return result;
  }

  /// Reads one of several options that exclude each other.
  bool acceptOption(llvm::StringRef option, std::string &chosen) {
    Location location = cursor.peek().location;
    if (!cursor.accept(option))
      return false;
    if (!chosen.empty() && chosen != option)
      cursor.fail(location, "'" + option + "' contradicts '" + chosen + "'");
    chosen = option;
    return true;
  }

  void unrollOptions(Unroll &result) {
    std::string layout;
    std::string tail;
    while (nextClause()) {
      if (acceptOption("contiguous", layout) || acceptOption("split", layout)) {
        result.split = layout == "split";
      } else if (acceptOption("remainder", tail)) {
        result.tail = Unroll::Tail::Remainder;
      } else if (acceptOption("guarded", tail)) {
        result.tail = Unroll::Tail::Guarded;
      } else if (acceptOption("noremainder", tail)) {
        result.tail = Unroll::Tail::NoRemainder;
      } else if (cursor.accept("jam")) {
        result.jam = true;
        if (cursor.peek().is("("))
          result.jamLevels = value();
      } else {
        failOnClause();
      }
    }
  }

  Unroll unroll() {
    Unroll result{.factors = factors()};
    unrollOptions(result);
    return result;
  }

  FullUnroll fullUnroll() {
    FullUnroll result;
    bool isEnclosed = cursor.accept("(");
    auto isOption = [](const Token &token) {
      static constexpr llvm::StringLiteral options[] = {
          "jam", "unchecked", "contiguous", "split", "remainder", "guarded", "noremainder"};
      return llvm::any_of(options, [&](llvm::StringRef option) { return token.is(option); });
    };
    while (cursor.nextClause() && cursor.peek().isWord() &&
           (isEnclosed || !isOption(cursor.peek())))
      result.loops.push_back(cursor.expectWord("a loop's counter"));
    if (isEnclosed)
      cursor.expect(")");
    distinct(result.loops);
    unrollOptions(result.options);
    return result;
  }

  /// One word alone is a depth, since one loop cannot be collapsed.
  Collapse collapse() {
    size_t first = cursor.peek().is("(") ? 1 : 0;
    const Token &second = cursor.peek(first + (cursor.peek(first + 1).is(",") ? 2 : 1));
    if (cursor.peek(first).isWord() && second.isWord() && !second.is("unchecked"))
      return {.loops = distinct(cursor.names("a loop's counter"))};
    return {.depth = value()};
  }

  /// Calls `read` inside each of one or more pairs of square brackets.
  void eachBracket(llvm::function_ref<void()> read) {
    do {
      cursor.expect("[");
      read();
      cursor.expect("]");
    } while (cursor.peek().is("["));
  }

  std::vector<Expression> subscripts() {
    std::vector<Expression> result;
    eachBracket([&] { result.push_back(integerExpression(cursor, cursor.takeUntil(""))); });
    return result;
  }

  BlockMapping mapping() {
    BlockMapping result{.array = cursor.expectWord("the array to map")};
    for (const Expression &subscript : subscripts()) {
      if (subscript.kind != Expression::Kind::Subscript)
        cursor.fail(subscript.location, "expected '$1', '$2' or the like");
      result.subscripts.push_back(subscript.value);
    }
    cursor.nextClause();
    result.scratch = cursor.expectWord("the scratch array");
    result.indices = subscripts();
    return result;
  }

  BlockUpdate update() {
    BlockUpdate result{.scratch = cursor.expectWord("the scratch array")};
    eachBracket([&] { cursor.expect(":"); });
    if (!cursor.accept("<") || !cursor.accept("-"))
      cursor.failExpecting("'<-'");
    result.array = cursor.expectWord("the array to copy");
    eachBracket([&] {
      Expression first = integerExpression(cursor, cursor.takeUntil(":"));
      Expression last =
          cursor.accept(":") ? integerExpression(cursor, cursor.takeUntil("")) : first;
      result.ranges.push_back({std::move(first), std::move(last)});
    });
    return result;
  }

  Cursor &cursor;
  LoopDirective directive;
  std::string keyword;
};

} // namespace

std::vector<LoopDirective> parseLoopDirective(Cursor &cursor) {
  if (!cursor.accept("("))
    return {LoopParser(cursor).run()};

  std::vector<Target> targets;
  do
    llvm::append_range(targets, parseTargets(cursor));
  while (cursor.accept(","));
  cursor.expect(")");
  cursor.nextClause();
  LoopDirective directive = LoopParser(cursor).run();
  std::vector<LoopDirective> copies;
  for (Target target : targets) {
    directive.onlyFor = target;
    if (llvm::none_of(copies, [&](const LoopDirective &copy) { return copy.onlyFor == target; }))
      copies.push_back(directive);
  }
  return copies;
}

} // namespace hmppc::directive
