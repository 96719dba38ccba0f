#pragma once

#include "Session.h"
#include "hmppc/Driver/Pipeline.h"

/// Which versions of a codelet are made, and how the kernels of each are built.
namespace hmppc::driver {

/// The targets to build, in the order to try them. The CPU is the last.
std::vector<Target> targetsFor(const std::vector<Target> &inSource, const Session &session);

/// Fills in what `unit` says of its targets, before it has codelets.
void describeTargets(emit::Unit &unit, Session &session);

/// One for each dialect that `targets` need.
std::vector<schedule::Card> cardsFor(const std::vector<Target> &targets, const emit::Unit &unit,
                                     Session &session);

/// Takes out the targets that this machine has no compiler for, with a warning.
void dropUnbuildableTargets(emit::Unit &unit, Session &session);

/// nvcc or hipcc.
Words kernelCommand(const emit::Unit &unit, Target target, Session &session);

bool hasTarget(const emit::Unit &unit, Target target);
bool hasDialect(const emit::Unit &unit, Target dialect);

} // namespace hmppc::driver
