#include "Versions.h"

#include "Names.h"
#include "hmppc/IR/CodeWriter.h"

#include <llvm/ADT/SetVector.h>

#include <set>

namespace hmppc::emit {
namespace {

constexpr size_t versionFields = 5;

using Declarations = llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>;

std::vector<std::string> fieldsOf(const Unit &unit, const CodeletCode &codelet, Target target,
                                  Declarations &declarations) {
  auto declared = [&](const std::string &type, const std::string &name, const char *suffix = "") {
    declarations.insert(std::string(hidden) + "\nextern " + type + " " + name + suffix + ";");
    return name;
  };
  std::vector<std::string> fields = {
      "HMPPRT_" + nameOf(target).upper(),
      declared("hmpprt_entry", entryName(codelet, unit.dialectOf(target)))};
  if (target == Target::Cpu)
    return fields;
  if (target == Target::Emulator) {
    fields.push_back("&" +
                     declared("const struct hmpprt_emulator_module", emulatorModuleName(unit)));
    return fields;
  }
  fields.push_back(declared("const char", moduleName(unit, target), "[]"));
  fields.push_back(declared("const hmpprt_kernel *const", kernelListName(codelet, target), "[]"));
  if (unit.runTimeOptions.contains(target))
    fields.push_back("\"" + escaped(unit.runTimeOptions.at(target)) + "\"");
  return fields;
}

} // namespace

std::string versionTables(const Unit &unit) {
  Declarations declarations;
  ir::CodeWriter tables;
  for (const CodeletCode &codelet : unit.codelets) {
    const std::string versions = codelet.symbol + "_versions";
    tables.line("static const hmpprt_version " + versions + "[] = {");
    for (const Target target : codelet.targets) {
      std::vector<std::string> fields = fieldsOf(unit, codelet, target, declarations);
      fields.resize(versionFields, "0");
      tables.line("    {" + ir::commaSeparated(fields) + "},");
    }
    tables.line("};");
    tables.blankLine();
    tables.line(hidden);
    tables.line("const hmpprt_code " + codelet.symbol + " = {" +
                ir::commaSeparated({std::to_string(codelet.targets.size()), versions}) + "};");
    tables.blankLine();
  }
  std::string text;
  for (const std::string &declaration : declarations)
    text += declaration + "\n";
  return text + "\n" + tables.take();
}

} // namespace hmppc::emit
