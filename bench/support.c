#include "support.h"

#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

void require(brim_status status)
{
    if (status != BRIM_OK)
        errx(EXIT_FAILURE, "%s", brim_last_error());
}

void *resize(void *memory, size_t count, size_t size)
{
    memory = reallocarray(memory, count, size);
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int compare_doubles(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return values[count / 2];
}

void paired_medians(double *samples, int ways, int rounds, double *seconds)
{
    for (int i = rounds; i < ways * rounds; i++)
        samples[i] /= samples[i % rounds];
    for (int way = 0; way < ways; way++, samples += rounds)
        seconds[way] = median(samples, rounds) * (way > 0 ? seconds[0] : 1);
}

typedef struct share {
    pthread_t thread;
    void (*work)(const void *context, int64_t first, int64_t end);
    const void *context;
    int64_t first, end;
} share;

static void *run_share(void *argument)
{
    const share *s = argument;
    s->work(s->context, s->first, s->end);
    return NULL;
}

void in_parallel(int64_t count, void (*work)(const void *context, int64_t first, int64_t end), const void *context)
{
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) != 0)
        err(EXIT_FAILURE, "sched_getaffinity");
    const int threads = CPU_COUNT(&mask);
    share *shares = resize(NULL, (size_t)threads, sizeof *shares);
    for (int i = 0; i < threads; i++) {
        shares[i] = (share){.work = work, .context = context};
        shares[i].first = count * i / threads;
        shares[i].end = count * (i + 1) / threads;
        if (pthread_create(&shares[i].thread, NULL, run_share, &shares[i]) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    }
    for (int i = 0; i < threads; i++)
        pthread_join(shares[i].thread, NULL);
    free(shares);
}
