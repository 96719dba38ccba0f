#pragma once

#include "Translate.h"
#include "hmppc/Frontend/Survey.h"

/// `--suggest` finds what a directive would do by compiling the file with it.
namespace hmppc::driver {

struct Insertion {
  frontend::Spot spot;
  std::string directive; ///< One line, without its end.
};

/// A codelet with its callsites, or a region.
struct Proposal {
  std::string label;
  std::vector<Insertion> insertions;
};

struct Verdict {
  enum class Kind {
    Worthwhile,
    Refused,
    Serial,    ///< Much of its work would run in one thread.
    OnlyFills, ///< Its results cost more to download than to compute.
    TooShort,
  };

  Kind kind = Kind::Refused;
  /// The refusal, or else the loops that run in order.
  std::vector<Remark> obstacles;
  /// It does little with each element, so that transfers may take longer than it saves.
  bool isBoundByTransfers = false;
};

/// The text that `insertion` adds to `source`, and where.
std::pair<size_t, FixIt> fixFor(const Insertion &insertion, llvm::StringRef source);

std::string withInsertions(llvm::StringRef source, std::vector<Insertion> insertions,
                           bool keepsPositions);

/// By label. None of the proposals may lie within another.
std::map<std::string, Verdict> tryOut(llvm::ArrayRef<Proposal> proposals, const Source &source,
                                      llvm::StringRef text, Session &session);

} // namespace hmppc::driver
