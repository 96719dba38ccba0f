#include "porting/Findings.h"

#include "core/Lasting.h"
#include "core/Settings.h"

#include <cstdlib>
#include <set>
#include <unistd.h>

namespace hmpprt {
namespace {

struct Findings {
  const pid_t process = getpid();
  long calls = 0;
  std::set<double> tolerances;
  std::set<std::string> errors;
};

std::string counted(long count, const char *noun) {
  return text(count, " ", noun, count == 1 ? "" : "s");
}

void summarise(int status, void *) {
  const Findings &findings = lasting<Findings>();
  if (getpid() != findings.process)
    return;
  std::string tolerances;
  for (const double tolerance : findings.tolerances)
    tolerances += text(tolerances.empty() ? ", to a tolerance of " : " or ", decimal(tolerance));
  print({}, text("check ",
                 !findings.errors.empty() ? "failed"
                 : findings.calls         ? "passed"
                                          : "found nothing to run",
                 ": ", counted(findings.calls, "call"), " compared with the original", tolerances,
                 "; ", counted(std::ssize(findings.errors), "error")));
  // The C library goes on with the other handlers, which may have output to flush.
  if (status == EXIT_SUCCESS && !findings.errors.empty())
    std::exit(EXIT_FAILURE);
}

} // namespace

void startFindings() {
  if (!settings().isChecking)
    return;
  lasting<Findings>();
  on_exit(summarise, nullptr);
}

void countCheckedCall(double tolerance) {
  ++lasting<Findings>().calls;
  lasting<Findings>().tolerances.insert(tolerance);
}

bool isReported(Position position, const std::string &subject) {
  return lasting<Findings>().errors.contains(text(spell(position), " ", subject));
}

bool reportError(Position position, const std::string &subject, std::string_view message) {
  const bool isNew = lasting<Findings>().errors.insert(text(spell(position), " ", subject)).second;
  if (isNew)
    print(position, text("error: ", message));
  return isNew;
}

void note(Position position, std::string_view message) {
  print(position, text("note: ", message));
}

std::string spellDirective(Position position, std::string_view words) {
  const std::string_view file = position.file;
  const std::string_view extension = file.substr(file.rfind('.') + 1);
  const bool isFortran = extension.starts_with('f') || extension.starts_with('F');
  return text(isFortran ? "'!$hmpp " : "'#pragma hmpp ", words, "'");
}

} // namespace hmpprt
