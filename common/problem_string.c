#include "problem_string.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* A run of characters inside the string, with no terminator of its own. */
typedef struct word {
    const char *start;
    size_t length;
} word;

/* Each may be given once. */
enum { OPTION_BATCH = 1, OPTION_PRECISION = 2, OPTION_DIRECTION = 4, OPTION_PLACE = 8, OPTION_ORTHOGONAL = 16 };

enum { LONGEST_QUOTE = 40 };

static word next_word(const char **text)
{
    static const char blanks[] = " \t\r\n";
    const char *start = *text + strspn(*text, blanks);
    const size_t length = strcspn(start, blanks);
    *text = start + length;
    return (word){start, length};
}

static bool word_is(word w, const char *text)
{
    return strlen(text) == w.length && memcmp(w.start, text, w.length) == 0;
}

static bool refuse(problem_error *error, const char *expected, word found)
{
    const int shown = found.length < LONGEST_QUOTE ? (int)found.length : LONGEST_QUOTE;
    if (error)
        (void)snprintf(error->message, sizeof error->message, "expected %s, found \"%.*s\"", expected, shown,
                       found.start);
    return false;
}

/* Takes the digits at the front of `w`. Returns 0 for none, and for a number beyond `most`. */
static int64_t take_number(word *w, int64_t most)
{
    int64_t number = 0;
    for (; w->length > 0 && isdigit((unsigned char)*w->start); w->start++, w->length--) {
        number = number * 10 + (*w->start - '0');
        if (number > most)
            return 0;
    }
    return number;
}

/* The index of `w` among `count` names, or -1. */
static int find_name(word w, const char *const *names, int count)
{
    while (--count >= 0 && !word_is(w, names[count]))
        continue;
    return count;
}

/* Returns how many kinds `w` lists, or 0. */
static int parse_kinds(word w, brim_fft *fft)
{
    static const char *const names[] = {[BRIM_C2C] = "c2c", [BRIM_R2C] = "r2c", [BRIM_C2R] = "c2r"};
    static const char *const r2r[] = {"dct1", "dct2", "dct3", "dct4", "dst1", "dst2",
                                      "dst3", "dst4", "r2hc", "hc2r", "dht"};
    const int kind = find_name(w, names, BRIM_R2R);

    fft->kind = kind < 0 ? BRIM_R2R : (brim_kind)kind;
    fft->direction = kind == BRIM_C2R ? BRIM_INVERSE : BRIM_FORWARD;
    for (int axis = 0; kind < 0 && axis < BRIM_MAX_RANK; axis++) {
        const char *comma = memchr(w.start, ',', w.length);
        const word name = {w.start, comma ? (size_t)(comma - w.start) : w.length};

        fft->r2r[axis] = (brim_r2r)(BRIM_DCT1 + find_name(name, r2r, BRIM_DHT));
        if (fft->r2r[axis] == BRIM_USUAL_R2R || !comma)
            return fft->r2r[axis] == BRIM_USUAL_R2R ? 0 : axis + 1;
        w = (word){comma + 1, w.length - name.length - 1};
    }
    return kind >= 0;
}

static bool parse_lengths(word w, brim_fft *fft)
{
    while (fft->rank < BRIM_MAX_RANK) {
        const int64_t n = take_number(&w, BRIM_MAX_LENGTH);
        fft->n[fft->rank++] = n;
        if (n == 0 || w.length == 0 || *w.start != 'x')
            return n > 0 && w.length == 0;
        w = (word){w.start + 1, w.length - 1};
    }
    return false;
}

