/* A 5x5 stencil over the planes of an image, tuned in four steps. The outer two rows and columns of
   each plane of `out` keep their values. */
#ifndef STENCIL_H
#define STENCIL_H

#pragma hmpp plain codelet, target=CUDA
void stencil_plain(int planes, int n, const float in[planes][n][n], float out[planes][n][n]);

#pragma hmpp permuted codelet, target=CUDA
void stencil_permuted(int planes, int n, const float in[planes][n][n], float out[planes][n][n]);

#pragma hmpp cached codelet, target=CUDA
void stencil_cached(int planes, int n, const float in[planes][n][n], float out[planes][n][n]);

#pragma hmpp jammed codelet, target=CUDA
void stencil_jammed(int planes, int n, const float in[planes][n][n], float out[planes][n][n]);

#endif
