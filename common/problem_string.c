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
enum { OPTION_BATCH = 1, OPTION_PRECISION = 2, OPTION_DIRECTION = 4, OPTION_PLACE = 8 };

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

static bool parse_kind(word w, brim_fft *fft)
{
    static const char *const names[] = {[BRIM_C2C] = "c2c", [BRIM_R2C] = "r2c", [BRIM_C2R] = "c2r"};
    for (int kind = BRIM_C2C; kind <= BRIM_C2R; kind++) {
        if (word_is(w, names[kind])) {
            fft->kind = (brim_kind)kind;
            fft->direction = kind == BRIM_C2R ? BRIM_INVERSE : BRIM_FORWARD;
            return true;
        }
    }
    return false;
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
    if (!parse_kind(kind, &parsed))
        return refuse(error, "c2c, r2c or c2r", kind);
    const word lengths = next_word(&text);
    if (!parse_lengths(lengths, &parsed))
        return refuse(error, "up to 16 lengths from 1 to 2^36, such as 1024x4096", lengths);

    unsigned given = 0;
    for (word w = next_word(&text); w.length > 0; w = next_word(&text)) {
        const unsigned option = parse_option(w, &parsed);
        if (option == 0)
            return refuse(error, "a batch such as b2, f32, f64, forward, inverse or inplace", w);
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
    if (real && !(fft->flags & BRIM_IN_PLACE))
        numbers = last;
    for (int axis = 0; axis < fft->rank - 1; axis++)
        numbers *= fft->n[axis];
    return (size_t)(numbers * fft->batch) * (fft->precision == BRIM_DOUBLE ? sizeof(double) : sizeof(float));
}

size_t problem_input_bytes(const brim_fft *fft)
{
    return array_bytes(fft, fft->kind == BRIM_R2C);
}

size_t problem_output_bytes(const brim_fft *fft)
{
    return array_bytes(fft, fft->kind == BRIM_C2R);
}