/* Returns which option `w` set, or 0 if it is none. */
static unsigned parse_option(word w, brim_fft *fft)
{
    static const brim_steps half = {BRIM_STEPS_INIT, .input = BRIM_INPUT_HALF, .storage = BRIM_STORE_HALF};
    static const brim_steps bfloat16 = {BRIM_STEPS_INIT, .input = BRIM_INPUT_BFLOAT16, .storage = BRIM_STORE_BFLOAT16};

    if (word_is(w, "f16") || word_is(w, "bf16")) {
        fft->steps = word_is(w, "f16") ? &half : &bfloat16;
        return OPTION_PRECISION;
    }
    if (word_is(w, "ortho")) {
        fft->flags |= BRIM_ORTHOGONAL;
        return OPTION_ORTHOGONAL;
    }
    if (*w.start == 'b') {
        word digits = {w.start + 1, w.length - 1};
        fft->batch = take_number(&digits, BRIM_MAX_ELEMENTS);
        return fft->batch > 0 && digits.length == 0 ? OPTION_BATCH : 0;
    }
    if (word_is(w, "f32") || word_is(w, "f64")) {
        fft->precision = word_is(w, "f64") ? BRIM_DOUBLE : BRIM_FLOAT;
        return OPTION_PRECISION;
    }
    if (word_is(w, "forward") || word_is(w, "inverse")) {
        fft->direction = word_is(w, "inverse") ? BRIM_INVERSE : BRIM_FORWARD;
        return OPTION_DIRECTION;
    }
    if (word_is(w, "inplace")) {
        fft->flags |= BRIM_IN_PLACE;
        return OPTION_PLACE;
    }
    return 0;
}

static bool within_element_limit(const brim_fft *fft)
{
    int64_t room = BRIM_MAX_ELEMENTS / fft->batch;
    for (int axis = 0; axis < fft->rank; axis++)
        room /= fft->n[axis];
    return room > 0;
}

bool problem_parse(const char *text, brim_fft *fft, problem_error *error)
{
    brim_fft parsed = {BRIM_FFT_INIT, .batch = 1};
    const word kind = next_word(&text);
    const int kinds = parse_kinds(kind, &parsed);
    if (kinds == 0)
        return refuse(error, "c2c, r2c or c2r, or dct1 to dst4, r2hc, hc2r or dht", kind);
    const word lengths = next_word(&text);
    if (!parse_lengths(lengths, &parsed))
        return refuse(error, "up to 16 lengths from 1 to 2^36, such as 1024x4096", lengths);
    if (kinds > 1 && kinds != parsed.rank)
        return refuse(error, "a length for each kind", lengths);
    for (int axis = kinds; axis < parsed.rank; axis++)
        parsed.r2r[axis] = parsed.r2r[0];

    unsigned given = 0;
    for (word w = next_word(&text); w.length > 0; w = next_word(&text)) {
        const unsigned option = parse_option(w, &parsed);
        if (option == 0)
            return refuse(error, "a batch such as b2, f32, f64, f16, bf16, forward, inverse, inplace or ortho", w);
        if (given & option)
            return refuse(error, "each option once", w);
        given |= option;
    }
    if (!within_element_limit(&parsed))
        return refuse(error, "at most 2^48 elements with the batch", lengths);
    *fft = parsed;
    return true;
}

static size_t array_bytes(const brim_fft *fft, bool real)
{
    const int64_t last = fft->n[fft->rank - 1];
    int64_t numbers = 2 * (fft->kind == BRIM_C2C ? last : last / 2 + 1);
    if (fft->kind == BRIM_R2R || (real && !(fft->flags & BRIM_IN_PLACE)))
        numbers = last;
    for (int axis = 0; axis < fft->rank - 1; axis++)
        numbers *= fft->n[axis];
    return (size_t)(numbers * fft->batch) * (fft->steps                      ? sizeof(uint16_t)
                                             : fft->precision == BRIM_DOUBLE ? sizeof(double)
                                                                             : sizeof(float));
}

size_t problem_input_bytes(const brim_fft *fft)
{
    return array_bytes(fft, fft->kind == BRIM_R2C);
}

size_t problem_output_bytes(const brim_fft *fft)
{
    return array_bytes(fft, fft->kind == BRIM_C2R);
}
