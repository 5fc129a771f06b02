/* Steps that only multiply adjacent numbers, worked out for the tiles of one pass. A short line would take longer to
 * find its factors than to be multiplied by them. */
#ifndef BRIM_CPU_PLAN_SWEEPS_H
#define BRIM_CPU_PLAN_SWEEPS_H

#include "cpu/plan/step_factors.h"

typedef struct swept_factor {
    const char *table; /* or NULL, and the call has it at `slot` */
    int slot;
    bool complex;
    ptrdiff_t pitch;
    ptrdiff_t stride[MAX_LOOPS]; /* for each of the pass's loops */
} swept_factor;

/* One factor along the staging's rows and one across them, as its kernel takes them. */
typedef struct sweep {
    product_kernel *kernel;
    ptrdiff_t second; /* of the one across */
    swept_factor along;
    swept_factor across;
} sweep;

typedef struct tile_sweeps {
    ptrdiff_t unit;
    ptrdiff_t least_bytes; /* of a row that the kernels can take */
    ptrdiff_t pitch;       /* between the array's rows */
    int64_t joined_row;    /* rows of this many numbers continue one another, in the array and in every factor */
    ptrdiff_t ahead;       /* as in product_rows */
    ptrdiff_t along_ahead;
    int count;
    sweep sweep[];
} tile_sweeps;

/* Leaves `*result` as it is where the layouts do not suit. */
brim_status plan_sweeps(table_store *store, const pass *p, side s, const factor_set *factors, const isa *widest,
                        const tile_sweeps **result);

#endif
