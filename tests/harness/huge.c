#include "huge.h"

#include "scenario.h"

#include <complex.h>
#include <math.h>
#include <problem_string.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_WORKERS = 32,
    PIECE = 1 << 20, /* scalars or points that a worker takes at once */
    BLOCK = 1024,    /* points that share one sine and cosine, and the size of a table for the rest of their phase */
    BINS = 3         /* summed directly in each of two items */
};

/* The share of a device's memory that a case may count on. */
static const double USABLE_MEMORY = 0.8;

/* Scalar `i` of its memory is random_real_at(i), times the factor that the calls so far should have left. */
typedef struct random_array {
    brim_device *device;
    brim_precision precision;
    char *memory;
    int64_t scalars;
    int64_t row; /* of each `pitch` scalars, only the first `row` count */
    int64_t pitch;
    double factor;
} random_array;

/* What pieces add up to. */
typedef struct totals {
    long double noise;
    long double signal;
    long double complex bins[BINS];
    verdict verdict;
} totals;

typedef void piece_function(const void *subject, int64_t first, int64_t count, void *scratch, totals *sum);

typedef struct worker {
    pthread_t thread;
    piece_function *function;
    const void *subject;
    int64_t count;
    _Atomic int64_t *next;
    totals sum;
} worker;

static void *work(void *argument)
{
    worker *w = argument;
    void *scratch = must_allocate(PIECE, sizeof(double));

    for (int64_t first; (first = atomic_fetch_add(w->next, PIECE)) < w->count && !w->sum.verdict.failed;)
        w->function(w->subject, first, min64(PIECE, w->count - first), scratch, &w->sum);
    free(scratch);
    return NULL;
}

