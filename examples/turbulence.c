/* Decaying turbulence in a periodic square, by the pseudo-spectral method with the 3/2 rule.
 *
 * The state is the low modes of the vorticity w, and the stream function is psi = w / k^2. The plans take derivatives
 * and pad as they load, and truncate and multiply by the time step as they store. Dealiased equations conserve energy,
 * so without viscosity its drift is the time stepping's error alone. */
#include "check.h"

#include <complex.h>
#include <math.h>
#include <string.h>

/* An odd count of modes has no Nyquist bin, whose derivative is ambiguous. */
enum { MODES = 63, BINS = MODES / 2 + 1, SPECTRUM = MODES * BINS, N = 96, GRID = N * N, STEPS = 400 };

static const double TIME_STEP = 0.005;

/* All that the plans read or write. */
typedef struct arrays {
    double complex ik[2][MODES];  /* along y, and along x */
    double weights[2][SPECTRUM];  /* that turn the vorticity into psi, and leave it as it is */
    double gradients[2][2][GRID]; /* along y and x, of psi and w */
    double advection[GRID];
    double time_step;
    double complex state[SPECTRUM]; /* at one stage of a step */
    double complex change[SPECTRUM];
} arrays;

typedef struct solver {
    brim_device *device;
    brim_plan *derivative[2];
    brim_plan *truncation;
    arrays *a;
} solver;

static double wavenumber(int index)
{
    return index <= MODES / 2 ? index : index - MODES;
}

static double k_squared(int mode)
{
    return pow(wavenumber(mode / BINS), 2) + pow(mode % BINS, 2);
}

/* Of psi and of w, which are a batch of two that read the same modes. */
static brim_plan *plan_derivative(brim_device *device, int axis)
{
    const brim_factor ik = {BRIM_FACTOR_INIT, .flags = BRIM_COMPLEX, .rank = 2,
                            .shape = {axis == 0 ? MODES : 1, axis == 1 ? BINS : 1}};
    const brim_factor weights = {BRIM_FACTOR_INIT, .rank = 3, .shape = {2, MODES, BINS}};
    const brim_steps steps = {BRIM_STEPS_INIT, .input_modes = {MODES, MODES}, .before = {&ik, &weights}};
    const brim_layout both = {BRIM_LAYOUT_INIT, .in_stride = {BINS, 1}, .out_stride = {N, 1},
                              .batch_rank = 1,  .batch = {2},           .batch_out_stride = {GRID}};
    brim_plan *plan;

    check(brim_plan_fft(&plan, device,
                        &(brim_fft){BRIM_FFT_INIT, .kind = BRIM_C2R, .precision = BRIM_DOUBLE, .rank = 2, .n = {N, N},
                                    .layout = &both, .steps = &steps}));
    return plan;
}

static solver solver_create(brim_device *device)
{
    const brim_steps steps = {BRIM_STEPS_INIT, .output_modes = {MODES, MODES},
                              .after = {&(brim_factor){BRIM_FACTOR_INIT}}};
    solver s = {
        device, {plan_derivative(device, 0), plan_derivative(device, 1)}, .a = shared_memory(device, sizeof(arrays))};

    check(brim_plan_fft(&s.truncation, device,
                        &(brim_fft){BRIM_FFT_INIT, .kind = BRIM_R2C, .precision = BRIM_DOUBLE, .rank = 2, .n = {N, N},
                                    .scale = 1.0 / GRID, .steps = &steps}));
    for (int i = 0; i < MODES; i++)
        s.a->ik[0][i] = s.a->ik[1][i] = I * wavenumber(i);
    for (int mode = 0; mode < SPECTRUM; mode++) {
        s.a->weights[0][mode] = mode ? 1 / k_squared(mode) : 0;
        s.a->weights[1][mode] = 1;
    }
    s.a->time_step = TIME_STEP;
    return s;
}

/* Of the state over one time step, at its present rate. */
static void find_change(const solver *s, double viscosity)
{
    arrays *a = s->a;

    for (int axis = 0; axis < 2; axis++)
        check(brim_execute(s->derivative[axis], a->state, a->gradients[axis],
                           &(brim_run){BRIM_RUN_INIT, .before = (const void *[]){a->ik[axis], a->weights}}));
    check(brim_device_synchronize(s->device));
    for (int i = 0; i < GRID; i++)
        a->advection[i] = a->gradients[1][0][i] * a->gradients[0][1][i] - a->gradients[0][0][i] * a->gradients[1][1][i];
    check(brim_execute(s->truncation, a->advection, a->change,
                       &(brim_run){BRIM_RUN_INIT, .after = (const void *[]){&a->time_step}}));
    check(brim_device_synchronize(s->device));
    for (int mode = 0; mode < SPECTRUM; mode++)
        a->change[mode] -= a->time_step * viscosity * k_squared(mode) * a->state[mode];
}

/* The classical Runge-Kutta method. */
static void step(const solver *s, double viscosity, double complex *vorticity)
{
    static const double shares[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}, reaches[] = {0.5, 0.5, 1, 0};
    static double complex start[SPECTRUM];

    memcpy(start, vorticity, sizeof start);
    memcpy(s->a->state, vorticity, sizeof start);
    for (int stage = 0; stage < 4; stage++) {
        find_change(s, viscosity);
        for (int mode = 0; mode < SPECTRUM; mode++) {
            vorticity[mode] += shares[stage] * s->a->change[mode];
            s->a->state[mode] = start[mode] + reaches[stage] * s->a->change[mode];
        }
    }
}

/* The mean square of the velocity's derivative of that order, halved. Each bin but the first stands for two modes. */
static double mean_square(const double complex *vorticity, int order)
{
    double sum = 0;

    for (int mode = 1; mode < SPECTRUM; mode++)
        sum += (mode % BINS ? 1 : 0.5) * pow(cabs(vorticity[mode]), 2) * pow(k_squared(mode), order - 1);
    return sum;
}

static void simulate(const solver *s, double viscosity)
{
    static double complex vorticity[SPECTRUM];

    /* Large eddies with scattered phases. */
    for (int mode = 0; mode < SPECTRUM; mode++)
        vorticity[mode] = mode % BINS ? 0.1 * k_squared(mode) * exp(-k_squared(mode) / 12) * cexp(I * mode * mode) : 0;

    const double energy = mean_square(vorticity, 0), palinstrophy = mean_square(vorticity, 2);

    for (int i = 0; i < STEPS; i++)
        step(s, viscosity, vorticity);
    printf("viscosity %.0e: energy changes by %+.2e of itself, and vorticity gradients grow %.1f times\n", viscosity,
           mean_square(vorticity, 0) / energy - 1, sqrt(mean_square(vorticity, 2) / palinstrophy));
}

int main(void)
{
    brim_device *device;

    check(brim_device_open(&device, NULL));

    const solver s = solver_create(device);

    simulate(&s, 1e-3);
    simulate(&s, 0);
    brim_plan_destroy(s.derivative[0]);
    brim_plan_destroy(s.derivative[1]);
    brim_plan_destroy(s.truncation);
    brim_free_host(device, s.a);
    brim_device_close(device);
    return EXIT_SUCCESS;
}
