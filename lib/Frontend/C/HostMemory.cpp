#include "HostMemory.h"

#include "Actuals.h"

#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {
namespace {

using directive::HostExpression;
using directive::HostKind;

/// A formal that has the argument's buffer, and the callsite that shows its host memory.
struct Source {
  Formal formal;
  const Action *callsite = nullptr;
};

class Finder {
public:
  Finder(const Action &action, const Argument &argument, const HostProgram &program,
         const Outline &outline, Diagnostics &diagnostics)
      : action(action), argument(argument), program(program), outline(outline),
        diagnostics(diagnostics), here(action.placed->nextToken), parameter(argument.parameter()) {
    if (argument.label)
      sharers = program.sharersOf({argument.label, *argument.formal});
  }

  HostMemory run() {
    bool infers = action.is(HostKind::AdvancedLoad) && (argument.isListed || argument.isUnderStar);
    if (argument.member)
      return ofMember(infers);
    std::optional<Source> source =
        infers && argument.label ? std::optional(findSource()) : std::nullopt;

    if (const std::optional<HostExpression> &stated =
            argument.data ? argument.data : argument.properties.address)
      takeAddress(*stated);
    else if (infers)
      inferAddress(source);

    if (!argument.properties.size.empty())
      takeStatedSize();
    else if (infers || (argument.data && action.is(HostKind::Allocate)))
      inferSize(source);

    if (memory.shape.size() < 2)
      takeShapeOfVariable();
    if (source && parameter->holdsPointers && source->formal.label == argument.label)
      passBounds(*source);
    return std::move(memory);
  }

private:
  /// A load passes on where the holder is, and the runtime goes on from there.
  HostMemory ofMember(bool infers) {
    const NamedMember &member = *argument.member;
    if (infers) {
      Argument holder = member.label
                            ? argumentFor({member.label, *member.formal}, argument.location)
                            : Argument{.name = member.root, .location = argument.location};
      holder.isUnderStar = true;
      Finder finder(action, holder, program, outline, diagnostics);
      HostMemory outer = finder.run();
      memory = {.address = outer.address,
                .isAddressInferred = outer.isAddressInferred,
                .values = outer.values};
      if (member.label)
        takeSize(finder.actualsAt(finder.findSource()).statedSize(member));
      memory.isSizeInferred = !memory.elements.empty() && argument.properties.size.empty();
    }
    if (argument.properties.address) {
      takeAddress(*argument.properties.address);
      memory.isAddressInferred = false;
    }
    if (!argument.properties.size.empty())
      takeStatedSize();
    return std::move(memory);
  }

  void takeSize(const std::optional<SizeFormula> &size) {
    if (!size)
      return;
    memory.elements = productOf(*size);
    memory.shape = extentsOf(*size);
  }

  /// Whether the size of a member rests on this formal.
  bool sizesMember(unsigned formal) const {
    const Label &label = *argument.label;
    for (const Argument &member : label.members)
      for (const HostExpression &extent : member.properties.size)
        for (const directive::Token *name : freeNames(extent.expanded))
          if (auto found = label.signature.formalsByName.find(name->text);
              found != label.signature.formalsByName.end() && found->second == formal)
            return true;
    return false;
  }

  Actuals actualsAt(const Source &source) const {
    return {*source.formal.label, source.callsite, here, outline};
  }

  /// The next callsite of any of `formals`, or else the previous one.
  std::optional<Source> nearestSource(llvm::ArrayRef<Formal> formals) const {
    std::optional<Source> source;
    for (const Action &other : program.actions) {
      const auto *formal = llvm::find_if(formals, [&](auto &f) { return f.label == other.label; });
      if (formal == formals.end() || other.calls.empty())
        continue;
      source = {*formal, &other};
      if (&other > &action)
        break;
    }
    return source;
  }

  /// The formals of one buffer that a directive names together all get the same source.
  Source findSource() const {
    std::vector<Formal> named;
    llvm::copy_if(sharers, std::back_inserter(named), [&](const Formal &sharer) {
      return llvm::any_of(action.arguments, [&](const Argument &other) {
        return other.is(*sharer.label, sharer.index) && (other.isListed || other.isUnderStar);
      });
    });
    std::optional<Source> own = nearestSource(named);
    for (const std::optional<Source> &source : {own, nearestSource(sharers)})
      if (source && actualsAt(*source).textOf(source->formal.index, /*mayCall=*/true))
        return *source;
    return own.value_or(Source{sharers.front()});
  }

  /// `addr="n"` of a variable that is no pointer means its address.
  void takeAddress(const HostExpression &expression) {
    memory.address = directive::spell(expression.written);
    if (expression.expanded.size() != 1)
      return;
    variable = outline.lookUp(expression.expanded.front().text, here);
    if (!variable.isVariable() || variable.kind == Symbol::Kind::Pointer)
      return;
    if (parameter && parameter->isArray && !parameter->isResult)
      diagnostics.error(expression.written.front().location, "'" + memory.address +
                                                                 "' is not an address; write '&" +
                                                                 memory.address + "'");
    memory.address = "&" + memory.address;
  }

