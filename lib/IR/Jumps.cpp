#include "hmppc/IR/Jumps.h"

#include "hmppc/IR/Build.h"

#include <utility>

namespace hmppc::ir {
namespace {

Block replaceSkipped(const Block &block, const GotoCounts &allGotos,
                     llvm::function_ref<Block(const Stmt &)> replace) {
  if (!contains<Label, Case>(block))
    return block;
  auto replaceWithin = [&](const Block &inner) { return replaceSkipped(inner, allGotos, replace); };
  Block result;
  for (auto position = block.begin(); position != block.end(); ++position) {
    const auto *declaration = (*position)->as<Declare>();
    if (declaration && declaration->value &&
        isEnteredByJump(Block(position + 1, block.end()), allGotos))
      llvm::append_range(result, replace(*position));
    else
      result.push_back(mapBlocks(*position, replaceWithin));
  }
  return result;
}

/// The importer parts the program's own declarations; these are the temporaries of later passes.
Block declareThenAssign(const Stmt &stmt) {
  Declare bare = *stmt->as<Declare>();
  const Expr value = std::exchange(bare.value, nullptr);
  if (value->is<Aggregate>())
    return {stmt};
  return {makeStmt(bare, stmt->location), assign(reference(bare.variable), value, stmt->location)};
}

bool hasRunTimeExtent(const Type &type) {
  return type->element &&
         ((type->extent && !constantValue(type->extent)) || hasRunTimeExtent(type->element));
}

/// C forbids a jump into the scope of an array of run-time length. The IR has no bare blocks, so
/// the one that ended that scope before the label is made again here.
Block withArraysScoped(const Block &block, const GotoCounts &allGotos) {
  if (!contains<Label, Case>(block))
    return block;
  auto within = [&](const Block &inner) { return withArraysScoped(inner, allGotos); };
  Block result;
  for (auto position = block.begin(); position != block.end();) {
    const auto *array = (*position)->as<Declare>();
    auto end = block.end();
    if (array && hasRunTimeExtent(array->variable->type))
      while (isEnteredByJump(Block(position, end), allGotos))
        --end;
    if (end == block.end()) {
      result.push_back(mapBlocks(*position++, within));
      continue;
    }
    Block scope;
    for (; position != end; ++position) {
      const auto *other = (*position)->as<Declare>();
      if (!other || !mentions(Block(end, block.end()), other->variable)) {
        scope.push_back(*position);
        continue;
      }
      Block parts = other->value ? declareThenAssign(*position) : Block{*position};
      result.push_back(parts.front());
      scope.insert(scope.end(), parts.begin() + 1, parts.end());
    }
    result.push_back(makeStmt(If{constant(1), within(scope)}));
  }
  return result;
}

} // namespace

GotoCounts countGotos(const Block &block) {
  GotoCounts counts;
  walk(block, [&](const Stmt &stmt) {
    if (const auto *jump = stmt->as<Goto>())
      ++counts[jump->label];
  });
  return counts;
}

std::set<std::string> labelsIn(const Block &block) {
  std::set<std::string> names;
  walk(block, [&](const Stmt &stmt) {
    if (const auto *label = stmt->as<Label>())
      names.insert(label->name);
  });
  return names;
}

bool isEnteredByJump(const Block &block, const GotoCounts &allGotos) {
  GotoCounts ownGotos = countGotos(block);
  return hasOwn<Case, Switch>(block) || llvm::any_of(labelsIn(block), [&](const std::string &name) {
           return allGotos.contains(name) && allGotos.at(name) > ownGotos[name];
         });
}

Block replaceSkippedInitialisers(const Block &body,
                                 llvm::function_ref<Block(const Stmt &)> replace) {
  return replaceSkipped(body, countGotos(body), replace);
}

Block withoutSkippedInitialisers(const Block &body) {
  return replaceSkippedInitialisers(withArraysScoped(body, countGotos(body)), declareThenAssign);
}

} // namespace hmppc::ir
