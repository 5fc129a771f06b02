#include "loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void *library;

_Noreturn static void fail(const char *reason)
{
    (void)fprintf(stderr, "brimstone: cannot serve FFTW's MPI interface: %s\n", reason);
    abort();
}

/* By its path, since its name alone would find this library again. */
static void load(void)
{
    char path[PATH_MAX];
    Dl_info self;

    if (!dladdr(&library, &self) || !strchr(self.dli_fname, '/'))
        fail("its folder is unknown");
    (void)snprintf(path, sizeof path, "%.*s/libfftw3" SUFFIX "_mpi.so.3",
                   (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname);
    if (!(library = dlopen(path, RTLD_NOW)))
        fail(dlerror());
}

void *real_function(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load);

    void *function = dlsym(library, name);

    if (!function)
        fail(dlerror());
    return function;
}
