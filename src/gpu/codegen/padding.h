/* Loading frames that overhang their signal. */
#ifndef BRIM_GPU_CODEGEN_PADDING_H
#define BRIM_GPU_CODEGEN_PADDING_H

#include "gpu/codegen/steps.h"

enum { PARAMETER_SAMPLES = PARAMETER_SLICE }; /* so that one kernel serves single signals of any length */

/* Whether any frame of the tile does. */
ir_value tile_overhangs(const pass_builder *pb);

/* Moves an element beyond the signal to the sample that stands for it. It keeps its index in the frame. */
void place_in_signal(const pass_builder *pb, element *e);

#endif
