#include "tests.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 64, UNWRITTEN = 0xff };

/* One side of a case as the header describes it, with the batch as dimension 0. Strides are in numbers. */
typedef struct side {
    int rank, parts;
    int64_t start[BRIM_MAX_RANK + 1], count[BRIM_MAX_RANK + 1], stride[BRIM_MAX_RANK + 1];
    int64_t whole_stride[BRIM_MAX_RANK + 1];
    int64_t numbers, whole_numbers;
    int64_t lowest, end; /* what the box reaches, from its first number */
} side;

static side side_of(const test_case *c, bool of_output)
{
    const brim_mpi_box *b = of_output ? &c->layout.out : &c->layout.in;
    const int parts = is_real(c, of_output) ? 1 : 2;
    side s = {.rank = c->fft.rank + 1, .parts = parts, .numbers = parts, .whole_numbers = parts, .end = parts};
    int64_t packed = parts;

    for (int d = c->fft.rank; d >= 0; d--) {
        const int64_t n = d ? length_of(c, of_output, d - 1) : max64(c->fft.batch, 1);
        const int64_t given = d ? b->stride[d - 1] : b->batch_stride;

        s.start[d] = d ? b->start[d - 1] : 0;
        s.count[d] = d ? b->count[d - 1] : n;
        s.stride[d] = given ? given * parts : packed;
        s.whole_stride[d] = s.whole_numbers;
        s.whole_numbers *= n;
        s.numbers *= s.count[d];
        *(given < 0 ? &s.lowest : &s.end) += s.stride[d] * max64(s.count[d] - 1, 0);

        const bool is_padded =
            d && d - 1 == halved_axis(c) && parts == 1 && (c->fft.flags & BRIM_IN_PLACE) && s.count[d] == n;

        packed *= is_padded ? 2 * (n / 2 + 1) : s.count[d];
    }
    return s;
}

/* Where number `i` of the box is, in this rank's array and in the whole one. */
static int64_t locate(const side *s, int64_t i, int64_t *in_whole)
{
    int64_t here = *in_whole = i % s->parts;

    i /= s->parts;
    for (int d = s->rank - 1; d >= 0; i /= s->count[d--]) {
        here += i % s->count[d] * s->stride[d];
        *in_whole += (s->start[d] + i % s->count[d]) * s->whole_stride[d];
    }
    return here;
}

static double input_number(int64_t index)
{
    return (float)random_real_at((uint64_t)index);
}

/* The whole transform, by one process in double. */
static double *expected_output(const test_case *c, const side *in, const side *out)
{
    double *input = must_allocate((size_t)in->whole_numbers, sizeof(double));
    brim_layout layout = {BRIM_LAYOUT_INIT};
    brim_fft fft = c->fft;
    brim_plan *plan;

    for (int64_t i = 0; i < in->whole_numbers; i++)
        input[i] = input_number(i);
    fft.precision = BRIM_DOUBLE;
    fft.flags &= ~(unsigned)BRIM_IN_PLACE;
    fft.layout = &layout;
    fft.batch = fft.rank = 0;
    for (int d = 0; d < in->rank; d++) {
        const int64_t from = in->whole_stride[d] / in->parts, to = out->whole_stride[d] / out->parts;

        if (d == 0 || (c->layout.skipped_axes >> (d - 1) & 1)) {
            layout.batch_in_stride[layout.batch_rank] = from;
            layout.batch_out_stride[layout.batch_rank] = to;
            layout.batch[layout.batch_rank++] = d ? c->fft.n[d - 1] : in->count[0];
        } else {
            layout.in_stride[fft.rank] = from;
            layout.out_stride[fft.rank] = to;
            fft.r2r[fft.rank] = c->fft.r2r[d - 1];
            fft.n[fft.rank++] = c->fft.n[d - 1];
        }
    }
    if (fft.rank == 0)
        return input;

    double *output = must_allocate((size_t)out->whole_numbers, sizeof(double));

    EXPECT_OK(brim_plan_fft(&plan, the.cpu, &fft));
    EXPECT_OK(brim_execute(plan, input, output, NULL));
    brim_plan_destroy(plan);
    free(input);
    return output;
}

/* An array on the device between guards, and its image on the host. */
typedef struct array {
    char *image, *memory;
    size_t bytes, first;
} array;

