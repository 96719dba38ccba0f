#include "Placement.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/CallTree.h"
#include "hmppc/IR/External.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;
using analysis::VariableSet;
using Kind = Segment::Kind;

namespace {

std::map<std::string, unsigned> countJumps(const Block &block) {
  std::map<std::string, unsigned> counts;
  walk(block, [&](const Stmt &stmt) {
    if (const auto *jump = stmt->as<Goto>())
      ++counts[jump->label];
  });
  return counts;
}

} // namespace

Placement::Placement(const Block &body, const schedule::Schedule &schedule)
    : schedule(schedule), jumpsTo(countJumps(body)), onDevice(analysis::addressedVariables(body)) {
  walk(body, [&](const Stmt &stmt) {
    const auto *declaration = stmt->as<Declare>();
    if (declaration && analysis::isAggregate(declaration->variable->type))
      onDevice.insert(declaration->variable);
  });
  // Moving a variable moves the statements that use it, which may move more variables.
  size_t known = 0;
  do {
    known = onDevice.size();
    residents.clear();
    place(body);
  } while (onDevice.size() != known);
}

void Placement::place(const Block &block) {
  std::vector<Segment> segments = segment(block);
  VariableSet usedLater;
  for (const Segment &part : llvm::reverse(segments)) {
    if (part.kind == Kind::Serial || part.kind == Kind::Nest)
      onDevice.merge(analysis::assignedVariables(part.statements));
    if (part.kind == Kind::Control)
      forEachBlock(part.statements.front(), [&](const Block &inner) { place(inner); });
    VariableSet addressed = analysis::addressedVariables(part.statements);
    for (const Stmt &stmt : part.statements) {
      const auto *declaration = stmt->as<Declare>();
      if (!declaration || part.kind == Kind::Host)
        continue;
      const Variable &variable = declaration->variable;
      if (part.kind == Kind::Control || usedLater.contains(variable) ||
          addressed.contains(variable)) {
        onDevice.insert(variable);
        residents.insert(variable);
      }
    }
    for (const Variable &variable : freeVariables(part.statements))
      usedLater.insert(variable);
  }
}

bool Placement::needsHost(const Stmt &root) const {
  return schedule.holdsNest(root) || analysis::declaresLargeVariable({root}) ||
         contains<Return>({root}) || findHostCall({root});
}

bool Placement::isSelfContained(const Block &block) const {
  return !analysis::hasOpenJumps(block) && llvm::all_of(countJumps(block), [&](const auto &jumps) {
    return jumps.second == jumpsTo.at(jumps.first);
  });
}

bool Placement::isHostValue(const Expr &expr) const {
  auto isOnDevice = [&](const Variable &variable) { return onDevice.contains(variable); };
  return !analysis::readsThroughPointer(expr) && llvm::none_of(freeVariables(expr), isOnDevice) &&
         llvm::none_of(firstCalls({makeStmt(Evaluate{expr})}), externalOf);
}

bool Placement::touchesDevice(const Stmt &root) const {
  bool touches = false;
  walk({root}, [&](const Stmt &stmt) {
    touches |= stmt->is<Declare>() && onDevice.contains(stmt->as<Declare>()->variable);
    forEachOperand(stmt, [&](const Expr &operand) { touches |= !isHostValue(operand); });
  });
  return touches;
}

void Placement::segmentRun(const Block &run, std::vector<Segment> &segments) const {
  auto isDeviceWork = [&](const Stmt &stmt) { return touchesDevice(stmt); };
  auto first = llvm::find_if(run, isDeviceWork);
  if (first == run.end()) {
    segments.push_back({Kind::Host, run});
    return;
  }
  auto end = llvm::find_if(llvm::reverse(run), isDeviceWork).base();
  if (contains<Label>(run)) {
    segments.push_back({Kind::Serial, run});
    return;
  }

  // Values that the host can work out stay with it, for the bounds of later launches.
  Block before(run.begin(), first);
  Block kernel;
  VariableSet unsettled = analysis::assignedVariables(run);
  for (const Stmt &stmt : llvm::make_range(first, end)) {
    const auto *declaration = stmt->as<Declare>();
    auto isUnsettled = [&](const Variable &variable) { return unsettled.contains(variable); };
    bool isHoisted = declaration && !touchesDevice(stmt) &&
                     llvm::none_of(freeVariables(Block{stmt}), isUnsettled);
    (isHoisted ? before : kernel).push_back(stmt);
    if (declaration && !isHoisted)
      unsettled.insert(declaration->variable);
  }
  segments.push_back({Kind::Host, before});
  segments.push_back({Kind::Serial, kernel});
  segments.push_back({Kind::Host, Block(end, run.end())});
}

std::vector<Segment> Placement::segment(const Block &block) const {
  std::vector<Segment> segments;
  for (auto next = block.begin(); next != block.end();) {
    auto end = std::find_if(next, block.end(), [&](const Stmt &stmt) { return needsHost(stmt); });
    if (!isSelfContained(Block(next, end)))
      end = std::find_if(next, end, [&](const Stmt &stmt) { return !isSelfContained({stmt}); });
    if (end == next) {
      segments.push_back({schedule.nestAt(*next) ? Kind::Nest : Kind::Control, {*next}});
      ++next;
    } else {
      segmentRun(Block(next, end), segments);
      next = end;
    }
  }
  return segments;
}

} // namespace hmppc::lower
