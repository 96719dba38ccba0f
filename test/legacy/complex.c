/* Complex numbers as arguments, elements, members, results and sums, with C's rules. */
/* expect: parallel */
// RUN: %check-program %s
#include <complex.h>
#include <math.h>
#include <stdio.h>
#define N 200

struct wave {
  int mode;
  float complex amplitude;
};

static const double complex roots[4] = {1, I, -1, -I};
static double complex shift = 2 - I;

static double complex square_plus(double complex z, double complex c) { return z * z + c; }

#pragma hmpp mix codelet, target=CUDA
static void mix(int n, double complex alpha, const double complex x[n], double complex y[n],
                struct wave w[n]) {
  double complex t;
  for (int i = 0; i < n; i++) {
    t = alpha * x[i] + roots[i % 4];
    t -= conj(t) / 2;
    t *= i % 3 ? shift : ~x[i];
    t = 3 - t + 2 * -t;
    __imag__ t += __real__ x[i];
    if (x[i] && x[i] != 1 - 3 * I)
      t++;
    float real = t;
    real += t;
    y[i] = square_plus(t, real) + CMPLX(!x[i], (_Bool)x[i]);
    w[i].amplitude = w[i].amplitude * (float complex)x[i] / (1 + I) + w[i].mode;
  }
}

#pragma hmpp dot codelet, target=CUDA
static double complex dot(int n, const double complex x[n], const double complex y[n]) {
  double complex sum = 1;
  for (int i = 0; i < n; i++)
    sum += conj(x[i]) * y[i];
  return sum;
}

#pragma hmpp total codelet, target=CUDA
static void total(int n, const struct wave w[n], float complex out[1]) {
  float complex sum = 0;
#pragma hmppcg parallel, reduce(+:sum)
  for (int i = 0; i < n; i++)
    sum = sum + w[i].amplitude;
  *out = sum;
}

#pragma hmpp into codelet, target=CUDA
static void into(int n, const double complex x[n], double complex sum[1]) {
  for (int i = 0; i < n; i++)
    *sum += x[i];
}

/* Infinities survive products and quotients, and large quotients do not overflow. */
#pragma hmpp edges codelet, target=CUDA
static void edges(const double complex v[8], double complex out[8][8][2]) {
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++) {
      out[i][j][0] = v[i] * v[j];
      out[i][j][1] = v[i] / v[j];
    }
}

#define FUNCTIONS(z, f)                                                                            \
  {cexp##f(z),  clog##f(z),   csqrt##f(z),  cpow##f(z, 1 + I), csin##f(z),  ccos##f(z),            \
   ctan##f(z),  csinh##f(z),  ccosh##f(z),  ctanh##f(z),       casin##f(z), cacos##f(z),           \
   catan##f(z), casinh##f(z), cacosh##f(z), catanh##f(z),      cproj##f(z), cabs##f(z) + carg##f(z) * I}

#pragma hmpp library codelet, target=CUDA
static void library(const double complex z[64], double complex out[64][2][18]) {
  for (int i = 0; i < 64; i++) {
    const double complex wide[] = FUNCTIONS(z[i], );
    const float complex narrow[] = FUNCTIONS(z[i], f);
    for (int k = 0; k < 18; k++) {
      out[i][0][k] = wide[k];
      out[i][1][k] = narrow[k];
    }
  }
}

static void show(const char *name, double complex z) {
  printf("%s %.17g %.17g\n", name, creal(z), cimag(z));
}

static double kind(double x) { return isnan(x) ? 42 : x + 0.0; }

int main(void) {
  static double complex x[N], y[N], special[8][8][2], z[64], values[64][2][18];
  static struct wave w[N];
  for (int i = 0; i < N; i++) {
    x[i] = i % 5 + (i % 7 - 3) * I;
    w[i] = (struct wave){i, i % 4 - 2.0f * I};
  }
#pragma hmpp mix callsite
  mix(N, 0.5 + 2 * I, x, y, w);
  double complex sum, kept = I;
  float complex narrow;
#pragma hmpp dot callsite
  sum = dot(N, x, y);
  show("dot", sum);
#pragma hmpp total callsite
  total(N, w, &narrow);
  show("total", narrow);
#pragma hmpp into callsite
  into(N, x, &kept);
  show("into", kept);
#pragma hmpp region
  for (int i = 0; i < N; i++)
    sum -= x[i] * kept;
  show("region", sum);

  const double complex v[8] = {0, 1, 2 * I, CMPLX(INFINITY, NAN), CMPLX(-INFINITY, INFINITY),
                               CMPLX(NAN, 1), CMPLX(0x1p1023, 0), CMPLX(0x1p-500, 0x1p-500)};
#pragma hmpp edges callsite
  edges(v, special);
  for (int i = 0; i < 128; i++) {
    double complex result = special[i / 16][i / 2 % 8][i % 2];
    printf("%a %a\n", kind(creal(result)), kind(cimag(result)));
  }

  const double parts[8] = {-3, -0.75, -0.0, 0.0, 1e-9, 0.5, 2, 30};
  for (int i = 0; i < 64; i++)
    z[i] = i / 8 / 2 == 1 && i % 8 / 2 == 1 ? 0.6 + 0.8 * I : CMPLX(parts[i / 8], parts[i % 8]);
#pragma hmpp library callsite
  library(z, values);
  for (int i = 0; i < 64; i++) {
    const double complex exact[] = FUNCTIONS(z[i], );
    for (int k = 0; k < 18; k++)
      if (!(cabs(values[i][0][k] - exact[k]) <= 1e-13 * cabs(exact[k]) &&
            cabs(values[i][1][k] - exact[k]) <= 1e-5 * cabs(exact[k])))
        printf("function %d of value %d is wrong\n", k, i);
  }
  return 0;
}
