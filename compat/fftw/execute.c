/* Running a plan. None of these calls can report a failure. */
#include "handle.h"
#include "transpose.h"

#include <sched.h>
#include <stdlib.h>

_Noreturn static void fail(const char *reason)
{
    (void)fprintf(stderr, "brimstone: cannot execute an FFTW plan: %s\n", reason);
    abort();
}

static brim_status call(const shared_plan *shared, const arrays *a, const brim_run *run)
{
    if (is_transpose(&shared->problem) &&
        transpose(&shared->problem, a->in[0], a->out[0], run ? run->workspace : NULL, run ? run->workspace_bytes : 0))
        return BRIM_OK;
    if (problem_is_split(&shared->problem))
        return brim_execute_split(shared->plan, a->in[0], a->in[1], a->out[0], a->out[1], run);
    return brim_execute(shared->plan, a->in[0], a->out[0], run);
}

/* While another thread has the handle's workspace, a call borrows one, or without memory for that waits its turn. */
static brim_status call_with_workspace(handle h, const arrays *a)
{
    if (!h)
        fail(brim_status_name(BRIM_ERROR_MEMORY));
    if (!h->workspace)
        return call(h->shared, a, NULL);
    while (h->workspace_is_busy || atomic_exchange_explicit(&h->workspace_is_busy, true, memory_order_acquire)) {
        const brim_status status = call(h->shared, a, NULL);

        if (status != BRIM_ERROR_MEMORY)
            return status;
        sched_yield();
    }

    const brim_run run = {BRIM_RUN_INIT, .workspace = h->workspace, .workspace_bytes = h->shared->workspace_bytes};
    const brim_status status = call(h->shared, a, &run);

    atomic_store_explicit(&h->workspace_is_busy, false, memory_order_release);
    return status;
}

/* For an output that overlaps the input in some other way than by starting where it does. */
static void call_on_copy(handle h, arrays a)
{
    const span s = problem_span(&h->shared->problem, false);
    const size_t bytes = span_bytes(s);
    const int parts = a.in[1] ? 2 : 1;
    char *copy = malloc(parts * bytes);

    if (!copy || !a.in[0])
        fail(copy ? "the input is NULL" : brim_status_name(BRIM_ERROR_MEMORY));
    for (int i = 0; i < parts; i++)
        a.in[i] = copy_span(copy + i * bytes, a.in[i], s);
    if (call_with_workspace(handle_placed(h, false), &a) != BRIM_OK)
        fail(brim_last_error());
    free(copy);
}

static void execute_any(handle h, const arrays *a)
{
    if (h->foreign) {
        const char *fault = h->foreign->execute(h->foreign, a->in[0], a->out[0]);

        if (fault)
            fail(fault);
        return;
    }

    const brim_kind kind = h->shared->problem.kind;

    if (h->leading && kind == BRIM_C2R)
        execute_any(h->leading, &(arrays){{a->in[0], a->in[1]}, {a->in[0], a->in[1]}});
    /* FFTW's manual asks new arrays to be placed as the planned ones were, but programs get by without. */
    if (call_with_workspace(handle_placed(h, is_in_place(*a)), a) != BRIM_OK)
        call_on_copy(h, *a);
    if (h->leading && kind != BRIM_C2R)
        execute_any(h->leading, &(arrays){{a->out[0], a->out[1]}, {a->out[0], a->out[1]}});
}

/* Out of line, so that a tiny transform does not pay for its stack. */
__attribute__((noinline)) static void execute_counted(handle h, void *in, void *in_imaginary, void *out,
                                                      void *out_imaginary)
{
    report_call(h->calls);
    execute_any(h, &(arrays){{in, in_imaginary}, {out, out_imaginary}});
}

static inline bool ran_directly(handle h, void *in, void *in_imaginary, void *out, void *out_imaginary)
{
    if (!h->direct || (in == out) != (h->arrays.in[0] == h->arrays.out[0]))
        return false;
    if (in_imaginary || out_imaginary)
        return brim_execute_split(h->direct, in, in_imaginary, out, out_imaginary, NULL) == BRIM_OK;
    return brim_execute(h->direct, in, out, NULL) == BRIM_OK;
}

static inline void execute(handle h, void *in, void *in_imaginary, void *out, void *out_imaginary)
{
    if (!ran_directly(h, in, in_imaginary, out, out_imaginary))
        execute_counted(h, in, in_imaginary, out, out_imaginary);
}

__attribute__((noinline)) static void execute_planned_arrays(handle h)
{
    const arrays *a = &h->arrays;

    if (!ran_directly(h, a->in[0], a->in[1], a->out[0], a->out[1]))
        execute_counted(h, a->in[0], a->in[1], a->out[0], a->out[1]);
    else if (!a->in[1] && !a->out[1])
        atomic_store_explicit(&h->has_run_directly, true, memory_order_relaxed);
}

/* Without a workspace, only its arrays could make a call fail. */
void FFTW(execute)(handle p)
{
    if (__builtin_expect(atomic_load_explicit(&p->has_run_directly, memory_order_relaxed), 1))
        brim_execute(p->direct, p->arrays.in[0], p->arrays.out[0], NULL);
    else
        execute_planned_arrays(p);
}

void FFTW(execute_dft)(handle p, pair *in, pair *out)
{
    execute(p, in, NULL, out, NULL);
}

void FFTW(execute_dft_r2c)(handle p, real *in, pair *out)
{
    execute(p, in, NULL, out, NULL);
}

void FFTW(execute_dft_c2r)(handle p, pair *in, real *out)
{
    execute(p, in, NULL, out, NULL);
}

void FFTW(execute_r2r)(handle p, real *in, real *out)
{
    execute(p, in, NULL, out, NULL);
}

void FFTW(execute_split_dft)(handle p, real *ri, real *ii, real *ro, real *io)
{
    execute(p, ri, ii, ro, io);
}

void FFTW(execute_split_dft_r2c)(handle p, real *in, real *ro, real *io)
{
    execute(p, in, NULL, ro, io);
}

void FFTW(execute_split_dft_c2r)(handle p, real *ri, real *ii, real *out)
{
    execute(p, ri, ii, out, NULL);
}