static totals over_pieces(piece_function *function, const void *subject, int64_t count, verdict *v)
{
    brim_device_info cpu = {BRIM_DEVICE_INFO_INIT};
    worker workers[MAX_WORKERS];
    _Atomic int64_t next = 0;
    totals sum = {0};
    int started = 0;

    for (succeeded(v, brim_device_list(0, &cpu)); !v->failed && started < min64(cpu.threads, MAX_WORKERS);) {
        workers[started] = (worker){.function = function, .subject = subject, .count = count, .next = &next};
        if (pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
            started++;
        else
            reject(v, "the test could not start a thread");
    }
    for (const worker *w = workers; w < workers + started; w++) {
        pthread_join(w->thread, NULL);
        sum.noise += w->sum.noise;
        sum.signal += w->sum.signal;
        for (int i = 0; i < BINS; i++)
            sum.bins[i] += w->sum.bins[i];
        if (w->sum.verdict.failed)
            reject(v, "%s", w->sum.verdict.reason);
    }
    return sum;
}

static double drawn(const random_array *a, int64_t index)
{
    const double value = random_real_at((uint64_t)index);

    return a->precision == BRIM_DOUBLE ? value : (float)value;
}

static void fill_piece(const void *subject, int64_t first, int64_t count, void *scratch, totals *sum)
{
    const random_array *a = subject;
    const size_t bytes = real_bytes(a->precision);

    for (int64_t i = 0; i < count; i++)
        set_real(a->precision, scratch, i, drawn(a, first + i));
    succeeded(&sum->verdict, brim_copy(a->device, a->memory + first * bytes, scratch, count * bytes));
}

static void compare_piece(const void *subject, int64_t first, int64_t count, void *scratch, totals *sum)
{
    const random_array *a = subject;
    const size_t bytes = real_bytes(a->precision);
    int64_t column = first % a->pitch;
    double noise = 0;
    double signal = 0;

    succeeded(&sum->verdict, brim_copy(a->device, scratch, a->memory + first * bytes, count * bytes));
    for (int64_t i = 0; i < count; i++, column = column + 1 == a->pitch ? 0 : column + 1) {
        const double wanted = a->factor * drawn(a, first + i);
        const double miss = column < a->row ? real_at(a->precision, scratch, i) - wanted : 0;

        noise += miss * miss;
        signal += wanted * wanted;
    }
    sum->noise += noise;
    sum->signal += signal;
}

static bool array_is_within(const random_array *a, const char *what, double bound, verdict *v)
{
    const totals sum = over_pieces(compare_piece, a, a->scalars, v);

    return !v->failed && within_bound(v, what, (double)sqrtl(sum.noise / sum.signal), bound);
}

/* Some bins of one item, by the definition. */
typedef struct direct_sum {
    const brim_fft *fft;
    const random_array *input;
    int64_t points;
    int64_t first_point; /* the item's, among all items' */
    int64_t k[BINS][BRIM_MAX_RANK];
    int64_t block;   /* whole trailing axes, and a run along the one before them */
    int64_t stretch; /* blocks start afresh after this many points, where that axis ends */
    long double complex inside[BLOCK][BINS];
} direct_sum;

static long double complex phase(const direct_sum *d, int bin, int64_t point)
{
    const long double turn = 6.283185307179586476925286766559005768L;
    long double turns = 0;

    for (int i = d->fft->rank - 1; i >= 0; point /= d->fft->n[i--])
        turns += (long double)multiply_mod(point % d->fft->n[i], d->k[bin][i], d->fft->n[i]) / d->fft->n[i];
    return cexpl(I * turn * d->fft->direction * turns);
}

/* Adds the points from `from` to `to` of the block that starts at `start`. */
static void sum_block(const direct_sum *d, int64_t start, int64_t from, int64_t to, totals *sum)
{
    const random_array *a = d->input;
    double values[BLOCK][2];

    for (int64_t j = from; j < to; j++) {
        const int64_t point = d->first_point + start + j;
        const bool real = d->fft->kind == BRIM_R2C;

        values[j][0] = drawn(a, real ? point / a->row * a->pitch + point % a->row : 2 * point);
        values[j][1] = real ? 0 : drawn(a, 2 * point + 1);
        sum->signal += values[j][0] * values[j][0] + values[j][1] * values[j][1];
    }
    for (int bin = 0; bin < BINS; bin++) {
        long double re = 0;
        long double im = 0;

        for (int64_t j = from; j < to; j++) {
            re += values[j][0] * creall(d->inside[j][bin]) - values[j][1] * cimagl(d->inside[j][bin]);
            im += values[j][0] * cimagl(d->inside[j][bin]) + values[j][1] * creall(d->inside[j][bin]);
        }
        sum->bins[bin] += (re + I * im) * phase(d, bin, start);
    }
}

static void sum_piece(const void *subject, int64_t first, int64_t count, void *scratch, totals *sum)
{
    const direct_sum *d = subject;

    (void)scratch;
    for (int64_t point = first; point < first + count;) {
        const int64_t start = point - point % d->stretch % d->block;
        const int64_t end = min64(min64(start + d->block, round_up(point + 1, d->stretch)), first + count);

        sum_block(d, start, point - start, end - start, sum);
        point = end;
    }
}

static void choose_bins(direct_sum *d, int64_t item)
{
    generator g = generator_from((uint64_t)item);

    d->points = d->block = d->stretch = 1;
    for (int i = d->fft->rank - 1; i >= 0; i--) {
        if (d->points <= BLOCK) {
            d->block = d->points * min64(d->fft->n[i], BLOCK / d->points);
            d->stretch = d->points * d->fft->n[i];
        }
        d->points *= d->fft->n[i];
        for (int bin = 0; bin < BINS; bin++)
            d->k[bin][i] = random_between(&g, 0, bins_along(d->fft, i) - 1);
    }
    d->first_point = item * d->points;
    for (int64_t j = 0; j < d->block; j++)
        for (int bin = 0; bin < BINS; bin++)
            d->inside[j][bin] = phase(d, bin, j);
}

/* The mean square of a bin is the input's sum of squares, so this estimates the relative L2 error. */
static bool item_is_right(const brim_fft *fft, const random_array *in, const char *out, int64_t item, verdict *v)
{
    const size_t bin_bytes = 2 * real_bytes(fft->precision);
    direct_sum *d = must_allocate(1, sizeof *d);

    d->fft = fft;
    d->input = in;
    choose_bins(d, item);

    totals sum = over_pieces(sum_piece, d, d->points, v);

    for (int bin = 0; bin < BINS; bin++) {
        double found[2] = {0};
        int64_t at = item;

        for (int i = 0; i < fft->rank; i++)
            at = at * bins_along(fft, i) + d->k[bin][i];
        succeeded(v, brim_copy(in->device, found, out + at * bin_bytes, bin_bytes));
        sum.noise +=
            powl(cabsl(real_at(fft->precision, found, 0) + I * real_at(fft->precision, found, 1) - sum.bins[bin]), 2);
    }
    free(d);
    return !v->failed &&
           within_bound(v, "directly summed bins", (double)sqrtl(sum.noise / (BINS * sum.signal)), error_bound(fft));
}

static bool has_room(brim_device *device, size_t bytes, verdict *v)
{
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};

    v->skipped =
        succeeded(v, brim_device_describe(device, &info)) && (double)bytes > USABLE_MEMORY * (double)info.memory_bytes;
    return !v->failed && !v->skipped;
}

