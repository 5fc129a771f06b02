#include "spectra/window.h"

#include "base/parse.h"
#include "base/report.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_TERMS = 5 };

typedef struct window_family {
    const char *name, *alias;
    /* The weight at x, which runs from -1 at the first sample to 1 just past the last. */
    double (*weight)(const struct window_family *family, double x, double half_size);
    double terms[MAX_TERMS];   /* a sum's coefficients, or the parameter */
    double greatest_parameter; /* 0 if it takes none */
} window_family;

static double cosine_sum(const window_family *family, double x, double half_size)
{
    double sum = 0;

    (void)half_size;
    for (int k = 0; k < MAX_TERMS && family->terms[k] != 0; k++)
        sum += family->terms[k] * cos(M_PI * k * x);
    return sum;
}

static double triangle(const window_family *family, double x, double half_size)
{
    (void)family;
    (void)half_size;
    return 1 - fabs(x);
}

static double tukey(const window_family *family, double x, double half_size)
{
    const double tapered = family->terms[0], from_edge = 1 - fabs(x);

    (void)half_size;
    return from_edge >= tapered ? 1 : 0.5 - 0.5 * cos(M_PI * from_edge / tapered);
}

static double bessel_i0(double x)
{
    double sum = 1, term = 1;

    for (int k = 1; term > sum * DBL_EPSILON; k++) {
        term *= x * x / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

static double kaiser(const window_family *family, double x, double half_size)
{
    (void)half_size;
    return bessel_i0(family->terms[0] * sqrt(1 - x * x)) / bessel_i0(family->terms[0]);
}

static double gaussian(const window_family *family, double x, double half_size)
{
    return exp(-0.5 * pow(x * half_size / family->terms[0], 2));
}

static const window_family families[] = {
    {"boxcar", "rectangular", cosine_sum, {1}, 0},
    {"hann", "hanning", cosine_sum, {0.5, 0.5}, 0},
    {"hamming", NULL, cosine_sum, {0.54, 0.46}, 0},
    {"blackman", NULL, cosine_sum, {0.42, 0.5, 0.08}, 0},
    {"blackmanharris", "blackman-harris", cosine_sum, {0.35875, 0.48829, 0.14128, 0.01168}, 0},
    {"nuttall", NULL, cosine_sum, {0.3635819, 0.4891775, 0.1365995, 0.0106411}, 0},
    {"flattop", "flat-top", cosine_sum, {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368}, 0},
    {"bartlett", NULL, triangle, {0}, 0},
    {"tukey", NULL, tukey, {0.5}, 1},
    {"kaiser", NULL, kaiser, {NAN}, 700}, /* beyond, the Bessel function overflows */
    {"gaussian", "gauss", gaussian, {NAN}, 1e12},
};

static bool read_parameter(window_family *family, const char *text)
{
    double *value = &family->terms[0];

    if (family->greatest_parameter == 0)
        return !*text || FAIL("--window %s takes no parameter", family->name);
    return ((!*text || parse_quantities(text + 1, value, 1)) && *value >= 0 && *value <= family->greatest_parameter) ||
           FAIL("--window %s needs a number from 0 to %g after a colon", family->name, family->greatest_parameter);
}

static bool is_called(const char *known, const char *name, size_t length)
{
    return known && strlen(known) == length && strncasecmp(name, known, length) == 0;
}

static bool parse_window(const char *name, window_family *family)
{
    const size_t length = strcspn(name, ":,");

    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (is_called(families[i].name, name, length) || is_called(families[i].alias, name, length)) {
            *family = families[i];
            return read_parameter(family, name + length);
        }
    }
    return FAIL("unknown --window '%s'; use " WINDOW_NAMES, name);
}

double *window_create(const char *name, int64_t size)
{
    const double half_size = (double)size / 2;
    window_family family;
    double *weights = parse_window(name, &family) ? allocate((size_t)size, sizeof *weights) : NULL;

    for (int64_t i = 0; weights && i < size; i++)
        weights[i] = size == 1 ? 1 : family.weight(&family, ((double)i - half_size) / half_size, half_size);
    return weights;
}
