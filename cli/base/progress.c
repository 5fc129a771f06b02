#include "base/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define REDRAW_SECONDS 0.1 /* smoothness against traffic to the terminal */

static const char full_bar[] = "##############################";
enum { BAR_WIDTH = sizeof full_bar - 1 };

static bool visible;

double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void progress_show(int64_t samples, int64_t total)
{
    static double started, drawn;
    const double now = seconds_now();

    if (now - drawn < REDRAW_SECONDS)
        return;
    drawn = now;
    if (started == 0)
        started = now;
    if (!isatty(STDERR_FILENO))
        return;

    fputs("\r\033[K", stderr);
    if (total > 0) {
        const double share = (double)samples / (double)total;

        fprintf(stderr, "[%-*.*s] %3.0f%%  ", BAR_WIDTH, (int)(share * BAR_WIDTH), full_bar, 100 * share);
    }
    fprintf(stderr, "%.1f M samples", (double)samples / 1e6);
    if (now > started)
        fprintf(stderr, ", %.1f M/s", (double)samples / 1e6 / (now - started));
    visible = true;
}

void progress_erase(void)
{
    if (visible)
        fputs("\r\033[K", stderr);
    visible = false;
}
