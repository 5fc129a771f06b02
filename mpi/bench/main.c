/* Round trips of 3D transforms beside FFTW-MPI with FFTW_MEASURE, on the same slabs.
 *
 *     mpirun brimstone-bench-mpi [--wisdom PREFIX] [--order natural|transposed] PROBLEM...
 *
 * A problem is c2c or r2c, such as "r2c 256x256x256 f64 inplace". Each is timed with its spectrum in natural order and
 * left transposed. The two libraries take turns, and a time is the median over the slowest rank's. FFTW's wisdom is
 * kept in files that begin with PREFIX, so that it plans once. */
#include "numbers.h"
#include "problem_string.h"
#include "support.h"

#include <brimstone_mpi.h>
#include <fftw3-mpi.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_TRIPS = 3, MOST_TRIPS = 25 };
static const double SECONDS_PER_CASE = 0.5;

typedef enum library { OURS, THEIRS } library;

typedef struct trial {
    brim_fft fft;
    number_type type;
    bool is_transposed;
    brim_mpi_box space, spectrum;
    int64_t row, row_step; /* numbers in a row in space, without and with its padding */
    void *arrays[2];       /* space and spectrum */
    brim_mpi_plan *ours[2];
    void *theirs[2];
} trial;

static int rank, ranks;

