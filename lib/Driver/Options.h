#pragma once

#include "Words.h"
#include "hmppc/Driver/Pipeline.h"
#include "hmppc/Frontend/TranslationUnit.h"

#include <llvm/Support/Error.h>

namespace hmppc::driver {

enum class FloatingPoint { Strict, Default, Fast };

/// hmppc's command line.
struct Options {
  std::vector<Target> targets; ///< Empty unless `--target` overrides the source.
  Words gpuArchitectures;
  Words nvccOptions;
  Words nativeHeaders; ///< Absolute paths.
  std::string emitFolder;
  std::string scheduleFile;
  std::string reportFile;
  std::string profileFile;
  FloatingPoint floatingPoint = FloatingPoint::Default;
  frontend::Defaults defaults;
  PipelineOptions pipeline;
  bool explain = false;
  bool suggests = false;
  bool appliesSuggestions = false;
  bool codeletsAreRequired = false;
  bool codeletsAreOff = false;
  bool color = false;
  bool verbose = false;
  bool showHelp = false;
  bool showVersion = false;

  Words launcher; ///< `ccache` and the like.
  std::string compiler = "cc";
  Words compilerArguments; ///< With response files expanded.
};

llvm::Expected<Options> parseOptions(const Words &arguments);

void printHelp(llvm::raw_ostream &out);
void printVersion(llvm::raw_ostream &out);

} // namespace hmppc::driver
