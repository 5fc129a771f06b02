/* The periodic windows of scipy.signal.get_window. */
#ifndef CLI_WINDOW_H
#define CLI_WINDOW_H

#include <stdint.h>

#define WINDOW_NAMES                                                                                            \
    "boxcar, hann, hamming, blackman, blackmanharris, nuttall, flattop, bartlett, tukey:ALPHA, kaiser:BETA or " \
    "gaussian:STD"

/* `name` is such as "hann" or "kaiser:8.6". Returns `size` weights for free(), or NULL after a report. */
double *window_create(const char *name, int64_t size);

#endif
