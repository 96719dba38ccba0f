#include "ClauseChecks.h"

#include <llvm/Support/CheckedArithmetic.h>

namespace hmppc::frontend {
namespace {

using directive::ArgumentProperties;
using directive::HostExpression;
using directive::SectionRange;

using Constant = std::optional<int64_t>;

/// The subscripts that a dimension has, as far as they are constant.
struct Bounds {
  Constant first = 0;
  Constant last;
};

std::string dimensions(size_t count) {
  return std::to_string(count) + (count == 1 ? " dimension" : " dimensions");
}

class SectionChecker {
public:
  SectionChecker(const Action &action, const Argument &argument, const Binding &binding)
      : argument(argument), section(*argument.properties.section), binding(binding),
        here(action.placed->nextToken), rank(section.ranges.size()) {}

  void run() const {
    if (!checkRank())
      return;
    std::vector<Bounds> bounds = section.whole.empty() ? boundsOfArray() : boundsOfWhole();
    for (auto [range, limits] : llvm::zip_equal(section.ranges, bounds))
      checkRange(range, limits);
  }

private:
  bool fail(const Location &location, const llvm::Twine &message) const {
    binding.diagnostics.error(location, message);
    return false;
  }

  Constant valueOf(const HostExpression &expression) const {
    return directive::constantValue(expression.expanded, [&](llvm::StringRef name) {
      return binding.outline.lookUp(name, here).value;
    });
  }

  static Constant lastOf(Constant extent) {
    return extent ? llvm::checkedSub<int64_t>(*extent, 1) : std::nullopt;
  }

  std::vector<Formal> sharers() const {
    return argument.label ? binding.program.sharersOf({argument.label, *argument.formal})
                          : std::vector<Formal>();
  }

  /// The sizes that directives in this file give to the same buffer.
  std::vector<size_t> statedRanks() const {
    std::vector<Formal> formals = sharers();
    std::vector<size_t> ranks;
    for (const Action &action : binding.program.actions)
      for (const Argument &other : action.arguments) {
        bool isSame = other.label ? llvm::is_contained(formals, Formal{other.label, *other.formal})
                                  : other.resident && other.resident == argument.resident;
        if (isSame && !other.properties.size.empty())
          ranks.push_back(other.properties.size.size());
      }
    return ranks;
  }

  std::optional<SizeFormula> ownSize() const {
    if (argument.resident)
      return argument.resident->size();
    return argument.label ? argument.label->sizeOf(*argument.formal) : std::nullopt;
  }

  /// Each rank that a size or a declarator gives to the buffer.
  std::vector<size_t> knownRanks() const {
    std::vector<size_t> ranks = statedRanks();
    auto add = [&](const Parameter &parameter, const ArgumentProperties &properties) {
      ranks.push_back(properties.size.size());
      ranks.push_back(parameter.declaredSize ? parameter.declaredSize->extents.size() : 0);
      ranks.push_back(parameter.rows.rank);
    };
    for (auto [label, index] : sharers())
      add(label->signature.formals[index], label->properties[index]);
    if (argument.resident)
      add(argument.resident->parameter, argument.resident->properties);
    std::erase(ranks, 0);
    return ranks;
  }

  bool checkRank() const {
    std::string subject = "this section has " + dimensions(rank) + ", but ";
    if (rank > maximumRank)
      return fail(section.location,
                  subject + "at most " + llvm::Twine(maximumRank) + " are allowed");
    if (!section.whole.empty())
      return section.whole.size() == rank ||
             fail(section.location, subject + "its 'of' has " + llvm::Twine(section.whole.size()));
    std::vector<size_t> ranks = knownRanks();
    return ranks.empty() || llvm::is_contained(ranks, rank) ||
           fail(section.location, subject + inQuotes(argument.name) + " has " +
                                      llvm::Twine(ranks.front()) +
                                      "; add 'of {...}' to give it another shape");
  }

  std::vector<Bounds> boundsOfWhole() const {
    std::vector<Bounds> bounds;
    for (const SectionRange &range : section.whole)
      bounds.push_back(range.last ? Bounds{valueOf(range.first), valueOf(*range.last)}
                                  : Bounds{0, lastOf(valueOf(range.first))});
    return bounds;
  }

  /// Other sizes, a mirror or a map may make the buffer longer than its parameter says, and
  /// `float v[1]` is an old way to say nothing.
  bool isOwnSizeFinal(const SizeFormula &size) const {
    bool isMirror = argument.label && argument.label->properties[*argument.formal].isMirror == true;
    return statedRanks().empty() && sharers().size() <= 1 && !isMirror &&
           directive::spell(size.extents.front()) != "1";
  }

  std::vector<Bounds> boundsOfArray() const {
    std::vector<Bounds> bounds(rank);
    std::optional<SizeFormula> size = ownSize();
    if (argument.properties.size.size() == rank) {
      for (auto [limits, extent] : llvm::zip_equal(bounds, argument.properties.size))
        limits.last = lastOf(valueOf(extent));
    } else if (size && size->extents.size() == rank && isOwnSizeFinal(*size)) {
      auto enumerator = [&](llvm::StringRef name) {
        return size->formals.contains(name)
                   ? std::nullopt
                   : binding.outline.lookUp(name, binding.log.tokens.size()).value;
      };
      for (auto [limits, extent] : llvm::zip_equal(bounds, size->extents))
        limits.last = lastOf(directive::constantValue(extent, enumerator));
    }
    if (const Parameter *parameter = argument.parameter();
        parameter && parameter->rows.rank == rank)
      for (auto [limits, extent] :
           llvm::zip_equal(llvm::drop_begin(bounds), parameter->rows.extents))
        limits.last = extent - 1;
    return bounds;
  }

  void checkRange(const SectionRange &range, const Bounds &bounds) const {
    const HostExpression &end = range.last ? *range.last : range.first;
    Constant first = valueOf(range.first);
    Constant last = valueOf(end);
    Constant step = range.step ? valueOf(*range.step) : 1;
    if (range.step && step && *step <= 0) {
      fail(range.step->written.front().location, "the step of a section must be positive");
      return;
    }
    // An empty range touches nothing, and a range with an end that varies may be empty.
    if (!first || !last || *last < *first)
      return;
    if (bounds.first && *first < *bounds.first)
      fail(range.first.written.front().location, "this section starts at " + llvm::Twine(*first) +
                                                     ", but " + inQuotes(argument.name) +
                                                     " starts at " + llvm::Twine(*bounds.first));
    Constant length = llvm::checkedSub(*last, *first);
    int64_t reached = step && length ? *last - *length % *step : *first;
    if (bounds.last && reached > *bounds.last)
      fail(end.written.front().location,
           "this section reaches " + llvm::Twine(reached) + ", but " + inQuotes(argument.name) +
               " ends at " + llvm::Twine(*bounds.last) + "; both ends are included");
  }

  const Argument &argument;
  const directive::Section &section;
  const Binding &binding;
  TokenIndex here;
  size_t rank;
};

} // namespace

void checkSection(const Action &action, const Argument &argument, const Binding &binding) {
  if (argument.properties.section)
    SectionChecker(action, argument, binding).run();
}

} // namespace hmppc::frontend
