/* What the values of clauses are computed with. Only generated code includes this file. */
#ifndef HMPP_CLAUSES_H
#define HMPP_CLAUSES_H

#include "directives.h"

static __inline__ __attribute__((__unused__)) long hmpp_extent(long hmpp_count) {
  return hmpp_count < 0 ? 0 : hmpp_count;
}

/* The first two stand before a compound literal, and give its address or that of its elements. */
#ifdef __cplusplus
#include "cxx.h"
#define HMPPRT_ADDRESS hmpp_lender()->*__extension__
#define HMPPRT_ELEMENTS HMPPRT_ADDRESS
#define HMPPRT_ELEMENT_BYTES(p) hmpp_element_bytes(p)
#else
#define HMPPRT_ADDRESS &
#define HMPPRT_ELEMENTS

#define HMPPRT_HAS_TYPE(x, type) __builtin_types_compatible_p(__typeof__(x), type)

/* The type that `p` points to, or `char` for `void`. */
#define HMPPRT_POINTEE(p) __typeof__(*__builtin_choose_expr(HMPPRT_HAS_TYPE(*(p), void), "", (p)))

/* Never read. It is not null, because `typeof` evaluates a variable-length array. */
#define HMPPRT_OBJECT(type) (*(type *)4096)

/* The element type of an array type, or else `type`. Only an array changes type after a comma. */
#define HMPPRT_ELEMENT(type)                                                                       \
  __typeof__(*__builtin_choose_expr(HMPPRT_HAS_TYPE(((void)0, HMPPRT_OBJECT(type)), type),         \
                                    &HMPPRT_OBJECT(type), HMPPRT_OBJECT(type)))

/* The size of the innermost elements behind `p`, through up to HMPPRT_MAX_RANK subscripts. */
#define HMPPRT_ELEMENT_BYTES(p)                                                                    \
  __extension__({                                                                                  \
    typedef HMPPRT_POINTEE(p) hmpp_type1;                                                          \
    typedef HMPPRT_ELEMENT(hmpp_type1) hmpp_type2;                                                 \
    typedef HMPPRT_ELEMENT(hmpp_type2) hmpp_type3;                                                 \
    typedef HMPPRT_ELEMENT(hmpp_type3) hmpp_type4;                                                 \
    typedef HMPPRT_ELEMENT(hmpp_type4) hmpp_type5;                                                 \
    typedef HMPPRT_ELEMENT(hmpp_type5) hmpp_type6;                                                 \
    typedef HMPPRT_ELEMENT(hmpp_type6) hmpp_type7;                                                 \
    (long)sizeof(HMPPRT_ELEMENT(hmpp_type7));                                                      \
  })
#endif

#endif
