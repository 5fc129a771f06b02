/* An inverse STFT as one kernel. */
#ifndef BRIM_GPU_CODEGEN_FRAME_RUNS_H
#define BRIM_GPU_CODEGEN_FRAME_RUNS_H

#include "gpu/codegen/builder.h"

/* They are parameters so that one kernel serves single signals of any length. */
enum {
    PARAMETER_FRAMES = PARAMETER_BATCH,
    PARAMETER_RUN_ROWS = PARAMETER_SLICE,
    PARAMETER_SIGNAL_END = PARAMETER_COUNTERS
};

void build_frame_run(pass_builder pass);

#endif
