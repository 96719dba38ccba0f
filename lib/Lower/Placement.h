#pragma once

#include "hmppc/Analysis/Effects.h"
#include "hmppc/Schedule/Schedule.h"

#include <map>

namespace hmppc::lower {

/// Statements that run in one place.
struct Segment {
  enum class Kind {
    Host,    ///< Touches only the host's scalars.
    Serial,  ///< A kernel of one thread.
    Nest,    ///< One planned nest.
    Control, ///< One statement that the host steers, with segments of its own inside.
  };

  Kind kind;
  ir::Block statements;
};

/// Decides, for a GPU, where each statement runs and where each variable lives. A scalar stays on
/// the host, and is passed to kernels by value, unless a kernel sets it.
class Placement {
public:
  Placement(const ir::Block &body, const schedule::Schedule &schedule);

  std::vector<Segment> segment(const ir::Block &block) const;

  bool isHostValue(const ir::Expr &expr) const;
  /// Whether the variable needs memory on the device that outlasts a kernel.
  bool isResident(const ir::Variable &variable) const { return residents.contains(variable); }

private:
  void place(const ir::Block &block);
  bool needsHost(const ir::Stmt &stmt) const;
  bool isSelfContained(const ir::Block &block) const;
  bool touchesDevice(const ir::Stmt &stmt) const;
  void segmentRun(const ir::Block &run, std::vector<Segment> &segments) const;

  const schedule::Schedule &schedule;
  std::map<std::string, unsigned> jumpsTo;
  analysis::VariableSet onDevice;
  analysis::VariableSet residents;
};

} // namespace hmppc::lower
