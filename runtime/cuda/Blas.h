#pragma once

#include "cuda/Driver.h"
#include "hmpp/calls.h"

namespace hmpprt::cuda {

/// cuBLAS on one stream. Callers are in the stream's context.
class Blas {
public:
  explicit Blas(Stream stream);
  Blas(const Blas &) = delete;
  Blas &operator=(const Blas &) = delete;
  ~Blas();

  void call(const hmpprt_blas_call &call);

private:
  struct Functions;

  const Functions &functions;
  Stream stream;
  void *handle = nullptr;
};

} // namespace hmpprt::cuda
