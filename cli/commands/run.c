/* run is a program of its own beside the libraries that it preloads, so that a Python wheel can carry it too. */
#include "commands/commands.h"

#include "base/report.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In a build folder, or else in an installation. */
static bool find_launcher(char path[PATH_MAX])
{
    static const char *const places[] = {"lib/brimstone/run", INSTALLED_LIBRARIES "/brimstone/run"};

    if (!realpath("/proc/self/exe", path))
        return FAIL("cannot find where the libraries lie, since /proc/self/exe is unreadable: %m");

    char *name = strrchr(path, '/') + 1;

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        (void)snprintf(name, (size_t)(path + PATH_MAX - name), "%s", places[i]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return FAIL("%s is missing from the installation", path);
}

bool command_run(const options *o)
{
    char launcher[PATH_MAX];
    size_t count = 0;

    while (o->rest[count])
        count++;

    char *const first[] = {launcher, o->report ? "--report" : "--", "--"};
    const size_t first_count = COUNT_OF(first) - !o->report;
    char **words = find_launcher(launcher) ? allocate(first_count + count + 1, sizeof *words) : NULL;

    if (!words)
        return false;
    memcpy(words, first, first_count * sizeof *words);
    memcpy(words + first_count, o->rest, count * sizeof *words);
    execv(launcher, words);
    report("", "cannot run %s: %m", launcher);
    free(words);
    return false;
}
