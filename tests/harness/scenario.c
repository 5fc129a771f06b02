#include "scenario.h"

#include <problem_string.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* 0: none. */
typedef struct seeds {
    uint64_t layout;
    uint64_t steps;
    uint64_t modes_in;
    uint64_t modes_out;
    uint64_t before;
    uint64_t after;
    uint64_t spectrum;
    uint64_t window;
} seeds;

static bool take_switch(scenario *s, const char *word)
{
    const struct {
        const char *name;
        bool *value;
    } switches[] = {{"sliced", &s->sliced}, {"leanest", &s->leanest},     {"misaligned", &s->misaligned},
                    {"tight", &s->tight},   {"workspace", &s->workspace}, {"twice", &s->twice},
                    {"direct", &s->direct}};

    for (int i = 0; i < COUNT_OF(switches); i++)
        if (strcmp(word, switches[i].name) == 0) {
            *switches[i].value = true;
            return true;
        }
    return false;
}

static bool take_number(const char *word, const char *name, double *value)
{
    const size_t length = strlen(name);
    char *end;

    if (strncmp(word, name, length) != 0 || word[length] != '=')
        return false;
    *value = strtod(word + length + 1, &end);
    return end != word + length + 1 && *end == '\0';
}

static bool take_seed(seeds *seed, const char *word)
{
    const struct {
        const char *name;
        uint64_t *seed;
    } named[] = {{"layout", &seed->layout},      {"steps", &seed->steps},   {"modesin", &seed->modes_in},
                 {"modesout", &seed->modes_out}, {"before", &seed->before}, {"after", &seed->after},
                 {"spectrum", &seed->spectrum},  {"window", &seed->window}};
    double value;

    for (int i = 0; i < COUNT_OF(named); i++)
        if (take_number(word, named[i].name, &value)) {
            *named[i].seed = (uint64_t)value;
            return true;
        }
    return false;
}

static bool take_option(scenario *s, seeds *seed, const char *word)
{
    double value;

    if (strcmp(word, "splitin") == 0)
        s->fft.flags |= BRIM_SPLIT_INPUT;
    else if (strcmp(word, "splitout") == 0)
        s->fft.flags |= BRIM_SPLIT_OUTPUT;
    else if (strcmp(word, "in=f16") == 0 || strcmp(word, "in=bf16") == 0)
        s->steps.input = strchr(word, 'b') ? BRIM_INPUT_BFLOAT16 : BRIM_INPUT_HALF;
    else if (strcmp(word, "out=f16") == 0 || strcmp(word, "out=bf16") == 0)
        s->steps.storage = strchr(word, 'b') ? BRIM_STORE_BFLOAT16 : BRIM_STORE_HALF;
    else if (strcmp(word, "in=i16") == 0)
        s->steps.input = BRIM_INPUT_INT16;
    else if (strcmp(word, "power") == 0)
        s->steps.output = BRIM_OUTPUT_POWER;
    else if (strcmp(word, "cin") == 0)
        s->steps.centered_input = 1;
    else if (strcmp(word, "cout") == 0)
        s->steps.centered = 1;
    else if (take_number(word, "scale", &value))
        s->fft.scale = value;
    else if (take_number(word, "cap", &value))
        s->fft.max_workspace = (size_t)value;
    else if (take_number(word, "part", &value))
        s->part = (int64_t)value;
    else if (take_number(word, "skew", &value))
        s->skew = (size_t)value;
    else if (take_number(word, "threads", &value))
        s->threads = (int)value;
    else if (take_number(word, "core", &value))
        s->core = (int)value;
    else
        return take_seed(seed, word) || take_switch(s, word);
    return true;
}

