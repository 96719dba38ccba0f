#include "HostPrinter.h"
#include "hmppc/IR/External.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

// Each call of an external function goes through a function of its own, which asks the runtime
// where the device's memory is.
namespace hmppc::emit {

using namespace ir;

namespace {

std::string libraryOf(const External &external) {
  if (external.isNative())
    return "HMPPRT_NATIVE";
  return external.isBlas() ? "HMPPRT_BLAS" : "HMPPRT_FFT";
}

std::string braced(const std::vector<std::string> &items) {
  return "{" + commaSeparated(items) + "}";
}

} // namespace

std::vector<std::string> HostPrinter::arguments(const Function &callee,
                                                const std::vector<Expr> &values) {
  std::vector<std::string> texts = SourcePrinter::arguments(callee, values);
  if (isHostCall(callee))
    texts.insert(texts.begin(), run);
  return texts;
}

void HostPrinter::printLibraryCheck(const Block &entry) {
  std::set<std::string> libraries;
  walk(entry, [&](const Stmt &stmt) {
    if (const Call *made = externalCallIn(stmt); made && !made->callee->external->isNative())
      libraries.insert(libraryOf(*made->callee->external));
  });
  if (libraries.empty())
    return;
  out.line("if (!hmpprt_open_libraries(run, " + llvm::join(libraries, " + ") + "))");
  out.line("  return;");
}

void HostPrinter::printExternal(const Function &callee, const std::string &name) {
  const External &external = *callee.external;
  const ExternalForm form = formOf(callee);
  if (external.isNative())
    prototypes.insert(onOneLine("extern " + originalDeclaration(callee, form)) + " " + hidden +
                      ";");
  if (!isHostCall(callee)) {
    out.line("static " + form.heading(name) + " {");
    out.line("  " + form.deliver(call(originalName(unit, callee), form.values).text));
    out.line("}");
    return;
  }

  hasHostCalls = true;
  printSourceLine(callee.location);
  std::vector<std::string> parameters = form.parameters;
  parameters.insert(parameters.begin(), std::string("hmpprt_run *") + run);
  out.line("static void " + call(name, parameters).text + " {");
  out.indent();
  printDescriptor("hmpp_site", legalName(callee.name), callee.location, {1, 1, 1});
  if (callsOnCopies)
    printHostCopies(callee, form);
  const std::string begin =
      call("hmpprt_begin_call", {run, "&hmpp_site", libraryOf(external)}).text;
  if (external.isNative()) {
    printNativeCall(callee, form, begin);
  } else {
    if (external.isBlas())
      printBlasCall(callee, form, begin);
    else
      printTransform(callee, form, begin);
    out.line(call("hmpprt_end_call", {run, "0", "0", "0"}).text + ";");
  }
  out.outdent();
  out.line("}");
}

void HostPrinter::printHostCopies(const Function &callee, const ExternalForm &form) {
  std::vector<std::string> names = form.values;
  // The runtime stores the value of a native function.
  if (form.storesResult && !callee.external->isNative())
    names.emplace_back("hmpp_result");
  for (auto [parameter, name] : llvm::zip(callee.parameters, names))
    if (parameter.variable->type->isPointer())
      out.line(name + " = " +
               call("hmpprt_on_host", {run, name, parameter.isReadOnly ? "0" : "1"}).text + ";");
}

void HostPrinter::printNativeCall(const Function &callee, const ExternalForm &form,
                                  const std::string &begin) {
  const External &external = *callee.external;
  const std::string keep = external.storesResult ? "  hmpp_value = " : "  ";
  if (external.storesResult)
    out.line(form.result + " hmpp_value = 0;");
  out.line("const int hmpp_place = " + begin + ";");
  out.line("if (hmpp_place == HMPPRT_ON_HOST)");
  out.line(keep + call(originalName(unit, callee), form.values).text + ";");
  // Without a CUDA version, the program need not have the function.
  if (mayRunOnCard) {
    prototypes.insert(onOneLine(form.result + " " + call(external.replacement, form.types).text) +
                      ";");
    out.line("else if (hmpp_place == HMPPRT_ON_CARD)");
    out.line(keep + call(external.replacement, form.values).text + ";");
  }
  if (external.storesResult)
    out.line(
        call("hmpprt_end_call", {run, "hmpp_result", "&hmpp_value", "sizeof hmpp_value"}).text +
        ";");
  else
    out.line(call("hmpprt_end_call", {run, "0", "0", "0"}).text + ";");
}

void HostPrinter::printBlasCall(const Function &callee, const ExternalForm &form,
                                const std::string &begin) {
  const llvm::StringRef name = llvm::StringRef(callee.name).split('_').second;
  std::vector<std::string> types = form.types;
  std::vector<std::string> values = form.values;
  std::vector<std::string> integers;
  std::vector<std::string> addresses;
  bool areFactorsOnDevice = false;
  for (auto [role, parameter, type, value] :
       llvm::zip(rolesOf(callee.external->kind), callee.parameters, types, values)) {
    const Type &given = parameter.variable->type;
    (role == 'i' ? integers : addresses).push_back((given->isFloating() ? "&" : "") + value);
    if (role == 'f' && given->isPointer()) {
      areFactorsOnDevice = true;
      type = declarator(given->element);
      value.insert(0, "*");
    }
  }
  if (callee.external->storesResult)
    addresses.emplace_back("hmpp_result");
  prototypes.insert(onOneLine(form.result + " " + call(callee.name, types).text) + ";");
  out.line("if (" + begin + " == HMPPRT_ON_HOST)");
  out.line("  " + form.deliver(call(callee.name, values).text));
  if (!mayRunOnCard)
    return;
  const std::string description =
      braced({"HMPPRT_" + name.drop_front().upper(), name.front() == 'd' ? "1" : "0",
              areFactorsOnDevice ? "1" : "0", "(long[])" + braced(integers),
              "(const void *[])" + braced(addresses)});
  out.line("else");
  out.line("  " + call("hmpprt_blas", {run, "&(hmpprt_blas_call)" + description}).text + ";");
}

void HostPrinter::printTransform(const Function &callee, const ExternalForm &form,
                                 const std::string &begin) {
  const bool isDouble = callee.parameters.back().variable->type->element->bits == 64;
  auto function = [&](const std::string &stem) {
    const std::string name = (isDouble ? "fftw_" : "fftwf_") + stem;
    prototypes.insert("hmpprt_function " + name + ";");
    return name;
  };
  auto byDomain = [&](const std::string &stem) {
    return braced({function(stem), function(stem + "_r2c"), function(stem + "_c2r")});
  };
  out.line("static const hmpprt_fftw hmpp_fftw = " +
           braced({isDouble ? "1" : "0", byDomain("plan_dft"), byDomain("execute_dft"),
                   function("destroy_plan")}) +
           ";");
  auto field = [&](PlanField which) { return form.values[static_cast<size_t>(which)]; };
  using enum PlanField;
  const std::string description =
      braced({"&hmpp_fftw", field(Domain), braced({field(Planes), field(Rows), field(Columns)}),
              field(Sign), field(KeepsInput), field(Input), field(Output)});
  out.line(begin + ";");
  out.line(call("hmpprt_transform", {run, "&(hmpprt_transform_call)" + description}).text + ";");
}

} // namespace hmppc::emit
