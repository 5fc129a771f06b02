#include "handle.h"

#include "transpose.h"

#include <stdlib.h>

#define LIBRARY "FFTW"

static handle refuse(const char *reason)
{
    report_refused(LIBRARY, reason);
    return NULL;
}

/* `p` has at most BRIM_MAX_RANK axes. */
static handle create_placed(problem *p, bool in_place)
{
    const char *fault = p->fault;

    p->flags = (p->flags & ~(unsigned)BRIM_IN_PLACE) | (in_place ? BRIM_IN_PLACE : 0);

    shared_plan *shared = fault ? NULL : cache_acquire(p, &fault);

    if (!shared)
        return refuse(fault);

    handle h = malloc(sizeof *h);
    void *workspace = atomic_exchange(&shared->spare_workspace, NULL);

    if (!workspace && shared->workspace_bytes)
        workspace = FFTW(malloc)(shared->workspace_bytes);
    if (!h || (!workspace && shared->workspace_bytes)) {
        free(workspace);
        free(h);
        cache_release(shared);
        return refuse(brim_status_name(BRIM_ERROR_MEMORY));
    }
    *h = (struct FFTW(plan_s)){.shared = shared, .workspace = workspace};
    return h;
}

static handle create_any_rank(problem *p, bool in_place)
{
    problem leading;

    if (p->fault || p->rank <= BRIM_MAX_RANK)
        return create_placed(p, in_place);
    problem_split_rank(p, &leading);

    handle h = create_placed(p, in_place);

    if (h)
        h->leading = create_any_rank(&leading, true);
    if (h && h->leading)
        return h;
    FFTW(destroy_plan)(h);
    return NULL;
}

handle handle_create(problem *p, arrays a, unsigned flags)
{
    if (p->kind == BRIM_C2R && p->rank > BRIM_MAX_RANK && (flags & FFTW_PRESERVE_INPUT))
        return refuse("FFTW_PRESERVE_INPUT for a C2R of more than 16 axes");

    handle h = create_any_rank(p, is_in_place(a));

    if (h) {
        h->arrays = a;
        h->calls = report_served(LIBRARY, brim_plan_describe(h->shared->plan));
        if (!h->calls && !h->workspace && !h->leading && !is_transpose(p))
            h->direct = h->shared->plan;
    }
    return h;
}

handle handle_placed(handle h, bool in_place)
{
    if (in_place == (bool)(h->shared->problem.flags & BRIM_IN_PLACE))
        return h;
    if (!h->other_placement) {
        problem p = h->shared->problem;
        handle made = create_placed(&p, in_place);
        handle none = NULL;

        if (!atomic_compare_exchange_strong(&h->other_placement, &none, made))
            FFTW(destroy_plan)(made);
    }
    return h->other_placement;
}

handle FFTW(brimstone_adopt)(foreign_plan *plan, void *in, void *out)
{
    handle h = malloc(sizeof *h);

    if (h)
        *h = (struct FFTW(plan_s)){.arrays = {{in}, {out}}, .foreign = plan};
    return h;
}

void FFTW(destroy_plan)(handle p)
{
    if (!p)
        return;
    FFTW(destroy_plan)(p->leading);
    FFTW(destroy_plan)(p->other_placement);
    if (p->foreign) {
        p->foreign->destroy(p->foreign);
    } else {
        free(atomic_exchange(&p->shared->spare_workspace, p->workspace));
        cache_release(p->shared);
    }
    free(p);
}
