#include "hmppc/Schedule/Choices.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::schedule {
namespace {

using llvm::StringRef;

struct NumberField {
  StringRef name;
  int64_t Choice::*member;
  int64_t least;
  int64_t most;
};

constexpr NumberField numberFields[] = {{"unroll", &Choice::unrolling, 1, 32},
                                        {"march", &Choice::march, 1, 1024},
                                        {"registers", &Choice::registers, 24, 255}};

std::vector<std::string> namesIn(StringRef list) {
  std::vector<std::string> names;
  for (const StringRef name : llvm::split(list, ','))
    names.push_back(name.str());
  return names;
}

llvm::Error parseBlock(StringRef value, std::array<int64_t, 3> &block) {
  const auto extents = llvm::to_vector(llvm::split(value, 'x'));
  block = {1, 1, 1};
  bool isRight = extents.size() <= block.size();
  for (auto [extent, threads] : llvm::zip(extents, block))
    isRight &= !extent.getAsInteger(10, threads) && llvm::isPowerOf2_64(threads) && threads > 0 &&
               threads <= 1024;
  if (isRight && block[0] * block[1] * block[2] <= 1024 && block[2] <= 64)
    return llvm::Error::success();
  return llvm::createStringError("expected a block such as 64x4x1: powers of two, with at most "
                                 "1024 threads in all and 64 along Z");
}

llvm::Error parseField(StringRef word, Choice &choice) {
  const auto [name, value] = word.split('=');
  if (name == "block")
    return parseBlock(value, choice.block);
  for (const NumberField &field : numberFields) {
    if (name != field.name)
      continue;
    int64_t &number = choice.*field.member;
    if (!value.getAsInteger(10, number) && number >= field.least && number <= field.most)
      return llvm::Error::success();
    return llvm::createStringError(
        llvm::formatv("'{0}' takes a number from {1} to {2}", name, field.least, field.most));
  }
  if (value.empty() || (name != "staging" && name != "order"))
    return llvm::createStringError(
        "expected order=, staging=, block=, unroll=, march= or registers=, with a value");
  if (name == "staging")
    choice.staging = value;
  else
    choice.order = namesIn(value);
  return llvm::Error::success();
}

} // namespace

std::string toString(const Choices &choices) {
  std::vector<std::string> nests;
  for (const auto &[nest, choice] : choices) {
    std::string &text = nests.emplace_back("nest " + std::to_string(nest));
    if (!choice.order.empty())
      text += " order=" + llvm::join(choice.order, ",");
    if (!choice.staging.empty())
      text += " staging=" + choice.staging;
    if (choice.hasBlock())
      text += llvm::formatv(" block={0:$[x]}", llvm::iterator_range(choice.block));
    for (const NumberField &field : numberFields)
      if (choice.*field.member > 0)
        text += llvm::formatv(" {0}={1}", field.name, choice.*field.member);
  }
  return nests.empty() ? "planner" : llvm::join(nests, "; ");
}

llvm::Expected<Choices> parseChoices(StringRef &text) {
  Choices choices;
  if (text.trim() == "planner")
    return choices;
  do {
    size_t nest = 0;
    text = text.ltrim();
    StringRef rest = text;
    const bool hasKeyword = rest.consume_front("nest");
    rest = rest.ltrim();
    if (!hasKeyword || rest.consumeInteger(10, nest) || nest == 0)
      return llvm::createStringError("expected 'planner', or 'nest' and its number from 1");
    text = rest.ltrim();
    while (!text.empty() && !text.starts_with(";")) {
      const StringRef word = text.take_until([](char c) { return c == ';' || llvm::isSpace(c); });
      if (llvm::Error error = parseField(word, choices[nest]))
        return error;
      text = text.drop_front(word.size()).ltrim();
    }
  } while (text.consume_front(";"));
  return choices;
}

} // namespace hmppc::schedule
