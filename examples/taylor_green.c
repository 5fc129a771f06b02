/* The Taylor-Green vortex: the Navier-Stokes equations in a periodic cube, pseudo-spectrally, over any number of ranks.
 *
 *     mpirun taylor_green [POINTS [END_TIME [REYNOLDS_NUMBER]]]
 *
 * It prints the kinetic energy and the rate at which it is lost. The velocity is kept as Fourier coefficients, and each
 * evaluation of u x curl u takes one batch of six transforms to space and one of three back. The spectrum stays split
 * along the axes on which the transform leaves it. */
#include "check.h"

#include <brimstone_mpi.h>
#include <complex.h>
#include <math.h>
#include <stdbool.h>

typedef struct flow {
    int64_t n, points, modes; /* along an edge; this rank's in space and in the spectrum */
    double viscosity;
    brim_mpi_box space, spectrum;
    brim_mpi_plan *to_space, *to_spectrum;
    double *fields;                            /* velocity and vorticity, three components each */
    double complex *velocity, *sum, *estimate; /* `estimate` is followed by its curl */
    double complex *slope;
} flow;

static void check_together(brim_status status)
{
    if (status != BRIM_OK) {
        fprintf(stderr, "%s\n", brim_mpi_last_error());
        MPI_Finalize();
        exit(EXIT_FAILURE);
    }
}

static void indices_of(const brim_mpi_box *box, int64_t element, double index[3])
{
    for (int axis = 2; axis >= 0; element /= box->count[axis--])
        index[axis] = (double)(box->start[axis] + element % box->count[axis]);
}

/* Returns its square. */
static double wave_vector(const flow *f, int64_t mode, double k[3])
{
    indices_of(&f->spectrum, mode, k);
    for (int axis = 0; axis < 3; axis++)
        k[axis] -= 2 * k[axis] > f->n ? f->n : 0;
    return k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
}

/* Sets `slope` to the time derivative of `estimate`. */
static void differentiate(const flow *f)
{
    double complex *u = f->estimate, *curl = u + 3 * f->modes;
    double k[3];

    for (int64_t m = 0; m < f->modes; m++) {
        wave_vector(f, m, k);
        for (int i = 0, j = 1, l = 2; i < 3; j = l, l = i++)
            curl[i * f->modes + m] = I * (k[j] * u[l * f->modes + m] - k[l] * u[j * f->modes + m]);
    }
    check_together(brim_mpi_execute(f->to_space, u, f->fields, NULL));
    for (double *at = f->fields; at < f->fields + f->points; at++) {
        const double v[3] = {at[0], at[f->points], at[2 * f->points]}, *vorticity = at + 3 * f->points;

        for (int i = 0, j = 1, l = 2; i < 3; j = l, l = i++)
            at[i * f->points] = v[j] * vorticity[l * f->points] - v[l] * vorticity[j * f->points];
    }
    check_together(brim_mpi_execute(f->to_spectrum, f->fields, f->slope, NULL));

    /* Pressure removes the part along k. The product has aliased the highest third of the wave numbers. */
    for (int64_t m = 0; m < f->modes; m++) {
        const double square = wave_vector(f, m, k);
        const bool is_kept = square > 0 && 3 * fmax(fabs(k[0]), fmax(fabs(k[1]), k[2])) < f->n;
        double complex *s = f->slope + m;
        const double complex along = is_kept ? (k[0] * s[0] + k[1] * s[f->modes] + k[2] * s[2 * f->modes]) / square : 0;

        for (int i = 0; i < 3; i++)
            s[i * f->modes] =
                (is_kept ? s[i * f->modes] - along * k[i] : 0) - f->viscosity * square * u[i * f->modes + m];
    }
}

/* Classical Runge-Kutta. */
static void advance(const flow *f, double dt)
{
    static const double weight[] = {1. / 6, 1. / 3, 1. / 3, 1. / 6}, reach[] = {0.5, 0.5, 1, 0};

    for (int64_t i = 0; i < 3 * f->modes; i++)
        f->sum[i] = f->estimate[i] = f->velocity[i];
    for (int stage = 0; stage < 4; stage++) {
        differentiate(f);
        for (int64_t i = 0; i < 3 * f->modes; i++) {
            f->sum[i] += weight[stage] * dt * f->slope[i];
            f->estimate[i] = f->velocity[i] + reach[stage] * dt * f->slope[i];
        }
    }
    for (int64_t i = 0; i < 3 * f->modes; i++)
        f->velocity[i] = f->sum[i];
}

