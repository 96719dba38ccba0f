#pragma once

#include "core/Plan.h"

// Host memory that the program may not own: it is read in a way that cannot fault, and written only
// where a kernel has written, which proves that it is the program's.

namespace hmpprt {

/// Of the parts of `span` outside `owned`. False also where the system has no safe way to read
/// them.
bool isReadable(const std::byte *host, Span span, Span owned);

/// Adds a fringe for each part of `span` outside `owned`, in place of those that `span` had.
void replaceFringes(std::vector<Fringe> &fringes, Span span, Span owned);

/// As the queue's functions, for a move of an argument that has fringes.
void uploadWithFringes(Queue &queue, std::byte *origin, const ArgumentPlan &argument, Span span);
void downloadWithFringes(Queue &queue, std::byte *origin, const ArgumentPlan &argument, Span span);

} // namespace hmpprt
