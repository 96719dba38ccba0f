/* Reads the descriptors that Fortran passes to generated C. Only that code includes this file. */
#ifndef HMPP_DESCRIPTORS_H
#define HMPP_DESCRIPTORS_H

#include "clauses.h"
#include "describe.h"
#include "fortran.h"

#include <ISO_Fortran_binding.h>

/* Null for an absent argument. */
typedef const CFI_cdesc_t *hmpp_descriptor;

HMPPRT_HELPER int hmpp_is_present(hmpp_descriptor array) {
  return array && array->base_addr;
}

/* Of an integer or a logical of any kind. */
HMPPRT_HELPER long hmpp_integer(hmpp_descriptor scalar) {
  const void *address = scalar->base_addr;
  switch (scalar->elem_len) {
  case 1:
    return *(const signed char *)address;
  case 2:
    return *(const short *)address;
  case 4:
    return *(const int *)address;
  default:
    return *(const long *)address;
  }
}

HMPPRT_HELPER void hmpp_set_flag(hmpp_descriptor flag, int value) {
  *(signed char *)flag->base_addr = value != 0;
}

HMPPRT_HELPER long hmpp_extent_of(hmpp_descriptor array, int dimension) {
  if (!hmpp_is_present(array))
    return 0;
  long extent = array->dim[dimension].extent;
  return extent == -1 && dimension == array->rank - 1 ? HMPPRT_UNKNOWN_SIZE : hmpp_extent(extent);
}

HMPPRT_HELPER hmpprt_object hmpp_object(hmpp_descriptor array) {
  hmpprt_object object = {0};
  if (!hmpp_is_present(array))
    return object;
  object.address = array->base_addr;
  object.element_bytes = array->elem_len;
  object.rank = array->rank;
  for (int dimension = 0; dimension < object.rank; dimension++) {
    object.extents[dimension] = hmpp_extent_of(array, dimension);
    object.strides[dimension] = array->dim[dimension].sm;
  }
  return object;
}

#define HMPP_NUMBER(value) ((hmpprt_object){&(long){value}, sizeof(long)})

HMPPRT_HELPER void *hmpp_address(hmpp_descriptor array) {
  hmpprt_object object = hmpp_object(array);
  return hmpprt_address_of(&object);
}

HMPPRT_HELPER long hmpp_element_bytes(hmpp_descriptor array) {
  return array ? array->elem_len : 1;
}

HMPPRT_HELPER long hmpp_elements(hmpp_descriptor array) {
  long elements = hmpp_is_present(array);
  for (int dimension = 0; elements > 0 && dimension < array->rank; dimension++) {
    long extent = hmpp_extent_of(array, dimension);
    elements = extent == HMPPRT_UNKNOWN_SIZE ? extent : elements * extent;
  }
  return elements;
}

/* Where a resident was when a directive or a codelet last had it in sight. */
typedef struct hmpp_variable {
  void *address;
  long elements;
  hmpprt_shape shape;
} hmpp_variable;

HMPPRT_HELPER void hmpp_locate(hmpp_variable *variable, hmpp_descriptor array, hmpprt_shape shape) {
  variable->address = hmpp_address(array);
  variable->elements = hmpp_elements(array);
  variable->shape = shape;
}

HMPPRT_HELPER const void *hmpp_describe_variable(const hmpp_variable *variable,
                                                 hmpprt_extent *extent) {
  if (variable->address) {
    extent->elements = variable->elements;
    extent->shape = variable->shape;
  }
  return variable->address;
}

#endif
