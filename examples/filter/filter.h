/* Takes the tones outside a band out of a signal. */
#ifndef FILTER_H
#define FILTER_H

/* `low` and `high` are in cycles over the whole signal. Gives the share of the energy that is left. */
#pragma hmpp band_pass codelet, target=CUDA
double band_pass(int n, double low, double high, const double signal[n], double filtered[n]);

#endif
