/* The random parts of scenarios. A change here changes what every seed means. */
#include "scenario.h"

#include "core/factor.h"
#include "core/text.h"
#include "cpu/plan/costs.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EXTRA_BATCH_RANK = 2, LARGEST_DIRECT_PRIME = 199 };

const char *const R2R_NAMES[R2R_KINDS] = {"dct1", "dct2", "dct3", "dct4", "dst1", "dst2",
                                          "dst3", "dst4", "r2hc", "hc2r", "dht"};

static void insert_batch_dimension(shape *a, int64_t count)
{
    memmove(&a->count[2], &a->count[1], (size_t)(a->rank - 1) * sizeof a->count[0]);
    a->count[1] = count;
    a->rank++;
}

/* Nests the first `rank` dimensions, in some order and with some gaps, around runs of `inner` elements. */
static void draw_strides(generator *g, shape *a, int rank, int64_t inner)
{
    const bool shuffled = one_in(g, 2);
    const bool gaps = one_in(g, 2);
    int order[2 * BRIM_MAX_RANK] = {0};

    for (int i = 0; i < rank; i++) {
        const int64_t other = shuffled ? random_between(g, 0, i) : i;

        order[i] = order[other];
        order[other] = i;
    }
    for (int i = rank - 1; i >= 0; i--) {
        inner += gaps && one_in(g, 2) ? random_between(g, 1, 3) : 0;
        a->stride[order[i]] = one_in(g, 6) ? -inner : inner;
        inner *= a->count[order[i]];
    }
}

void shape_draw_strides(generator *g, shape *a)
{
    draw_strides(g, a, a->rank, 1);
}

/* In place, with each line where it was. */
static void draw_shared_strides(generator *g, scenario *s)
{
    const int last = s->in.rank - 1;
    shape *real = s->fft.kind == BRIM_R2C ? &s->in : &s->out;
    shape *complex_side = s->fft.kind == BRIM_R2C ? &s->out : &s->in;

    if (s->fft.kind == BRIM_C2C || s->fft.kind == BRIM_R2R) {
        draw_strides(g, &s->in, s->in.rank, 1);
        s->out = s->in;
        return;
    }
    draw_strides(g, complex_side, last, complex_side->count[last]);
    for (int i = 0; i < last; i++)
        real->stride[i] = 2 * complex_side->stride[i];
    real->stride[last] = complex_side->stride[last] = 1;
}

static void spoil_unused_strides(shape *a)
{
    for (int i = 0; i < a->rank; i++)
        if (a->count[i] == 1)
            a->stride[i] = INT64_MIN + i;
}

void scenario_draw_layout(scenario *s, uint64_t seed)
{
    generator g = generator_from(seed);

    for (int64_t extra = random_between(&g, 0, MAX_EXTRA_BATCH_RANK); extra > 0; extra--) {
        const int64_t count = random_between(&g, 1, 3);

        insert_batch_dimension(&s->in, count);
        insert_batch_dimension(&s->out, count);
    }
    if ((s->fft.flags & BRIM_IN_PLACE) && !has_modes(s) && !one_in(&g, 3)) {
        draw_shared_strides(&g, s);
    } else {
        draw_strides(&g, &s->in, s->in.rank, 1);
        draw_strides(&g, &s->out, s->out.rank, 1);
        if (one_in(&g, 5)) { /* broadcast or overlapping input */
            const int64_t along = random_between(&g, 0, s->in.rank - 1);

            s->in.stride[along] = one_in(&g, 2) ? 0 : s->in.stride[along] / 2;
        }
    }
    spoil_unused_strides(&s->in);
    spoil_unused_strides(&s->out);
    scenario_use_shapes(s);
}

static void *draw_reals(generator *g, brim_precision precision, int64_t count)
{
    void *values = must_allocate((size_t)count, real_bytes(precision));

    for (int64_t i = 0; i < count; i++) {
        const double value = random_real(g);

        set_real(precision, values, i, value + copysign(0.5, value));
    }
    return values;
}

