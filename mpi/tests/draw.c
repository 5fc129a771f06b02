#include "tests.h"

#include <stdlib.h>

int halved_axis(const test_case *c)
{
    int axis = c->fft.kind == BRIM_R2C || c->fft.kind == BRIM_C2R ? c->fft.rank - 1 : -1;

    while (axis >= 0 && (c->layout.skipped_axes >> axis & 1))
        axis--;
    return axis;
}

bool is_real(const test_case *c, bool of_output)
{
    return c->fft.kind == BRIM_R2R || c->fft.kind == (of_output ? BRIM_C2R : BRIM_R2C);
}

int64_t length_of(const test_case *c, bool of_output, int axis)
{
    return axis == halved_axis(c) && !is_real(c, of_output) ? c->fft.n[axis] / 2 + 1 : c->fft.n[axis];
}

test_case suggested_case(brim_fft fft, brim_mpi_split split)
{
    test_case c = {fft, {BRIM_MPI_LAYOUT_INIT}};
    const bool is_back = fft.kind == BRIM_C2R || (fft.kind != BRIM_R2C && fft.direction == BRIM_INVERSE);

    EXPECT_OK(brim_mpi_suggest(&fft, split, the.rank, the.ranks, is_back ? &c.layout.out : &c.layout.in,
                               is_back ? &c.layout.in : &c.layout.out));
    return c;
}

/* Cuts anywhere along the axes in `cuttable`, even at an end, which leaves ranks with nothing. */
static brim_mpi_box random_box(const test_case *c, bool of_output, unsigned cuttable, uint64_t seed)
{
    generator g = generator_from(seed);
    int64_t place = (the.rank + random_between(&g, 0, the.ranks - 1)) % the.ranks, places = the.ranks;
    brim_mpi_box b = {0};

    for (int i = 0; i < c->fft.rank; i++)
        b.count[i] = length_of(c, of_output, i);
    while (places > 1) {
        int axis = (int)random_between(&g, 0, c->fft.rank - 1);

        while (!(cuttable >> axis & 1))
            axis = (axis + 1) % c->fft.rank;

        const int64_t lower_places = random_between(&g, 1, places - 1), cut = random_between(&g, 0, b.count[axis]);
        const bool is_upper = place >= lower_places;

        b.start[axis] += is_upper ? cut : 0;
        b.count[axis] = is_upper ? b.count[axis] - cut : cut;
        place -= is_upper ? lower_places : 0;
        places = is_upper ? places - lower_places : lower_places;
        g = generator_from(seed = random_at(seed) + is_upper);
    }
    return b;
}

/* Any order of the axes and the batch, with gaps, and out of place also backwards. */
static void draw_strides(brim_mpi_box *b, const brim_fft *fft, generator *g)
{
    int order[BRIM_MAX_RANK + 1] = {0};
    int64_t stride = random_between(g, 1, 2);

    for (int i = 0; i <= fft->rank; i++) {
        const int other = (int)random_between(g, 0, i);

        order[i] = order[other];
        order[other] = i;
    }
    for (int i = 0; i <= fft->rank; i++) {
        const bool is_batch = order[i] == fft->rank, is_reversed = one_in(g, 5) && !(fft->flags & BRIM_IN_PLACE);

        *(is_batch ? &b->batch_stride : &b->stride[order[i]]) = is_reversed ? -stride : stride;
        stride *= max64(1, is_batch ? fft->batch : b->count[order[i]]) + one_in(g, 3);
    }
}

static brim_fft random_fft(generator *g)
{
    static const int64_t longest[] = {0, 200, 40, 14, 7};
    brim_fft fft = {BRIM_FFT_INIT, .kind = (brim_kind)random_between(g, BRIM_C2C, BRIM_R2R)};

    fft.direction = one_in(g, 2) ? BRIM_FORWARD : BRIM_INVERSE;
    fft.precision = one_in(g, 2) ? BRIM_FLOAT : BRIM_DOUBLE;
    fft.rank = (int)(one_in(g, 5) ? random_between(g, 1, 4) : random_between(g, 2, 3));
    fft.batch = one_in(g, 3) ? random_between(g, 2, 4) : 1;
    fft.flags = one_in(g, 3) ? BRIM_IN_PLACE : 0;
    if (fft.kind == BRIM_R2R && one_in(g, 3))
        fft.flags |= BRIM_ORTHOGONAL;
    for (int i = 0; i < fft.rank; i++) {
        fft.n[i] = random_between(g, 1, longest[fft.rank]);
        if (fft.kind == BRIM_R2R)
            fft.r2r[i] = (brim_r2r)random_between(g, fft.n[i] > 1 ? BRIM_DCT1 : BRIM_DCT2, BRIM_DHT);
    }
    return fft;
}

test_case random_case(uint64_t seed)
{
    generator g = generator_from(seed), mine = generator_from(random_at(seed) + (uint64_t)the.rank);
    test_case c = {random_fft(&g), {BRIM_MPI_LAYOUT_INIT}};
    const unsigned all = (1U << c.fft.rank) - 1;
    const bool may_skip_all = c.fft.kind == BRIM_C2C || c.fft.kind == BRIM_R2R;

    if (c.fft.rank > 1 && one_in(&g, 4)) {
        c = suggested_case(c.fft, (brim_mpi_split)random_between(&g, BRIM_MPI_USUAL_SPLIT, BRIM_MPI_PENCILS));
    } else {
        uint64_t cuts = random_at(g.index++);
        unsigned cuttable = (unsigned)random_between(&g, 1, all);

        c.layout.skipped_axes = one_in(&g, 3) ? (unsigned)random_between(&g, 0, all - !may_skip_all) : 0;
        c.layout.in = random_box(&c, false, cuttable, cuts);
        if (!one_in(&g, 4)) {
            cuts++;
            cuttable = (unsigned)random_between(&g, 1, all);
        }
        c.layout.out = random_box(&c, true, cuttable, cuts);
    }
    c.fft.scale = c.layout.skipped_axes != all && one_in(&g, 2) ? 0.375 : 1;
    c.layout.exchange = (brim_mpi_exchange)random_between(&g, BRIM_MPI_USUAL_EXCHANGE, BRIM_MPI_PINNED);
    if (the.target->kind == TARGET_GPU) /* only MPI itself can say whether it takes a real GPU's memory */
        c.layout.exchange &= BRIM_MPI_PINNED;
    if (one_in(&mine, 3))
        draw_strides(&c.layout.in, &c.fft, &mine);
    if (one_in(&mine, 3))
        draw_strides(&c.layout.out, &c.fft, &mine);
    return c;
}
