#include "Definitions.h"

#include "Members.h"
#include "Promotions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/Path.h>

namespace hmppc::frontend {
namespace {

/// Files may reach one header by different paths, and under macros that make it another program.
std::string digestOf(const Label &label, const ir::Function &function) {
  llvm::MD5 hash;
  if (label.location.isKnown())
    hash.update(llvm::sys::path::filename(*label.location.file));
  hash.update(std::to_string(label.location.line));
  hash.update(ir::toString(function));
  for (auto [index, formal] : llvm::enumerate(label.signature.formals)) {
    hash.update(" " + std::to_string(formal.elementBytes));
    if (std::optional<SizeFormula> size = label.sizeOf(index))
      hash.update(productOf(*size));
  }
  return hash.final().digest().str().str();
}

class DefinitionBuilder {
public:
  DefinitionBuilder(const Label &label, const HostProgram &program, const TokenLog &log,
                    const Outline &outline)
      : label(label), program(program), log(log), outline(outline), defined{.label = label} {}

  Definition run(const std::vector<PlacedLoopDirective> &loopDirectives, clang::ASTContext &context,
                 Diagnostics &diagnostics) {
    Codelet codelet{.label = label.name,
                    .location = label.location,
                    .targets = label.targets,
                    .body = import(loopDirectives, context, diagnostics),
                    .isRegion = label.region.has_value()};
    codelet.sharesBuffers =
        !label.group.empty() || llvm::any_of(label.properties, [](const auto &properties) {
          return properties.isMirror.value_or(false);
        });
    settleSizes();
    if (auto *function = std::get_if<ir::Function>(&codelet.body)) {
      for (unsigned formal = 0; formal < label.signature.formals.size(); ++formal)
        function->parameters[formal].isWorkspace = !codelet.sharesBuffers && isWorkspace(formal);
      defined.digest = digestOf(label, *function);
      codelet.unsized = findUnsized();
      codelet.promotions = findPromotions(label.region ? *label.region->statement
                                                       : *label.signature.definition->getBody(),
                                          context);
    }
    return {std::move(codelet), std::move(defined)};
  }

private:
  std::optional<Refusal> findActionInHelper() const {
    OffloadedCode code;
    code.add(label, outline);
    for (const Action &action : program.actions)
      if (code.contains(*action.placed))
        return Refusal{
            action.directive().location,
            "it calls a function that holds a host directive; move that directive out of it"};
    return std::nullopt;
  }

  std::variant<ir::Function, Refusal> import(const std::vector<PlacedLoopDirective> &loopDirectives,
                                             clang::ASTContext &context, Diagnostics &diagnostics) {
    const clang::FunctionDecl &owner =
        label.region ? *label.region->function : *label.signature.definition;
    if (std::optional<Refusal> error = outline.errorBehind(owner))
      return Refusal{error->location,
                     "Clang cannot compile it: " + error->reason + "; write this in standard C"};
    std::variant<ImportedCodelet, Refusal> result =
        label.region ? importRegion(*label.region, context, loopDirectives, diagnostics)
                     : importCodelet(owner, context, loopDirectives, diagnostics);
    if (const auto *refusal = std::get_if<Refusal>(&result))
      return *refusal;
    for (const std::optional<Refusal> &refusal : {label.signature.refusal, findActionInHelper()})
      if (refusal)
        return *refusal;

    auto &[function, variables, parts] = std::get<ImportedCodelet>(result);
    std::vector<Parameter> parameters;
    for (auto [variable, parameter] : llvm::zip_first(
             variables, llvm::drop_begin(function.parameters, label.signature.formals.size()))) {
      std::variant<Parameter, Refusal> made =
          hiddenParameter(*variable, parameter.variable->type->isPointer());
      if (const auto *refusal = std::get_if<Refusal>(&made))
        return *refusal;
      parameters.push_back(std::get<Parameter>(std::move(made)));
    }
    for (const Part &part : parts) {
      parameters.push_back(memberParameter(
          part, function.parameters[label.signature.formals.size() + parameters.size()], label));
      parameters.back().isExchanged =
          part.kind == Part::Kind::Pointer &&
          llvm::is_contained(parts, Part{part.path, Part::Kind::Address});
      if (std::optional<Refusal> refusal = findUnfitHolder(parameters.back(), *part.path.root))
        return *refusal;
    }
    for (auto [formal, properties] : llvm::zip_equal(label.signature.formals, label.properties))
      if (formal.tableRank > 0 && properties.isMirror == true)
        return Refusal{formal.location, "'" + formal.name +
                                            "' is a table of rows, which no mirror "
                                            "can hold; use transfer=manual instead"};
    defined.hidden = std::move(parameters);
    addRowLengths(function, context);
    return std::move(function);
  }

