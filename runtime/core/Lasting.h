#pragma once

#include <mutex>

namespace hmpprt {

/// The process's one object of this type. It is never destroyed, since exit handlers may run
/// directives. Not a plain static, whose guard a program's ThreadSanitizer cannot see in our code.
template <class Type> Type &lasting() {
  static std::once_flag once;
  static Type *instance = nullptr;
  std::call_once(once, [] { instance = new Type; });
  return *instance;
}

} // namespace hmpprt
