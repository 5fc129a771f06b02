/* Problem strings: one way to name a packed transform, shared by the command line, the tests and the benchmarks.
 *
 *     KIND LENGTH[xLENGTH...] [bBATCH] [f32|f64|f16|bf16] [forward|inverse] [inplace] [ortho]
 *
 * KIND is c2c, r2c or c2r; or dct1 to dct4, dst1 to dst4, r2hc, hc2r or dht, for all axes or one for each between
 * commas. With f16 and bf16 both arrays are of that type. The optional words come in any order: "r2c 1024x4096 b2",
 * "c2c 4096 b4096 f64 inverse".
 */
#ifndef BRIMSTONE_PROBLEM_STRING_H
#define BRIMSTONE_PROBLEM_STRING_H

#include <brimstone.h>
#include <stdbool.h>

/* One line that names what is wrong with a string. */
typedef struct problem_error {
    char message[160];
} problem_error;

/* Sets all of `fft`; its rank, batch and direction are explicit, never the default 0. On failure `fft` is untouched and
 * `error`, which may be NULL, says why. A problem of more than BRIM_MAX_ELEMENTS elements is refused. */
bool problem_parse(const char *text, brim_fft *fft, problem_error *error);

/* Bytes of the whole packed input and output of a parsed problem. In place, both are those of the one padded array. */
size_t problem_input_bytes(const brim_fft *fft);
size_t problem_output_bytes(const brim_fft *fft);

#endif
