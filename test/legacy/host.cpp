// A C++ file whose codelets and regions keep to C.
// expect: parallel
// RUN: %check-program %s -x c %S/Inputs/scale.c -x none -lstdc++
// RUN: %hmppc g++ -std=c++11 -Wall -Wextra -pedantic -Werror -fsyntax-only %s
#include "Inputs/scale.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

namespace physics {
namespace {
constexpr int width = 8;
double gain = 3;
}

enum class Phase : short { Solid, Liquid = 4 };
struct Cell {
  float heat;
  Phase phase;
};

template <class T> T twice(const T &x) { return x + x; }
inline Cell operator+(Cell left, const Cell &right) {
  left.heat += right.heat;
  return left;
}
static void order(float &low, float &high) {
  if (high < low)
    std::swap(low, high);
}

#pragma hmpp heat codelet, target=CUDA, args[cells].size={n < 1 ? 0 : ::physics::width * n}
void step(int n, Cell *cells, const Cell &source, double &total, bool melts = true) {
  for (int i = 0; i < n * width; ++i) {
    Cell &cell = cells[i];
    Cell next;
    next = cell + source;
    float low = twice(i) % 7, high = next.heat;
    order(low, high);
    next.heat = std::min(high - low, 40.0f) * static_cast<float>(gain);
    if (bool isHot = melts && next.heat > 20)
      next.phase = isHot ? Phase::Liquid : Phase{};
    cell = next;
    total += next.phase == Phase::Liquid ? low : high;
  }
}

void step(int) { std::puts("another overload"); }
} // namespace physics

// In C++, the root of a float is a float.
#pragma hmpp roots codelet, target=CUDA, args[x;out].size={n}
static long roots(std::size_t n, const float *x, double *out) noexcept {
  long count = 0;
  for (std::size_t i = 0; i < n; i++) {
    out[i] = std::sqrt(x[i]) - std::sqrt(int(i)) + std::abs(-x[i]) + sizeof('a') + std::floor(x[i]);
    count += !std::isnan(out[i]) && out[i] < std::numeric_limits<float>::max();
  }
  return count;
}

#pragma hmpp first codelet, target=CUDA
extern "C" void subtract_first(const int &first, int (&values)[64]) {
  for (int i = 1; i < 64; i++)
    values[i] -= first;
}

class Solver {
public:
  explicit Solver(int n) : n(n), storage(n, 1.5f), data(storage.data()) {}

  void scale(float factor) {
#pragma hmpp in_c callsite
    ::scale_in_c(n, factor, storage.data());
  }

  void add(int n) {
#pragma hmpp region
    for (int i = 0; i < this->n; i++) {
      data[i] += n * i + offset;
      sum += data[i];
    }
  }

  double sum = 0;

private:
  static const int offset = 2;
  int n;
  std::vector<float> storage;
  float *data;
};

template <class Container> long rootsOf(const Container &x, std::vector<double> &out) {
#pragma hmpp roots callsite
  return roots(x.size(), x.data(), out.data());
}

int main() {
  using physics::Cell;
  std::vector<Cell> cells(20 * physics::width, Cell{2, physics::Phase::Solid});
  double total = 1;
#pragma hmpp heat advancedload, args[cells]
  for (float heat : {1.0f, 9.0f}) {
#pragma hmpp heat callsite, args[cells].noupdate
    physics::step(int(cells.size()) / physics::width, cells.data(), {heat, {}}, total);
  }
#pragma hmpp heat delegatedstore, args[cells]
  physics::step(1);
  std::printf("heat %g %g %d\n", total, cells[9].heat, int(cells[9].phase));

  std::vector<float> x(100);
  std::vector<double> out(100);
  std::iota(x.begin(), x.end(), 0.5f);
  const long count = rootsOf(x, out);
  std::printf("roots %ld %.17g %.17g\n", count, out[7], out[99]);

  Solver solver(300);
  solver.scale(2);
  solver.add(3);
  std::printf("solver %g\n", solver.sum);

  int values[64];
  for (int &value : values)
    value = 10;
  long sum = 0;
  auto run = [&](int first) {
#pragma hmpp first callsite
    subtract_first(first, values);
#pragma hmpp region
    for (int i = 0; i < 64; i++)
      sum += values[i] * first;
  };
  try {
    run(3);
    run(4);
  } catch (...) {
  }
  std::printf("lambda %ld\n", sum);
}
