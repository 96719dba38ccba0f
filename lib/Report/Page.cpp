#include "Sections.h"
#include "Sectors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::report {
namespace {

constexpr llvm::StringLiteral head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>hmppc report</title>
<style>
:root { color-scheme: light dark; --rule: #8885; --shade: #8881; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 100rem; margin: auto; padding: 0 1.5rem 3rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid var(--rule); overflow-wrap: anywhere; }
h2 small, pre span, .method { color: #808080; font-weight: normal; }
pre, code { font: 13px/1.4 ui-monospace, monospace; }
pre { background: var(--shade); margin: 0; padding: .6rem; overflow: auto; max-height: 34rem; }
li { overflow-wrap: anywhere; }
summary { cursor: pointer; padding: .4rem 0; }
table { border-collapse: collapse; margin: .8rem 0; }
th, td { text-align: left; padding: .2rem .8rem .2rem 0; border-bottom: 1px solid var(--rule); }
td { white-space: nowrap; }
td code { white-space: normal; }
svg { width: 100%; font-size: 12px; fill: currentColor; }
.wide { overflow-x: auto; }
.pair { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: .8rem; }
@media (max-width: 60rem) { .pair { grid-template-columns: minmax(0, 1fr); } }
.bad { color: #d9480f; }
.kernel { fill: #2f7ed8; } .upload { fill: #2b9a66; } .download { fill: #e08a1e; } .host { fill: #999; }
</style>
)";

/// With no profile to tell which ran, so many of a codelet's kernels are shown unfolded.
constexpr size_t mostOpenKernels = 2;

Row timeCells(const Rates &rates) {
  if (rates.launches == 0)
    return {"not run", "", "", "", ""};
  const double share = std::max(rates.shareOfMemory, rates.shareOfArithmetic);
  const char *ceiling = share == rates.shareOfMemory ? " of memory" : " of arithmetic";
  return {std::to_string(rates.launches), duration(rates.microseconds),
          rates.bytesPerSecond > 0 ? withPrefix(rates.bytesPerSecond, "B/s") : "",
          rates.operationsPerSecond > 0 ? withPrefix(rates.operationsPerSecond, "FLOP/s") : "",
          share > 0 ? tag("meter", "", {{"value", llvm::formatv("{0:f2}", share)}}) + " " +
                          percentage(share) + ceiling
                    : Html()};
}

Html remarkList(const Codelet &codelet) {
  Html items;
  for (const Remark &remark : codelet.remarks) {
    if (llvm::StringRef(remark.text).starts_with("cpu: ") && codelet.schedule)
      continue;
    const Html kind = remark.isWarning ? tag("strong", "Warning: ", {{"class", "bad"}}) : Html();
    items +=
        tag("li", kind + llvm::formatv("line {0}: ", remark.location.line).str() + remark.text);
  }
  return tag("ul", items);
}

class Page {
public:
  explicit Page(const std::optional<Profile> &profile) : profile(profile) {}

  void add(const Codelet &codelet) {
    const std::string place =
        codelet.location.isKnown()
            ? llvm::formatv(" {0}:{1}", *codelet.location.file, codelet.location.line).str()
            : "";
    sections += tag("h2", Html(codelet.subject) + tag("small", place));
    sections += tag("details", tag("summary", "What was done, and why") + remarkList(codelet),
                    {{"open", ""}});
    if (!codelet.schedule) {
      sections += tag("p", "It has no kernel for a GPU.") + excerpt(codelet.location, {});
      return;
    }
    sections += tag("details", tag("summary", "Schedule") + tag("pre", toString(*codelet.schedule)),
                    {{"open", ""}});
    for (const auto &[position, kernel] : llvm::enumerate(codelet.kernels))
      add(kernel, codelet.schedule->card, position < mostOpenKernels);
  }

  Html finish() {
    Html page = Html::verbatim(head) + tag("h1", "hmppc report");
    if (profile)
      page += tag("h2", "Timeline") + timeline(*profile);
    if (sections.str().empty())
      return page + tag("p", "This command compiled no codelet.") + "\n";
    page += tag("h2", "Kernels");
    if (profile && !hasLaunches)
      page += tag(
          "p",
          "The profile has none of these kernels: it is of another build, or of a run on the CPU.",
          {{"class", "bad"}});
    return page + overview() + method() + sections + "\n";
  }

private:
  struct Listed {
    double microseconds;
    size_t number;
    Row cells;
  };

  void add(const Kernel &kernel, const schedule::Card &card, bool isAmongFirst) {
    const std::string anchor = "kernel-" + std::to_string(listed.size() + 1);
    const Rates rates = profile ? ratesOf(kernel, *profile) : Rates();
    hasLaunches |= rates.launches > 0;
    Row cells = {tag("a", tag("code", kernel.name), {{"href", "#" + anchor}})};
    llvm::append_range(cells, resourceCells(kernel, card));
    if (profile)
      llvm::append_range(cells, timeCells(rates));
    listed.push_back({rates.microseconds, listed.size(), cells});
    sections += kernelSection(kernel, anchor, profile ? rates.launches > 0 : isAmongFirst);
  }

  Html overview() {
    Row headings = {"Kernel", "Block", "Shared memory", "Registers", "Spills", "Occupancy"};
    if (profile)
      headings.insert(headings.end(),
                      {"Launches", "Time", "Memory", "Arithmetic", "Share of ceiling"});
    std::ranges::sort(
        listed, {}, [](const Listed &each) { return std::pair(-each.microseconds, each.number); });
    std::vector<Row> rows;
    for (const Listed &kernel : listed)
      rows.push_back(kernel.cells);
    return table(headings, rows);
  }

  Html method() const {
    std::string text = llvm::formatv(
        "A nest may have several kernels, of which each call picks by its sizes. Registers, spills "
        "and occupancy need a build with nvcc. Sectors of {0} bytes are counted for one warp, with "
        "every integer argument taken as {1}.",
        sectorBytes, assumedSize);
    if (profile)
      text += " Rates count each element once, and the operations as written.";
    for (const Ceilings &card : profile ? profile->cards : std::vector<Ceilings>())
      text += llvm::formatv(" By its clocks, {0} has ceilings of {1}, {2} in fp32 and {3} in fp64.",
                            card.name, withPrefix(card.bytes, "B/s"),
                            withPrefix(card.singleOperations, "FLOP/s"),
                            withPrefix(card.doubleOperations, "FLOP/s"));
    if (profile && profile->cards.empty())
      text += " The profile has no ceilings: only CUDA's cards tell theirs.";
    return tag("p", text, {{"class", "method"}});
  }

  const std::optional<Profile> &profile;
  std::vector<Listed> listed;
  Html sections;
  bool hasLaunches = false;
};

} // namespace

std::string writePage(const std::vector<Codelet> &codelets, const std::optional<Profile> &profile) {
  Page page(profile);
  for (const Codelet &codelet : codelets)
    page.add(codelet);
  return page.finish().str();
}

} // namespace hmppc::report