static void print_energy(const flow *f, double time, int rank)
{
    double sums[2] = {0, 0}, k[3];

    for (int64_t m = 0; m < f->modes; m++) {
        const double square = wave_vector(f, m, k);
        const int copies = k[2] == 0 || 2 * k[2] == f->n ? 1 : 2; /* the conjugates are not stored */

        for (int i = 0; i < 3; i++) {
            const double energy = copies * pow(cabs(f->velocity[i * f->modes + m]), 2) / 2;

            sums[0] += energy;
            sums[1] += 2 * f->viscosity * square * energy;
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.3f\t%.15f\t%.15f\n", time, sums[0], sums[1]);
}

static void set_up(flow *f, brim_device *device, int rank, int ranks)
{
    brim_fft fft = {BRIM_FFT_INIT, .kind = BRIM_C2R,        .precision = BRIM_DOUBLE,
                    .rank = 3,     .n = {f->n, f->n, f->n}, .batch = 6};

    check_together(brim_mpi_suggest(&fft, BRIM_MPI_USUAL_SPLIT, rank, ranks, &f->space, &f->spectrum));
    check_together(brim_mpi_plan_fft(&f->to_space, MPI_COMM_WORLD, device, &fft,
                                     &(brim_mpi_layout){BRIM_MPI_LAYOUT_INIT, .in = f->spectrum, .out = f->space}));
    fft.kind = BRIM_R2C;
    fft.batch = 3;
    fft.scale = 1 / pow((double)f->n, 3);
    check_together(brim_mpi_plan_fft(&f->to_spectrum, MPI_COMM_WORLD, device, &fft,
                                     &(brim_mpi_layout){BRIM_MPI_LAYOUT_INIT, .in = f->space, .out = f->spectrum}));
    f->points = f->space.count[0] * f->space.count[1] * f->space.count[2];
    f->modes = f->spectrum.count[0] * f->spectrum.count[1] * f->spectrum.count[2];
    f->fields = shared_memory(device, (6 * f->points + 1) * sizeof *f->fields);
    f->velocity = shared_memory(device, (15 * f->modes + 1) * sizeof *f->velocity);
    f->sum = f->velocity + 3 * f->modes;
    f->slope = f->sum + 3 * f->modes;
    f->estimate = f->slope + 3 * f->modes;

    for (int64_t p = 0; p < f->points; p++) {
        const double h = 2 * M_PI / f->n;
        double x[3];

        indices_of(&f->space, p, x);
        f->fields[p] = sin(h * x[0]) * cos(h * x[1]) * cos(h * x[2]);
        f->fields[f->points + p] = -cos(h * x[0]) * sin(h * x[1]) * cos(h * x[2]);
        f->fields[2 * f->points + p] = 0;
    }
    check_together(brim_mpi_execute(f->to_spectrum, f->fields, f->velocity, NULL));
}

int main(int argc, char **argv)
{
    const double end = argc > 2 ? strtod(argv[2], NULL) : 1, reynolds = argc > 3 ? strtod(argv[3], NULL) : 1600;
    flow f = {.n = argc > 1 ? strtol(argv[1], NULL, 10) : 32, .viscosity = 1 / reynolds};
    const double interval = 0.1;
    brim_device *device;
    int rank, ranks;

    if (f.n < 4 || !(reynolds >= 1)) {
        fputs("usage: taylor_green [POINTS [END_TIME [REYNOLDS_NUMBER]]], with at least 4 points and 1\n", stderr);
        return EXIT_FAILURE;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    check(brim_device_open(&device, "cpu"));
    set_up(&f, device, rank, ranks);

    /* Short enough for both advection and diffusion. */
    const int steps = (int)ceil(interval * f.n * (1 + f.viscosity * f.n));

    if (rank == 0)
        puts("time\tenergy\tdissipation");
    print_energy(&f, 0, rank);
    for (int line = 1; line * interval < end + interval / 2; line++) {
        for (int step = 0; step < steps; step++)
            advance(&f, interval / steps);
        print_energy(&f, line * interval, rank);
    }
    brim_mpi_plan_destroy(f.to_space);
    brim_mpi_plan_destroy(f.to_spectrum);
    brim_free_host(device, f.fields);
    brim_free_host(device, f.velocity);
    brim_device_close(device);
    return MPI_Finalize();
}
