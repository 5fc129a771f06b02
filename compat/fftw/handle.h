/* What an fftw_plan points at: a shared plan, with the arrays and a workspace of its own. */
#ifndef FFTW_HANDLE_H
#define FFTW_HANDLE_H

#include "cache.h"
#include "foreign.h"
#include "report.h"

/* The second of each is NULL unless that array is split. */
typedef struct arrays {
    void *in[2], *out[2];
} arrays;

struct FFTW(plan_s) {
    const brim_plan *direct;      /* the shared plan, if it is all that a call needs, and calls are not counted */
    atomic_bool has_run_directly; /* on `arrays`, which are not split */
    report_counter *calls;
    arrays arrays;
    foreign_plan *foreign; /* if set, nothing below is */
    shared_plan *shared;
    void *workspace;
    atomic_bool workspace_is_busy;
    handle leading;                  /* see problem_split_rank() */
    _Atomic(handle) other_placement; /* made by the first call that is in place where the plan is not, or the reverse */
};

static inline bool is_in_place(arrays a)
{
    return a.in[0] == a.out[0] && (a.in[1] == a.out[1] || !a.in[1] || !a.out[1]);
}

/* Plans `p`, which it may change, for FFTW's planner `flags`. Returns NULL for a problem that it refuses. */
handle handle_create(problem *p, arrays a, unsigned flags);

/* `h` or, without its `leading`, the same transform placed the other way; NULL for want of memory. */
handle handle_placed(handle h, bool in_place);

#endif
