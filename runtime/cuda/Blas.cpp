#include "cuda/Blas.h"

#include "cuda/Toolkit.h"

#include <utility>

namespace hmpprt::cuda {
namespace {

using Handle = void *;
using Address = const void *;

// The values of CBLAS's enumerations. Each of the others has its second value just after these.
constexpr long RowMajor = 101;
constexpr long NoTranspose = 111;
constexpr long Transpose = 112;
constexpr long ConjugateTranspose = 113;
constexpr long ConjugateOnly = 114;
constexpr long Upper = 121;
constexpr long NonUnit = 131;
constexpr long Left = 141;

// Those of cuBLAS's. Its choices of two are 1 for a transpose, the upper triangle, a unit diagonal,
// the right side, and factors on the device.
constexpr int DefaultMath = 0;
constexpr int PedanticMath = 2;

/// Those of one precision.
struct Routines {
  Routines(const ToolkitLibrary &library, const char *letter)
      : gemm(library, text("cublas", letter, "gemm_v2")),
        gemv(library, text("cublas", letter, "gemv_v2")),
        axpy(library, text("cublas", letter, "axpy_v2")),
        dot(library, text("cublas", letter, "dot_v2")),
        trsm(library, text("cublas", letter, "trsm_v2")) {}

  ToolkitFunction<Handle, int, int, int, int, int, Address, Address, int, Address, int, Address,
                  Address, int>
      gemm;
  ToolkitFunction<Handle, int, int, int, Address, Address, int, Address, int, Address, Address, int>
      gemv;
  ToolkitFunction<Handle, int, Address, Address, int, Address, int> axpy;
  ToolkitFunction<Handle, int, Address, int, Address, int, Address> dot;
  ToolkitFunction<Handle, int, int, int, int, int, int, Address, Address, int, Address, int> trsm;
};

/// Says in cuBLAS's terms what a call of CBLAS asks. cuBLAS has only columns, so to it a row-major
/// matrix is the transpose of what the caller means.
class Translator {
public:
  Translator(const hmpprt_blas_call &call, const Routines &routines, Handle handle)
      : integers(call.integers), at(call.addresses), routines(routines), handle(handle) {}

  void gemm() const {
    if (isEmpty(3, 4))
      return;
    if (isRowMajor())
      routines.gemm(handle, transposes(2), transposes(1), size(4), size(3), size(5), at[0], at[2],
                    size(7), at[1], size(6), at[3], at[4], size(8));
    else
      routines.gemm(handle, transposes(1), transposes(2), size(3), size(4), size(5), at[0], at[1],
                    size(6), at[2], size(7), at[3], at[4], size(8));
  }

  void gemv() const {
    if (isEmpty(2, 3))
      return;
    bool flips = isRowMajor();
    routines.gemv(handle, transposes(1) != flips, size(flips ? 3 : 2), size(flips ? 2 : 3), at[0],
                  at[1], size(4), at[2], size(5), at[3], at[4], size(6));
  }

  void axpy() const {
    if (size(0) > 1 && size(2) == 0)
      throw DeviceError("cuBLAS's axpy cannot add all terms to one element");
    if (size(0) > 0)
      routines.axpy(handle, size(0), at[0], at[1], size(1), at[2], size(2));
  }

  void dot() const { routines.dot(handle, size(0), at[0], size(1), at[1], size(2), at[2]); }

  void trsm() const {
    if (isEmpty(5, 6))
      return;
    bool flips = isRowMajor();
    routines.trsm(handle, isSecond(1, Left) != flips, isSecond(2, Upper) == flips, transposes(3),
                  isSecond(4, NonUnit), size(flips ? 6 : 5), size(flips ? 5 : 6), at[0], at[1],
                  size(7), at[2], size(8));
  }

private:
  [[noreturn]] void reject(int position) const {
    throw DeviceError(text("cuBLAS cannot take the argument ", integers[position]));
  }

  int size(int position) const {
    if (!std::in_range<int>(integers[position]))
      reject(position);
    return static_cast<int>(integers[position]);
  }

  /// The operands of such a call have no buffers, and cuBLAS may refuse what stands for them.
  bool isEmpty(int rows, int columns) const { return size(rows) == 0 || size(columns) == 0; }

  bool isSecond(int position, long first) const {
    if (integers[position] != first && integers[position] != first + 1)
      reject(position);
    return integers[position] != first;
  }

  bool isRowMajor() const { return !isSecond(0, RowMajor); }

  bool transposes(int position) const {
    if (integers[position] < NoTranspose || integers[position] > ConjugateOnly)
      reject(position);
    return integers[position] == Transpose || integers[position] == ConjugateTranspose;
  }

  const long *integers;
  const Address *at;
  const Routines &routines;
  Handle handle;
};

} // namespace

struct Blas::Functions {
  static const Functions &loaded() {
    static const auto *instance = new Functions;
    return *instance;
  }

  ToolkitLibrary library{"cuBLAS", "cublas", {13, 12, 11}};
  ToolkitFunction<Handle *> create{library, "cublasCreate_v2"};
  ToolkitFunction<Handle> destroy{library, "cublasDestroy_v2"};
  ToolkitFunction<Handle, Stream> setStream{library, "cublasSetStream_v2"};
  ToolkitFunction<Handle, int> setPointerMode{library, "cublasSetPointerMode_v2"};
  ToolkitFunction<Handle, int> setMathMode{library, "cublasSetMathMode"};
  Routines forFloat{library, "S"};
  Routines forDouble{library, "D"};
};

Blas::Blas(Stream stream) : functions(Functions::loaded()), stream(stream) {
  functions.create(&handle);
  try {
    functions.setStream(handle, stream);
  } catch (const DeviceError &) {
    functions.destroy.quietly(handle);
    throw;
  }
}

Blas::~Blas() {
  functions.destroy.quietly(handle);
}

void Blas::call(const hmpprt_blas_call &call) {
  // No variable of the environment can then make it round `float` to TF32.
  functions.setMathMode(handle, call.is_double ? DefaultMath : PedanticMath);
  functions.setPointerMode(handle, call.has_factors_on_device || call.routine == HMPPRT_DOT);
  Translator translator(call, call.is_double ? functions.forDouble : functions.forFloat, handle);
  switch (call.routine) {
  case HMPPRT_GEMM:
    return translator.gemm();
  case HMPPRT_GEMV:
    return translator.gemv();
  case HMPPRT_AXPY:
    return translator.axpy();
  case HMPPRT_TRSM:
    return translator.trsm();
  case HMPPRT_DOT:
    if (call.integers[0] > 0)
      return translator.dot();
    driver().cuMemsetD8Async(pointerTo(call.addresses[2]), 0,
                             call.is_double ? sizeof(double) : sizeof(float), stream);
  }
}

} // namespace hmpprt::cuda