  /// Members travel apart from their struct, so it cannot be kept on a device as one.
  std::optional<Refusal> findUnfitHolder(const Parameter &parameter,
                                         const clang::VarDecl &root) const {
    const Member &member = *parameter.member;
    if (llvm::any_of(program.residents, [&](const Resident &resident) {
          return resident.group == label.group && resident.variable->getCanonicalDecl() == &root;
        }))
      return Refusal{parameter.location, "'" + member.root +
                                             "' holds pointers, so it cannot be "
                                             "resident; say args[" +
                                             parameter.name + "].transfer=manual instead"};
    if (member.formal && label.properties[*member.formal].isMirror == true)
      return Refusal{parameter.location, "'" + member.root +
                                             "' holds pointers, so it cannot be a "
                                             "mirror; make mirrors of its pointer members instead"};
    return std::nullopt;
  }

  void addRowLengths(const ir::Function &function, const clang::ASTContext &context) {
    std::vector<Parameter> &formals = defined.label.signature.formals;
    while (formals.size() + defined.hidden.size() < function.parameters.size()) {
      Parameter length = parameterOfType(context.LongTy, context);
      length.name = function.parameters[formals.size() + defined.hidden.size()].variable->name;
      length.isRowLength = true;
      defined.hidden.push_back(std::move(length));
    }
    for (auto [index, passed] : llvm::enumerate(function.parameters)) {
      Parameter &own =
          index < formals.size() ? formals[index] : defined.hidden[index - formals.size()];
      for (ir::Type row = passed.variable->type->element; passed.isTable && row->isArray();
           row = row->element)
        own.lengths.push_back(llvm::find_if(function.parameters,
                                            [&](const ir::Parameter &other) {
                                              return other.variable ==
                                                     ir::referencedVariable(row->extent);
                                            }) -
                              function.parameters.begin());
    }
  }

  const Resident *residentOf(const Parameter &parameter) const {
    return parameter.isFileScope ? program.residentFor(label.group, parameter.name) : nullptr;
  }

  /// If no other file makes it so after all, the runtime tells.
  bool mayBeResident(const Parameter &hidden) const {
    return residentOf(hidden) || (!label.group.empty() && !program.seesWholeGroup(label.group) &&
                                  outline.lookUp(hidden.name, log.tokens.size()).isExternal);
  }

  void takeSizeOfResident(Parameter &parameter) const {
    const Resident *resident = residentOf(parameter);
    if (resident && resident->parameter.isArray && !resident->properties.size.empty())
      parameter.declaredSize = resident->size();
  }

  void settleSizes() {
    Label &own = defined.label;
    auto addConstant = [&](const Parameter &parameter, const auto &size, const auto &shape) {
      defined.constantSizes.push_back(
          constantSizeOf(parameter, size, shape, outline, log.tokens.size()));
    };
    for (auto [index, formal] : llvm::enumerate(own.signature.formals)) {
      takeSizeOfResident(formal);
      if (formal.isArray && !formal.isUsed && !hasSize(index))
        formal.declaredSize = {{directive::tokenize("0", {})}};
      addConstant(formal, own.sizeOf(index), own.shapeOf(index));
    }
    for (Parameter &hidden : defined.hidden) {
      takeSizeOfResident(hidden);
      defined.hiddenProperties.push_back(propertiesOfMember(hidden, label));
      addConstant(hidden, hidden.declaredSize, hidden.declaredSize);
    }
  }

  /// A mirror has the size that it was allocated with.
  bool hasSize(unsigned formal) const {
    auto givesSize = [](const directive::ArgumentProperties &properties) {
      return !properties.size.empty() || properties.isMirror == true;
    };
    return residentOf(label.signature.formals[formal]) ||
           llvm::any_of(program.sharersOf({&label, formal}), [&](const Formal &sharer) {
             return sharer.label->sizeOf(sharer.index) ||
                    givesSize(sharer.label->properties[sharer.index]) ||
                    program.anyActionGives(*sharer.label, sharer.index, givesSize);
           });
  }

  /// No directive but the codelet's, and perhaps `allocate` and `free`, names it.
  bool isWorkspace(unsigned formal) const {
    auto namesIt = [&](const Action &action) {
      return !action.is(directive::HostKind::Allocate) && !action.is(directive::HostKind::Free) &&
             llvm::any_of(action.arguments,
                          [&](const Argument &argument) { return argument.is(label, formal); });
    };
    return label.signature.formals[formal].isArray &&
           label.properties[formal].io == directive::Io::None && !label.isInHeader() &&
           llvm::none_of(program.actions, namesIt);
  }

