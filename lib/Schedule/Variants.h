#pragma once

#include "Draft.h"
#include "hmppc/Analysis/Contraction.h"

/// The shapes that beat a thread for each iteration, chosen by what the nest's accesses share.
namespace hmppc::schedule {

/// A nest whose shape no directive has fixed.
struct OpenNest {
  ir::Band axes; ///< Rectangular, and with bounds that read no memory. The body names its arrays.
  const analysis::Context &around;
  const analysis::Context &inside;
  const Draft &draft;
  bool keepsLastAxis = false; ///< A directive has chosen X.

  const ir::For &axis(size_t position) const { return ir::loopOf(axes[position]); }
  const ir::Block &body() const { return ir::loopOf(axes.back()).body; }
  bool hasUnitSteps() const;
  /// The tuner has picked this kind, which then need not pay by the planner's rules.
  bool isChosen(const Variant &variant) const { return draft.choice.staging == stagingOf(variant); }
};

struct ContractionAxes {
  analysis::Contraction contraction;
  size_t row;
  size_t column;
};

/// Of the ways to read the nest as a contraction, one whose results are contiguous along a row.
std::optional<ContractionAxes> findBestContraction(const OpenNest &nest);

std::vector<Variant> chooseTiles(const OpenNest &nest);
std::vector<Variant> chooseSweeps(const OpenNest &nest);
std::vector<Variant> chooseTranspositions(const OpenNest &nest);
std::vector<Variant> chooseTeams(const OpenNest &nest);
std::vector<Variant> chooseCpuTiles(const OpenNest &nest);
std::vector<Variant> chooseStrips(const OpenNest &nest);

/// Fills in the variants of `plan`, and gives `nest` in the form that they read. If there are none,
/// that is `nest` itself.
ir::Stmt planVariants(const ir::Stmt &nest, NestPlan &plan, const analysis::Context &context,
                      Draft &draft);

bool anyRequest(const ir::Block &block, llvm::function_ref<bool(const ir::Request &)> matches);
bool hasDirectives(const ir::Block &block);
/// Whether no directive in `block` asks for more than an order of loops, or their independence.
bool leavesShapeOpen(const ir::Block &block);
/// The same, or a compensated sum.
bool allowsSegments(const ir::Block &block);

} // namespace hmppc::schedule
