/* The libraries are preloaded because the search path comes too late: programs and Python wheels name the folder of
 * their own copy. Once ours is loaded, it answers for every library of its name. */
#include "run.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* FFTW's own companions cannot load beside our main libraries, so ours are loaded too. */
static const struct {
    const char *folder;
    const char *names[9];
} families[] = {
    {"cufft", {"libcufft.so.11", "libcufft.so.12"}},
    {"fftw",
     {
#ifdef HAS_MPI
         "libfftw3f_mpi_loader.so", "libfftw3_mpi_loader.so",
#endif
         "libfftw3f_omp.so.3", "libfftw3_omp.so.3", "libfftw3f_threads.so.3", "libfftw3_threads.so.3", "libfftw3f.so.3",
         "libfftw3.so.3"}},
};

static bool prepend(const char *variable, const char *entry)
{
    const char *before = getenv(variable);
    char *after;

    if (asprintf(&after, "%s%s%s", entry, before && *before ? ":" : "", before ? before : "") < 0)
        after = NULL;

    const bool done = after && setenv(variable, after, 1) == 0;

    if (!done)
        say("cannot set %s: %m", variable);
    free(after);
    return done;
}

/* A space ends an entry of LD_PRELOAD, so such a path is left for the loader to find through LD_LIBRARY_PATH. */
static bool preload(const char *folder, const char *name)
{
    char path[PATH_MAX];

    if (snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path && access(path, R_OK) == 0)
        return prepend("LD_PRELOAD", strchr(path, ' ') ? name : path);
    say("cannot read %s: %m", path);
    return false;
}

bool environment_preload(void)
{
    char home[PATH_MAX], folder[PATH_MAX + NAME_MAX];

    if (!realpath("/proc/self/exe", home)) {
        say("cannot find where the libraries lie, since /proc/self/exe is unreadable: %m");
        return false;
    }
    *strrchr(home, '/') = '\0';
    if (strpbrk(home, ":;$")) {
        say("the loader cannot take libraries from %s: install where the path has no ':', ';' or '$'", home);
        return false;
    }
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        (void)snprintf(folder, sizeof folder, "%s/%s", home, families[i].folder);
        if (!prepend("LD_LIBRARY_PATH", folder))
            return false;
        for (const char *const *name = families[i].names; *name; name++)
            if (!preload(folder, *name))
                return false;
    }
    /* AddressSanitizer stops a program that loads anything ahead of it, lest that replace malloc(). Ours do not. */
    return prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}
