#include "Export.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace hmppc::driver {
namespace {

namespace fs = llvm::sys::fs;

std::string buildScript(const Recipe &recipe) {
  std::string script;
  llvm::raw_string_ostream out(script);
  out << "#!/bin/sh\n"
      << "# Builds " << recipe.object << " in this folder. Link it with @link.flags.\n"
      << "set -e\n"
      << "cd \"$(dirname \"$0\")\"\n"
      << "here=$PWD\n"
      << "(cd " << quoteForShell({absolutePath(".")}) << " && " << quoteForShell(recipe.hostCommand)
      << " -isystem \"$here\" -c \"$here\"/" << recipe.hostSource << " -o \"$here\"/"
      << recipe.hostObject << ")\n";
  for (const Words &command : recipe.commands)
    out << quoteForShell(command) << '\n';
  out << quoteForShell(Words{"rm"} + recipe.parts) << '\n';
  return script;
}

bool copyRuntimeHeaders(const std::string &folder, Session &session) {
  std::string headers = session.runtimeHeaders() + "/hmpp";
  std::error_code error;
  for (fs::directory_iterator entry(headers, error), end; !error && entry != end;
       entry.increment(error)) {
    llvm::StringRef name = llvm::sys::path::filename(entry->path());
    if (!session.system.copy(entry->path(), (folder + "/hmpp/" + name).str()))
      return false;
  }
  if (error)
    session.diagnostics.error({}, "cannot read '" + headers + "': " + error.message());
  return !error;
}

} // namespace

bool writeSources(const Recipe &recipe, const std::string &folder, Session &session) {
  return session.system.makeFolder(folder + "/hmpp") && copyRuntimeHeaders(folder, session) &&
         llvm::all_of(recipe.files, [&](const auto &file) {
           return session.system.write(folder + "/" + file.first, file.second);
         });
}

bool exportSources(const Translation &translation, Session &session) {
  const std::string &folder = session.options.emitFolder;
  const std::string &stem = translation.unit.stem;
  Recipe recipe = recipeFor(translation, {}, session);
  std::string script = folder + "/" + stem + ".build.sh";
  // The generated names that a user's own file is likely to have. The script marks them as ours.
  for (Target dialect : {Target::Cuda, Target::OpenCl, Target::Hip}) {
    const std::string name = translation.unit.kernelFile(dialect);
    const std::string kernels = folder + "/" + name;
    if (!recipe.files.contains(name) || !fs::exists(kernels) || fs::exists(script))
      continue;
    session.diagnostics.error({}, "--emit would overwrite '" + kernels +
                                      "', which hmppc did not write; name another folder");
    return false;
  }
  return session.system.makeFolder(folder) && session.system.write(script, buildScript(recipe)) &&
         session.system.write(folder + "/link.flags",
                              quoteForResponseFile(runtimeLinkFlags(session))) &&
         writeSources(recipe, folder, session);
}

} // namespace hmppc::driver