static void draw_load_steps(generator *g, scenario *s, bool packed)
{
    const bool reshapes = !(s->fft.flags & BRIM_IN_PLACE);
    brim_steps *steps = &s->steps;
    int64_t item = 1;

    if (reshapes && !steps->input && !steps->storage && one_in(g, 2)) { /* sums of integers would overflow a half */
        steps->input = (brim_input)random_between(g, BRIM_INPUT_INT8, BRIM_INPUT_INT32);
        steps->input_zero = one_in(g, 2) ? 0 : 127.5;
    }
    for (int i = 0; i < s->fft.rank; i++) {
        int64_t length = modes_along(&s->fft, i, steps->input_modes[i], inputs_along(&s->fft, i));

        if (reshapes && !steps->input_modes[i] && one_in(g, 3))
            length = steps->input_length[i] = random_between(g, 1, length);
        if (one_in(g, 2))
            steps->window[i] = draw_reals(g, BRIM_DOUBLE, length);
        item *= length;
    }
    if (reshapes && packed && one_in(g, 2))
        steps->hop = random_between(g, 1, item + 2);
}

static void draw_spectrum(generator *g, scenario *s)
{
    int64_t bins = 1;

    for (int i = 0; i < s->fft.rank; i++)
        bins *= modes_along(&s->fft, i, s->steps.output_modes[i], bins_along(&s->fft, i));
    free((void *)s->steps.spectrum);
    s->steps.spectrum = draw_reals(g, s->fft.precision, 2 * bins);
}

void scenario_draw_spectrum(scenario *s, uint64_t seed)
{
    generator g = generator_from(seed);

    draw_spectrum(&g, s);
    s->fft.steps = &s->steps;
}

void scenario_draw_window(scenario *s, uint64_t seed)
{
    generator g = generator_from(seed);
    const int last = s->fft.rank - 1;

    free((void *)s->steps.window[last]);
    s->steps.window[last] = draw_reals(&g, BRIM_DOUBLE, inputs_along(&s->fft, last));
    s->fft.steps = &s->steps;
}

static void draw_store_steps(generator *g, scenario *s)
{
    if (one_in(g, 3))
        draw_spectrum(g, s);
    if (!(s->fft.flags & (BRIM_IN_PLACE | BRIM_SPLIT_OUTPUT)) && !s->steps.storage)
        s->steps.output = (brim_output)random_between(g, BRIM_OUTPUT_VALUES, BRIM_OUTPUT_DECIBELS);
    s->steps.centered |= one_in(g, 3);
}

void scenario_draw_steps(scenario *s, uint64_t seed, bool packed)
{
    generator g = generator_from(~seed);

    draw_load_steps(&g, s, packed);
    if (!has_real_result(&s->fft))
        draw_store_steps(&g, s);
    s->fft.steps = &s->steps;
}

void scenario_draw_modes(const brim_fft *fft, uint64_t seed, int64_t *modes)
{
    generator g = generator_from(seed);

    for (int i = 0; i < fft->rank; i++)
        if (fft->r2r[i] < BRIM_R2HC && (fft->rank == 1 || !one_in(&g, 4)))
            modes[i] = one_in(&g, 2) ? max64(1, fft->n[i] * random_between(&g, 3, 4) / 6) /* a half or two thirds */
                                     : random_between(&g, 1, fft->n[i]);
}

/* A vector, an array that all items share, or any dimensions at all. */
static void draw_factor(generator *g, const scenario *s, const shape *array, scenario_factor *f)
{
    const int64_t style = random_between(g, 0, 2);
    const int64_t along = array->rank - random_between(g, 1, s->fft.rank);
    const bool packed = one_in(g, 2);
    int skipped = 0;

    f->shape = *array;
    for (int i = 0; i < array->rank; i++)
        if (style == 0 ? i != along : style == 1 ? i < array->rank - s->fft.rank : one_in(g, 3))
            f->shape.count[i] = 1;
    for (int64_t i = array->rank - 1, stride = 1; i >= 0; stride *= f->shape.count[i--])
        f->shape.stride[i] = stride;
    if (!packed)
        shape_draw_strides(g, &f->shape);
    while (skipped < array->rank && f->shape.count[skipped] == 1 && !one_in(g, 4))
        skipped++;
    f->descriptor = (brim_factor){BRIM_FACTOR_INIT, .rank = array->rank - skipped,
                                  .stride = packed ? NULL : f->shape.stride + skipped};
    memcpy(f->descriptor.shape, f->shape.count + skipped, (size_t)f->descriptor.rank * sizeof(int64_t));
    for (int i = 0; i < array->rank; i++) {
        f->shape.stride[i] *= f->shape.count[i] > 1;
        f->shape.count[i] = array->count[i];
    }
}

