#pragma once

#include "hmppc/IR/Stmt.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <set>

namespace hmppc::emit {

/// `Unknown` is where a null pointer leads.
enum class Space { Unknown, Private, Global, Local, Constant, Mixed };

/// `__global`, and a space after it.
std::string qualifierOf(Space space);

/// Where the pointers of a kernel lead, for OpenCL C 1.2, whose types must say so. Pointers to
/// pointers lead through private memory, and have the space of what lies at the end.
class AddressSpaces {
public:
  /// `kernel`, calling a copy of each helper for the spaces of its arguments.
  std::shared_ptr<const ir::Function> specialise(const ir::Function &kernel);

  /// Of an expression in a specialised function.
  Space of(const ir::Expr &pointer, const ir::Function &function) const;
  Space ofResult(const ir::Function &function) const { return facts.at(&function).result; }

  /// The first pointer that may lead to two spaces; null if there is none.
  ir::Expr mixed;

private:
  struct Facts {
    std::map<ir::Variable, Space> targets;
    std::set<ir::Variable> shared;
    Space result = Space::Unknown;
  };

  std::shared_ptr<const ir::Function> specialise(const ir::Function &function,
                                                 const std::vector<Space> &parameters);
  std::shared_ptr<const ir::Function> calleeOf(const ir::Call &call, const Facts &caller);
  Space of(const ir::Expr &pointer, const Facts &known,
           llvm::function_ref<Space(const ir::Call &)> ofCall) const;

  std::map<const ir::Function *, Facts> facts;
  std::map<std::pair<std::shared_ptr<const ir::Function>, std::vector<Space>>,
           std::shared_ptr<const ir::Function>>
      copies;
  std::vector<std::shared_ptr<const ir::Function>> kernels;
};

} // namespace hmppc::emit
