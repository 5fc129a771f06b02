/* Complex arithmetic and the small DFTs, written once for every device. */
#ifndef BRIM_IR_BUTTERFLY_H
#define BRIM_IR_BUTTERFLY_H

#include "core/roots.h"
#include "ir/ir.h"

enum { MAX_BUTTERFLY = 64 };

typedef struct ir_complex {
    ir_value re;
    ir_value im;
} ir_complex;

ir_complex ir_cadd(ir_builder *b, ir_complex x, ir_complex y);
ir_complex ir_csub(ir_builder *b, ir_complex x, ir_complex y);
ir_complex ir_cmul(ir_builder *b, ir_complex x, ir_complex y);
ir_complex ir_cscale(ir_builder *b, ir_complex x, ir_value factor);
ir_complex ir_conjugate(ir_builder *b, ir_complex x);

/* x * exp(2 pi i k / n); quarter turns are free. */
ir_complex ir_rotate(ir_builder *b, ir_complex x, int64_t k, int64_t n);

/* Replaces v[0 .. n - 1] by its DFT, in natural order, for any n up to MAX_BUTTERFLY. Constant zeros among the inputs
 * and unused outputs drop out, which gives the real and the pruned butterflies.
 *
 * The error of the constant sin(pi/3) adds up from one factor of 3 to the next. Where the builder has
 * `accurate_thirds`, a sixth more arithmetic on those factors avoids that. */
void build_dft(ir_builder *b, ir_complex *v, int n, int sign);

/* Makes v[0 .. n - 1] Hermitian from its lower half. build_dft() then does half the work, and gives real outputs. */
void mirror_lower_bins(ir_builder *b, ir_complex *v, int n);

#endif
