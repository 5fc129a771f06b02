/* All of a _threads or _omp companion. The main library has it too, so that it serves a program whose companion has
 * another name. Either way the threads are Brimstone's own. */
#include "thread_count.h"

int FFTW(init_threads)(void)
{
    return 1;
}

void FFTW(plan_with_nthreads)(int nthreads)
{
    FFTW(brimstone_threads) = nthreads > 1 ? nthreads : 1;
}

int FFTW(planner_nthreads)(void)
{
    return FFTW(brimstone_threads);
}

void FFTW(make_planner_thread_safe)(void)
{
}

void FFTW(threads_set_callback)(FFTW(parallel_loop_func) parallel_loop, void *data)
{
    (void)parallel_loop, (void)data;
}

void FFTW(cleanup_threads)(void)
{
    FFTW(cleanup)();
}

SUBROUTINE(init_threads, int *success)
{
    *success = FFTW(init_threads)();
}

SUBROUTINE(plan_with_nthreads, const int *nthreads)
{
    FFTW(plan_with_nthreads)(*nthreads);
}

SUBROUTINE(planner_nthreads, int *nthreads)
{
    *nthreads = FFTW(planner_nthreads)();
}

SUBROUTINE(cleanup_threads, void)
{
    FFTW(cleanup_threads)();
}
