#include "cases.h"

#include "problem_string.h"
#include "support.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Scaling runs in place millions of times, so each factor's magnitude is next to 1. */
static const struct {
    const char *prefix;
    brim_scaling_kind kind;
    double alpha[2];
} scalings[] = {
    {"sscal ", BRIM_REAL_BY_REAL, {-1.0000001, 0}},
    {"csscal ", BRIM_COMPLEX_BY_REAL, {-1.0000001, 0}},
    {"cscal ", BRIM_COMPLEX_BY_COMPLEX, {0.6, 0.8}},
};

static bool parse_scaling(bench_case *c)
{
    for (size_t i = 0; i < sizeof scalings / sizeof *scalings; i++) {
        const size_t length = strlen(scalings[i].prefix);
        if (strncmp(c->name, scalings[i].prefix, length) != 0)
            continue;
        char *rest;
        const int64_t count = strtoll(c->name + length, &rest, 10);
        const bool in_double = strcmp(rest, " f64") == 0;
        if (count < 1 || count > BRIM_MAX_ELEMENTS || (*rest && !in_double))
            errx(EXIT_FAILURE, "%s: expected a positive count, and then at most f64", c->name);
        c->scaling = (brim_scaling){BRIM_SCALING_INIT, .kind = scalings[i].kind, .count = count,
                                    .precision = in_double ? BRIM_DOUBLE : BRIM_FLOAT,
                                    .alpha = {scalings[i].alpha[0], scalings[i].alpha[1]}};
        c->numbers = in_double ? NUMBER_DOUBLE : NUMBER_FLOAT;
        c->is_scaling = c->in_place = true;
        c->in_bytes = c->out_bytes =
            (size_t)count * number_size(c->numbers) * (c->scaling.kind == BRIM_REAL_BY_REAL ? 1 : 2);
        return true;
    }
    return false;
}

static void parse_transform(bench_case *c)
{
    problem_error error;
    if (!problem_parse(c->name, &c->fft, &error))
        errx(EXIT_FAILURE, "%s: %s", c->name, error.message);
    if (c->fft.kind == BRIM_R2R && (c->fft.direction == BRIM_INVERSE || c->fft.flags & BRIM_ORTHOGONAL))
        errx(EXIT_FAILURE, "%s: the benchmark takes real-to-real kinds as they are, without inverse or ortho", c->name);
    if (c->fft.steps)
        c->numbers = c->fft.steps->storage == BRIM_STORE_HALF ? NUMBER_HALF : NUMBER_BFLOAT16;
    else
        c->numbers = c->fft.precision == BRIM_DOUBLE ? NUMBER_DOUBLE : NUMBER_FLOAT;
    c->in_place = c->fft.flags & BRIM_IN_PLACE;
    c->in_bytes = problem_input_bytes(&c->fft);
    c->out_bytes = problem_output_bytes(&c->fft);
}

void cases_add(case_list *list, const char *text, bool in_double)
{
    bench_case c = {0};
    const char *suffix = in_double && !strstr(text, " f64") ? " f64" : "";
    if (snprintf(c.name, sizeof c.name, "%s%s", text, suffix) >= (int)sizeof c.name)
        errx(EXIT_FAILURE, "%s: too long for a case", text);
    if (!parse_scaling(&c))
        parse_transform(&c);
    list->cases = resize(list->cases, (size_t)list->count + 1, sizeof c);
    list->cases[list->count++] = c;
}

void cases_add_file(case_list *list, const char *path, bool in_double)
{
    FILE *file = fopen(path, "r");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) >= 0) {
        line[strcspn(line, "#\t\r\n")] = '\0';
        if (*line)
            cases_add(list, line, in_double);
    }
    if (ferror(file))
        err(EXIT_FAILURE, "%s", path);
    free(line);
    (void)fclose(file);
}

int64_t draw_below(uint64_t *state, int64_t choices)
{
    return (int64_t)(mix_bits((*state)++) % (uint64_t)choices);
}

int64_t draw_length(uint64_t *state, int bits)
{
    static const int64_t factors[] = {2, 2, 2, 2, 2, 2, 3, 3, 3, 5, 5, 7, 11, 13};
    enum { MOST_ARBITRARY_BITS = 17 }; /* the reference takes seconds for larger primes */
    const int64_t target = (int64_t)1 << bits;
    const int64_t style = draw_below(state, 8);
    if (style < 3)
        return target;
    if (style == 7 && bits <= MOST_ARBITRARY_BITS)
        return target / 2 + 1 + draw_below(state, target / 2);
    int64_t n = 1;
    while (2 * n <= target) {
        const int64_t factor = factors[draw_below(state, sizeof factors / sizeof *factors)];
        n *= n * factor <= 2 * target ? factor : 2;
    }
    return n;
}

void cases_add_random(case_list *list, int count, uint64_t seed, int64_t points, bool in_double)
{
    static const char *const kinds[] = {"c2c", "c2c", "r2c", "c2r"};
    static const int ranks[] = {1, 1, 1, 2, 2, 3};
    enum { LEAST_BITS = 4 };
    uint64_t state = mix_bits(seed);
    for (int i = 0; i < count; i++) {
        const int rank = ranks[draw_below(&state, sizeof ranks / sizeof *ranks)];
        const int most_bits = ilogb((double)points) / rank;
        char text[96];
        int used = snprintf(text, sizeof text, "%s", kinds[draw_below(&state, sizeof kinds / sizeof *kinds)]);
        int64_t batch = points;
        for (int axis = 0; axis < rank; axis++) {
            const int64_t n = draw_length(&state, LEAST_BITS + (int)draw_below(&state, most_bits - LEAST_BITS + 1));
            used += snprintf(text + used, sizeof text - (size_t)used, "%c%" PRId64, axis ? 'x' : ' ', n);
            batch /= n;
        }
        (void)snprintf(text + used, sizeof text - (size_t)used, " b%" PRId64, batch ? batch : 1);
        cases_add(list, text, in_double);
    }
}
