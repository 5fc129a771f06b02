/* A real transform of even length n runs as the complex one of z[j] = x[2j] + i x[2j+1]. Pre- or post-processing
 * converts between the spectrum of z and the bins of x, combining bins k and n/2 - k. */
#ifndef BRIM_GPU_CODEGEN_HALF_LENGTH_H
#define BRIM_GPU_CODEGEN_HALF_LENGTH_H

#include "ir/butterfly.h"

/* Converts v[0] and v[1] for BRIM_R2C or BRIM_C2R. `root` is the k-th power of the transform's root of unity. */
void convert_pair(ir_builder *b, brim_kind kind, ir_complex root, ir_complex *v);

/* A whole forward transform, in place, between the real parts of n values and bins 0 to n/2. */
void build_half_length_dft(ir_builder *b, brim_kind kind, ir_complex *v, int n);

#endif