static bool create_array(random_array *a, verdict *v)
{
    void *memory;

    if (!succeeded(v, brim_alloc(a->device, &memory, (size_t)a->scalars * real_bytes(a->precision))))
        return false;
    a->memory = memory;
    over_pieces(fill_piece, a, a->scalars, v);
    return !v->failed;
}

static void run_both_ways(const brim_fft *fft, brim_plan *const plans[2], random_array *in, verdict *v)
{
    const bool in_place = fft->flags & BRIM_IN_PLACE;
    void *separate = NULL;

    if (create_array(in, v) &&
        succeeded(v, brim_alloc(in->device, &separate, in_place ? 0 : problem_output_bytes(fft)))) {
        char *out = in_place ? in->memory : separate;

        if (succeeded(v, brim_execute(plans[0], in->memory, out, NULL)) && item_is_right(fft, in, out, 0, v) &&
            (fft->batch == 1 || item_is_right(fft, in, out, fft->batch - 1, v)) &&
            succeeded(v, brim_execute(plans[1], out, in->memory, NULL)))
            array_is_within(in, "the round trip", 2 * error_bound(fft), v);
    }
    brim_free(in->device, separate);
    brim_free(in->device, in->memory);
}

verdict huge_transform(brim_device *device, const char *problem)
{
    /* Not 1, or an element that both transforms missed would pass. */
    const double round_trip_factor = 0.5;
    brim_plan *plans[2] = {NULL, NULL};
    verdict v = {0};
    brim_fft fft;

    if (!problem_parse(problem, &fft, NULL) || has_real_result(&fft) || fft.steps) {
        reject(&v, "expected a C2C or R2C problem string");
        return v;
    }

    const bool in_place = fft.flags & BRIM_IN_PLACE;
    const int64_t row = fft.n[fft.rank - 1];
    const size_t bytes = problem_input_bytes(&fft) + (in_place ? 0 : problem_output_bytes(&fft));
    random_array in = {.device = device,
                       .precision = fft.precision,
                       .scalars = (int64_t)(problem_input_bytes(&fft) / real_bytes(fft.precision)),
                       .row = row,
                       .pitch = in_place && fft.kind == BRIM_R2C ? 2 * (row / 2 + 1) : row,
                       .factor = round_trip_factor};
    brim_fft back = fft;

    back.kind = fft.kind == BRIM_R2C ? BRIM_C2R : BRIM_C2C;
    back.direction = fft.direction == BRIM_FORWARD ? BRIM_INVERSE : BRIM_FORWARD;
    back.scale = round_trip_factor;
    for (int i = 0; i < fft.rank; i++)
        back.scale /= (double)fft.n[i];
    if (has_room(device, bytes, &v) && succeeded(&v, brim_plan_fft(&plans[0], device, &fft)) &&
        succeeded(&v, brim_plan_fft(&plans[1], device, &back)) &&
        has_room(device, bytes + brim_plan_workspace_size(plans[0]), &v) &&
        has_room(device, bytes + brim_plan_workspace_size(plans[1]), &v))
        run_both_ways(&fft, plans, &in, &v);
    brim_plan_destroy(plans[0]);
    brim_plan_destroy(plans[1]);
    return v;
}

verdict huge_scaling(brim_device *device, int64_t count)
{
    const brim_scaling scaling = {BRIM_SCALING_INIT, .count = count, .alpha = {2}};
    random_array x = {.device = device, .scalars = count, .row = count, .pitch = count, .factor = 2};
    verdict v = {0};

    if (has_room(device, (size_t)count * sizeof(float), &v) && create_array(&x, &v) &&
        succeeded(&v, brim_scale(device, &scaling, x.memory, NULL)))
        array_is_within(&x, "scaling", 0, &v);
    brim_free(device, x.memory);
    return v;
}
