#pragma once

#include "cuda/Card.h"

namespace hmpprt::cuda {

enum class Direction { Upload, Download };

/// Copies after the stream's queued work, and returns when that is done. Nothing is left queued if
/// it throws, as far as the card still answers. The caller is in the card's context.
void transfer(Card &card, Stream stream, Direction direction, void *host, Pointer device,
              const Layout &layout);

} // namespace hmpprt::cuda
