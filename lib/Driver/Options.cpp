#include "Options.h"

#include "CompilerLine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

namespace hmppc::driver {
namespace {

using llvm::Error;
using llvm::StringRef;

Words listIn(StringRef value) {
  Words items;
  for (StringRef item : llvm::split(value, ','))
    if (!item.empty())
      items.push_back(item.str());
  return items;
}

Error unknownValue(StringRef kind, StringRef value, StringRef choices) {
  return llvm::createStringError("unknown " + kind + " '" + value + "'; expected " + choices);
}

template <bool Options::*flag> Error setFlag(Options &options, StringRef /*value*/) {
  options.*flag = true;
  return Error::success();
}

Error setTargets(Options &options, StringRef value) {
  options.targets.clear();
  for (StringRef name : llvm::split(value, ',')) {
    std::optional<Target> target = targetNamed(name);
    if (!target)
      return unknownValue("target", name, "cuda, opencl, hip, cpu or emulator");
    options.targets.push_back(*target);
  }
  return Error::success();
}

Error setArchitectures(Options &options, StringRef value) {
  options.gpuArchitectures = listIn(value);
  for (StringRef name : options.gpuArchitectures)
    if (!llvm::Regex("^((sm|compute)_[0-9]+[a-z]?|gfx[0-9a-f]{3,4})$").match(name))
      return unknownValue("GPU architecture", name, "a name such as sm_90, compute_80 or gfx90a");
  return Error::success();
}

Error setFloatingPoint(Options &options, StringRef value) {
  if (value == "strict")
    options.floatingPoint = FloatingPoint::Strict;
  else if (value == "default")
    options.floatingPoint = FloatingPoint::Default;
  else if (value == "fast")
    options.floatingPoint = FloatingPoint::Fast;
  else
    return unknownValue("floating-point mode", value, "strict, default or fast");
  return Error::success();
}

Error setDefaultIo(Options &options, StringRef value) {
  if (value != "in" && value != "auto")
    return unknownValue("default direction", value, "in or auto");
  options.defaults.arraysAreInputs = value == "in";
  return Error::success();
}

Error addDumps(Options &options, StringRef value) {
  for (const std::string &pass : listIn(value)) {
    if (!llvm::is_contained(passNames(), StringRef(pass)))
      return unknownValue("pass", pass, "one of " + llvm::join(passNames(), ", "));
    options.pipeline.dumpAfter.push_back(pass);
  }
  return Error::success();
}

template <std::string Options::*path> Error setPath(Options &options, StringRef value) {
  options.*path = value;
  return Error::success();
}

Error addNvccOptions(Options &options, StringRef value) {
  options.nvccOptions += listIn(value);
  return Error::success();
}

Error addNativeHeader(Options &options, StringRef value) {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::real_path(value, path))
    return llvm::createStringError("cannot read '" + value + "': " + error.message());
  if (path.find_first_of("\"\r\n") != StringRef::npos)
    return llvm::createStringError("'#include' cannot name '" + path + "'; rename it");
  options.nativeHeaders.push_back(path.str().str());
  return Error::success();
}

Error turnOffPlanner(Options &options, StringRef /*value*/) {
  options.pipeline.automatic = false;
  return Error::success();
}

Error printSchedule(Options &options, StringRef /*value*/) {
  options.pipeline.printSchedule = true;
  return Error::success();
}

Error buildCandidates(Options &options, StringRef /*value*/) {
  options.pipeline.buildsCandidates = true;
  return Error::success();
}

struct OptionSpec {
  StringRef name;
  StringRef valueName; ///< Empty if it takes no value.
  StringRef help;
  Error (*apply)(Options &, StringRef value);
};

constexpr OptionSpec optionSpecs[] = {
    {"--target", "LIST", "Override target=: cuda, opencl, hip, cpu or emulator", setTargets},
    {"--gpu-arch", "LIST", "Cards to build for, as in sm_90,gfx90a (default: the local card)",
     setArchitectures},
    {"--emit", "DIR", "Keep the generated sources, with a script that builds them",
     setPath<&Options::emitFolder>},
    {"--explain", "", "Say what was done with each loop, and why", setFlag<&Options::explain>},
    {"--suggest", "", "Build nothing, but say which directives to add",
     setFlag<&Options::suggests>},
    {"--apply", "", "With --suggest: write them into the files",
     setFlag<&Options::appliesSuggestions>},
    {"--report", "FILE", "Write a page that shows each kernel beside its source",
     setPath<&Options::reportFile>},
    {"--profile", "FILE", "With --report: add the times of this HMPP_PROFILE",
     setPath<&Options::profileFile>},
    {"--tune", "", "Build variants for HMPP_TUNE=FILE to time", buildCandidates},
    {"--schedule", "FILE", "Build with the variants that won", setPath<&Options::scheduleFile>},
    {"--no-auto", "", "Do only what the directives ask", turnOffPlanner},
    {"--fp", "MODE", "Floating point: strict, default or fast", setFloatingPoint},
    {"--default-io", "IO", "For arrays with no io=: in, or auto (what the body does)",
     setDefaultIo},
    {"--codelet-required", "", "Fail if a codelet has to stay on the host",
     setFlag<&Options::codeletsAreRequired>},
    {"--codelet-off", "", "Leave every codelet on the host", setFlag<&Options::codeletsAreOff>},
    {"--nvcc-options", "LIST", "Pass these options to nvcc", addNvccOptions},
    {"--native", "FILE", "Take the device functions of 'native' from this header", addNativeHeader},
    {"--dump-after", "PASS", "Print each codelet after this pass", addDumps},
    {"--print-schedule", "", "Print each codelet's schedule", printSchedule},
    {"--color", "", "Colour messages even in a pipe", setFlag<&Options::color>},
    {"--verbose", "", "Print the commands that are run", setFlag<&Options::verbose>},
    {"--help", "", "Print this text", setFlag<&Options::showHelp>},
    {"--version", "", "Print the version", setFlag<&Options::showVersion>},
};

constexpr StringRef launchers[] = {"ccache", "sccache", "distcc", "icecc"};

/// Applies the option that `rest` starts with, if it is ours, and steps over it.
llvm::Expected<bool> takeOption(Options &options, llvm::ArrayRef<std::string> &rest) {
  StringRef word = rest.front();
  StringRef name = word.split('=').first;
  StringRef value = word.split('=').second;
  const auto *spec = llvm::find_if(optionSpecs, [&](auto &spec) { return spec.name == name; });
  if (spec == std::end(optionSpecs))
    return false;

  rest = rest.drop_front();
  if (spec->valueName.empty() && word != name)
    return llvm::createStringError("'" + name + "' takes no value");
  if (!spec->valueName.empty() && word == name && !rest.empty())
    value = rest.consume_front();
  if (!spec->valueName.empty() && value.empty())
    return llvm::createStringError("'" + name + "' needs a value: " + name + "=" + spec->valueName);
  if (Error error = spec->apply(options, value))
    return error;
  return true;
}

/// Applies an option of the vendor's driver.
bool takeOldOption(Options &options, StringRef word) {
  if (word == "-k" || word == "--keep") {
    if (options.emitFolder.empty())
      options.emitFolder = "hmpp-generated";
    return true;
  }
  if (word == "-d" || word == "-d2" || word == "--debug") {
    options.verbose = true;
    return true;
  }
  return word == "-c" || word == "-e" || word == "-f" || word == "--force";
}

bool namesProgram(StringRef word) {
  return !word.starts_with("-") && !looksLikeInput(word);
}

/// Reads `[options] [launcher] compiler arguments`. Nothing if no compiler follows the options.
llvm::Expected<std::optional<Options>> parseWithCompiler(llvm::ArrayRef<std::string> rest) {
  Options options;
  while (!rest.empty() && !namesProgram(rest.front())) {
    if (takeOldOption(options, rest.front())) {
      rest = rest.drop_front();
      continue;
    }
    llvm::Expected<bool> wasTaken = takeOption(options, rest);
    if (!wasTaken)
      return wasTaken.takeError();
    if (*wasTaken)
      continue;
    if (StringRef(rest.front()).starts_with("--") && !isCompilerOption(rest.front()))
      return llvm::createStringError("unknown option '" + rest.front() + "'; see 'hmppc --help'");
    return std::nullopt;
  }
  if (rest.empty())
    return std::nullopt;
  while (rest.size() > 1 && llvm::is_contained(launchers, llvm::sys::path::filename(rest.front())))
    options.launcher.push_back(rest.consume_front());
  options.compiler = rest.consume_front();
  options.compilerArguments = rest;
  return options;
}

/// With no compiler named, our options may stand anywhere among those of `cc`.
llvm::Expected<Options> parseWithoutCompiler(llvm::ArrayRef<std::string> rest) {
  Options options;
  while (!rest.empty()) {
    llvm::Expected<bool> wasTaken = takeOption(options, rest);
    if (!wasTaken)
      return wasTaken.takeError();
    if (!*wasTaken)
      options.compilerArguments.push_back(rest.consume_front());
  }
  for (const std::string &input :
       parseCompilerLine(options.compilerArguments).wordsOf({Role::Input}))
    if (namesProgram(input) && !llvm::sys::fs::exists(input) && !StringRef(input).contains('/') &&
        llvm::sys::findProgramByName(input))
      return llvm::createStringError("'" + options.compilerArguments.front() +
                                     "' is not an option of hmppc; put the compiler's options "
                                     "after '" +
                                     input + "'");
  return options;
}

llvm::Expected<Words> expandResponseFiles(const Words &arguments) {
  llvm::BumpPtrAllocator allocator;
  llvm::SmallVector<const char *> expanded;
  for (const std::string &argument : arguments)
    expanded.push_back(argument.c_str());
  llvm::cl::ExpansionContext context(allocator, llvm::cl::TokenizeGNUCommandLine);
  if (Error error = context.expandResponseFiles(expanded))
    return error;
  return Words(expanded.begin(), expanded.end());
}

llvm::Expected<Options> combine(llvm::Expected<Options> options) {
  if (!options)
    return options;
  // Advice rests on what the planner would do for a GPU.
  if (options->suggests) {
    options->targets = {Target::Cuda};
    options->pipeline = {};
    options->codeletsAreOff = options->codeletsAreRequired = false;
  }
  if (options->appliesSuggestions && !options->suggests)
    return llvm::createStringError("'--apply' needs '--suggest'");
  if (!options->profileFile.empty() && options->reportFile.empty())
    return llvm::createStringError("'--profile' needs '--report=FILE'");
  if (options->pipeline.buildsCandidates && !options->scheduleFile.empty())
    return llvm::createStringError("'--tune' starts from the planner's choices, so it takes no "
                                   "'--schedule'");
  return options;
}

} // namespace