#define FFTW(t, name, ...) \
    ((t)->fft.precision == BRIM_DOUBLE ? (void)fftw_##name(__VA_ARGS__) : (void)fftwf_##name(__VA_ARGS__))
#define FFTW_PLAN(t, name, ...)                                                    \
    ((t)->fft.precision == BRIM_DOUBLE ? (void *)fftw_mpi_plan_##name(__VA_ARGS__) \
                                       : (void *)fftwf_mpi_plan_##name(__VA_ARGS__))

static void insist(bool condition, const char *message)
{
    if (!condition) {
        (void)fprintf(stderr, "brimstone-bench-mpi: %s\n", message);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
}

static void lay_out(trial *t)
{
    const int64_t *n = t->fft.n;
    const bool is_real = t->fft.kind == BRIM_R2C;
    const int64_t bins = is_real ? n[2] / 2 + 1 : n[2], step = is_real ? 2 * bins : bins;
    ptrdiff_t count[2], start[2];
    const size_t elements = (size_t)fftw_mpi_local_size_3d_transposed(n[0], n[1], bins, MPI_COMM_WORLD, &count[0],
                                                                      &start[0], &count[1], &start[1]);
    const size_t bytes = elements * 2 * number_size(t->type);

    t->space = (brim_mpi_box){.start = {start[0]}, .count = {count[0], n[1], n[2]}, .stride = {n[1] * step, step, 1}};
    t->spectrum = (brim_mpi_box){.start = {start[0]}, .count = {count[0], n[1], bins}};
    if (t->is_transposed)
        t->spectrum = (brim_mpi_box){{0, start[1]}, {n[0], count[1], bins}, .stride = {bins, n[0] * bins, 1}};
    t->row = is_real ? n[2] : 2 * n[2];
    t->row_step = 2 * bins;
    t->arrays[0] = fftw_malloc(bytes);
    t->arrays[1] = t->fft.flags & BRIM_IN_PLACE ? t->arrays[0] : fftw_malloc(bytes);
    insist(t->arrays[0] && t->arrays[1], "out of memory");
}

static void plan(trial *t, brim_device *device, int back)
{
    const int64_t *n = t->fft.n;
    const unsigned flags = FFTW_MEASURE | FFTW_DESTROY_INPUT |
                           (!t->is_transposed ? 0
                            : back            ? FFTW_MPI_TRANSPOSED_IN
                                              : FFTW_MPI_TRANSPOSED_OUT);
    const brim_mpi_layout layout = {BRIM_MPI_LAYOUT_INIT, .in = back ? t->spectrum : t->space,
                                    .out = back ? t->space : t->spectrum};
    void *in = t->arrays[back], *out = t->arrays[!back];
    brim_fft fft = t->fft;

    fft.kind = back && fft.kind == BRIM_R2C ? BRIM_C2R : fft.kind;
    fft.direction = back ? BRIM_INVERSE : BRIM_FORWARD;
    if (fft.kind == BRIM_C2C)
        t->theirs[back] = FFTW_PLAN(t, dft_3d, n[0], n[1], n[2], in, out, MPI_COMM_WORLD, fft.direction, flags);
    else if (back)
        t->theirs[back] = FFTW_PLAN(t, dft_c2r_3d, n[0], n[1], n[2], in, out, MPI_COMM_WORLD, flags);
    else
        t->theirs[back] = FFTW_PLAN(t, dft_r2c_3d, n[0], n[1], n[2], in, out, MPI_COMM_WORLD, flags);
    insist(t->theirs[back], "FFTW has no plan");
    if (brim_mpi_plan_fft(&t->ours[back], MPI_COMM_WORLD, device, &fft, &layout) != BRIM_OK)
        insist(false, brim_mpi_last_error());
}

static double noise(int64_t index)
{
    return (double)(int64_t)mix_bits((uint64_t)(index * ranks + rank)) * 0x1p-63;
}

static void fill(const trial *t)
{
    for (int64_t i = 0; i < t->space.count[0] * t->space.count[1] * t->row_step; i++)
        set_number(t->arrays[0], t->type, i, noise(i));
}

/* A weighted sum of an array's numbers, which the two libraries must agree on. */
static double fingerprint(const trial *t, int of_spectrum)
{
    const brim_mpi_box *b = of_spectrum ? &t->spectrum : &t->space;
    double sum = 0;

    for (int64_t first = 0; first < b->count[0] * b->count[1] * t->row_step; first += t->row_step)
        for (int64_t i = first; i < first + (of_spectrum ? t->row_step : t->row); i++)
            sum += noise(i) * number_at(t->arrays[of_spectrum], t->type, i);
    return sum;
}

static void transform(const trial *t, library which, int back)
{
    if (which == THEIRS)
        FFTW(t, execute, t->theirs[back]);
    else if (brim_mpi_execute(t->ours[back], t->arrays[back], t->arrays[!back], NULL) != BRIM_OK)
        insist(false, brim_mpi_last_error());
}

/* This also touches all memory before the timing. */
static void compare(const trial *t)
{
    const double points = (double)(t->fft.n[0] * t->fft.n[1] * t->fft.n[2]);
    double sums[2][2];

    for (library which = OURS; which <= THEIRS; which++) {
        fill(t);
        for (int back = 0; back < 2; back++) {
            transform(t, which, back);
            sums[which][back] = fingerprint(t, !back) / (back ? points * points : points);
        }
    }
    for (int back = 0; back < 2; back++)
        insist(fabs(sums[OURS][back] - sums[THEIRS][back]) < 1e-4, "the two libraries' results differ");
}

static double round_trip_seconds(const trial *t, library which)
{
    fill(t);
    MPI_Barrier(MPI_COMM_WORLD);

    double seconds = -MPI_Wtime();

    transform(t, which, 0);
    transform(t, which, 1);
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static void keep_wisdom(const trial *t, const char *prefix, bool is_saved)
{
    char path[PATH_MAX];

    (void)snprintf(path, sizeof path, "%s-%d-%s", prefix, ranks, t->fft.precision == BRIM_DOUBLE ? "f64" : "f32");
    if (is_saved)
        FFTW(t, mpi_gather_wisdom, MPI_COMM_WORLD);
    if (is_saved && rank == 0)
        FFTW(t, export_wisdom_to_filename, path);
    if (!is_saved)
        FFTW(t, import_wisdom_from_filename, path);
}

/* Returns our speed over FFTW's. */
static double measure(const char *name, bool is_transposed, brim_device *device, const char *wisdom)
{
    trial t = {.is_transposed = is_transposed};
    problem_error error;
    double times[2][MOST_TRIPS], spent = 0;
    int trips = 0;

    insist(problem_parse(name, &t.fft, &error), error.message);
    insist(t.fft.rank == 3 && t.fft.batch == 1 && t.fft.kind <= BRIM_R2C, "a problem is one 3D c2c or r2c");
    t.type = t.fft.precision == BRIM_DOUBLE ? NUMBER_DOUBLE : NUMBER_FLOAT;
    lay_out(&t);
    for (int back = 0; back < 2; back++) {
        if (wisdom && !back)
            keep_wisdom(&t, wisdom, false);
        plan(&t, device, back);
        if (wisdom)
            keep_wisdom(&t, wisdom, true);
    }
    compare(&t);
    for (; trips < LEAST_TRIPS || (trips < MOST_TRIPS && spent < SECONDS_PER_CASE); trips++)
        for (library which = OURS; which <= THEIRS; which++)
            spent += times[which][trips] = round_trip_seconds(&t, which);

    const double ours = median(times[OURS], trips), theirs = median(times[THEIRS], trips);

    if (rank == 0)
        (void)printf("%s\t%s\t%d\t%.2f\t%.2f\t%.2f\n", name, is_transposed ? "transposed" : "natural", ranks,
                     1e3 * ours, 1e3 * theirs, theirs / ours);
    for (int back = 0; back < 2; back++) {
        brim_mpi_plan_destroy(t.ours[back]);
        FFTW(&t, destroy_plan, t.theirs[back]);
    }
    if (t.arrays[1] != t.arrays[0])
        fftw_free(t.arrays[1]);
    fftw_free(t.arrays[0]);
    return theirs / ours;
}

int main(int argc, char **argv)
{
    const char *wisdom = NULL, *order = NULL;
    brim_device *device;
    double logarithms = 0;
    int cases = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    fftw_mpi_init();
    fftwf_mpi_init();
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (brim_device_open(&device, "cpu") != BRIM_OK || brim_device_set_threads(device, 1) != BRIM_OK)
        insist(false, brim_last_error());
    if (rank == 0)
        (void)printf("problem\torder\tranks\tours_ms\tfftw_ms\tspeed\n");
    for (int i = 1; i < argc; i++) {
        const char **option = strcmp(argv[i], "--wisdom") == 0  ? &wisdom
                              : strcmp(argv[i], "--order") == 0 ? &order
                                                                : NULL;

        if (option)
            *option = argv[++i];
        for (int is_transposed = 0; is_transposed < 2 && !option; is_transposed++) {
            if (!order || strcmp(order, is_transposed ? "transposed" : "natural") == 0) {
                logarithms += log(measure(argv[i], is_transposed, device, wisdom));
                cases++;
            }
        }
    }
    insist(cases > 0, "usage: brimstone-bench-mpi [--wisdom PREFIX] [--order natural|transposed] PROBLEM...");
    if (rank == 0)
        (void)printf("# geometric mean %.2f\n", exp(logarithms / cases));
    brim_device_close(device);
    return MPI_Finalize();
}
