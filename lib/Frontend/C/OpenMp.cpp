#include "OpenMp.h"

#include "Definitions.h"

namespace hmppc::frontend {

std::optional<Refusal> findOrphanedOpenMp(const Label &label, const TokenLog &log,
                                          const Outline &outline) {
  static constexpr llvm::StringLiteral ofTeams[] = {"for",    "loop",    "sections", "single",
                                                    "master", "masked",  "barrier",  "critical",
                                                    "atomic", "ordered", "task",     "taskloop"};
  OffloadedCode code;
  code.add(label, outline);
  std::optional<TokenIndex> endOfOwnTeam;
  for (const auto &[number, pragma] : llvm::enumerate(log.pragmas)) {
    if (pragma.isOurs ||
        !code.contains({.sentinel = directive::Sentinel::Hmppcg, .nextToken = pragma.nextToken}) ||
        (label.region && pragma.nextToken == label.regionDirective->nextToken &&
         number < label.regionDirective->pragma))
      continue;
    const directive::Tokens words = directive::tokenize(pragma.text, {});
    if (words.size() < 2 || words[0].text != "omp" || pragma.nextToken <= endOfOwnTeam)
      continue;
    const StatementPlace *statement = outline.statementAt(pragma.nextToken);
    if (words[1].text == "parallel" && statement)
      endOfOwnTeam = statement->lastToken;
    else if (llvm::is_contained(ofTeams, words[1].text) && log.macroNames().contains("_OPENMP"))
      return Refusal{locate(pragma.location, log.sources()),
                     "this 'omp " + words[1].text +
                         "' belongs to a team of the host's threads; remove it, and let one thread "
                         "make the call"};
  }
  return std::nullopt;
}

} // namespace hmppc::frontend
