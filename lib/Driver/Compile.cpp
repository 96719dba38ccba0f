#include "Compile.h"

#include "Export.h"
#include "Recipe.h"
#include "Spills.h"
#include "Targets.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

namespace hmppc::driver {
namespace {

namespace path = llvm::sys::path;

std::string withExtension(llvm::StringRef file, llvm::StringRef extension) {
  llvm::SmallString<128> result = file;
  path::replace_extension(result, extension);
  return result.str().str();
}

/// The folder for generated files. It lies as deep as the source does, so that
/// `#include "../x.h"` can never find a stranger's file near the workspace.
std::string buildFolderFor(const std::string &source, System &system) {
  std::string folder = system.temporary("build");
  std::string absolute = absolutePath(source);
  for (auto depth = llvm::count(absolute, '/'); depth > 0; --depth)
    folder += "/_";
  return folder;
}

/// Keeps coverage notes, split debug information and the like out of the workspace.
Words auxiliaryNameFlags(const std::string &finalOutput, const CompilerFacts *facts,
                         Session &session) {
  const bool isTooOld = facts && (facts->isClang() || facts->numberOf("__GNUC__") < 11);
  if (isTooOld || session.line.hasPrefix("-dump") || isSpecialFile(finalOutput))
    return {};
  return {"-dumpdir", "./", "-dumpbase", withExtension(finalOutput, ".c"), "-dumpbase-ext", ".c"};
}

bool runInFolder(const std::vector<Words> &commands, const std::string &folder,
                 Translation &translation, Session &session) {
  const emit::Unit &unit = translation.unit;
  for (const Words &words : commands) {
    const bool buildsKernels = words.front() == "nvcc" && llvm::is_contained(words, "-fatbin");
    const int status = buildsKernels ? runNvcc(words, folder, translation, session)
                                     : session.system.run({.words = words, .folder = folder});
    if (status == 0)
      continue;
    session.diagnostics.error({}, path::filename(words.front()) +
                                      " failed on the code generated for '" + unit.sourceName +
                                      "'");
    if (buildsKernels && !emit::hostSourceEnding(unit).empty())
      session.diagnostics.note(
          {}, "the device functions of 'native' come from the headers that --native=FILE names");
    if (session.options.emitFolder.empty())
      session.diagnostics.note({}, "--emit=DIR keeps that code");
    return false;
  }
  return true;
}

/// The file that `flags` have the compiler write dependencies to; empty if there is none.
std::string dependencyFileIn(const Words &flags) {
  std::string file;
  bool followsOption = false;
  for (llvm::StringRef word : flags) {
    if (followsOption || word.consume_front("-MF"))
      file = word;
    else if (word.consume_front("-Wp,-MD,") || word.consume_front("-Wp,-MMD,"))
      file = word.split(',').first;
    followsOption = word.empty();
  }
  return file;
}

std::string quoteForMake(llvm::StringRef file) {
  std::string quoted;
  for (char c : file) {
    if (c == ' ' || c == '#' || c == '$')
      quoted += c == '$' ? '$' : '\\';
    quoted += c;
  }
  return quoted;
}

/// The compiler's rule lacks the files that only hmppc and nvcc read.
bool addOwnPrerequisites(const std::string &file, Session &session) {
  Words inputs = session.options.nativeHeaders;
  if (!session.options.scheduleFile.empty())
    inputs.push_back(session.options.scheduleFile);
  if (inputs.empty() || file.empty() || file == "-" || isSpecialFile(file))
    return true;
  std::optional<std::string> rules = session.system.read(file);
  if (!rules)
    return false;
  size_t end = rules->find('\n');
  while (end != std::string::npos && end > 0 && (*rules)[end - 1] == '\\')
    end = rules->find('\n', end + 1);
  std::string prerequisites;
  for (const std::string &input : inputs) {
    prerequisites += " \\\n " + quoteForMake(input);
    if (session.line.has("-MP"))
      *rules += quoteForMake(input) + ":\n";
  }
  rules->insert(std::min(end, rules->size()), prerequisites);
  return session.system.write(file, *rules);
}

} // namespace

std::optional<std::string> compile(Translation &translation, const std::string &finalOutput,
                                   Session &session) {
  const std::string &source = translation.unit.sourceName;
  const std::string &emitFolder = session.options.emitFolder;
  Stage stage = session.line.stage;
  if (!emitFolder.empty() && !exportSources(translation, session))
    return std::nullopt;
  if (stage >= Stage::Object)
    dropUnbuildableTargets(translation.unit, session);
  if (session.diagnostics.hasErrors())
    return std::nullopt;

  // No temporary name gets into the object; a debugger finds the sources where they are kept.
  std::string folder = buildFolderFor(source, session.system);
  Words debugFlags = {"-ffile-prefix-map=" + folder + "=" +
                      (emitFolder.empty() ? "." : absolutePath(emitFolder))};
  Recipe recipe = recipeFor(translation, debugFlags, session);
  if (!writeSources(recipe, folder, session))
    return std::nullopt;

  std::string hostOutput = folder + "/" + recipe.hostObject;
  Words host = recipe.hostCommand + debugFlags +
               auxiliaryNameFlags(finalOutput, translation.facts, session) +
               Words{folder + "/" + recipe.hostSource};
  if (stage == Stage::CheckSyntax)
    host += {"-fsyntax-only"};
  else
    host += {stage == Stage::Assembly ? "-S" : "-c", "-o", hostOutput};
  if (session.system.run({.words = host}) != 0)
    return std::nullopt;

  if (stage == Stage::CheckSyntax)
    return "";
  if (stage == Stage::Assembly) {
    if (!translation.unit.codelets.empty())
      session.diagnostics.remark({}, "-S gives only the host's part of '" + source +
                                         "'; --emit=DIR keeps the code of its codelets");
    return hostOutput;
  }
  if (!runInFolder(recipe.commands, folder, translation, session) ||
      session.diagnostics.hasErrors())
    return std::nullopt;
  return folder + "/" + recipe.object;
}

bool writeDependencies(const Source &source, Session &session) {
  const CompilerLine &line = session.line;
  Words flags = line.wordsOf({Role::Dependency});
  if (flags.empty())
    return true;
  // The compiler reads the user's own file for this, so that no generated file is named. With -E it
  // would take other defaults than with -c.
  if (line.has("-MD") || line.has("-MMD")) {
    std::string target = line.output.value_or(defaultOutput(source.path, ".o"));
    if (!line.hasPrefix("-MF"))
      flags += {"-MF", withExtension(target, ".d")};
    // gfortran names the default object by itself.
    if (!line.hasPrefix("-MT") && !line.hasPrefix("-MQ") && (line.output || !source.fortran))
      flags += {"-MQ", target};
  }
  Captured result = session.system.capture(
      Words{session.options.compiler} + session.compileFlags() + flags +
      Words{"-w", source.fortran ? "-fsyntax-only" : "-E"} + source.asInput());
  if (result.status != 0)
    llvm::errs() << result.errors;
  return result.status == 0 && addOwnPrerequisites(dependencyFileIn(flags), session);
}

std::string defaultOutput(const std::string &sourcePath, llvm::StringRef extension) {
  return withExtension(path::filename(sourcePath), extension);
}

} // namespace hmppc::driver
