/* run [--report] [--] COMMAND... */
#include "run.h"

#include "printable.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void say(const char *format, ...)
{
    char message[2 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    make_printable(message);
    (void)fprintf(stderr, "brimstone: %s\n", message);
}

/* Its path is absolute, since the command may change its folder. */
static bool create_report(char path[PATH_MAX])
{
    const char *folder = getenv("TMPDIR");
    char pattern[PATH_MAX];

    if (!folder || !*folder)
        folder = P_tmpdir;
    (void)snprintf(pattern, sizeof pattern, "%s/brimstone-report-XXXXXX", folder);

    const int file = mkstemp(pattern);

    if (file >= 0 && close(file) == 0 && realpath(pattern, path) && setenv("BRIMSTONE_REPORT", path, 1) == 0)
        return true;
    say("cannot create a file for the report in %s: %m", folder);
    return false;
}

static _Noreturn void run_and_report(char **command)
{
    char path[PATH_MAX];

    if (!create_report(path))
        exit(EXIT_NOT_SET_UP);

    const int status = supervise(command);
    FILE *report = fopen(path, "r");

    if (report) {
        unlink(path);
        summarize(report);
        (void)fclose(report);
    } else {
        say("cannot read the report in %s: %m", path);
    }
    end_like(status);
}

static bool take(char ***words, const char *word)
{
    const bool is_next = **words && strcmp(**words, word) == 0;

    *words += is_next;
    return is_next;
}

int main(int argc, char **argv)
{
    char **command = argv + (argc > 0);
    const bool reports = take(&command, "--report");

    take(&command, "--");
    if (!*command) {
        say("no command to run");
        return EXIT_NOT_SET_UP;
    }
    if (!environment_preload())
        return EXIT_NOT_SET_UP;
    if (reports)
        run_and_report(command);
    become(command);
}
