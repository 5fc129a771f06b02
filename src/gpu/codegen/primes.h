/* A stage of a large prime's DFT, which Rader's or Bluestein's method makes a convolution. See cpu/spectra.h. */
#ifndef BRIM_GPU_CODEGEN_PRIMES_H
#define BRIM_GPU_CODEGEN_PRIMES_H

#include "gpu/codegen/builder.h"

void load_prime(const pass_builder *pb, const work_item *item, ir_complex *v);
void finish_prime(const pass_builder *pb, const work_item *item, ir_complex *v);

#endif