/* To a packed factor, if the plan can hold it. */
static void give_values(const scenario *s, scenario_factor *f)
{
    const int parts = f->descriptor.flags ? 2 : 1;
    int64_t elements = 1;

    for (int i = 0; i < f->descriptor.rank; i++) {
        if (f->descriptor.shape[i] > 1 && i < f->descriptor.rank - s->fft.rank)
            return;
        elements *= f->descriptor.shape[i];
    }

    void *values = must_allocate((size_t)(elements * parts), real_bytes(s->fft.precision));

    for (int64_t i = 0; i < elements * parts; i++)
        set_real(s->fft.precision, values, i, factor_number(i / parts, (int)(i % parts)));
    f->descriptor.values = values;
}

void scenario_draw_factors(scenario *s, uint64_t seed, bool after)
{
    generator g = generator_from(seed);
    scenario_factors *list = after ? &s->after : &s->before;
    const bool real = after ? has_real_result(&s->fft) : has_real_input(&s->fft);

    list->count = one_in(&g, 3) ? (int)random_between(&g, 2, BRIM_MAX_FACTORS) : 1;
    for (int i = 0; i < list->count; i++) {
        draw_factor(&g, s, after ? &s->out : &s->in, &list->factor[i]);
        list->factor[i].descriptor.flags = real || one_in(&g, 3) ? 0 : BRIM_COMPLEX;
        (after ? s->steps.after : s->steps.before)[i] = &list->factor[i].descriptor;
    }
    if (!list->factor[list->count - 1].descriptor.stride && one_in(&g, 2))
        give_values(s, &list->factor[list->count - 1]);
}

double factor_number(int64_t offset, int part)
{
    const double value = random_real_at((uint64_t)(2 * offset + part) ^ 0x5eed) / 2;

    return (float)(value + copysign(0.5 + fabs(value), value));
}

/* From 1 to `most`, with every magnitude equally likely. */
static int64_t draw_size(generator *g, int64_t most)
{
    return max64(1, min64(most, llround(pow((double)most, (random_real(g) + 1) / 2))));
}

/* Near `size`, from one of the families that schedules treat differently. */
static int64_t draw_length(generator *g, int64_t size)
{
    const int64_t prime = largest_prime_factor(random_between(g, 1, min64(size, LARGEST_DIRECT_PRIME)));

    switch (random_between(g, 0, 4)) {
    case 0:
        return (int64_t)1 << floor_log2(size);
    case 1:
        return next_smooth(size, 5);
    case 2:
        return next_smooth(size, 13);
    case 3:
        return prime * next_smooth(size / prime, 7);
    default:
        return size;
    }
}

/* Returns the points in one item. */
static int64_t draw_lengths(generator *g, text *line, int64_t points)
{
    static const int ranks[] = {1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5};
    const int rank = ranks[random_between(g, 0, COUNT_OF(ranks) - 1)];
    const int64_t wanted = max64(draw_size(g, points), draw_size(g, points));
    int64_t item = 1;

    for (int left = rank; left > 0; left--) {
        const int64_t room = max64(1, wanted / item);
        const int64_t twice_fair = min64(room, llround(pow((double)room, 2.0 / left)));
        const int64_t n = draw_length(g, left == 1 ? room : draw_size(g, twice_fair));

        text_append(line, "%s%" PRId64, left == rank ? " " : "x", n);
        item *= n;
    }
    return item;
}

static void draw_word(generator *g, text *line, int chances, const char *word)
{
    if (one_in(g, chances))
        text_append(line, " %s", word);
}

static void draw_setting(generator *g, text *line, int chances, const char *name, int64_t most)
{
    if (one_in(g, chances))
        text_append(line, " %s=%" PRId64, name, random_between(g, 1, most));
}

