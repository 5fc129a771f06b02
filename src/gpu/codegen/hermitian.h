/* The stages that a Hermitian tile does not share with a complex one; see gpu_pass. */
#ifndef BRIM_GPU_CODEGEN_HERMITIAN_H
#define BRIM_GPU_CODEGEN_HERMITIAN_H

#include "gpu/codegen/builder.h"

void load_real_copy(const pass_builder *pb, const work_item *item, ir_complex *v);
void finish_real_copy(const pass_builder *pb, const work_item *item, ir_complex *v);

void load_real_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v);
void finish_real_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v);

void load_unfolded(const pass_builder *pb, const work_item *item, ir_complex *v);
void finish_unfolded(const pass_builder *pb, const work_item *item, ir_complex *v);

#endif
