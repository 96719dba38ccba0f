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

ArgumentPlan ArgumentPlan::bare() const {
  return {name, buffer, window, elementBytes, source, host, isTable, sourceRows, rows};
}

ArgumentPlan ArgumentPlan::loading() const {
  ArgumentPlan load = bare();
  load.uploads = uploads;
  load.fringes = fringes;
  load.scalar = scalar;
  load.pinned = pinned;
  return load;
}

ArgumentPlan ArgumentPlan::fetching(Span span, std::byte *copy) const {
  ArgumentPlan fetch = {name, buffer, hull(window, span), elementBytes, nullptr, copy - span.first};
  fetch.download(Move(span));
  return fetch;
}

ArgumentPlan ArgumentPlan::storing(Span span, const std::byte *copy) const {
  ArgumentPlan store = {name, buffer, hull(window, span), elementBytes,
                        const_cast<std::byte *>(copy) - span.first};
  store.upload(Move(span));
  return store;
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
