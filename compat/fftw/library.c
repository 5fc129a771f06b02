/* What belongs to the library as a whole: its version, its settings and its allocator. */
#include "cache.h"
#include "thread_count.h"

#include <stdlib.h>

/* A cache line, which suits the widest vectors. */
enum { ALLOCATION_ALIGNMENT = 64 };

/* Programs compare alignment_of() to decide whether a plan fits an array, and FFTW's divides by this. */
enum { REPORTED_ALIGNMENT = 16 };

/* The interface's version. A program has room for only as much of these as the FFTW that it was linked with had. */
const char FFTW(version)[] = "fftw-" FFTW_INTERFACE_VERSION;
const char FFTW(cc)[] = "";
const char FFTW(codelet_optim)[] = "";

atomic_int FFTW(brimstone_threads) = 1;

void FFTW(set_timelimit)(double t)
{
    (void)t;
}

void FFTW(cleanup)(void)
{
    FFTW(brimstone_threads) = 1;
    FFTW(forget_wisdom)();
    cache_clear();
}

/* Programs also pass this memory to free(), and that of malloc() to fftw_free(). */
void *FFTW(malloc)(size_t n)
{
    void *memory;

    return posix_memalign(&memory, ALLOCATION_ALIGNMENT, n) == 0 ? memory : NULL;
}

real *FFTW(alloc_real)(size_t n)
{
    return n <= SIZE_MAX / sizeof(real) ? FFTW(malloc)(n * sizeof(real)) : NULL;
}

pair *FFTW(alloc_complex)(size_t n)
{
    return n <= SIZE_MAX / sizeof(pair) ? FFTW(malloc)(n * sizeof(pair)) : NULL;
}

void FFTW(free)(void *p)
{
    free(p);
}

int FFTW(alignment_of)(real *p)
{
    return (int)((uintptr_t)p % REPORTED_ALIGNMENT);
}
