#pragma once

#include "hmppc/IR/Stmt.h"

#include <map>

namespace hmppc::emit {

/// The bit at which each field starts, by the rules of System V.
std::vector<uint64_t> startsOf(const ir::Record &record);

/// For OpenCL C, which has no bit-fields. A record that has them, or has gaps, becomes one of the
/// same layout with arrays of bytes in their place.
///
///     s.mode = 3;   =>   set_mode(s.bits_4, 3);
///     s.mode        =>   s.bits_4[0] >> 2 & 7
class PlainRecords {
public:
  ir::Function applyTo(const ir::Function &function);

private:
  /// Where an old field is. A bit-field lies within an array of bytes.
  struct Home {
    unsigned field = 0;
    unsigned firstBit = 0;
    std::shared_ptr<const ir::Function> setter;
  };

  struct Replacement {
    ir::Type type;
    std::vector<Home> homes;
  };

  Replacement &replacementOf(const std::shared_ptr<const ir::Record> &record);
  ir::Type plain(const ir::Type &type);
  ir::Variable plain(const ir::Variable &variable);
  ir::Expr plain(const ir::Expr &expr);
  ir::Stmt plain(const ir::Stmt &stmt);
  ir::Expr plainMember(const ir::Member &access);
  ir::Expr plainAggregate(const ir::Expr &expr);

  std::map<std::shared_ptr<const ir::Record>, Replacement> records;
  std::map<ir::Variable, ir::Variable> variables;
  std::map<std::shared_ptr<const ir::Function>, std::shared_ptr<const ir::Function>> helpers;
};

} // namespace hmppc::emit
