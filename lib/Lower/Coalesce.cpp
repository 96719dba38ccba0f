#include "Coalesce.h"

#include "Persistent.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

const Function *kernelOfOneBlock(const Stmt &stmt) {
  const auto *launch = stmt->as<Launch>();
  return launch && isOneBlock(*launch) ? launch->kernel.get() : nullptr;
}

bool isGuest(const Stmt &stmt) {
  const Function *kernel = kernelOfOneBlock(stmt);
  return kernel && kernel->blockShape == Shape{1, 1, 1} &&
         !contains<For, While, Label>(kernel->body);
}

bool isHost(const Stmt &stmt) {
  const Function *kernel = kernelOfOneBlock(stmt);
  return kernel && kernel->blockShape == Shape{schedule::fullBlockThreads, 1, 1} &&
         !contains<Return>(kernel->body);
}

class Coalescer {
public:
  Coalescer(Stmt guest, Launcher &launcher) : guest(std::move(guest)), launcher(launcher) {}

  /// `block` with the guest in the last launch of each path.
  std::optional<Block> after(Block block) const {
    if (block.empty())
      return std::nullopt;
    Stmt last =
        isHost(block.back())
            ? merged(block.back(), false)
            : inBothBranches(block.back(), [&](const Block &inner) { return after(inner); });
    block.back() = last;
    return last ? std::optional(block) : std::nullopt;
  }

  /// The same for the first launch that the guest cannot pass.
  std::optional<Block> before(Block block) const {
    auto stop = llvm::find_if_not(block, [&](const Stmt &stmt) { return mayPass(stmt); });
    if (stop == block.end())
      return std::nullopt;
    *stop = isHost(*stop)
                ? merged(*stop, true)
                : inBothBranches(*stop, [&](const Block &inner) { return before(inner); });
    return *stop ? std::optional(block) : std::nullopt;
  }

private:
  static Stmt inBothBranches(const Stmt &stmt,
                             llvm::function_ref<std::optional<Block>(const Block &)> place) {
    const auto *branch = stmt->as<If>();
    auto whenTrue = branch ? place(branch->whenTrue) : std::nullopt;
    auto whenFalse = whenTrue ? place(branch->whenFalse) : std::nullopt;
    return whenFalse ? makeStmt(If{branch->condition, *whenTrue, *whenFalse}, stmt->location)
                     : nullptr;
  }

  bool mayPass(const Stmt &stmt) const {
    if (stmt->is<Declare>())
      return true;
    const auto *launch = stmt->as<Launch>();
    if (!launch || isHost(stmt))
      return false;
    std::optional<MemoryUse> own = launcher.memoryOf(*kernelOfOneBlock(guest));
    std::optional<MemoryUse> other = launcher.memoryOf(*launch->kernel);
    return own && other && !own->conflictsWith(*other);
  }

  Stmt merged(const Stmt &host, bool isFirst) const {
    Function kernel = *kernelOfOneBlock(host);
    Block own = guard(equal(threadAlong(0), constant(0)),
                      clone(kernelOfOneBlock(guest)->body, {}, launcher.ids));
    own.insert(isFirst ? own.end() : own.begin(), makeStmt(Barrier{}));
    kernel.body.insert(isFirst ? kernel.body.begin() : kernel.body.end(), own.begin(), own.end());
    return launcher.launch(std::move(kernel), oneBlock(), /*sharesStores=*/true);
  }

  Stmt guest;
  Launcher &launcher;
};

} // namespace

Block coalesceLaunches(const Block &lowered, Launcher &launcher) {
  // A guest is offered the few statements around it, which keeps the pass linear.
  constexpr ptrdiff_t reach = 12;
  Block result;
  Block rest = lowered;
  for (auto next = rest.begin(); next != rest.end(); ++next) {
    if (isGuest(*next)) {
      Coalescer coalescer(*next, launcher);
      if (auto earlier = result.empty() ? std::nullopt : coalescer.after({result.back()})) {
        result.back() = earlier->front();
        continue;
      }
      if (auto later = coalescer.before({next + 1, next + std::min(reach, rest.end() - next)})) {
        llvm::copy(*later, next + 1);
        continue;
      }
    }
    result.push_back(*next);
  }
  return result;
}

} // namespace hmppc::lower
