#include "core/Plan.h"

#include "core/Rows.h"

namespace hmpprt {

Span ArgumentPlan::onHost(Span span) const {
  if (!isTable || span.empty())
    return at(host, span);
  return rows ? rows->bounds : Everything;
}

Span ArgumentPlan::atSource(Span span) const {
  return sourceRows ? sourceRows->bounds : at(source, span);
}

void ArgumentPlan::reset(const char *newName) {
  name = newName;
  buffer.reset();
  source = host = nullptr;
  sourceRows = rows = nullptr;
  uploads.clear();
  downloads.clear();
  fringes.clear();
  scalar.clear();
  offset = 0;
  window = pinned = extent = read = written = filled = returned = {};
  isTable = areUploadsSpare = isAutomatic = false;
  isSized = isReadable = true;
}

void ArgumentPlan::upload(const Move &move) {
  if (!move.span.empty())
    uploads.push_back(move);
}

void ArgumentPlan::download(const Move &move) {
  if (!move.span.empty())
    downloads.push_back(move);
}

} // namespace hmpprt
