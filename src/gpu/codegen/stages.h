/* Dealing each stage's work items out to threads, and the barriers between stages. */
#ifndef BRIM_GPU_CODEGEN_STAGES_H
#define BRIM_GPU_CODEGEN_STAGES_H

#include "gpu/codegen/builder.h"

void build_stages(const pass_builder *pb);

/* For a kernel that orders its stages itself: one without its barrier, and a thread's work item in one. */
void build_stage(const pass_builder *pb, int stage_index);
work_item item_of_round(const pass_builder *pb, int stage_index, ir_value round);

#endif
