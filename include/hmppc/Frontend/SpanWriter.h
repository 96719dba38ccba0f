#pragma once

#include "hmppc/IR/ParameterUse.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/ArrayRef.h>

/// The part of a codelet's `describe` function that computes its footprints.
namespace hmppc::frontend {

/// An entry of `hmpp_values`.
struct PassedValue {
  bool isArray = false;
  bool mayBeUnknown = true; ///< To a transfer that comes before any call.
  std::string type;         ///< Of a scalar, in C.
};

std::string indented(llvm::StringRef lines);
/// `lines` under an `if`, unless there are no conditions or no lines.
std::string under(llvm::ArrayRef<std::string> conditions, const std::string &lines);

/// Whether a footprint rests on an integer that is stored in this parameter.
bool givesBounds(size_t parameter, llvm::ArrayRef<ir::ParameterUse> uses);

class SpanWriter {
public:
  /// What some expressions rest on.
  struct Needs {
    llvm::ArrayRef<ir::StoredInteger> candidates;
    std::set<size_t> values;
    std::set<std::string> tests;
  };

  SpanWriter(const std::vector<ir::ParameterUse> &uses, std::vector<PassedValue> parameters)
      : uses(uses), parameters(std::move(parameters)) {}

  /// Fills the `hmpprt_extent` named `extent`. `use` is that of the parameter, or a part of it.
  std::string spansOf(size_t index, const ir::ParameterUse &use, const std::string &extent,
                      bool mayBeUnderstated);
  /// For an expression over the parameters.
  std::string spell(const ir::Expr &expr, Needs &needed);
  std::vector<std::string> areKnown(const std::set<size_t> &needed) const;

  std::string declarations; ///< Of what has been spelled so far.
  ir::Substitution locals;

private:
  ir::Expr localFor(size_t index);
  ir::Expr localFor(const ir::StoredInteger &integer);
  std::string canRead(const ir::StoredInteger &integer) const;
  std::string spellTest(const ir::Expr &condition, Needs &needed);

  const std::vector<ir::ParameterUse> &uses;
  const std::vector<PassedValue> parameters;
};

} // namespace hmppc::frontend
