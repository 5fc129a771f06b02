/* Where a problem's elements lie. */
#ifndef BRIM_API_PLACEMENT_H
#define BRIM_API_PLACEMENT_H

#include "core/problem.h"

typedef struct batch_size {
    bool empty;          /* the batch has no items, and the problem's batch dimensions mean nothing */
    int64_t first_count; /* the most that brim_run.batch may be */
} batch_size;

/* Checks the layout of `fft`, or works out the packed one. From it the problem gets its strides, batch, factors and
 * aliasing, and is normalised. */
brim_status problem_place(problem *p, const brim_fft *fft, const brim_steps *steps, batch_size *size);

/* The parts of that which a convolution shares. Its argument `name` is copied to this version's size and checked. */
brim_status layout_read(const char *name, const brim_layout *given, brim_layout *layout);

/* Gives a problem, whose arrays have their lengths, the layout's batch and strides. */
brim_status layout_apply(problem *p, const brim_layout *layout, batch_size *size);

/* Gives an array with the problem's rank and batch the layout's input strides, or its output strides. */
brim_status array_place(const problem *p, problem_array *array, const char *name, bool input,
                        const brim_layout *layout);

#endif
