/* A progress bar on standard error, where that is a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdint.h>

/* Seconds on a clock that never steps. */
double seconds_now(void);

/* Call it as often as you like. A negative `total` is unknown. */
void progress_show(int64_t samples, int64_t total);

/* Clears the bar's line, if there is one, for other text. */
void progress_erase(void);

#endif
