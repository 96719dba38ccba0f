#pragma once

#include "core/Report.h"

// What `HMPP_CHECK` has found. Callers hold the scheduler's lock.

namespace hmpprt {

/// Arranges for a summary at exit, and for a status of 1 after an error.
void startFindings();

void countCheckedCall(double tolerance);

/// Whether this has been reported. `subject` tells apart the findings of one directive.
bool isReported(Position position, const std::string &subject);

/// Says nothing, and gives false, if it has been reported.
bool reportError(Position position, const std::string &subject, std::string_view message);

void note(Position position, std::string_view message);

/// A directive in quotes, as the file at `position` would spell it.
std::string spellDirective(Position position, std::string_view words);

} // namespace hmpprt
