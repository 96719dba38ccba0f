// The emulator's atomic updates. A thread runs until it waits, so nothing can interrupt them.
#ifndef HMPP_EMULATOR_ATOMIC_H
#define HMPP_EMULATOR_ATOMIC_H

#define HMPP_EMULATOR_ATOMIC(name, result)                                                         \
  template <class Value, class Term> Value name(Value *at, Term given) {                           \
    const Value term = given;                                                                      \
    Value old;                                                                                     \
    __builtin_memcpy(&old, at, sizeof old);                                                        \
    const Value updated = result;                                                                  \
    __builtin_memcpy(at, &updated, sizeof old);                                                    \
    return old;                                                                                    \
  }

HMPP_EMULATOR_ATOMIC(atomicAdd, (old + term))
HMPP_EMULATOR_ATOMIC(atomicAnd, (old & term))
HMPP_EMULATOR_ATOMIC(atomicOr, (old | term))
HMPP_EMULATOR_ATOMIC(atomicXor, (old ^ term))
HMPP_EMULATOR_ATOMIC(atomicMin, (term < old ? term : old))
HMPP_EMULATOR_ATOMIC(atomicMax, (term > old ? term : old))
HMPP_EMULATOR_ATOMIC(hmpp_atomic_add, (old + term))

template <class Value, class Given>
bool hmpp_atomic_replace(Value *at, Value *expected, Given given) {
  const Value wanted = given;
  const bool isSame = __builtin_memcmp(at, expected, sizeof wanted) == 0;
  *expected = *at;
  if (isSame)
    *at = wanted;
  return isSame;
}

#endif
