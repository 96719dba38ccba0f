#include "filter.h"

#include <cblas.h>
#include <fftw3.h>
#include <math.h>

/* That of two Butterworth filters of the eighth order, one at each end of the band. */
static double gain(double frequency, double low, double high) {
  if (frequency == 0)
    return 0;
  return 1 / sqrt((1 + pow(low / frequency, 16)) * (1 + pow(frequency / high, 16)));
}

/* All of it runs on the device: the signal goes up once, and the result comes down once. */
double band_pass(int n, double low, double high, const double signal[n], double filtered[n]) {
  int tones = n / 2 + 1;
  fftw_complex spectrum[tones];
  fftw_plan analysis = fftw_plan_dft_r2c_1d(n, (double *)signal, spectrum, FFTW_ESTIMATE);
  fftw_plan synthesis = fftw_plan_dft_c2r_1d(n, spectrum, filtered, FFTW_ESTIMATE);

  fftw_execute(analysis);
  for (int k = 0; k < tones; k++) {
    double factor = gain(k, low, high) / n;
    spectrum[k][0] *= factor;
    spectrum[k][1] *= factor;
  }
  fftw_execute(synthesis);

  fftw_destroy_plan(analysis);
  fftw_destroy_plan(synthesis);
  return cblas_ddot(n, filtered, 1, filtered, 1) / cblas_ddot(n, signal, 1, signal, 1);
}
