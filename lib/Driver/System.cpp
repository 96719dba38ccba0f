#include "System.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace hmppc::driver {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

bool isPlain(char c) {
  return llvm::isAlnum(c) || StringRef("+,-./:=@_").contains(c);
}

std::optional<StringRef> redirection(const std::string &path) {
  return path.empty() ? std::nullopt : std::optional<StringRef>(path);
}

} // namespace

System::System(std::string workspace, bool verbose, Diagnostics &diagnostics)
    : workspace(std::move(workspace)), verbose(verbose), diagnostics(diagnostics) {}

int System::run(const Command &command) {
  return execute(command, "", "");
}

Captured System::capture(const Words &words, const std::string &folder) {
  std::string output = temporary("output");
  std::string errors = temporary("errors");
  Captured captured = {.status = execute({.words = words, .folder = folder}, output, errors)};
  if (fs::exists(errors)) {
    captured.output = read(output).value_or("");
    captured.errors = read(errors).value_or("");
  }
  return captured;
}

int System::execute(const Command &command, const std::string &output, const std::string &errors) {
  Words words = command.words;
  if (verbose)
    llvm::errs() << "hmppc: " + quoteForShell(words) + "\n";
  llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(words.front());
  if (!found || !fs::can_execute(*found)) {
    diagnostics.error({}, "cannot find the program '" + words.front() + "'");
    return 1;
  }
  std::string program = absolutePath(*found);
  // A compiler finds its own parts from this word, which must hold in the other folder too.
  if (!command.folder.empty())
    words.front() = program;

  std::vector<StringRef> arguments(words.begin(), words.end());
  std::string responseFile;
  if (!llvm::sys::commandLineFitsWithinSystemLimits(program, arguments)) {
    responseFile = "@" + temporary("arguments");
    if (!write(responseFile.substr(1), quoteForResponseFile({words.begin() + 1, words.end()})))
      return 1;
    arguments = {words.front(), responseFile};
  }

  std::string home = absolutePath(".");
  bool moves = !command.folder.empty();
  if (moves && !check(fs::set_current_path(command.folder), "enter", command.folder))
    return 1;
  llvm::outs().flush();
  std::string failure;
  int status = llvm::sys::ExecuteAndWait(
      program, arguments, std::nullopt,
      {redirection(command.input), redirection(output), redirection(errors)}, 0, 0, &failure);
  if (moves && !check(fs::set_current_path(home), "enter", home))
    return 1;
  if (status >= 0)
    return status;
  diagnostics.error({}, "'" + command.words.front() + "' failed: " + failure);
  return 1;
}

std::string System::temporary(StringRef name) {
  return (workspace + "/" + llvm::Twine(temporaryCount++) + "-" + name).str();
}

bool System::check(std::error_code error, StringRef action, StringRef path) {
  if (error)
    diagnostics.error({}, "cannot " + action + " '" + path + "': " + error.message());
  return !error;
}

bool System::makeFolder(const std::string &path) {
  return check(fs::create_directories(path, true, fs::all_all), "make the folder", path);
}

std::optional<std::string> System::read(const std::string &path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!check(buffer.getError(), "read", path))
    return std::nullopt;
  return (*buffer)->getBuffer().str();
}

bool System::write(const std::string &path, StringRef contents) {
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &out) {
    out << contents;
    return llvm::Error::success();
  });
  return check(llvm::errorToErrorCode(std::move(error)), "write", path);
}

bool System::copy(const std::string &from, const std::string &to) {
  std::optional<std::string> contents = read(from);
  if (!contents)
    return false;
  // A device or a pipe is written to, never replaced.
  if (isSpecialFile(to))
    return check(fs::copy_file(from, to), "write", to);
  return write(to, *contents);
}

std::string quoteForShell(const Words &words) {
  Words quoted;
  for (StringRef word : words) {
    if (!word.empty() && llvm::all_of(word, isPlain))
      quoted.push_back(word.str());
    else
      quoted.push_back("'" + llvm::join(llvm::to_vector(llvm::split(word, '\'')), "'\\''") + "'");
  }
  return llvm::join(quoted, " ");
}

std::string quoteForResponseFile(const Words &words) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const std::string &word : words) {
    llvm::sys::printArg(out, word, word.empty() || !llvm::all_of(word, isPlain));
    out << '\n';
  }
  return text;
}

bool isSpecialFile(const std::string &path) {
  bool result = false;
  return !fs::is_other(path, result) && result;
}

std::string absolutePath(StringRef path) {
  llvm::SmallString<128> absolute = path;
  if (fs::make_absolute(absolute))
    return path.str();
  llvm::sys::path::remove_dots(absolute);
  return absolute.str().str();
}

} // namespace hmppc::driver
