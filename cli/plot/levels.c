#include "plot/levels.h"

#include <math.h>

#define LEAST_SPAN 10.0 /* dB: a flat spectrum should look flat */
#define DARK_SHARE 0.05 /* of the values that fall off the dark end: contrast against detail in the noise */

enum {
    GREATEST_SPAN = 120, /* dB: what lies further under the peak is mostly rounding error */
    STEPS_PER_DECIBEL = 2,
    STEPS = GREATEST_SPAN * STEPS_PER_DECIBEL
};

float decibels(double power)
{
    return (float)(10 * log10(power));
}

interval levels_extent(const float *values, int64_t count)
{
    interval extent = {INFINITY, -INFINITY};

    for (int64_t i = 0; i < count; i++) {
        if (isfinite(values[i])) {
            extent.low = values[i] < extent.low ? values[i] : extent.low;
            extent.high = values[i] > extent.high ? values[i] : extent.high;
        }
    }
    if (extent.high < extent.low)
        extent.low = extent.high = 0;
    extent.low = fmin(extent.low, extent.high - LEAST_SPAN);
    return extent;
}

interval levels_choose(const float *values, int64_t count)
{
    const double peak = levels_extent(values, count).high;
    int64_t histogram[STEPS + 1] = {0}, finite = 0, darker = 0;
    int step = STEPS;

    for (int64_t i = 0; i < count; i++) {
        if (isfinite(values[i])) {
            const double under = (peak - values[i]) * STEPS_PER_DECIBEL;

            histogram[under < STEPS ? (int)under : STEPS]++;
            finite++;
        }
    }
    while (step > 0 && (double)(darker += histogram[step]) < DARK_SHARE * (double)finite)
        step--;
    return (interval){peak - fmax((double)step / STEPS_PER_DECIBEL, LEAST_SPAN), peak};
}
