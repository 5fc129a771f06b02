#include "base/parse.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool skip(const char **text, const char *word)
{
    const size_t length = strlen(word);

    if (strncmp(*text, word, length) != 0)
        return false;
    *text += length;
    return true;
}

static bool take_real(const char **text, double *value)
{
    char *end;

    errno = 0;
    *value = strtod(*text, &end);
    if (end == *text || (errno == ERANGE && isinf(*value)))
        return false;
    *text = end;
    return true;
}

/* strtod() would take "0x5" for one number. */
static bool take_integer(const char **text, int64_t *value)
{
    const char *start = *text;
    char *end;
    double real;

    errno = 0;
    *value = strtoll(start, &end, 10);
    *text = end;
    if (end == start || errno != 0 || !*end || !strchr(".eE", *end))
        return end != start && errno == 0;
    *text = start;
    if (!take_real(text, &real) || real != floor(real) || fabs(real) > 0x1p53)
        return false;
    *value = (int64_t)real;
    return true;
}

bool parse_integers(const char *text, integer_list *list)
{
    list->count = 0;
    do {
        if (list->count == LIST_CAPACITY || !take_integer(&text, &list->items[list->count++]))
            return false;
    } while (skip(&text, ",") || skip(&text, "x"));
    return *text == '\0';
}

bool parse_portion(const char *text, portion *part)
{
    if (!take_real(&text, &part->amount))
        return false;
    part->is_percent = skip(&text, "%");
    return *text == '\0' && part->amount >= 0 && isfinite(part->amount) &&
           (part->is_percent || part->amount == floor(part->amount));
}

static void skip_unit(const char **text)
{
    static const char *const units[] = {"Hz", "sps", "S/s"};

    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strncasecmp(*text, units[i], strlen(units[i])) == 0)
            *text += strlen(units[i]);
}

static bool take_quantity(const char **text, double *value)
{
    double divisor = 1;

    if (!take_real(text, value) || (skip(text, "/") && !take_real(text, &divisor)))
        return false;
    *value /= divisor;
    skip(text, " ");

    /* A small m is mega only as in "2.4mhz" or "2msps": alone, or in "mHz", it may be milli. */
    if (skip(text, "k") || skip(text, "K"))
        *value *= 1e3;
    else if (skip(text, "M") || skip(text, "mhz") || skip(text, "msps"))
        *value *= 1e6;
    else if (skip(text, "G") || skip(text, "g"))
        *value *= 1e9;
    skip_unit(text);
    return isfinite(*value);
}

bool parse_quantities(const char *text, double *values, int count)
{
    for (int i = 0; i < count; i++)
        if ((i > 0 && !skip(&text, ",")) || !take_quantity(&text, &values[i]))
            return false;
    return *text == '\0';
}

bool parse_time(const char *text, double *seconds)
{
    int fields = 0;

    *seconds = 0;
    do {
        double part;

        if (!take_real(&text, &part) || !isfinite(part) || signbit(part) || (fields > 0 && part >= 60))
            return false;
        *seconds = 60 * *seconds + part;
    } while (++fields < 3 && skip(&text, ":"));
    if (fields == 1 && !skip(&text, "s") && skip(&text, "ms"))
        *seconds /= 1e3;
    return *text == '\0';
}

/* A number with its sign and the unit after it; a bare unit stands for 1. */
static bool take_imaginary(const char **text, double *value)
{
    const char *rest = *text;

    if (!take_real(&rest, value)) {
        *value = *rest == '-' ? -1 : 1;
        rest += *rest == '-' || *rest == '+';
    }
    if (!skip(&rest, "j") && !skip(&rest, "J") && !skip(&rest, "i"))
        return false;
    *text = rest;
    return true;
}

bool parse_complex(const char *text, double value[2], bool *is_complex)
{
    const bool bracketed = skip(&text, "(");

    value[0] = 0;
    *is_complex = take_imaginary(&text, &value[1]);
    if (!*is_complex) {
        value[1] = 0;
        if (!take_real(&text, &value[0]))
            return false;
        *is_complex = *text == '+' || *text == '-';
        if (*is_complex && !take_imaginary(&text, &value[1]))
            return false;
    }
    return strcmp(text, bracketed ? ")" : "") == 0;
}

const char *file_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

bool has_extension(const char *path, const char *extension)
{
    const size_t length = strlen(path), tail = strlen(extension);

    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}
