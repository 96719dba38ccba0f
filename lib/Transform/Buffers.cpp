#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::VariableSet;

namespace {

/// Each is a copy of the loops. Three buffers that rotate need three.
constexpr size_t mostArrangements = 6;

/// Which of the buffers each pointer holds, by its number.
using Arrangement = std::map<Variable, size_t>;
using Arrangements = std::vector<Arrangement>;

bool merge(Arrangements &known, const Arrangements &more) {
  size_t count = known.size();
  for (const Arrangement &arrangement : more)
    if (!llvm::is_contained(known, arrangement))
      known.push_back(arrangement);
  return known.size() > count;
}

/// Follows the pointers that only ever hold one of a few fixed addresses.
class BufferNamer {
public:
  explicit BufferNamer(const Function &function) : function(function), ids(function.body) {
    VariableSet addressed = analysis::addressedVariables(function.body);
    for (const Variable &variable : analysis::declaredVariables(function.body))
      if (variable->type->isPointer() && !addressed.contains(variable))
        pointers.insert(variable);
    for (size_t count = 0; std::exchange(count, pointers.size()) != pointers.size();)
      walk(function.body, [&](const Stmt &stmt) {
        if (auto [variable, value] = definitionIn(stmt); value && !isFollowed(value))
          pointers.erase(variable);
      });
  }

  Block run() {
    if (pointers.empty() || contains<Label, Switch>(function.body))
      return function.body;
    Exits exits;
    follow(function.body, {Arrangement()}, exits);
    return isTooMany ? function.body : specialised(function.body);
  }

private:
  struct Exits {
    Arrangements atBreak;
    Arrangements atContinue;
  };

  bool isFollowed(const Expr &value) const {
    if (const auto *choice = value->as<Select>())
      return isFollowed(choice->whenTrue) && isFollowed(choice->whenFalse);
    auto isFixed = [&](const Variable &used) {
      return used->type->isArray() || llvm::any_of(function.parameters, [&](const Parameter &each) {
               return each.variable == used;
             });
    };
    bool readsMemory = false;
    analysis::forEachRead(value,
                          [&](const Expr &place) { readsMemory |= !place->is<Reference>(); });
    return pointers.contains(referencedVariable(value)) ||
           (!readsMemory && !analysis::mayTrap(value) &&
            llvm::all_of(freeVariables(value), isFixed));
  }

  size_t numberOf(const Expr &address) {
    auto known = llvm::find_if(buffers, [&](const Expr &each) { return sameExpr(each, address); });
    if (known == buffers.end())
      known = buffers.insert(known, address);
    return known - buffers.begin();
  }

  Arrangements afterSetting(const Variable &pointer, const Expr &value, Arrangement arrangement) {
    if (const auto *choice = value ? value->as<Select>() : nullptr) {
      Arrangements both = afterSetting(pointer, choice->whenTrue, arrangement);
      merge(both, afterSetting(pointer, choice->whenFalse, arrangement));
      return both;
    }
    Variable source = value ? referencedVariable(value) : nullptr;
    if (value && !pointers.contains(source))
      arrangement[pointer] = numberOf(value);
    else if (arrangement.contains(source))
      arrangement[pointer] = arrangement.at(source);
    else
      arrangement.erase(pointer);
    return {arrangement};
  }

  /// Notes the arrangements before each statement, and gives those after the block.
  Arrangements follow(const Block &block, Arrangements current, Exits &exits) {
    for (const Stmt &stmt : block) {
      isTooMany |= current.size() > mostArrangements;
      if (isTooMany)
        return {};
      merge(before[stmt.get()], current);
      current = follow(stmt, current, exits);
    }
    exits = {withoutLocalsOf(block, exits.atBreak), withoutLocalsOf(block, exits.atContinue)};
    return withoutLocalsOf(block, current);
  }

  /// Forgets the block's own pointers, and those that are left at its own arrays.
  Arrangements withoutLocalsOf(const Block &block, const Arrangements &all) const {
    VariableSet locals;
    for (const Stmt &stmt : block)
      if (const auto *declaration = stmt->as<Declare>())
        locals.insert(declaration->variable);
    Arrangements outer;
    for (Arrangement arrangement : all) {
      std::erase_if(arrangement, [&](const auto &held) {
        return locals.contains(held.first) || analysis::mentionsAny(buffers[held.second], locals);
      });
      merge(outer, {arrangement});
    }
    return outer;
  }

  Arrangements follow(const Stmt &stmt, const Arrangements &current, Exits &exits) {
    Arrangements after;
    if (auto [variable, value] = definitionIn(stmt); pointers.contains(variable)) {
      for (const Arrangement &arrangement : current)
        merge(after, afterSetting(variable, value, arrangement));
    } else if (const auto *branch = stmt->as<If>()) {
      after = follow(branch->whenTrue, current, exits);
      merge(after, follow(branch->whenFalse, current, exits));
    } else if (stmt->is<Break>() || stmt->is<Continue>()) {
      merge(stmt->is<Break>() ? exits.atBreak : exits.atContinue, current);
    } else {
      after = current;
      if (setsPointer(stmt))
        followLoop(stmt, after);
    }
    return after;
  }