void scenario_random(char line[SCENARIO_TEXT_BYTES], uint64_t seed, int64_t points, bool with_steps)
{
    static const char *const kinds[] = {[BRIM_C2C] = "c2c", [BRIM_R2C] = "r2c", [BRIM_C2R] = "c2r"};
    generator g = generator_from(seed);
    const int64_t kind = random_between(&g, BRIM_C2C, BRIM_C2R);
    text t = {0};

    text_append(&t, "%s", kinds[kind]);

    const int64_t item = draw_lengths(&g, &t, points);
    const int64_t batch = draw_size(&g, max64(1, points / item));

    text_append(&t, " b%" PRId64 " %s", batch, one_in(&g, 2) ? "forward" : "inverse");
    draw_word(&g, &t, 3, "f64");
    draw_word(&g, &t, 3, "inplace");
    if (kind != BRIM_R2C)
        draw_word(&g, &t, 6, "splitin");
    if (kind != BRIM_C2R)
        draw_word(&g, &t, 6, "splitout");
    draw_setting(&g, &t, 2, "layout", 99999);
    if (with_steps)
        draw_setting(&g, &t, 1, "steps", 99999);
    draw_setting(&g, &t, 5, "part", batch);
    draw_word(&g, &t, 3, "scale=0.3");
    draw_word(&g, &t, 5, "sliced");
    draw_word(&g, &t, 4, "misaligned");
    draw_word(&g, &t, 3, "tight");
    draw_word(&g, &t, 2, "workspace");
    if (one_in(&g, 2))
        text_append(&t, " skew=%" PRId64, 16 * random_between(&g, 1, 3));
    draw_setting(&g, &t, 1, "core", COST_PROFILES);
    (void)snprintf(line, SCENARIO_TEXT_BYTES, "%s", t.characters);
    text_release(&t);
}

static void erase_word(char *line, const char *word)
{
    char *found = strstr(line, word);

    if (found)
        memmove(found, found + strlen(word), strlen(found + strlen(word)) + 1);
}

void scenario_make_r2r(char line[SCENARIO_TEXT_BYTES], uint64_t seed)
{
    generator g = generator_from(~seed);
    char *lengths = strchr(line, ' ');
    char *next = lengths;
    const bool mixed = one_in(&g, 2);
    int64_t kind = random_between(&g, 0, R2R_KINDS - 1);
    text t = {0};

    do {
        const bool single = strtoll(next + 1, &next, 10) == 1;

        text_append(&t, "%s%s", t.length ? "," : "", R2R_NAMES[single && kind == 0 ? 1 : kind]);
        kind = mixed ? random_between(&g, 0, R2R_KINDS - 1) : kind;
    } while (*next == 'x');
    erase_word(lengths, " splitin");
    erase_word(lengths, " splitout");
    text_append(&t, "%s", lengths);
    draw_word(&g, &t, 3, "ortho");
    (void)snprintf(line, SCENARIO_TEXT_BYTES, "%s", t.characters);
    text_release(&t);
}

void scenario_make_narrow(char line[SCENARIO_TEXT_BYTES], uint64_t seed)
{
    static const char *const words[] = {"f16", "bf16", "in=f16", "in=bf16", "out=f16", "out=bf16", "in=f16 out=bf16"};
    generator g = generator_from(seed + 1);

    erase_word(line, " f64");
    (void)snprintf(line + strlen(line), SCENARIO_TEXT_BYTES - strlen(line), " %s",
                   words[random_between(&g, 0, strstr(line, "inplace") ? 1 : COUNT_OF(words) - 1)]);
}

void scenario_make_spectral(char line[SCENARIO_TEXT_BYTES], uint64_t seed)
{
    generator g = generator_from(seed + 2);
    text t = {0};

    text_append(&t, "%s", line);
    draw_word(&g, &t, 2, "cin");
    draw_word(&g, &t, 2, "cout");
    if (strncmp(line, "r2c", 3) != 0)
        draw_setting(&g, &t, 3, "modesin", 999);
    if (strncmp(line, "c2r", 3) != 0)
        draw_setting(&g, &t, 3, "modesout", 999);
    draw_setting(&g, &t, 2, "before", 999);
    draw_setting(&g, &t, 2, "after", 999);
    (void)snprintf(line, SCENARIO_TEXT_BYTES, "%s", t.characters);
    text_release(&t);
}
