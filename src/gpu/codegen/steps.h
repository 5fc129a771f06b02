/* The one place that translates a problem's load and store steps for the GPU. */
#ifndef BRIM_GPU_CODEGEN_STEPS_H
#define BRIM_GPU_CODEGEN_STEPS_H

#include "gpu/codegen/builder.h"

/* An element on its way to or from memory. Steps that move it change its index along an axis, and `shift` follows. */
typedef struct element {
    side at;
    ir_value axis_index[BRIM_MAX_RANK];
    ir_value batch_index[BRIM_MAX_RANK];
    ir_value shift; /* scalars */
    ir_value guard;
    ir_value is_nyquist; /* whether it is bin m/2 of an even number m of modes; IR_NONE without those */
} element;

/* What planning must allow for. */
step_needs gpu_step_needs(const problem *p);

/* The value of PARAMETER_SCALE + `part`, for part 0 or 1. */
double gpu_scale_parameter(const problem *p, int part);

/* Weights before an axis's window, among all that PARAMETER_WINDOWS points at. The rank gives their number. */
int64_t window_start(const problem *p, int axis);

/* The kernel parameter that points at factor `f` of a side. */
int factor_parameter(const problem *p, side at, int f);

ir_type array_type(const problem_array *array);

/* Moves an element of the caller's array along an axis. */
void move_element(const pass_builder *pb, element *e, int axis, ir_value distance);

/* Before a load or a store of any pass: where the transform's element lies, and whether it exists. */
void place_element(const pass_builder *pb, element *e);

/* Whether placing leaves two neighbours along the real sub-transform, which lie `gap` apart, as an aligned pair. */
bool places_pairs(const pass_builder *pb, side at, int64_t gap);

/* From the scalars as they were loaded, of which a real element's second is IR_NONE, to the transform's input. */
ir_complex apply_load_steps(const pass_builder *pb, const element *e, ir_complex loaded);

/* Before the last pass places a bin: sets it aside if it is one of two that are to be added. */
void set_nyquist_bins_aside(const pass_builder *pb, const element *e, ir_complex value);

/* From the transform's output to the scalars to store. */
ir_complex apply_store_steps(const pass_builder *pb, const element *e, ir_complex value);

/* Two of those steps alone. */
ir_complex apply_scale(const pass_builder *pb, ir_complex value);
ir_complex apply_factors(const pass_builder *pb, const element *e, ir_complex value);

/* How many of the input's factors differ between the values of one butterfly, and so are loaded with each. */
int factors_in_flight(const pass_builder *pb);

/* Moves the global stores from instruction `start` on behind the loads of their factors. The assembler must assume that
 * a store may change a factor, so it would wait for each load in turn. */
void store_after_loading_factors(const pass_builder *pb, ir_value start);

#endif
