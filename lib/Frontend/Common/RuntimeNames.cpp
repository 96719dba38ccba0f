#include "hmppc/Frontend/RuntimeNames.h"

#include "hmppc/Support/Diagnostics.h"

#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {

using directive::Io;
using directive::Scope;
using directive::Transfer;
using llvm::formatv;

llvm::StringRef enumeratorOf(Scope scope) {
  switch (scope) {
  case Scope::Own:
    return "HMPPRT_SCOPE_OWN";
  case Scope::Label:
    return "HMPPRT_SCOPE_LABEL";
  case Scope::Any:
    return "HMPPRT_SCOPE_ANY";
  case Scope::Resident:
    return "HMPPRT_SCOPE_RESIDENT";
  case Scope::Data:
    return "HMPPRT_SCOPE_DATA";
  }
  internalError("unknown scope");
}

llvm::StringRef enumeratorOf(std::optional<Io> io) {
  if (!io)
    return "HMPPRT_IO_UNSET";
  switch (*io) {
  case Io::In:
    return "HMPPRT_IO_IN";
  case Io::Out:
    return "HMPPRT_IO_OUT";
  case Io::InOut:
    return "HMPPRT_IO_INOUT";
  case Io::None:
    return "HMPPRT_IO_NONE";
  }
  internalError("unknown io");
}

llvm::StringRef enumeratorOf(std::optional<Transfer> transfer) {
  if (!transfer)
    return "HMPPRT_TRANSFER_UNSET";
  switch (*transfer) {
  case Transfer::AtCall:
    return "HMPPRT_TRANSFER_ATCALL";
  case Transfer::Manual:
    return "HMPPRT_TRANSFER_MANUAL";
  case Transfer::Auto:
    return "HMPPRT_TRANSFER_AUTO";
  case Transfer::AtFirstCall:
    return "HMPPRT_TRANSFER_ATFIRSTCALL";
  }
  internalError("unknown transfer policy");
}

std::vector<llvm::StringRef> flagNamesOf(const directive::ArgumentProperties &properties) {
  std::vector<llvm::StringRef> flags;
  for (auto [isSet, name] :
       {std::pair<bool, llvm::StringRef>{properties.isMirror == true, "HMPPRT_MIRROR"},
        {properties.isPinned == true, "HMPPRT_PINNED"},
        {properties.isNoUpdate == true, "HMPPRT_NOUPDATE"},
        {properties.isPreloaded == true, "HMPPRT_PRELOADED"}})
    if (isSet)
      flags.push_back(name);
  return flags;
}

std::string constructor(llvm::StringRef symbol, llvm::StringRef call) {
  // The first priority that is open to programs, whose own constructors may hold directives.
  return formatv("\n__attribute__((__constructor__(101))) static void hmpp_register_{0}(void) {{\n"
                 "  {1};\n}\n",
                 symbol, call);
}

} // namespace hmppc::frontend