  /// An entry that the runtime resolves must not speak for the matches in sight.
  bool hasMatchInSight() const {
    return llvm::any_of(action.arguments, [&](const Argument &other) {
      return other.label && other.name == argument.name;
    });
  }

  void inferAddress(const std::optional<Source> &source) {
    if (argument.scope == directive::Scope::Resident || (!source && hasMatchInSight()))
      return;
    std::optional<std::string> address;
    if (source && parameter->isArray)
      address = actualsAt(*source).textOf(source->formal.index, /*mayCall=*/true);
    else if (source)
      address = actualsAt(*source).copyOf(source->formal.index, /*mayCall=*/true);
    if (!address && (!parameter || parameter->isArray))
      if (Symbol namesake = outline.lookUp(argument.name, here); namesake.isVariable())
        address = (namesake.kind == Symbol::Kind::Pointer ? "" : "&") + argument.name;

    if (!address)
      return failUnlessKnownAtRunTime();
    memory.address = *address;
    memory.isAddressInferred = true;
    variable = outline.lookUp(*address, here);
  }

  void failUnlessKnownAtRunTime() const {
    bool mayBeKnown = llvm::any_of(sharers, [&](const Formal &sharer) {
      return !sharer.label->isConfinedToFile() ||
             program.anyActionGives(*sharer.label, sharer.index,
                                    [](const auto &other) { return other.address.has_value(); });
    });
    if (argument.label && argument.isListed && !mayBeKnown && !program.isMappedOutOfSight(sharers))
      diagnostics.error(argument.location,
                        "cannot tell which host memory '" + argument.name +
                            "' is: no callsite's actual can be evaluated here, and no variable has "
                            "this name; add args[" +
                            argument.name + "].addr=\"...\"");
  }

  void takeStatedSize() {
    SizeFormula size{.rows = parameter ? parameter->rows : Rows()};
    if (argument.data)
      size.rows = variable.rows;
    for (const HostExpression &extent : argument.properties.size)
      size.extents.push_back(extent.written);
    takeSize(size);
  }

  void inferSize(const std::optional<Source> &source) {
    if (parameter && !parameter->isArray)
      return;
    if (source)
      inferSizeFrom(*source);
    if (memory.elements.empty())
      memory.elements = sizeOfVariable();
    memory.isSizeInferred = !memory.elements.empty();
    if (memory.elements.empty() && source && source->formal.label == argument.label &&
        !argument.label->sizeOf(*argument.formal))
      passBounds(*source);
  }

  void inferSizeFrom(const Source &source) {
    auto [label, index] = source.formal;
    Actuals actuals = actualsAt(source);
    std::optional<SizeFormula> size = actuals.evaluate(label->sizeOf(index));
    std::optional<SizeFormula> shape = actuals.evaluate(label->shapeOf(index));
    if (!size)
      size = shape = actuals.statedSize(index);
    if (size)
      memory.elements = productOf(*size);
    if (shape)
      memory.shape = extentsOf(*shape);
  }

  /// Of a whole array, or of a scalar that is mirrored.
  std::string sizeOfVariable() const {
    if (argument.data && variable.isVariable() && variable.kind != Symbol::Kind::Pointer)
      return "1";
    if (variable.elementBytes == 0 || (parameter && parameter->tableRank > 0))
      return "";
    int64_t bytes =
        parameter ? std::max<int64_t>(parameter->elementBytes, 1) : variable.elementBytes;
    return llvm::formatv("(long)(sizeof {0} / {1})", memory.address, bytes);
  }

  void passBounds(const Source &source) {
    memory.values.clear();
    for (auto [index, formal] : llvm::enumerate(argument.label->signature.formals)) {
      std::optional<std::string> copy = formal.isInteger || formal.isRecord || sizesMember(index)
                                            ? actualsAt(source).copyOf(index, /*mayCall=*/false)
                                            : std::nullopt;
      memory.values.push_back(copy.value_or("0"));
    }
  }

  /// `sizeof` also knows the rows of a variable-length array.
  void takeShapeOfVariable() {
    const std::optional<directive::Section> &section = argument.properties.section;
    bool isWanted = section ? section->ranges.size() == variable.rank : argument.data.has_value();
    if (variable.rank < 2 || !isWanted)
      return;
    memory.shape = {unknownSize.str()};
    for (std::string row = "(" + memory.address + ")[0]"; memory.shape.size() < variable.rank;
         row += "[0]")
      memory.shape.push_back(llvm::formatv("(long)(sizeof {0} / sizeof {0}[0])", row));
  }

  const Action &action;
  const Argument &argument;
  const HostProgram &program;
  const Outline &outline;
  Diagnostics &diagnostics;
  TokenIndex here;
  const Parameter *parameter;
  std::vector<Formal> sharers;
  HostMemory memory;
  Symbol variable; ///< If the address is a name, what it means.
};

} // namespace

HostMemory findHostMemory(const Action &action, const Argument &argument,
                          const HostProgram &program, const Outline &outline,
                          Diagnostics &diagnostics) {
  return Finder(action, argument, program, outline, diagnostics).run();
}

} // namespace hmppc::frontend
