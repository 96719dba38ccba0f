#include "GroupCode.h"

#include "PropertyCode.h"

#include <clang/AST/Decl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {
namespace {

using directive::HostExpression;
using llvm::formatv;

class GroupWriter {
public:
  GroupWriter(const Group &group, size_t number, const HostProgram &program, const TokenLog &log,
              const Outline &outline)
      : group(group), symbol("group" + std::to_string(number)), program(program), outline(outline),
        endOfFile(log.tokens.size()) {}

  std::string run() {
    std::vector<std::string> maps;
    for (const Map &map : group.maps)
      maps.push_back(mapInitialiser(map, maps.size()));
    std::vector<std::string> residents;
    for (const Resident &resident : program.residents)
      if (resident.group == group.name)
        residents.push_back(residentInitialiser(resident));
    if (!group.isDeclared && maps.empty() && residents.empty())
      return "";

    std::vector<std::string> fields = {positionInitialiser(group.location),
                                       stringLiteral(group.name),
                                       enumeratorOf(group.transfer).str(),
                                       defineClause(group.condition, "cond", "int", "!!"),
                                       defineClause(group.device, "device", "long", "(long)"),
                                       std::to_string(maps.size()),
                                       defineTable("hmpprt_map", "maps", maps),
                                       std::to_string(residents.size()),
                                       defineTable("hmpprt_resident", "residents", residents)};
    text += formatv("static const hmpprt_group hmpp_{0} = {{\n    {1}};\n", symbol,
                    llvm::join(fields, ", "));
    return "\n" + text + constructor(symbol, "hmpprt_register_group(&hmpp_" + symbol + ")");
  }

private:
  std::string nameOf(const llvm::Twine &part) const {
    return ("hmpp_" + symbol + "_" + part).str();
  }

  // Each `define` gives the name of what it defines, or a null pointer.

  std::string defineTable(llvm::StringRef type, const llvm::Twine &part,
                          llvm::ArrayRef<std::string> rows) {
    if (rows.empty())
      return "0";
    text += formatv("__extension__ static const {0} {1}[] = {{\n    {2}};\n", type, nameOf(part),
                    llvm::join(rows, ",\n    "));
    return nameOf(part);
  }

  std::string defineClause(const std::optional<HostExpression> &expression, llvm::StringRef clause,
                           llvm::StringRef type, llvm::StringRef conversion) {
    if (!expression)
      return "0";
    text += formatv("__extension__ static {0} {1}(void) {{\n{2}  return {3}({4});\n}\n", type,
                    nameOf(clause), markerFor(expression->written), conversion,
                    directive::spell(expression->expanded));
    return nameOf(clause);
  }

  std::string mapInitialiser(const Map &map, size_t number) {
    std::vector<std::string> selectors;
    for (const Argument &argument : map.arguments)
      selectors.push_back(selectorInitialiser(argument, nullptr));
    return formatv("{{{0}, {1}, {2}}", positionInitialiser(map.location), selectors.size(),
                   defineTable("hmpprt_selector", "map" + llvm::Twine(number), selectors));
  }

  std::string addressOf(const Resident &resident) const {
    const std::optional<HostExpression> &stated = resident.properties.address;
    if (!stated)
      return (resident.parameter.isArray ? "" : "&") + resident.parameter.fullName();
    Symbol symbol = outline.lookUp(directive::spell(stated->expanded), endOfFile);
    bool isPlainVariable = symbol.isVariable() && symbol.kind != Symbol::Kind::Pointer;
    return (isPlainVariable ? "&" : "") + directive::spell(stated->expanded);
  }

  std::string defineDescribe(const Resident &resident) {
    std::string name = nameOf("describe_" + resident.parameter.name);
    std::optional<SizeFormula> size = resident.size();
    const Namespaces namespaces = namespacesOf(*resident.variable);
    std::string before = std::exchange(text, "");
    text += formatv("__extension__ static const volatile void *{0}(hmpprt_extent *hmpp_array) {{\n",
                    name);
    if (!resident.properties.size.empty())
      text += markerFor(resident.properties.size.front().written);
    if (size)
      text += "  hmpp_array->elements = " + productOf(*size) + ";\n";
    text += formatv("  hmpp_array->shape = (hmpprt_shape){0};\n  return {1};\n}\n",
                    shapeInitialiser(size ? extentsOf(*size) : extentsOf(resident.parameter.rows)),
                    addressOf(resident));
    text = before + namespaces.around(text);
    return namespaces.qualifier() + name;
  }

  std::string residentInitialiser(const Resident &resident) {
    const Parameter &parameter = resident.parameter;
    ConstantSize size =
        constantSizeOf(parameter, resident.size(), resident.size(), outline, endOfFile);
    std::string table = "0";
    if (parameter.tableRank > 0)
      table = defineTable("hmpprt_table", "table_" + parameter.name,
                          formatv("{{{0}, {{0}, 0}", parameter.tableRank).str());
    return formatv(
        "{{{0}, {1}, {2}}", positionInitialiser(resident.location),
        parameterInitialiser(parameter, resident.properties,
                             parameter.isConstant ? "HMPPRT_READ" : "HMPPRT_READ | HMPPRT_WRITTEN",
                             size, "0", table),
        defineDescribe(resident));
  }

  const Group &group;
  std::string symbol;
  const HostProgram &program;
  const Outline &outline;
  TokenIndex endOfFile;
  std::string text;
};

} // namespace

std::string writeGroups(const HostProgram &program, const TokenLog &log, const Outline &outline) {
  std::string text;
  for (auto [number, group] : llvm::enumerate(program.groups))
    text += GroupWriter(group, number, program, log, outline).run();
  return text;
}

} // namespace hmppc::frontend
