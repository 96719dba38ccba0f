#pragma once

#include "hmppc/Emit/Emit.h"
#include "hmppc/IR/CodeWriter.h"

/// Constant arrays for the runtime. Each function gives the name of the one that it prints.
namespace hmppc::emit {

using TableRow = std::vector<std::string>;

std::string printTable(const std::string &type, const std::string &name,
                       const std::vector<TableRow> &rows, ir::CodeWriter &out);

/// With a row of zeros at its end. A null pointer if there are no others.
std::string printList(const std::string &type, const std::string &name, std::vector<TableRow> rows,
                      ir::CodeWriter &out);

/// The `hmpprt_data` of each parameter and of the result.
std::string printDataTables(const CodeletCode &codelet, ir::CodeWriter &out);

} // namespace hmppc::emit
