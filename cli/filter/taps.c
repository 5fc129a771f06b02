#include "filter/taps.h"

#include "array/file.h"
#include "base/parse.h"
#include "base/report.h"
#include "spectra/window.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each transition, as a share of the band's width: short taps and quick settling, against keeping neighbours out. */
#define USUAL_TRANSITION 0.1
#define LEAST_TRANSITION 0.02

/* Kaiser's formulas for 88 dB, since the ripples of a band's two edges may add. */
#define WINDOW "kaiser:8.74"
#define TAPS_TIMES_TRANSITION 5.58

enum { MAX_TEXT_BYTES = 32 * MAX_TAPS };

int64_t band_greatest_decimation(pass_band band)
{
    return (int64_t)fmin(fmax(0.5 / (band.high + LEAST_TRANSITION * (band.high - band.low)), 1), MAX_TAPS);
}

static double ideal_low_pass(double cutoff, int64_t time)
{
    cutoff = fmin(cutoff, 0.5);
    return time == 0 ? 2 * cutoff : sin(2 * M_PI * cutoff * (double)time) / (M_PI * (double)time);
}

bool taps_design(array *taps, pass_band band, int64_t decimation)
{
    double transition = USUAL_TRANSITION * (band.high - band.low);

    if (decimation > 1)
        transition = fmin(transition, 0.5 / (double)decimation - band.high);
    if (band.low > 0)
        transition = fmin(transition, band.low);
    if (TAPS_TIMES_TRANSITION / transition > MAX_TAPS - 2)
        return FAIL("--band is so narrow, or so near 0 Hz, that it needs more than 2^22 taps; filter in two steps, "
                    "with a wider band and --decimate in the first");

    const int64_t half = (int64_t)ceil(TAPS_TIMES_TRANSITION / transition / 2), count = 2 * half + 1;
    double *window = window_create(WINDOW, 2 * half); /* periodic, so its first weight is the last one too */
    const bool created = window && array_create(taps, element_floating(BRIM_DOUBLE, false), 1, &count);

    for (int64_t i = 0; created && i < count; i++) {
        const double below = band.low > 0 ? ideal_low_pass(band.low - transition / 2, i - half) : 0;

        ((double *)taps->data)[i] =
            window[i % (2 * half)] * (ideal_low_pass(band.high + transition / 2, i - half) - below);
    }
    free(window);
    return created;
}

/* `taps` has room for as many as the text could hold. */
static bool parse_text(array *taps, const char *text, const input *in)
{
    static const char separators[] = " \t\r\n,";
    const char *next = text + strspn(text, separators);
    char *end;

    for (taps->shape[0] = 0; next < text + in->bytes; next = end + strspn(end, separators)) {
        ((double *)taps->data)[taps->shape[0]++] = strtod(next, &end);
        if (end == next || !strchr(separators, *end))
            return FAIL("%s has something other than a number as tap %" PRId64 "; give numbers as text, or a .npy file",
                        in->name, taps->shape[0]);
    }
    return true;
}

static bool load_text(array *taps, const input *in)
{
    if (input_is_pipe(in) || in->bytes > MAX_TEXT_BYTES)
        return FAIL("%s must be a regular file of at most 2^22 taps", in->name);

    char *text = allocate((size_t)in->bytes + 1, 1);
    const bool loaded = text && input_read_all(in, text, in->bytes, "taps") &&
                        array_create(taps, element_floating(BRIM_DOUBLE, false), 1, &(int64_t){in->bytes / 2 + 1}) &&
                        parse_text(taps, text, in);

    free(text);
    return loaded;
}

bool taps_load(array *taps, const char *path)
{
    input in;
    const bool loaded =
        input_open(&in, path) && (has_extension(path, ".npy") ? array_load(taps, &in) : load_text(taps, &in));

    input_close(&in);
    if (!loaded)
        return false;
    if (taps->rank != 1 || taps->shape[0] < 1 || taps->shape[0] > MAX_TAPS)
        return FAIL("%s must hold one row of 1 to 2^22 taps", path);
    return array_pack(taps, BRIM_DOUBLE, taps->type.is_complex, taps->shape) &&
           (isfinite(numbers_peak(taps->data, BRIM_DOUBLE, array_numbers(taps))) ||
            FAIL("%s has a tap that is NaN or infinite", path));
}
