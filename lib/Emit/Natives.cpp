#include "SourcePrinter.h"
#include "hmppc/IR/CallTree.h"
#include "hmppc/IR/External.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

namespace hmppc::emit {

using namespace ir;

std::string originalName(const Unit &unit, const Function &native) {
  // Functions of C++ may share a name.
  const std::string &address = native.external->address;
  const bool isOfC = llvm::StringRef(address).ends_with(native.name);
  return unit.symbol + "_host_" + legalName(native.name) +
         (isOfC ? "" : "_" + std::to_string(llvm::xxh3_64bits(address)));
}

std::string hostSourceEnding(const Unit &unit) {
  std::map<std::string, std::string> addresses;
  for (const CodeletCode &codelet : unit.codelets) {
    Block all = codelet.cpuEntry.body;
    for (const Function &entry : llvm::make_second_range(codelet.gpuEntries))
      walk(entry.body, [&](const Stmt &stmt) {
        const auto *launch = stmt->as<Launch>();
        llvm::append_range(all, launch ? launch->kernel->body : Block{stmt});
      });
    for (const Expr &call : firstCalls(all))
      if (const External *external = externalOf(call); external && external->isNative())
        addresses[originalName(unit, *call->as<Call>()->callee)] = external->address;
  }
  std::string text;
  for (const auto &[name, address] : addresses)
    text += "\nextern void (*const " + name + ")(void) __attribute__((visibility(\"hidden\")));\n" +
            "void (*const " + name + ")(void) = " + address + ";\n";
  return text.empty() ? text : "\n" + text;
}

std::string ExternalForm::heading(const std::string &name) const {
  return (storesResult ? "void" : result) + " " + name + "(" +
         (parameters.empty() ? "void" : commaSeparated(parameters)) + ")";
}

std::string ExternalForm::deliver(const std::string &call) const {
  if (storesResult)
    return "*hmpp_result = " + call + ";";
  return (result == "void" ? "" : "return ") + call + ";";
}

ExternalForm SourcePrinter::formOf(const Function &callee) {
  ExternalForm form{.storesResult = callee.external->storesResult,
                    .result = declarator(callee.result)};
  for (const Parameter &parameter :
       llvm::ArrayRef(callee.parameters).drop_back(form.storesResult ? 1 : 0)) {
    const std::string qualifier = parameter.isReadOnly ? "const " : "";
    form.values.push_back("hmpp_" + std::to_string(form.values.size() + 1));
    form.types.push_back(qualifier + declarator(parameter.variable->type));
    form.parameters.push_back(qualifier + declarator(parameter.variable->type, form.values.back()));
  }
  if (form.storesResult) {
    const Type &pointer = callee.parameters.back().variable->type;
    form.result = declarator(pointer->element);
    form.parameters.push_back(declarator(pointer, "hmpp_result"));
  }
  return form;
}

std::string SourcePrinter::originalDeclaration(const Function &native, const ExternalForm &form) {
  return form.result + " " + call("(*const " + originalName(unit, native) + ")", form.types).text;
}

} // namespace hmppc::emit
