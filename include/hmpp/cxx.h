// What directives become in a C++ file. Only generated code includes this file. Of all that came
// after C++98 it uses only parameter packs, which GCC and Clang allow in any system header.
#ifndef HMPP_CXX_H
#define HMPP_CXX_H

#include "directives.h"

// `hmpp_lender()->*temporary` is an address that holds until the end of the full expression.
struct hmpp_lender {
  template <class T> T *operator->*(const T &object) const { return const_cast<T *>(&object); }
  template <class T, __SIZE_TYPE__ N> T *operator->*(const T (&array)[N]) const {
    return const_cast<T *>(&array[0]);
  }
};

template <class T> struct hmpp_innermost {
  static const long bytes = sizeof(T);
};
template <class T, __SIZE_TYPE__ N> struct hmpp_innermost<T[N]> : hmpp_innermost<T> {};
template <class T, __SIZE_TYPE__ N> struct hmpp_innermost<const T[N]> : hmpp_innermost<T> {};
template <> struct hmpp_innermost<void> : hmpp_innermost<char> {};
template <> struct hmpp_innermost<const void> : hmpp_innermost<char> {};

template <class T> long hmpp_element_bytes(T *) {
  return hmpp_innermost<T>::bytes;
}

// How the runtime holds a formal: `slot` gives its entry among the values, and `load` reads that.
template <class T> struct hmpp_by_value {
  explicit hmpp_by_value(T &formal) : object((void *)__builtin_addressof(formal)) {}
  void *slot() { return object; }
  static T &load(void *value) { return *static_cast<T *>(value); }

  void *object;
};

// A reference whose object travels as an array.
template <class T> struct hmpp_by_address : hmpp_by_value<T> {
  explicit hmpp_by_address(T &formal) : hmpp_by_value<T>(formal) {}
  void *slot() { return &this->object; }
  static T &load(void *value) { return hmpp_by_value<T>::load(*static_cast<void **>(value)); }
};

template <class T> struct hmpp_result {
  void *slot() { return bytes; }
  T get() { return *static_cast<T *>(slot()); }

  char bytes[sizeof(T)] __attribute__((__aligned__(__alignof__(T))));
};

template <> struct hmpp_result<void> {
  void *slot() { return 0; }
  void get() {}
};

// Takes the place of the function's name at a callsite. `Holders` has a holder for each formal.
template <class Function, class... Holders> struct hmpp_callsite;

template <class Result, class... Formals, class... Holders>
struct hmpp_callsite<Result(Formals...), Holders...> {
  hmpp_callsite(const hmpprt_directive *directive, Result (*function)(Formals...))
      : directive(directive), function(function) {}

  Result operator()(Formals... formals) const {
    hmpp_result<Result> result = hmpp_result<Result>();
    return isTaken(result.slot(), Holders(formals).slot()...) ? result.get() : function(formals...);
  }

private:
  template <class... Slots> bool isTaken(void *result, Slots... slots) const {
    void *values[] = {slots..., 0};
    return hmpprt_callsite(directive, values, result) != 0;
  }

  const hmpprt_directive *directive;
  Result (*function)(Formals...);
};

#endif
