#pragma once

#include "core/Span.h"
#include "hmpp/fortran.h"

// A Fortran array whose elements lie apart has a buffer in which they do not. The rules for buffers
// go by host addresses, so it gets a range of addresses with no memory behind them. Whatever moves
// its bytes must ask `findView` first.

namespace hmpprt {

class View {
public:
  explicit View(const hmpprt_object &object);

  bool isContiguous() const;
  std::size_t bytes() const;
  /// The host's addresses from its lowest element to just past its highest.
  Span bounds() const;
  bool overlaps(const View &other) const;

  /// `span` counts the bytes of its elements laid end to end, and `packed` holds only that span.
  void gather(std::byte *packed, Span span) const;
  void scatter(const std::byte *packed, Span span) const;

  auto operator<=>(const View &) const = default;

private:
  struct Dimension {
    long extent;
    long stride;

    auto operator<=>(const Dimension &) const = default;
  };

  /// Calls `visit` with the address and the size of each run that has bytes of `span`, in order.
  template <class Visit> void forEachRun(Span span, Visit visit) const;

  std::byte *address;
  long runBytes;
  std::vector<Dimension> dimensions; ///< Those outside the run, fastest first.
};

/// The same for equal views.
std::byte *addressFor(const View &view);

/// The view that `address` stands for, if it does.
const View *findView(const std::byte *address);

} // namespace hmpprt
