/* Dealing each stage's work items out to threads, and the barriers between stages. */
#ifndef BRIM_GPU_CODEGEN_STAGES_H
#define BRIM_GPU_CODEGEN_STAGES_H

#include "gpu/codegen/builder.h"

void build_stages(const pass_builder *pb);

#endif