  void followLoop(const Stmt &stmt, Arrangements &atTest) {
    const auto *general = stmt->as<While>();
    const Block &body = general ? general->body : loopOf(stmt).body;
    Exits own;
    Arrangements atEnd;
    do {
      atEnd = follow(body, atTest, own);
      merge(atEnd, own.atContinue);
      if (general)
        atEnd = follow(general->advance, atEnd, own);
    } while (merge(atTest, atEnd));
    merge(atTest, own.atBreak);
  }

  bool setsPointer(const Stmt &root) const {
    bool sets = false;
    walk({root}, [&](const Stmt &stmt) {
      sets |= stmt->is<Assign>() && pointers.contains(definitionIn(stmt).first);
    });
    return sets;
  }

  Expr numberIn(const Expr &value) {
    if (const auto *choice = value->as<Select>())
      return select(choice->condition, numberIn(choice->whenTrue), numberIn(choice->whenFalse));
    Variable source = referencedVariable(value);
    return pointers.contains(source) ? reference(tagOf(source))
                                     : constant(static_cast<int64_t>(numberOf(value)));
  }

  const Variable &tagOf(const Variable &pointer) {
    return tags
        .try_emplace(pointer, makeVariable(pointer->name + "_buffer", intType(), pointer->location))
        .first->second;
  }

  Block specialised(const Block &block) {
    Block result;
    auto endsRun = [&](const Stmt &stmt) { return stmt->is<Declare>() || setsPointer(stmt); };
    for (auto next = block.begin(); next != block.end();) {
      const Stmt &stmt = *next;
      Block run(next, std::find_if(next, block.end(), endsRun));
      next += std::max<ptrdiff_t>(std::ssize(run), 1);
      if (!run.empty()) {
        append(result, contains<For>(run) ? forEach(before[stmt.get()], run) : run);
        continue;
      }
      if (auto [variable, value] = definitionIn(stmt); pointers.contains(variable))
        result.push_back(
            stmt->is<Declare>()
                ? declare(tagOf(variable), value ? numberIn(value) : nullptr, stmt->location)
                : assign(reference(tagOf(variable)), numberIn(value), stmt->location));
      result.push_back(mapBlocks(stmt, [&](const Block &inner) { return specialised(inner); }));
    }
    return result;
  }

  /// A copy of `run` for each way in which the pointers that it uses may be arranged.
  Block forEach(const Arrangements &all, const Block &run, bool isCopy = false) {
    Substitution addresses;
    for (const Variable &pointer : freeVariables(run)) {
      auto isSet = [&](const Arrangement &each) { return each.contains(pointer); };
      if (all.empty() || !llvm::all_of(all, isSet))
        continue;
      size_t number = all.front().at(pointer);
      Arrangements with;
      Arrangements without;
      for (const Arrangement &each : all)
        (each.at(pointer) == number ? with : without).push_back(each);
      if (!without.empty())
        return guard(equal(reference(tagOf(pointer)), constant(static_cast<int64_t>(number))),
                     forEach(with, run, isCopy), forEach(without, run, true));
      addresses[pointer] = buffers[number];
    }
    return isCopy ? clone(run, addresses, ids) : substitute(run, addresses);
  }

  const Function &function;
  LoopIds ids;
  VariableSet pointers;
  std::vector<Expr> buffers;
  std::map<const StmtNode *, Arrangements> before;
  std::map<Variable, Variable> tags; ///< Each holds the number of its pointer's buffer.
  bool isTooMany = false;
};

/// The test by which the loop picks an array, if it may be made once before the loop.
Expr fixedChoiceIn(const Stmt &loop, const VariableSet &addressed) {
  VariableSet varying = analysis::varyingVariables({loop});
  Expr found;
  walkExprs({loop}, [&](const Expr &expr) {
    const auto *choice = expr->type->isPointer() ? expr->as<Select>() : nullptr;
    if (!found && choice && !analysis::mayTrap(choice->condition) &&
        !analysis::mentionsAny(choice->condition, varying) &&
        !analysis::mentionsAny(choice->condition, addressed))
      found = choice->condition;
  });
  return found;
}

Block withChoicesOutside(const Block &block, const VariableSet &addressed, LoopIds &ids,
                         size_t copies) {
  Block result;
  for (const Stmt &stmt : block) {
    Expr test = stmt->is<For>() && 2 * copies <= mostArrangements ? fixedChoiceIn(stmt, addressed)
                                                                  : nullptr;
    if (!test) {
      result.push_back(mapBlocks(stmt, [&](const Block &inner) {
        return withChoicesOutside(inner, addressed, ids, copies);
      }));
      continue;
    }
    auto decided = [&](bool holds) {
      Block copy = rewriteExprs(clone({stmt}, {}, ids), [&](const Expr &expr) {
        const auto *choice = expr->as<Select>();
        if (!choice || !sameExpr(choice->condition, test))
          return expr;
        return holds ? choice->whenTrue : choice->whenFalse;
      });
      return withChoicesOutside(copy, addressed, ids, 2 * copies);
    };
    append(result, guard(test, decided(true), decided(false)));
  }
  return result;
}

} // namespace

void nameBuffers(Function &function) {
  function.body = BufferNamer(function).run();
  LoopIds ids(function.body);
  function.body =
      withChoicesOutside(function.body, analysis::addressedVariables(function.body), ids, 1);
}

} // namespace hmppc::transform
