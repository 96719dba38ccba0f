#include "Stub.h"

#include "hmppc/Frontend/SpanWriter.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::fortran {
namespace {

using llvm::formatv;

std::string dummyName(size_t position) {
  return "hmpp_" + std::to_string(position + 1);
}

template <class Item> size_t positionIn(std::vector<Item> &items, const Item &item) {
  const size_t position = llvm::find(items, item) - items.begin();
  if (position == items.size())
    items.push_back(item);
  return position;
}

} // namespace

std::string spell(const directive::HostExpression &expression) {
  std::string text;
  for (const directive::Token &token : expression.expanded) {
    const bool wouldMerge =
        !text.empty() && llvm::isAlnum(text.back()) && llvm::isAlnum(token.text[0]);
    text += (wouldMerge ? " " : "") + token.text;
  }
  return text;
}

std::string Stub::pass(const std::string &text, bool isWritten) {
  const size_t position = positionIn(texts, text);
  if (isWritten)
    written.insert(position);
  return dummyName(position);
}

std::string Stub::number(const std::string &text) {
  if (llvm::all_of(text, llvm::isDigit) && !text.starts_with('0'))
    return text;
  return "hmpp_integer(" + pass("(" + text + ")") + ")";
}

std::string Stub::number(const directive::HostExpression &expression) {
  return number(fortran::spell(expression));
}

std::string Stub::lowerBound(const std::string &array, size_t dimension) {
  return "hmpp_integer(" + pass(formatv("lbound({0}, {1}, 8)", array, dimension + 1)) + ")";
}

std::string Stub::spell(const Path &path) {
  const Entity &root = *path.front();
  std::string local = scope.nameOf(root);
  if (local.empty() && root.owner->kind == Scope::Kind::Module && !root.isPrivate &&
      !scope.isWithin(*root.owner))
    local = "hmpp_used_" + std::to_string(positionIn(imported, &root) + 1);
  return local.empty() ? "" : local + componentsOf(path);
}

std::vector<std::string> Stub::openCall(const std::string &condition) const {
  std::vector<std::string> lines = {"block"};
  for (auto [position, entity] : llvm::enumerate(imported))
    lines.push_back(formatv("  use {0}, only: hmpp_used_{1} => {2}", entity->owner->name,
                            position + 1, entity->name));
  if (llvm::is_contained(texts, done))
    lines.push_back(formatv("  logical(1) {0}", done));

  bool isPure = false;
  for (const Scope *around = &scope; around; around = around->parent)
    isPure |= around->isPure;
  std::vector<std::string> all;
  std::map<std::string, std::vector<std::string>> byIntent;
  for (size_t position = 0; position < texts.size(); ++position) {
    all.push_back(dummyName(position));
    byIntent[written.contains(position) ? "inout" : "in"].push_back(all.back());
  }
  lines.emplace_back("  interface");
  lines.push_back(formatv("    {0}subroutine {1}({2}) bind(c)", isPure ? "pure " : "", name,
                          llvm::join(all, ", ")));
  // TARGET tells the optimiser that a later directive may use the memory.
  for (const auto &[intent, dummies] : byIntent)
    lines.push_back(formatv("      type(*), dimension(..), optional, target, intent({0}) :: {1}",
                            intent, llvm::join(dummies, ", ")));
  lines.emplace_back("    end subroutine");
  lines.emplace_back("  end interface");
  lines.push_back(formatv("  {0}call {1}({2})", condition.empty() ? "" : "if (" + condition + ") ",
                          name, llvm::join(texts, ", ")));
  return lines;
}

std::vector<std::string> Stub::call(const std::string &condition) const {
  std::vector<std::string> lines = openCall(condition);
  lines.emplace_back("end block");
  return lines;
}

std::string Stub::function(const std::string &body) const {
  std::vector<std::string> dummies;
  for (size_t position = 0; position < texts.size(); ++position)
    dummies.push_back("hmpp_descriptor " + dummyName(position));
  return "\nvoid " + name + "(" + (dummies.empty() ? "void" : llvm::join(dummies, ", ")) + ") {\n" +
         frontend::indented(body) + "}\n";
}

} // namespace hmppc::fortran