llvm::Expected<Options> parseOptions(const Words &arguments) {
  llvm::Expected<Words> words = expandResponseFiles(arguments);
  if (!words)
    return words.takeError();
  llvm::Expected<std::optional<Options>> options = parseWithCompiler(*words);
  if (!options)
    return options.takeError();
  if (*options)
    return combine(std::move(**options));
  return combine(parseWithoutCompiler(*words));
}

void printHelp(llvm::raw_ostream &out) {
  out << "Compiles C, C++ and Fortran with HMPP directives for GPUs and multicore CPUs.\n\n"
         "Usage: hmppc [options] COMPILER [its arguments]\n"
         "       hmppc [options] [arguments of cc]\n\n"
         "Options:\n";
  for (const OptionSpec &spec : optionSpecs) {
    std::string form = (spec.name + (spec.valueName.empty() ? "" : "=") + spec.valueName).str();
    out << llvm::formatv("  {0,-22}{1}\n", form, spec.help);
  }
  out << "\nA LIST has commas between its items.\n"
      << "Passes: " << llvm::join(passNames(), ", ") << ".\n"
      << "'man hmppc' lists the variables that built programs read, such as HMPP_CHECK.\n";
}

void printVersion(llvm::raw_ostream &out) {
  out << "hmppc " HMPPC_VERSION " (Clang " LLVM_VERSION_STRING ")\n";
}

} // namespace hmppc::driver
