#pragma once

#include "Html.h"
#include "Rates.h"

/// The parts of the page.
namespace hmppc::report {

/// With the totals of each kind of event.
Html timeline(const Profile &profile);

/// The lines that `code` came from, with their numbers.
Html excerpt(const Location &start, const ir::Block &code);

Html kernelSection(const Kernel &kernel, const std::string &anchor, bool isOpen);

/// For the overview: block, registers, spills, shared memory and occupancy.
Row resourceCells(const Kernel &kernel, const schedule::Card &card);

} // namespace hmppc::report
