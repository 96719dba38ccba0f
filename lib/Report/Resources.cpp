#include "hmppc/Report/Resources.h"

#include <llvm/ADT/StringExtras.h>

namespace hmppc::report {
namespace {

using llvm::StringRef;

/// 0 if `text` lacks the words.
int64_t numberBefore(StringRef words, StringRef text) {
  int64_t number = 0;
  if (text.contains(words))
    llvm::to_integer(text.split(words).first.rsplit(' ').second, number, 10);
  return number;
}

} // namespace

std::map<std::string, Resources> parseResources(StringRef messages) {
  std::map<std::string, Resources> all;
  for (const StringRef section :
       llvm::drop_begin(llvm::split(messages, "Compiling entry function '"))) {
    const auto [name, rest] = section.split("' for '");
    const Resources found{rest.split('\'').first.str(), numberBefore(" registers", rest),
                          numberBefore(" bytes smem", rest),
                          numberBefore(" bytes stack frame", rest),
                          numberBefore(" bytes spill stores", rest)};
    Resources &kept = all.try_emplace(name.str(), found).first->second;
    if (found.spilledBytes > kept.spilledBytes)
      kept = found;
  }
  return all;
}

bool tellsOfResources(StringRef line) {
  return line.starts_with("ptxas info") || line.contains(" bytes stack frame");
}

} // namespace hmppc::report
