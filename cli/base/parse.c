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

bool parse_integers(const char *text, integer_list *list)
{
    list->count = 0;
    do {
        char *end;

        errno = 0;
        const int64_t value = strtoll(text, &end, 10);

        if (end == text || errno != 0 || list->count == LIST_CAPACITY)
            return false;
        list->items[list->count++] = value;
        text = end;
    } while (skip(&text, ","));
    return *text == '\0';
}

static bool take_quantity(const char **text, double *value)
{
    double divisor = 1;

    if (!take_real(text, value) || (skip(text, "/") && !take_real(text, &divisor)))
        return false;
    *value /= divisor;
    if (skip(text, "k") || skip(text, "K"))
        *value *= 1e3;
    else if (skip(text, "M"))
        *value *= 1e6;
    else if (skip(text, "G"))
        *value *= 1e9;
    skip(text, "Hz");
    return isfinite(*value);
}

bool parse_quantities(const char *text, double *values, int count)
{
    for (int i = 0; i < count; i++)
        if ((i > 0 && !skip(&text, ",")) || !take_quantity(&text, &values[i]))
            return false;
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

bool has_extension(const char *path, const char *extension)
{
    const size_t length = strlen(path), tail = strlen(extension);

    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}
