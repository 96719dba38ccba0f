#include "Sections.h"
#include "Sectors.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/MemoryBuffer.h>

namespace hmppc::report {

using namespace ir;

namespace {

Html flagged(const std::string &text) {
  return tag("strong", text, {{"class", "bad"}});
}

int64_t sharedBytesOf(const Kernel &kernel) {
  if (kernel.resources)
    return kernel.resources->sharedBytes;
  int64_t bytes = 0;
  walk(kernel.function->body, [&](const Stmt &stmt) {
    if (const auto *array = stmt->as<Declare>(); array && array->storage == Storage::Shared)
      bytes += static_cast<int64_t>(*constantBytes(array->variable->type));
  });
  return bytes;
}

/// The share of a multiprocessor's warps that can be resident, and what limits it.
std::string occupancyOf(int64_t threads, const Resources &resources, const schedule::Card &card) {
  // Four files of registers each serve whole warps, in eights for each lane.
  constexpr int64_t files = 4;
  constexpr int64_t registersPerLane = 512;
  constexpr int64_t reservedSharedBytes = 1024;
  const int64_t warps = llvm::divideCeilSigned(threads, card.warpThreads);
  const int64_t mostWarps = card.threadsPerMultiprocessor / card.warpThreads;
  const int64_t registers = llvm::alignTo(std::max<int64_t>(resources.registers, 1), 8);
  const std::pair<int64_t, const char *> limits[] = {
      {mostWarps / warps, ""},
      {card.blocksPerMultiprocessor, ", by the size of its blocks"},
      {registersPerLane / registers * files / warps, ", by registers"},
      {card.sharedBytesPerMultiprocessor / (resources.sharedBytes + reservedSharedBytes),
       ", by shared memory"}};
  const auto [blocks, cause] =
      *std::ranges::min_element(limits, {}, [](auto limit) { return limit.first; });
  return percentage(static_cast<double>(blocks * warps) / mostWarps) + cause;
}

Html verdictOn(const WarpAccess &access) {
  if (access.sectors == 0)
    return "depends on data";
  if (access.wantedBytes == access.laneBytes)
    return "one address";
  if (access.isCoalesced())
    return "coalesced";
  if (access.isCached)
    return "strided, but in sectors that a coalesced load has fetched";
  const double used = static_cast<double>(access.wantedBytes) / (access.sectors * sectorBytes);
  return flagged("strided: uses " + percentage(used));
}

Html accessTable(const Kernel &kernel) {
  std::vector<Row> rows;
  for (const WarpAccess &access : warpAccessesOf(kernel)) {
    const std::string others =
        access.count > 1 ? llvm::formatv(" and {0} like it", access.count - 1).str() : "";
    rows.push_back({access.array, access.isStore ? "store" : "load",
                    tag("code", access.text) + others,
                    access.location.line ? std::to_string(access.location.line) : "",
                    std::to_string(access.laneBytes),
                    access.sectors ? std::to_string(access.sectors) : "", verdictOn(access)});
  }
  if (rows.empty())
    return {};
  return table({"Array", "Access", "In the kernel", "Line", "Bytes a thread", "Sectors a warp",
                "Coalescing"},
               rows);
}

} // namespace

Html excerpt(const Location &start, const Block &code) {
  constexpr unsigned longestGap = 4;
  auto file = llvm::MemoryBuffer::getFile(start.isKnown() ? *start.file : "");
  if (!file)
    return tag("p", "The source cannot be read.");
  std::set<unsigned> wanted = {start.line};
  auto want = [&](const auto &node) {
    if (node->location.isKnown() && *node->location.file == *start.file)
      wanted.insert(node->location.line);
  };
  walk(code, want);
  walkExprs(code, want);

  llvm::StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  Html lines;
  unsigned number = 0;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    auto next = wanted.lower_bound(++number);
    if (next == wanted.end())
      break;
    if (*next == number || (next != wanted.begin() && *next - *std::prev(next) <= longestGap))
      lines += tag("span", llvm::formatv("{0,5}  ", number).str()) + line.rtrim() + "\n";
  }
  return tag("pre", lines);
}

Row resourceCells(const Kernel &kernel, const schedule::Card &card) {
  const auto [x, y, z] = *kernel.function->blockShape;
  const std::string block = llvm::formatv("{0}x{1}x{2}", x, y, z);
  const std::string shared = std::to_string(sharedBytesOf(kernel)) + " B";
  if (!kernel.resources)
    return {block, shared, "", "", ""};
  const Resources &resources = *kernel.resources;
  const schedule::Card built = schedule::cardFor(card.target, {resources.architecture});
  return {block, shared, std::to_string(resources.registers) + " on " + resources.architecture,
          resources.spilledBytes ? flagged(std::to_string(resources.spilledBytes) + " B") : "none",
          occupancyOf(x * y * z, resources, built)};
}

Html kernelSection(const Kernel &kernel, const std::string &anchor, bool isOpen) {
  const Function &function = *kernel.function;
  const Block code = function.origin ? Block{function.origin} : function.body;
  Html::Attributes attributes;
  if (isOpen)
    attributes.emplace_back("open", "");
  const Html pair = tag("div", excerpt(function.location, code) + tag("pre", kernel.text),
                        {{"class", "pair"}, {"id", anchor}});
  return tag("details", tag("summary", tag("code", kernel.name)) + pair + accessTable(kernel),
             attributes) +
         "\n";
}

} // namespace hmppc::report
