#include "ImportRefusals.h"

#include "hmppc/Frontend/ImportMath.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>

namespace hmppc::frontend {
namespace {

constexpr const char *moveOut = "do it on the host, before or after this code";

} // namespace

void refuseConstruct(const clang::Stmt &source, const Location &location) {
  using clang::Stmt;
  auto because = [&](const llvm::Twine &construct, const char *remedy) {
    refuse(location, construct + " cannot run on a device", remedy);
  };
  switch (source.getStmtClass()) {
  case Stmt::GCCAsmStmtClass:
    because("inline assembly", "write it in C");
    break;
  case Stmt::IndirectGotoStmtClass:
  case Stmt::AddrLabelExprClass:
    because("a computed 'goto'", "use a 'switch'");
    break;
  case Stmt::AtomicExprClass:
    because("an atomic operation of the host", "use a plain update under '#pragma hmppcg atomic'");
    break;
  case Stmt::LambdaExprClass:
    because("a lambda", "write a function");
    break;
  case Stmt::CXXNewExprClass:
  case Stmt::CXXDeleteExprClass:
    because("'new' or 'delete'", "declare a local array, or pass one in");
    break;
  case Stmt::CXXThrowExprClass:
  case Stmt::CXXTryStmtClass:
    because("an exception", "set a flag, and test it on the host");
    break;
  case Stmt::CXXForRangeStmtClass:
    because("a range-based 'for'", "write a loop with a counter");
    break;
  case Stmt::CXXConstructExprClass:
  case Stmt::CXXTemporaryObjectExprClass:
    because("a constructor", "use a struct that has none, and set its members");
    break;
  case Stmt::CXXThisExprClass:
    because("this use of 'this'", "copy the member into a variable first");
    break;
  default:
    break;
  }
  refuse(location,
         llvm::Twine("this construct (") + source.getStmtClassName() + ") cannot run on a device",
         "write it in standard C");
}

void refuseType(clang::QualType type, const clang::ASTContext &context, const Location &location) {
  const char *remedy = "use C's integers, 'float', 'double', and arrays and structs of them";
  if (type->isAnyComplexType())
    remedy = "use '_Complex double' or '_Complex float'";
  else if (type->isRealFloatingType())
    remedy = "use 'double' or 'float', in constants too";
  else if (type->isIntegerType())
    remedy = "use a standard integer of at most 64 bits";
  else if (type->isAtomicType())
    remedy = "use a plain type, and '#pragma hmppcg atomic' on its updates";
  else if (type->isArrayType())
    remedy = "give the array a length of at least 1";
  refuse(location,
         "type '" + type.getCanonicalType().getAsString(context.getPrintingPolicy()) +
             "' cannot be used on a device",
         remedy);
}

void checkIsNotVolatile(clang::QualType type, const Location &location) {
  if (type.getCanonicalType().isVolatileQualified())
    refuse(location, "'volatile' data cannot be kept on a device",
           "drop the qualifier, or work on a plain copy");
}

void refuseCallee(const clang::FunctionDecl &callee, const Location &location) {
  const std::string spelling = callee.getNameAsString();
  llvm::StringRef name = spelling;
  name.consume_front("__builtin_");
  if (name.starts_with("__") && name.ends_with("_chk"))
    name = name.drop_front(2).drop_back(4);
  const std::string call = "the call to '" + name.str() + "' ";
  auto isOneOf = [&](std::initializer_list<llvm::StringRef> names) {
    return llvm::is_contained(names, name);
  };
  if (name.ends_with("printf") || name.ends_with("scanf") ||
      isOneOf({"puts", "fputs", "putchar", "putc", "fputc", "getchar", "getc", "fgetc", "fgets",
               "fopen", "fclose", "fread", "fwrite", "fflush", "perror"}))
    refuse(location, call + "does input or output", moveOut);
  if (name.ends_with("alloc") || name.ends_with("alloca") || name == "free")
    refuse(location, call + "manages memory",
           "declare a local array, whose length may be a variable, or pass one in");
  if (name == "__assert_fail")
    refuse(location, "'assert' cannot stop the program from a device",
           "compile with -DNDEBUG, or test it on the host");
  if (callee.isNoReturn())
    refuse(location, call + "never returns", "set a flag, and test it on the host");
  if (isOneOf({"rand", "random", "drand48", "lrand48", "mrand48"}))
    refuse(location, call + "uses the library's hidden state",
           "draw the numbers on the host, or compute each from its index");
  if (name.starts_with("__ctype_"))
    refuse(location, "the functions of <ctype.h> read the host's locale",
           "compare the characters directly");
  if (name == "__errno_location")
    refuse(location, "a device has no 'errno'", "test the arguments or the result instead");
  if (name.ends_with("l") && isMathFunction(name.drop_back()))
    refuse(location, call + "computes in 'long double'", "call '" + name.drop_back() + "'");
  const clang::SourceManager &sources = callee.getASTContext().getSourceManager();
  if (callee.getBuiltinID() != 0 || sources.isInSystemHeader(callee.getLocation()))
    refuse(location, call + "needs the host's library",
           llvm::Twine("write a helper in its place, or ") + moveOut);
  refuse(location, call + "has no visible body",
         "define it in this file, or in a header as 'static inline', or bind it with 'native'");
}

} // namespace hmppc::frontend