static array array_for(const brim_fft *fft, int64_t lowest, int64_t end)
{
    array a = {.first = GUARD_BYTES + (size_t)-lowest * real_bytes(fft->precision)};

    a.bytes = a.first + (size_t)end * real_bytes(fft->precision) + GUARD_BYTES;
    a.image = memset(must_allocate(a.bytes, 1), UNWRITTEN, a.bytes);
    EXPECT_OK(brim_alloc(the.device, (void **)&a.memory, a.bytes));
    return a;
}

/* Also resets the output's numbers in `result`. */
static void check_values(const test_case *c, const side *in, const side *out, char *result)
{
    const size_t number_bytes = real_bytes(c->fft.precision);
    double *expected = expected_output(c, in, out);
    double wrong = 0, whole = 0;

    for (int64_t i = 0, there; i < out->numbers; i++) {
        const int64_t here = locate(out, i, &there);

        wrong += pow(real_at(c->fft.precision, result, here) - expected[there], 2);
        memset(result + here * (int64_t)number_bytes, UNWRITTEN, number_bytes);
    }
    for (int64_t i = 0; i < out->whole_numbers; i++)
        whole += expected[i] * expected[i];
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    /* In double, the single process errs as much. */
    EXPECT(sqrt(wrong / whole) <= error_bound(&c->fft) * (c->fft.precision == BRIM_DOUBLE ? 2 : 1));
    free(expected);
}

void try_plan(const test_case *c, brim_mpi_plan *plan)
{
    const side in = side_of(c, false), out = side_of(c, true);
    const bool is_in_place = c->fft.flags & BRIM_IN_PLACE;
    const array source = array_for(&c->fft, in.lowest, is_in_place ? max64(in.end, out.end) : in.end);
    const array sink = is_in_place ? source : array_for(&c->fft, out.lowest, out.end);
    char *results[2], *input_afterwards = must_allocate(source.bytes, 1);
    brim_mpi_counts counts = {BRIM_MPI_COUNTS_INIT};

    EXPECT_OK(brim_mpi_plan_counts(plan, &counts));
    for (int64_t i = 0, there; i < in.numbers; i++) {
        const int64_t here = locate(&in, i, &there);

        set_real(c->fft.precision, source.image + source.first, here, input_number(there));
    }
    for (int run = 0; run < 2; run++) {
        EXPECT_OK(brim_copy(the.device, sink.memory, sink.image, sink.bytes));
        EXPECT_OK(brim_copy(the.device, source.memory, source.image, source.bytes));
        network_reset(the.target->kind == TARGET_SIMULATOR && c->layout.exchange == BRIM_MPI_MESSAGES);
        EXPECT_OK(brim_mpi_execute(plan, in.numbers ? source.memory + source.first : NULL,
                                   out.numbers ? sink.memory + sink.first : NULL, the.stream));

        const traffic sent = network_reset(false);

        EXPECT(sent.messages == counts.messages && sent.bytes == counts.bytes);
        EXPECT_OK(brim_copy(the.device, results[run] = must_allocate(sink.bytes, 1), sink.memory, sink.bytes));
    }
    EXPECT(memcmp(results[0], results[1], sink.bytes) == 0);
    check_values(c, &in, &out, results[0] + sink.first);
    EXPECT_OK(brim_copy(the.device, input_afterwards, source.memory, source.bytes));
    for (size_t i = 0; i < sink.bytes; i++)
        EXPECT(results[0][i] == (char)UNWRITTEN || (is_in_place && i >= sink.first && i < sink.bytes - GUARD_BYTES));
    if (!is_in_place) {
        EXPECT(memcmp(input_afterwards, source.image, source.bytes) == 0);
        brim_free(the.device, sink.memory);
        free(sink.image);
    }
    brim_free(the.device, source.memory);
    free(source.image);
    free(input_afterwards);
    free(results[0]);
    free(results[1]);
}

brim_mpi_counts try_case(const test_case *c)
{
    brim_mpi_counts counts = {BRIM_MPI_COUNTS_INIT};
    const size_t length = strcspn(the.current_case, "\n");
    brim_mpi_plan *plan;

    EXPECT_OK(brim_mpi_plan_fft(&plan, MPI_COMM_WORLD, the.device, &c->fft, &c->layout));
    (void)snprintf(the.current_case + length, sizeof the.current_case - length, "\n%s", brim_mpi_plan_describe(plan));
    try_plan(c, plan);
    EXPECT_OK(brim_mpi_plan_counts(plan, &counts));
    brim_mpi_plan_destroy(plan);
    return counts;
}
