/* One convolution on one device, held to direct sums in long double. A line names it:
 *
 *     full|same|valid|causal|circular N[xN...] TAPS[xTAPS...] [WORD...]
 *
 * The words are bBATCH, cCHANNELS, dDECIMATION, f64, complex, correlate, f16, bf16, i16 (input only), and layout=SEED,
 * part=N, threads=N, scale=X, misaligned, tight and workspace as in scenario.h. range=SEED keeps some of the outputs.
 * sum=1 sums over the batch, and with a layout sum=2 over the channels too.
 */
#ifndef BRIM_TESTS_CONVOLUTION_TRIAL_H
#define BRIM_TESTS_CONVOLUTION_TRIAL_H

#include "scenario.h"

bool is_convolution_line(const char *line);

/* Also runs it a second time with a NaN in the first item, which must change no bit of another. Long convolutions are
 * summed at a sample of their outputs. Unless `quiet`, it prints the plan. */
verdict convolution_check(brim_device *device, const char *line, bool only_plan, bool quiet);

/* Writes a line with about `points` points of input, batch included. */
void convolution_random(char line[SCENARIO_TEXT_BYTES], uint64_t seed, int64_t points);

#endif
