#include "job.h"

#include "support.h"

#include <fftw3.h>
#include <stdlib.h>

enum { TO_GRID, TO_MODES, DIRECTIONS };

typedef struct round_trip {
    job base;
    array modes;
    array padded;
    array grid;
    brim_plan *plans[SEPARATE][DIRECTIONS];
    void *fftw[DIRECTIONS];
} round_trip;

static void run(const job *j, way w)
{
    const round_trip *t = (const round_trip *)j;

    if (w != SEPARATE) {
        require(brim_execute(t->plans[w][TO_GRID], w == FUSED ? t->modes.data : t->padded.data, t->grid.data, NULL));
        require(brim_execute(t->plans[w][TO_MODES], t->grid.data, w == FUSED ? j->result.data : t->padded.data, NULL));
        return;
    }
    copy_modes(&t->modes, &t->padded);
    for (int d = 0; d < DIRECTIONS; d++) {
        if (t->grid.precision == BRIM_DOUBLE)
            fftw_execute(t->fftw[d]);
        else
            fftwf_execute(t->fftw[d]);
    }
    copy_modes(&t->padded, &j->result);
}

static void destroy(job *j)
{
    round_trip *t = (round_trip *)j;

    for (int d = 0; d < DIRECTIONS; d++) {
        brim_plan_destroy(t->plans[FUSED][d]);
        brim_plan_destroy(t->plans[BARE][d]);
        if (t->grid.precision == BRIM_DOUBLE)
            fftw_destroy_plan(t->fftw[d]);
        else
            fftwf_destroy_plan(t->fftw[d]);
    }
    array_free(&t->modes);
    array_free(&t->padded);
    array_free(&t->grid);
    array_free(&j->result);
    free(t);
}

#define DEFINE_PLANNER(prefix)                                                                                      \
    static void plan_with_##prefix(round_trip *t, int rank, const int *n, int batch, int points, int bins)          \
    {                                                                                                               \
        void *grid = t->grid.data, *padded = t->padded.data;                                                        \
        t->fftw[TO_GRID] =                                                                                          \
            prefix##_plan_many_dft_c2r(rank, n, batch, padded, NULL, 1, bins, grid, NULL, 1, points, FFTW_MEASURE); \
        t->fftw[TO_MODES] =                                                                                         \
            prefix##_plan_many_dft_r2c(rank, n, batch, grid, NULL, 1, points, padded, NULL, 1, bins, FFTW_MEASURE); \
    }
DEFINE_PLANNER(fftw)
DEFINE_PLANNER(fftwf)

static int item_elements(const array *a)
{
    return (int)(array_bytes(a) / element_bytes(a) / (size_t)a->shape[0]);
}

/* The bare transforms are scaled, so that their numbers stay finite however often they go round. */
static void plan_ours(round_trip *t, brim_device *device, brim_fft fft, const int64_t *modes)
{
    for (int d = 0; d < DIRECTIONS; d++) {
        brim_steps steps = {BRIM_STEPS_INIT};

        for (int axis = 0; axis < fft.rank; axis++)
            (d == TO_GRID ? steps.input_modes : steps.output_modes)[axis] = modes[axis];
        fft.kind = d == TO_GRID ? BRIM_C2R : BRIM_R2C;
        fft.direction = d == TO_GRID ? BRIM_INVERSE : BRIM_FORWARD;
        fft.steps = &steps;
        fft.scale = 1;
        require(brim_plan_fft(&t->plans[FUSED][d], device, &fft));
        fft.steps = NULL;
        fft.scale = d == TO_MODES ? 1.0 / item_elements(&t->grid) : 1;
        require(brim_plan_fft(&t->plans[BARE][d], device, &fft));
    }
}

job *round_trip_job(brim_device *device, const brim_fft *fft)
{
    round_trip *t = resize(NULL, 1, sizeof *t);
    brim_fft small = *fft;
    int n[BRIM_MAX_RANK];

    for (int axis = 0; axis < fft->rank; axis++) {
        n[axis] = (int)fft->n[axis];
        small.n[axis] = (2 * fft->n[axis] + 2) / 3;
    }
    *t = (round_trip){.base = {run, destroy, allocated(array_of(&small, false))},
                      .modes = allocated(array_of(&small, false)),
                      .padded = allocated(array_of(fft, false)),
                      .grid = allocated(array_of(fft, true))};
    plan_ours(t, device, *fft, small.n);
    (fft->precision == BRIM_DOUBLE ? plan_with_fftw : plan_with_fftwf)(
        t, fft->rank, n, (int)fft->batch, item_elements(&t->grid), item_elements(&t->padded));

    /* That clears the Nyquist bins, which plain copies would treat differently. */
    copy_modes(&t->base.result, &t->modes);
    return &t->base;
}
