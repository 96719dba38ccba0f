#pragma once

namespace hmppc::ir {

/// What a function may do with the memory behind a pointer parameter.
struct ParameterUse {
  bool isRead = false;
  bool isWritten = false;
  /// Every element within the declared extents is written, and none is read before that.
  bool isOverwritten = false;
};

} // namespace hmppc::ir
