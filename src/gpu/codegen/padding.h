/* Loading frames that overhang their signal. */
#ifndef BRIM_GPU_CODEGEN_PADDING_H
#define BRIM_GPU_CODEGEN_PADDING_H

#include "gpu/codegen/builder.h"

enum { PARAMETER_SAMPLES = PARAMETER_SLICE }; /* so that one kernel serves single signals of any length */

/* Whether any frame of the tile does. */
ir_value tile_overhangs(const pass_builder *pb);

/* How many samples on from element j of a frame the one lies that stands for it. A zero narrows the guard instead. */
ir_value padding_distance(const pass_builder *pb, ir_value frame, ir_value j, ir_value *guard);

#endif
