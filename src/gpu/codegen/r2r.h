/* The real-to-real kinds, as steps before and after the forward FFT that axis_fft() names. */
#ifndef BRIM_GPU_CODEGEN_R2R_H
#define BRIM_GPU_CODEGEN_R2R_H

#include "gpu/codegen/builder.h"

/* A real line, wherever it lies. Where `guard` is false, reading gives 0 and writing does nothing. */
typedef struct r2r_line r2r_line;
struct r2r_line {
    const pass_builder *pb;
    const problem_axis *axis;
    ir_value (*read)(const r2r_line *line, ir_value index, ir_value guard);
    void (*write)(const r2r_line *line, ir_value index, ir_value guard, ir_value value);
    void *context;
};

/* The FFT's input j, and the elements that its output k gives. A bin of a real FFT is one of the lower half. */
ir_complex r2r_gather(const r2r_line *line, ir_value j);
void r2r_scatter(const r2r_line *line, ir_value k, ir_complex value);

/* Transforms a whole short line, which is the real parts of `v`. */
void build_r2r(const pass_builder *pb, const problem_axis *axis, ir_complex *v);

#endif
