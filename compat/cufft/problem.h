/* A cuFFT plan's arguments. They leave the direction and the placement to each call, so one problem has up to four
 * variants, and each of those is a plan of ours. */
#ifndef BRIMSTONE_CUFFT_PROBLEM_H
#define BRIMSTONE_CUFFT_PROBLEM_H

#include "status.h"

#include <stdbool.h>

enum { MAX_RANK = 3 };

/* A variant is a sum of these. Real transforms have one direction each, which is never marked. */
enum { VARIANT_IN_PLACE = 1, VARIANT_INVERSE = 2, VARIANT_COUNT = 4 };

typedef struct array_layout {
    long long is_advanced;     /* otherwise packed, with real rows padded in place */
    long long embed[MAX_RANK]; /* the first has no bearing on any address */
    long long stride;
    long long distance;
} array_layout;

/* It has no padding, so equal problems have equal bytes. */
typedef struct cufft_problem {
    int rank;
    cudaDataType input_type, output_type, execution_type;
    long long n[MAX_RANK];
    long long batch;
    array_layout in, out;
} cufft_problem;

/* Sets the three data types; to ones that no problem may have, if `type` is unknown. */
void problem_set_type(cufft_problem *p, cufftType type);

/* The direction of a real transform, or 0 for a complex one. Only for a problem that has been checked. */
int problem_direction(const cufft_problem *p);

/* Checks the problem, and gives the bytes of a work area that serves every variant. It compiles nothing. */
cufftResult problem_measure(const cufft_problem *p, brim_device *device, size_t *work_bytes);

cufftResult problem_plan(const cufft_problem *p, brim_device *device, int variant, brim_plan **plan);

#endif
