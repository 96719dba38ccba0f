#include "FortranInputs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace hmppc::driver {
namespace {

using llvm::StringRef;

constexpr unsigned usualFixedColumns = 72;
constexpr unsigned unlimitedColumns = 1 << 20;

/// The last of these options that is given, by its start.
StringRef lastOf(const CompilerLine &line, std::initializer_list<StringRef> starts) {
  for (const Argument &argument : llvm::reverse(line.arguments))
    if (llvm::any_of(starts, [&](StringRef start) { return argument.first().starts_with(start); }))
      return argument.first();
  return "";
}

/// The values of an option that takes a folder, joined or apart.
Words foldersOf(const CompilerLine &line, StringRef option) {
  Words folders;
  for (const Argument &argument : line.arguments)
    if (argument.role != Role::Input && argument.first().starts_with(option))
      folders.push_back(argument.words.size() > 1 ? argument.words[1]
                                                  : argument.first().substr(option.size()));
  return folders;
}

std::string folderOf(const std::string &path) {
  const StringRef folder = llvm::sys::path::parent_path(path);
  return folder.empty() ? "." : folder.str();
}

std::string moduleFolder(const CompilerLine &line) {
  const Words given = foldersOf(line, "-J");
  return given.empty() ? "." : given.back();
}

unsigned fixedColumnsOf(const Argument &input, const CompilerLine &line) {
  const StringRef form = lastOf(line, {"-ffixed-form", "-ffree-form"});
  const std::string extension = llvm::sys::path::extension(input.first()).lower();
  const bool isFixed = form.empty()
                           ? input.forcedLanguage.starts_with("f77") ||
                                 llvm::is_contained({".f", ".for", ".ftn", ".fpp"}, extension)
                           : form == "-ffixed-form";
  if (!isFixed)
    return 0;
  StringRef length = lastOf(line, {"-ffixed-line-length-"});
  unsigned columns = usualFixedColumns;
  if (length.consume_front("-ffixed-line-length-") &&
      (length.getAsInteger(10, columns) || columns == 0))
    return unlimitedColumns;
  return columns;
}

bool isPreprocessed(const Argument &input, const CompilerLine &line) {
  const StringRef given = lastOf(line, {"-cpp", "-nocpp"});
  const StringRef extension = llvm::sys::path::extension(input.first());
  if (!given.empty() || !input.forcedLanguage.empty())
    return given.empty() ? input.forcedLanguage.ends_with("-cpp-input") : given == "-cpp";
  return extension == ".fpp" || extension.starts_with(".F");
}

fortran::Dialect dialectOf(const CompilerLine &line) {
  const bool hasLongReals = line.has("-fdefault-real-8");
  return {.hasOpenMp = lastOf(line, {"-fopenmp", "-fno-openmp"}) == "-fopenmp",
          .integerBytes = line.has("-fdefault-integer-8") ? 8 : 4,
          .realBytes = hasLongReals ? 8 : 4,
          .doubleBytes = hasLongReals && !line.has("-fdefault-double-8") ? 16 : 8,
          .savesLocals = lastOf(line, {"-fautomatic", "-fno-automatic"}) == "-fno-automatic",
          .addsUnderscore = !line.has("-fno-underscoring")};
}

/// A wrapper such as `mpif90` adds folders of its own, where `mpif.h` lies.
Words wrappersFolders(Session &session) {
  const std::string empty = session.system.temporary("empty.F90");
  if (!session.system.write(empty, ""))
    return {};
  return includeFoldersIn(
      session.system.capture({session.options.compiler, "-E", "-v", empty}).errors);
}

} // namespace

std::optional<FortranInput> readFortran(const Argument &input, const std::string &path,
                                        Session &session) {
  const CompilerLine &line = session.line;
  if (!llvm::sys::fs::is_regular_file(path))
    return std::nullopt;
  std::optional<std::string> text;
  if (isPreprocessed(input, line)) {
    Words words =
        Words{session.options.compiler} + session.compileFlags() + Words{"-w", "-E", "-dD"};
    if (!input.forcedLanguage.empty())
      words += {"-x", input.forcedLanguage};
    if (Captured result = session.system.capture(words + Words{path}); result.status == 0)
      text = std::move(result.output);
  } else {
    text = session.system.read(path);
  }
  if (!text)
    return std::nullopt;

  FortranInput result;
  const Words given = Words{folderOf(path)} + foldersOf(line, "-I");
  result.environment = {.dialect = dialectOf(line),
                        .moduleFolders = Words{"."} + given + Words{moduleFolder(line)},
                        .scratchFolder = session.system.temporary("flang")};
  if (!session.system.makeFolder(result.environment.scratchFolder))
    return std::nullopt;
  Words includeFolders = given + foldersOf(line, "-J");
  if (StringRef(*text).contains_insensitive("include"))
    includeFolders += wrappersFolders(session);
  result.text = fortran::readSource(*text, path, fixedColumnsOf(input, line), includeFolders);
  return result;
}

bool checkFortranOptions(const std::string &path, Session &session) {
  const StringRef option =
      lastOf(session.line, {"-freal-", "-finteger-4-", "-fdefault-real-1", "-fpack-derived",
                            "-finit-", "-fno-align-commons", "-ff2c", "-fsecond-underscore",
                            "-fd-lines-as-code", "-fno-sign-zero", "-fwrapv"});
  if (!option.empty())
    session.diagnostics.error({},
                              "'" + path + "' has directives, which do not work under " + option);
  return option.empty();
}

Words fortranHostCommand(const std::string &path, const fortran::SourceText &text,
                         Session &session) {
  Words words = Words{session.options.compiler, "-I" + folderOf(path)} + session.compileFlags();
  std::erase(words, "-cpp");
  // Under this option, gfortran takes a file's second line for a line marker too.
  std::erase(words, "-fpreprocessed");
  // What we add is Fortran 2018.
  if (session.line.hasPrefix("-std=f"))
    words += {"-std=gnu"};
  return words + Words{"-fno-lto", text.fixedColumns > 0 ? "-ffixed-form" : "-ffree-form"};
}

bool recordModules(const FortranInput &input, Session &session) {
  for (const auto &[path, text] :
       fortran::moduleRecords(input.text, moduleFolder(session.line), input.environment)) {
    if (llvm::sys::fs::exists(path) && session.system.read(path) == text)
      continue;
    // Codelets hold copies of the module's procedures. The compiler leaves a module file alone
    // when only their bodies change, and `make` would then rebuild nothing.
    const std::string module = StringRef(path).rsplit(".hmpp.mod").first.str() + ".mod";
    if (!session.system.write(path, text) || !session.system.copy(module, module))
      return false;
  }
  return true;
}

} // namespace hmppc::driver
