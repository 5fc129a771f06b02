/* The one place that translates a problem's load and store steps for the GPU. */
#ifndef BRIM_GPU_CODEGEN_STEPS_H
#define BRIM_GPU_CODEGEN_STEPS_H

#include "gpu/codegen/builder.h"

/* An element on its way to or from memory. Steps that move it change its index along an axis, and `shift` follows. */
typedef struct element {
    side at;
    ir_value axis_index[BRIM_MAX_RANK];
    ir_value shift; /* scalars */
    ir_value guard;
} element;

/* What planning must allow for, and the tables that it must make. */
step_needs gpu_step_needs(const problem *p);

/* The value of PARAMETER_SCALE + `part`, for part 0 or 1. */
double gpu_scale_parameter(const problem *p, int part);

ir_type array_type(const problem_array *array);

/* Moves an element of the caller's array along an axis. */
void move_element(const pass_builder *pb, element *e, int axis, ir_value distance);

/* Before a load: where the element comes from, and whether it exists. A pair is two neighbours of a real array. */
void place_input(const pass_builder *pb, element *e);
void place_input_pair(const pass_builder *pb, element *even, element *odd);

/* From the scalars as they were loaded, of which a real element's second is IR_NONE, to the transform's input. */
ir_complex apply_load_steps(const pass_builder *pb, const element *e, ir_complex loaded);

/* From the transform's output to the scalars to store. It may move the element. */
ir_complex apply_store_steps(const pass_builder *pb, element *e, ir_complex value);

#endif
