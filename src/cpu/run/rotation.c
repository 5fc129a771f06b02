/* The frequency shift of a streaming filter, in loops that compilers vectorise. */
#include "cpu/run/rotation.h"

#include "core/integers.h"
#include "cpu/run/threads.h"

/* About what a sample takes, and the least runs that repay a thread. */
enum { SAMPLE_CYCLES = 3, THREAD_RUNS = 16 };

static void rotate_floats(float *restrict x, const float *restrict fine, int64_t count, float re, float im)
{
    for (int64_t i = 0; i < 2 * count; i += 2) {
        const float c = re * fine[i] - im * fine[i + 1];
        const float s = re * fine[i + 1] + im * fine[i];
        const float real_part = x[i];

        x[i] = real_part * c - x[i + 1] * s;
        x[i + 1] = real_part * s + x[i + 1] * c;
    }
}

static void rotate_doubles(complex_double *restrict x, const complex_double *restrict fine, int64_t count,
                           complex_double by)
{
    for (int64_t i = 0; i < count; i++)
        x[i] = complex_product(x[i], complex_product(by, fine[i]));
}

static void rotate_runs(const void *context, int thread, int64_t first, int64_t end)
{
    const device_rotation *r = context;

    (void)thread;
    for (int64_t run = first; run < end; run++) {
        const complex_double coarse = get_complex((int)precision_bytes(r->precision), r->phasors, ROTATION_RUN + run);
        const complex_double by = complex_product(r->start, coarse);
        const int64_t at = run * ROTATION_RUN;
        const int64_t count = min64(ROTATION_RUN, r->count - at);

        if (r->precision == BRIM_DOUBLE)
            rotate_doubles((complex_double *)r->samples + at, r->phasors, count, by);
        else
            rotate_floats((float *)r->samples + 2 * at, r->phasors, count, (float)by.re, (float)by.im);
    }
}

brim_status cpu_rotate(brim_device *device, const device_rotation *rotation, brim_stream stream)
{
    const int64_t runs = divide_up(rotation->count, ROTATION_RUN);
    const double cycles = (double)rotation->count * SAMPLE_CYCLES;

    (void)stream;
    threads_run(&(thread_job){.work = rotate_runs,
                              .context = rotation,
                              .items = runs,
                              .threads = (int)min64(atomic_load(&device->threads), runs / THREAD_RUNS),
                              .cycles = cycles,
                              .call_cycles = cycles});
    return BRIM_OK;
}
