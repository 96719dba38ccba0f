#include "DataTables.h"

#include "BitFields.h"
#include "Names.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::emit {

using namespace ir;

namespace {

const char *kindOf(const Type &type) {
  if (type->isFloating())
    return "HMPPRT_FLOATING";
  if (type->isRecord() && !type->record->isUnion)
    return "HMPPRT_RECORD";
  return type->isInteger() && type->isSigned ? "HMPPRT_SIGNED" : "HMPPRT_UNSIGNED";
}

class DataPrinter {
public:
  DataPrinter(const CodeletCode &codelet, CodeWriter &out) : codelet(codelet), out(out) {}

  std::string run() {
    std::vector<TableRow> rows;
    for (auto [parameter, provenance] :
         llvm::zip_first(codelet.cpuEntry.parameters, codelet.provenance))
      rows.push_back(
          dataOf(innermostElement(parameter.variable->type), provenance, parameter.isWorkspace));
    rows.push_back(
        dataOf(codelet.cpuEntry.result, codelet.provenance.back(), /*isWorkspace=*/false));
    return printTable("hmpprt_data", codelet.symbol + "_data", rows, out);
  }

private:
  std::string nextName() { return codelet.symbol + "_list_" + std::to_string(++lists); }

  TableRow dataOf(const Type &element, const Provenance &provenance, bool isWorkspace) {
    return {element->isVoid() ? "{0, 0, 0, 0, 0, 0}"
                              : "{" + commaSeparated(fieldOf({"", element}, 0)) + "}",
            printPositions(provenance.stores), printPositions(provenance.trustedDirectives),
            isWorkspace ? "1" : "0"};
  }

  TableRow fieldOf(const Field &field, uint64_t start) {
    const Type element = innermostElement(field.type);
    const uint64_t bytes = *constantBytes(element);
    return {literal(field.name),
            kindOf(element),
            std::to_string(start),
            std::to_string(field.bitWidth.value_or(8 * bytes)),
            std::to_string(bytes ? *constantBytes(field.type) / bytes : 0),
            element->isRecord() && !element->record->isUnion ? printMembers(*element->record)
                                                             : "0"};
  }

  std::string printMembers(const Record &record) {
    if (members.contains(&record))
      return members[&record];
    std::vector<TableRow> rows;
    for (auto [field, start] : llvm::zip_equal(record.fields, startsOf(record)))
      if (!field.name.empty())
        rows.push_back(fieldOf(field, start));
    return members[&record] = printList("hmpprt_field", nextName(), rows, out);
  }

  std::string printPositions(const std::vector<Location> &locations) {
    std::vector<TableRow> rows;
    for (const Location &location : locations)
      rows.push_back({literal(*location.file), std::to_string(location.line)});
    return rows.empty() ? "0" : printList("hmpprt_position", nextName(), rows, out);
  }

  const CodeletCode &codelet;
  CodeWriter &out;
  unsigned lists = 0;
  std::map<const Record *, std::string> members;
};

} // namespace

std::string printTable(const std::string &type, const std::string &name,
                       const std::vector<TableRow> &rows, CodeWriter &out) {
  out.line("static const " + type + " " + name + "[] = {");
  for (const TableRow &row : rows)
    out.line("    {" + commaSeparated(row) + "},");
  out.line("};");
  out.blankLine();
  return name;
}

std::string printList(const std::string &type, const std::string &name, std::vector<TableRow> rows,
                      CodeWriter &out) {
  if (rows.empty())
    return "0";
  rows.emplace_back(rows.front().size(), "0");
  return printTable(type, name, rows, out);
}

std::string printDataTables(const CodeletCode &codelet, CodeWriter &out) {
  return DataPrinter(codelet, out).run();
}

} // namespace hmppc::emit
