/* A sum of convolutions as one kernel. */
#ifndef BRIM_GPU_CODEGEN_TERM_RUNS_H
#define BRIM_GPU_CODEGEN_TERM_RUNS_H

#include "gpu/codegen/builder.h"

/* In place of build_stages(). */
void build_term_run(const pass_builder *pb);

#endif
