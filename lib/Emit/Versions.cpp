#include "Versions.h"

#include "DataTables.h"
#include "Names.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <set>

namespace hmppc::emit {
namespace {

constexpr size_t moduleFields = 3;

bool hasSingles(const ir::Function &function) {
  bool found = false;
  ir::walkExprs(function.body, [&](const ir::Expr &expr) {
    found |= expr->type->isFloating() && expr->type->bits == 32;
  });
  return found;
}

class VersionPrinter {
public:
  explicit VersionPrinter(const Unit &unit) : unit(unit) {}

  std::string run() {
    for (const CodeletCode &codelet : unit.codelets)
      print(codelet);
    std::string text;
    for (const std::string &declaration : declarations)
      text += declaration + "\n";
    return text + "\n" + out.take();
  }

private:
  std::string declared(const std::string &type, const std::string &name, const char *suffix = "") {
    declarations.insert(std::string(hidden) + "\nextern " + type + " " + name + suffix + ";");
    return name;
  }

  std::vector<std::string> moduleOf(const CodeletCode &codelet, Target target) {
    if (target == Target::Cpu)
      return {};
    if (target == Target::Emulator)
      return {"&" + declared("const struct hmpprt_emulator_module", emulatorModuleName(unit))};
    return {declared("const char", moduleName(unit, target), "[]"),
            declared("const hmpprt_kernel *const", kernelListName(codelet, target), "[]"),
            unit.runTimeOptions.contains(target) ? literal(unit.runTimeOptions.at(target)) : "0"};
  }

  std::string printAlternatives(const CodeletCode &codelet, Target target) {
    const Target dialect = unit.dialectOf(target);
    std::vector<TableRow> rows;
    for (const auto &[position, each] : llvm::enumerate(codelet.alternativesFor(dialect)))
      rows.push_back({declared("hmpprt_entry", entryName(codelet, dialect, position + 1)),
                      literal(each.choices), std::to_string(each.nest),
                      each.card.empty() ? "0" : literal(each.card),
                      std::to_string(each.sizeClass)});
    return printList("hmpprt_alternative", codelet.symbol + "_alternatives_" + nameOf(target).str(),
                     rows, out);
  }

  void print(const CodeletCode &codelet) {
    std::vector<TableRow> rows;
    for (const Target target : codelet.targets) {
      TableRow &row = rows.emplace_back(moduleOf(codelet, target));
      row.resize(moduleFields, "0");
      row.insert(row.begin(),
                 {"HMPPRT_" + nameOf(target).upper(),
                  declared("hmpprt_entry", entryName(codelet, unit.dialectOf(target)))});
      row.push_back(printAlternatives(codelet, target));
    }
    const TableRow code = {std::to_string(rows.size()),
                           printTable("hmpprt_version", codelet.symbol + "_versions", rows, out),
                           printDataTables(codelet, out),
                           std::to_string(codelet.cpuEntry.parameters.size()),
                           literal(codelet.name),
                           literal(codelet.digest),
                           hasSingles(codelet.cpuEntry) ? "1" : "0",
                           codelet.hostLead ? declared("hmpprt_entry", hostLeadName(codelet))
                                            : "0"};
    out.line(hidden);
    out.line("const hmpprt_code " + codelet.symbol + " = {" + ir::commaSeparated(code) + "};");
    out.blankLine();
  }

  const Unit &unit;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> declarations;
  ir::CodeWriter out;
};

} // namespace

std::string versionTables(const Unit &unit) {
  return VersionPrinter(unit).run();
}

} // namespace hmppc::emit
