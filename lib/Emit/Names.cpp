#include "Names.h"

#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <llvm/Support/raw_ostream.h>

#include <set>

namespace hmppc::emit {
namespace {

constexpr llvm::StringLiteral reservedWords =
    // Keywords of some version of C or C++, which the user's version may leave free.
    "alignas alignof and and_eq asm auto bitand bitor bool catch char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const_cast consteval constexpr constinit decltype "
    "delete dynamic_cast explicit export false friend inline main mutable namespace new noexcept "
    "not not_eq nullptr operator or or_eq private protected public reinterpret_cast requires "
    "restrict static_assert static_cast template this thread_local throw true try typeid typename "
    "typeof typeof_unqual using virtual wchar_t xor xor_eq "
    // Keywords of all versions, which a pass may choose for a name.
    "break case char const continue default do double else enum extern float for goto if int long "
    "register return short signed sizeof static struct switch typedef union unsigned void volatile "
    "while "
    // CUDA's built-in variables.
    "blockDim blockIdx gridDim threadIdx warpSize "
    // Its vector types.
    "char2 char4 double2 float2 float4 int2 int4 long2 short2 short4 uchar2 uchar4 uint2 uint4 "
    "ulong2 ushort2 ushort4 "
    // Macros of the compilers, and of the headers that nvcc includes unasked.
    "alloca assert assert_perror be16toh be32toh be64toh errno htobe16 htobe32 htobe64 htole16 "
    "htole32 htole64 i386 isascii issubnormal le16toh le32toh le64toh linux math_errhandling "
    "offsetof stderr stdin stdout strdupa strndupa toascii unix L_ctermid L_cuserid L_tmpnam "
    "P_tmpdir BUFSIZ CUDARTAPI EOF INFINITY MAXFLOAT NAN NFDBITS NULL NZERO SNAN SNANF SNANF32 "
    "SNANF32X SNANF64 SNANF64X SNANL WCONTINUED WEXITED WNOHANG WNOWAIT WSTOPPED WUNTRACED";

/// Such as `INT_MAX`, `M_PIf` and `cudaStreamDefault`. There are thousands, and they vary.
bool mayBeLibraryMacro(llvm::StringRef name) {
  if (name.starts_with("M_") || name.starts_with("cuda") ||
      (name.starts_with("hip") && name.size() > 3 && llvm::isUpper(name[3])))
    return true;
  return name.contains('_') && name.size() > 3 && llvm::none_of(name, llvm::isLower);
}

} // namespace

std::string legalName(const std::string &wanted) {
  std::string name = wanted;
  for (char &character : name)
    character = llvm::isAlnum(character) ? character : '_';
  const llvm::StringRef text = name;
  if (text.empty() || text.starts_with("_") || llvm::isDigit(text.front()))
    return "v" + name;
  if (text.starts_with_insensitive("hmpp") || text.starts_with("GOMP_") || text.starts_with("omp_"))
    return "user_" + name;
  if (!text.ends_with("_") &&
      (mayBeLibraryMacro(text) || llvm::is_contained(llvm::split(reservedWords, ' '), text)))
    return name + "_";
  return name;
}

std::vector<NamedKernel> kernelsOf(const Unit &unit, Target dialect) {
  std::vector<NamedKernel> kernels;
  std::set<std::string> names;
  auto add = [&](const ir::Stmt &stmt) {
    const auto *launch = stmt->as<ir::Launch>();
    auto isLaunched = [&](const NamedKernel &kernel) { return kernel.function == launch->kernel; };
    if (!launch || llvm::any_of(kernels, isLaunched))
      return;
    // A kernel has C linkage, so a name without a number could be a library function's.
    const std::string &wanted = launch->kernel->name;
    const bool isNumbered = llvm::StringRef(wanted).rtrim("0123456789").ends_with("_");
    const std::string stem = legalName(isNumbered ? wanted : wanted + "_kernel");
    std::string name = stem;
    for (unsigned suffix = 2; !names.insert(name).second; ++suffix)
      name = stem + "_" + std::to_string(suffix);
    kernels.push_back({launch->kernel, name});
  };
  for (const CodeletCode &codelet : unit.codelets)
    for (const ir::Function *entry : codelet.entriesFor(dialect))
      ir::walk(entry->body, add);
  return kernels;
}

llvm::ArrayRef<Alternative> CodeletCode::alternativesFor(Target dialect) const {
  auto found = alternatives.find(dialect);
  return found == alternatives.end() ? llvm::ArrayRef<Alternative>()
                                     : llvm::ArrayRef(found->second);
}

std::vector<const ir::Function *> CodeletCode::entriesFor(Target dialect) const {
  if (!gpuEntries.contains(dialect))
    return {};
  std::vector<const ir::Function *> entries = {&gpuEntries.at(dialect)};
  for (const Alternative &alternative : alternativesFor(dialect))
    entries.push_back(&alternative.entry);
  return entries;
}

std::string Unit::kernelFile(Target dialect) const {
  return stem + (dialect == Target::Cuda ? ".cu" : dialect == Target::Hip ? ".hip" : ".cl");
}

std::string Unit::moduleFile(Target target) const {
  if (runTimeOptions.contains(target))
    return kernelFile(target);
  return stem + (target == Target::Cuda ? ".fatbin" : ".hsaco");
}

std::string emulatorModuleName(const Unit &unit) {
  return unit.symbol + "_emulator";
}

std::string moduleName(const Unit &unit, Target dialect) {
  return unit.symbol + "_" + nameOf(dialect).str() + "_module";
}

std::string entryName(const CodeletCode &codelet, Target dialect, size_t number) {
  return codelet.symbol + "_" + nameOf(dialect).str() +
         (number ? "_" + std::to_string(number) : "");
}

std::string hostLeadName(const CodeletCode &codelet) {
  return codelet.symbol + "_host_lead";
}

std::string kernelListName(const CodeletCode &codelet, Target dialect) {
  return entryName(codelet, dialect) + "_kernels";
}

std::string escaped(llvm::StringRef text) {
  std::string result;
  llvm::raw_string_ostream(result).write_escaped(text);
  return result;
}

std::string literal(llvm::StringRef text) {
  return "\"" + escaped(text) + "\"";
}

std::string banner(const Unit &unit, llvm::StringRef contents) {
  return "// " + contents.str() + " of " + escaped(unit.sourceName) + ", generated by hmppc.\n";
}

} // namespace hmppc::emit
