/* One step of a pipeline's fold, as every device sees it. */
#ifndef BRIM_CORE_FOLD_H
#define BRIM_CORE_FOLD_H

#include "brimstone.h"

#include <stdbool.h>

/* Bins are squared and summed in double, which holds the square of any float. The total of double bins stands if it
 * lies between FOLD_SAFE_POWER and its inverse; else that of the bins times 2^FOLD_SHIFT or 2^-FOLD_SHIFT does. */
#define FOLD_SAFE_POWER 0x1p800
enum { FOLD_SHIFT = 600 };

/* A device's room for each bin of an unfinished group. */
enum { FOLD_CARRY_BYTES = 3 * sizeof(double) };

/* Combines the power of frames bin by bin, `group` frames to a row. A group may begin in one call and end in another.
 */
typedef struct device_fold {
    brim_fold kind;
    brim_precision precision;
    bool decibels;
    int64_t bins;
    int64_t group;
    int64_t carried;     /* frames of the first group that `carry_in` holds; fewer than `group` */
    int64_t frames;      /* in `spectra`. With none, the carried frames become a row */
    const void *spectra; /* complex */
    const void *carry_in;
    void *carry_out; /* another array, for a last group that is left unfinished */
    void *rows;      /* one for each finished group */
} device_fold;

/* The groups that the step touches. */
static inline int64_t fold_groups(const device_fold *fold)
{
    return (fold->carried + fold->frames - 1) / fold->group + 1;
}

/* Those of them that it finishes. */
static inline int64_t fold_rows(const device_fold *fold)
{
    return fold->frames == 0 ? 1 : (fold->carried + fold->frames) / fold->group;
}

/* What turns a finished group's total into its row. */
static inline double fold_weight(const device_fold *fold)
{
    return fold->kind == BRIM_FOLD_MEAN ? 1.0 / (double)(fold->frames == 0 ? fold->carried : fold->group) : 1.0;
}

#endif
