/* Streams an array through the device in chunks, so that one chunk goes up and another comes down
   while a third is worked on. */
#ifndef PIPELINE_H
#define PIPELINE_H

/* With this many, an H200 should take about as long over a chunk as its link does. */
#define PIPELINE_ROUNDS 400

/* Each label has buffers of its own, so that one pair can move while the other is in use. */
#pragma hmpp <pipeline> group, target=CUDA
#pragma hmpp <pipeline> even codelet, args[in;out].transfer=manual, args[in;out].pinned
#pragma hmpp <pipeline> odd codelet, args[in;out].transfer=manual, args[in;out].pinned
void scramble(int n, int rounds, const unsigned in[n], unsigned out[n]);

/* Scrambles `chunks` chunks of `n` words each. Both arrays stay page-locked, which makes a second
   run faster than the first, until pipeline_release. */
void pipeline_run(int chunks, int n, int rounds, const unsigned *in, unsigned *out);
void pipeline_release(void);

#endif
