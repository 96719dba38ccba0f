#pragma once

#include "cuda/Card.h"

namespace hmpprt::cuda {

enum class Packing : unsigned { Unpack, Pack };

/// Queues a kernel that moves the runs of one of `Pieces` between `spread` and `packed`, where they
/// lie end to end. Both are on the card, and `packed` is aligned.
void queuePacking(Card &card, Stream stream, Packing packing, Pointer packed, Pointer spread,
                  const Layout &piece);

} // namespace hmpprt::cuda