  /// The directives beside those callsites may give sizes.
  bool isCalledOnlyElsewhere() const {
    return !label.isConfinedToFile() && llvm::none_of(program.actions, [&](const Action &action) {
      return action.label == &label && action.is(directive::HostKind::Callsite);
    });
  }

  /// By a directive that runs, or through a map, which only the runtime follows for members.
  bool mayGetSize(const Parameter &parameter) const {
    auto namesIt = [&](const Argument &argument) {
      return argument.member && argument.member->key == parameter.member->key;
    };
    auto givesSize = [&](const Argument &argument) {
      return namesIt(argument) &&
             (!argument.properties.size.empty() || argument.properties.isMirror == true);
    };
    const Group *group = program.groupNamed(label.group);
    auto isOurs = [&](const Action &action) {
      return action.label == &label || (group && action.group == label.group);
    };
    return llvm::any_of(label.members, givesSize) ||
           llvm::any_of(program.actions,
                        [&](const Action &action) {
                          return isOurs(action) && llvm::any_of(action.arguments, givesSize);
                        }) ||
           (group && !group->maps.empty() && llvm::any_of(program.labels, [&](const Label &other) {
              return other.group == label.group && llvm::any_of(other.members, givesSize);
            }));
  }

  std::string remedyFor(const Parameter &formal) const {
    std::string clause = "add args[" + formal.name + "].size={" +
                         (formal.tableRank == 2 ? "rows,columns" : "...") + "} to the ";
    clause += label.region ? "region directive" : "codelet directive";
    if (formal.tableRank > 0)
      return clause + ", counting from subscript 0";
    if (label.region || formal.member)
      return clause;
    return "declare it as an array with all its extents, or " + clause;
  }

  std::vector<UnsizedArray> findUnsized() const {
    std::vector<UnsizedArray> unsized;
    auto add = [&](size_t index, const Parameter &parameter, const std::string &remedy,
                   bool isOpen) {
      if (isOpen && label.isInHeader())
        return; // That is how libraries are written: the runtime tells if no file gives the size.
      std::string reason = "the size of '" + parameter.name + "' is not known; " +
                           (isOpen ? "unless another file gives it, " : "") + remedy;
      unsized.push_back({index, {parameter.location, reason}, isOpen});
    };
    for (auto [index, formal] : llvm::enumerate(label.signature.formals))
      if (formal.isArray && formal.isUsed && !hasSize(index))
        add(index, formal, remedyFor(formal),
            isCalledOnlyElsewhere() ||
                program.isMappedOutOfSight(program.sharersOf({&label, unsigned(index)})));
    for (auto [number, hidden] : llvm::enumerate(defined.hidden)) {
      const size_t index = label.signature.formals.size() + number;
      if (!hidden.isArray || hidden.declaredSize)
        continue;
      if (hidden.member && !mayGetSize(hidden))
        add(index, hidden, remedyFor(hidden), isCalledOnlyElsewhere());
      else if (!hidden.member && !mayBeResident(hidden))
        add(index, hidden, "pass it as an argument, or make it a resident with a size",
            /*isOpen=*/false);
    }
    return unsized;
  }

  const Label &label;
  const HostProgram &program;
  const TokenLog &log;
  const Outline &outline;
  DefinedCodelet defined;
};

} // namespace

void OffloadedCode::add(const Label &label, const Outline &outline) {
  if (label.signature.definition)
    llvm::append_range(functions, outline.withHelpers(*label.signature.definition));
  if (!label.region)
    return;
  regions.push_back(&label);
  for (const clang::FunctionDecl *callee : label.region->callees)
    llvm::append_range(functions, outline.withHelpers(*callee));
}

bool OffloadedCode::contains(const PlacedDirective &placed) const {
  auto isInFunction = [&](const Outline::Function *function) {
    return function->bodyStart < placed.nextToken && placed.nextToken <= function->last;
  };
  auto isInRegion = [&](const Label *label) {
    // A loop directive above that of a region is about the same statement.
    return placed.sentinel == directive::Sentinel::Hmppcg &&
           label->regionDirective->nextToken <= placed.nextToken &&
           placed.nextToken <= label->regionEnd;
  };
  return llvm::any_of(functions, isInFunction) || llvm::any_of(regions, isInRegion);
}

Definition importDefinition(const Label &label, const HostProgram &program,
                            const std::vector<PlacedLoopDirective> &loopDirectives,
                            clang::ASTContext &context, const TokenLog &log, const Outline &outline,
                            Diagnostics &diagnostics) {
  return DefinitionBuilder(label, program, log, outline).run(loopDirectives, context, diagnostics);
}

} // namespace hmppc::frontend
