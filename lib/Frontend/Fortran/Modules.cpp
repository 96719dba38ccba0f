// flang cannot read gfortran's module files, so each gets a record beside it with the module's
// text.

#include "Modules.h"

#include "Analyse.h"
#include "Lines.h"
#include "hmppc/Frontend/Fortran.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

namespace hmppc::fortran {
namespace {

/// `rm *.mod` removes it too.
std::string recordPath(const std::string &folder, const std::string &module) {
  return folder + "/" + module + ".hmpp.mod";
}

/// It ties a record to one module file, so that a later build without hmppc voids the record.
/// Nothing if there is no such file.
std::optional<std::string> headingFor(const std::string &folder, const std::string &module) {
  const auto digest = llvm::sys::fs::md5_contents(folder + "/" + module + ".mod");
  if (!digest)
    return std::nullopt;
  return "! hmppc module record 1 " + digest->digest().str().str() + " ";
}

constexpr llvm::StringLiteral sourceMark = "! source ";

/// A module file stays the same when only a procedure's body changes, so the record is also tied
/// to the files that the text came from.
std::string linesNamingSources(llvm::ArrayRef<Line> lines) {
  std::set<std::string> files;
  for (const Line &line : lines)
    files.insert(*line.location.file);
  std::string text;
  for (const std::string &file : files) {
    llvm::SmallString<256> path;
    const auto digest = llvm::sys::fs::md5_contents(file);
    if (digest && !llvm::sys::fs::real_path(file, path) && !path.str().contains('\n'))
      text += (sourceMark + digest->digest() + " " + path + "\n").str();
  }
  return text;
}

/// Consumes those lines. A source that is gone, as an installed library's is, has not changed.
bool hasChangedSource(llvm::StringRef &text) {
  while (text.consume_front(sourceMark)) {
    const auto [line, rest] = text.split('\n');
    const auto [recorded, path] = line.split(' ');
    const auto digest = llvm::sys::fs::md5_contents(path);
    if (digest && digest->digest() != recorded)
      return true;
    text = rest;
  }
  return false;
}

std::optional<SourceText> readRecord(const std::string &module, const Environment &environment) {
  for (const std::string &folder : environment.moduleFolders) {
    const std::optional<std::string> heading = headingFor(folder, module);
    if (!heading)
      continue;
    const std::string path = recordPath(folder, module);
    const auto file = llvm::MemoryBuffer::getFile(path);
    llvm::StringRef text = file ? (*file)->getBuffer() : "";
    unsigned fixedColumns = 0;
    if (!text.consume_front(*heading) || text.consumeInteger(10, fixedColumns) ||
        !text.consume_front("\n") || hasChangedSource(text))
      return std::nullopt;
    return readSource(text, path, fixedColumns, {});
  }
  return std::nullopt;
}

void addWithUsedModules(const SourceText &source, const Environment &environment,
                        std::set<std::string> &known, std::deque<SourceText> &sources) {
  const Contents contents = contentsOf(source, environment);
  for (const ModuleLines &module : contents.modules)
    known.insert(module.name);
  for (const std::string &module : contents.usedModules)
    if (known.insert(module).second)
      if (const std::optional<SourceText> record = readRecord(module, environment))
        addWithUsedModules(*record, environment, known, sources);
  sources.push_back(source);
}

} // namespace

std::deque<SourceText> withUsedModules(const SourceText &source, const Environment &environment) {
  std::set<std::string> known;
  std::deque<SourceText> sources;
  addWithUsedModules(source, environment, known, sources);
  return sources;
}

std::map<std::string, std::string>
moduleRecords(const SourceText &source, const std::string &folder, const Environment &environment) {
  std::map<std::string, std::string> records;
  for (const ModuleLines &module : contentsOf(source, environment).modules) {
    const std::optional<std::string> heading = headingFor(folder, module.name);
    if (!heading)
      continue;
    const auto lines =
        llvm::ArrayRef(source.lines).slice(module.first, module.last + 1 - module.first);
    MarkedText text;
    for (const Line &line : lines)
      text.add(line.text, line.location);
    records[recordPath(folder, module.name)] = *heading + std::to_string(source.fixedColumns) +
                                               "\n" + linesNamingSources(lines) + text.text;
  }
  return records;
}

} // namespace hmppc::fortran
