#pragma once

#include "AddressSpaces.h"

#include <set>

namespace hmppc::emit {

/// What OpenCL C has in place of C's maths and of atomic instructions. It keeps the definitions and
/// the extensions that the names it has given need.
class OpenClLibrary {
public:
  /// Empty if OpenCL has no such function. The result may still need a cast to the call's type.
  std::string mathFunction(const ir::MathCall &call);
  /// `typeName` is that of `type`, which lies in `space`.
  std::string atomic(ir::Primitive::Op op, const ir::Type &type, const std::string &typeName,
                     Space space);

  /// A compiler that lacks the extension stops with a message that says what the device `lacks`.
  void require(const std::string &extension, const std::string &lacks);

  std::string preamble() const;

private:
  std::string define(const std::string &name, const std::string &text);
  std::string replacer(const ir::Type &type, const std::string &typeName, Space space);

  std::map<std::string, std::string> extensions;
  std::set<std::string> defined;
  std::string definitions;
};

} // namespace hmppc::emit
