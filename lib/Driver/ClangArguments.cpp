#include "ClangArguments.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace hmppc::driver {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

/// Options that change what a C program means, by their start. Those that only define macros
/// (`-O`, `-march`, `-fopenmp`...) reach Clang through the macros.
constexpr StringRef languageOptions[] = {"-fsigned-char",
                                         "-funsigned-char",
                                         "-fno-signed-char",
                                         "-fno-unsigned-char",
                                         "-fshort-enums",
                                         "-fno-short-enums",
                                         "-fshort-wchar",
                                         "-fpack-struct",
                                         "-fwrapv",
                                         "-fno-wrapv",
                                         "-fno-strict-overflow",
                                         "-fstrict-overflow",
                                         "-fchar8_t",
                                         "-fno-char8_t",
                                         "-fno-operator-names",
                                         "-fms-extensions",
                                         "-fgnu89-inline",
                                         "-fno-builtin",
                                         "-ffreestanding",
                                         "-fno-asm",
                                         "-trigraphs",
                                         "-m32",
                                         "-m64",
                                         "-mx32",
                                         "-mlong-double-",
                                         "-mms-bitfields",
                                         "-malign-double",
                                         "--target=",
                                         "-target",
                                         "-fsingle-precision-constant"};

/// What Clang defines and the user's compiler may not.
constexpr StringRef optionalMacros[] = {"__clang__",
                                        "__clang_major__",
                                        "__clang_minor__",
                                        "__clang_patchlevel__",
                                        "__clang_version__",
                                        "__llvm__",
                                        "__NO_INLINE__",
                                        "__PIC__",
                                        "__pic__",
                                        "__PIE__",
                                        "__pie__",
                                        "__GNUC_STDC_INLINE__",
                                        "__GNUC_GNU_INLINE__"};

std::string cxxStandardOf(long version) {
  constexpr std::pair<long, const char *> lastVersions[] = {
      {199711, "98"}, {201103, "11"}, {201402, "14"}, {201703, "17"}, {202002, "20"}};
  for (const auto &[last, year] : lastVersions)
    if (version <= last)
      return year;
  return "23";
}

std::string standardOf(const CompilerFacts &facts) {
  std::string family = facts.macros.contains("__STRICT_ANSI__") ? "-std=c" : "-std=gnu";
  if (facts.isCxx())
    return family + "++" + cxxStandardOf(facts.numberOf("__cplusplus"));
  long version = facts.numberOf("__STDC_VERSION__");
  if (version > 201710)
    return family + "23";
  if (version > 201112)
    return family + "17";
  if (version > 199901)
    return family + "11";
  return family + (version == 199901 ? "99" : "89");
}

/// Stand-ins for what the C library's headers use once they believe that GCC is reading them.
Words gccBuiltins(const CompilerFacts &facts) {
  Words words = {"-D__builtin_va_arg_pack()=0", "-D__builtin_va_arg_pack_len()=0"};
  if (facts.numberOf("__GNUC__") < (facts.isCxx() ? 13 : 7))
    return words;
  bool hasFloat128 = facts.macros.contains("__SIZEOF_FLOAT128__");
  return words + Words{"-D_Float32=float", "-D_Float64=double", "-D_Float32x=double",
                       "-D_Float64x=long double",
                       hasFloat128 ? "-D_Float128=__float128" : "-D_Float128=long double"};
}

/// A compiler's own headers are written in its builtins, so Clang must use its own. This gives a
/// folder with only those that Clang lacks, such as `quadmath.h`.
std::string headersThatClangLacks(const std::string &compilerFolder, Session &session) {
  std::string folder = session.system.temporary("include");
  session.system.makeFolder(folder);
  std::error_code error;
  for (fs::directory_iterator entry(absolutePath(compilerFolder), error), end;
       !error && entry != end; entry.increment(error)) {
    StringRef name = llvm::sys::path::filename(entry->path());
    if (!fs::exists(HMPPC_CLANG_RESOURCES "/include/" + name))
      error = fs::create_link(entry->path(), folder + "/" + name);
    if (error)
      break;
  }
  if (error)
    session.diagnostics.error({}, "cannot use '" + compilerFolder + "': " + error.message());
  return folder;
}

} // namespace

Words clangArguments(const CompilerFacts &facts, Session &session) {
  Words words = {"-w", "-resource-dir",  HMPPC_CLANG_RESOURCES, "-nostdlibinc", "-nostdinc++",
                 "-x", facts.language(), standardOf(facts)};
  words += session.line.wordsWhere([](const Argument &each) {
    return each.role == Role::Other && llvm::any_of(languageOptions, [&](StringRef start) {
             return each.first().starts_with(start);
           });
  });

  for (StringRef macro : optionalMacros)
    words.push_back(("-U" + macro).str());
  for (const auto &[name, value] : facts.macros)
    words.push_back((llvm::Twine("-D") + name + "=" + value).str());
  if (!facts.isClang())
    words += gccBuiltins(facts);

  for (const std::string &folder : facts.includeFolders) {
    bool isCompilersOwn = fs::exists(folder + "/stddef.h") && !fs::exists(folder + "/stdio.h");
    words += {"-idirafter", isCompilersOwn ? headersThatClangLacks(folder, session) : folder};
  }
  return words + Words{"-D__HMPP", "-isystem", session.runtimeHeaders()} +
         session.line.wordsOf({Role::Preprocessor});
}

} // namespace hmppc::driver
