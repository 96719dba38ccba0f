#pragma once

#include "hmppc/Frontend/ImportRequests.h"

#include <map>

namespace hmppc::frontend {

/// Gives meaning to the names and expressions of one loop directive. After a fault it carries on
/// with a stand-in, to report the others.
class DirectiveReader {
protected:
  DirectiveReader(const directive::LoopDirective &source, NameLookup lookup,
                  Diagnostics &diagnostics)
      : source(source), lookup(lookup), diagnostics(diagnostics) {}

  void error(const Location &location, const llvm::Twine &message);
  void ignore(const Location &location, const llvm::Twine &why);

  /// These two give null for an unknown name.
  ir::Expr resolve(const std::string &name, const Location &location);
  ir::Expr array(const directive::Name &name, std::optional<size_t> subscriptCount = std::nullopt);
  ir::Expr value(const directive::Expression &expression);

  const directive::LoopDirective &source;
  NameLookup lookup;
  std::map<int64_t, ir::Variable> subscripts; ///< `$1`, `$2`... of a mapping.
  bool hasFailed = false;

private:
  ir::Expr integerNamed(const directive::Expression &name);
  ir::Expr operation(const directive::Expression &expression);
  ir::Expr gridQuery(const directive::Expression &call);

  Diagnostics &diagnostics;
};

} // namespace hmppc::frontend