static bool parse_words(scenario *s, seeds *seed, const char *line, verdict *v)
{
    char words[SCENARIO_TEXT_BYTES];
    char problem[SCENARIO_TEXT_BYTES + 1] = "";
    size_t length = 0;
    char *rest;
    problem_error error;

    if (snprintf(words, sizeof words, "%s", line) >= (int)sizeof words)
        return reject(v, "the line is too long");
    for (const char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (!take_option(s, seed, word))
            length += (size_t)snprintf(problem + length, sizeof problem - length, "%s ", word);

    const brim_fft options = s->fft;

    if (!problem_parse(problem, &s->fft, &error))
        return reject(v, "%s", error.message);
    s->fft.flags |= options.flags;
    s->fft.scale = options.scale;
    s->fft.max_workspace = options.max_workspace;
    if (s->fft.steps) {
        s->steps.input = s->fft.steps->input;
        s->steps.storage = s->fft.steps->storage;
    }
    if (s->steps.input || s->steps.storage || s->steps.output || s->steps.centered || s->steps.centered_input ||
        seed->modes_in || seed->modes_out || seed->before || seed->after)
        s->fft.steps = &s->steps;
    return true;
}

static void pack(shape *a, int64_t row)
{
    a->stride[a->rank - 1] = 1;
    for (int i = a->rank - 2; i >= 0; i--)
        a->stride[i] = i == a->rank - 2 ? row : a->stride[i + 1] * a->count[i + 1];
}

static void pack_shapes(scenario *s)
{
    const brim_fft *fft = &s->fft;
    const bool in_place = fft->flags & BRIM_IN_PLACE;
    const int64_t padded_row = 2 * bins_along(fft, fft->rank - 1);

    s->in = s->out = (shape){.rank = 1 + fft->rank, .count = {fft->batch}};
    for (int i = 0; i < fft->rank; i++) {
        s->in.count[1 + i] = s->steps.input_length[i]
                                 ? s->steps.input_length[i]
                                 : modes_along(fft, i, s->steps.input_modes[i], inputs_along(fft, i));
        s->out.count[1 + i] = modes_along(fft, i, s->steps.output_modes[i], outputs_along(fft, i));
    }
    pack(&s->in, in_place && fft->kind == BRIM_R2C ? padded_row : s->in.count[fft->rank]);
    pack(&s->out, in_place && fft->kind == BRIM_C2R ? padded_row : s->out.count[fft->rank]);
    if (s->steps.hop)
        s->in.stride[0] = s->steps.hop;
}

bool scenario_parse(scenario *s, const char *line, verdict *v)
{
    seeds seed = {0};

    *s = (scenario){.layout = {BRIM_LAYOUT_INIT}, .steps = {BRIM_STEPS_INIT}};
    if (!parse_words(s, &seed, line, v))
        return false;
    if (seed.modes_in)
        scenario_draw_modes(&s->fft, seed.modes_in, s->steps.input_modes);
    if (seed.modes_out)
        scenario_draw_modes(&s->fft, seed.modes_out, s->steps.output_modes);
    if (seed.steps)
        scenario_draw_steps(s, seed.steps, !seed.layout);
    if (seed.spectrum)
        scenario_draw_spectrum(s, seed.spectrum);
    if (seed.window)
        scenario_draw_window(s, seed.window);
    pack_shapes(s);
    if (seed.layout)
        scenario_draw_layout(s, seed.layout);
    if (seed.before)
        scenario_draw_factors(s, seed.before, false);
    if (seed.after)
        scenario_draw_factors(s, seed.after, true);
    return true;
}

void scenario_release(scenario *s)
{
    for (int i = 0; i < BRIM_MAX_RANK; i++)
        free((void *)s->steps.window[i]);
    free((void *)s->steps.spectrum);
    for (int i = 0; i < BRIM_MAX_FACTORS; i++) {
        free((void *)s->before.factor[i].descriptor.values);
        free((void *)s->after.factor[i].descriptor.values);
    }
}

void scenario_use_shapes(scenario *s)
{
    brim_layout *layout = &s->layout;

    layout->batch_rank = s->in.rank - s->fft.rank;
    for (int i = 0; i < layout->batch_rank; i++) {
        layout->batch[i] = s->in.count[i];
        layout->batch_in_stride[i] = s->in.stride[i];
        layout->batch_out_stride[i] = s->out.stride[i];
    }
    for (int i = 0; i < s->fft.rank; i++) {
        layout->in_stride[i] = s->in.stride[layout->batch_rank + i];
        layout->out_stride[i] = s->out.stride[layout->batch_rank + i];
    }
    s->fft.layout = layout;
    s->fft.batch = 0;
}

int64_t shape_elements(const shape *a)
{
    int64_t elements = 1;

    for (int i = 0; i < a->rank; i++)
        elements *= a->count[i];
    return elements;
}

int64_t shape_offset(const shape *a, int64_t index)
{
    int64_t offset = 0;

    for (int i = a->rank - 1; i >= 0; index /= a->count[i--])
        offset += index % a->count[i] * a->stride[i];
    return offset;
}
