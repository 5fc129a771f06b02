/* The command line's words: options with their values, and operands. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "array/transform.h"

/* Commands that take the same options. */
enum {
    FOR_FFT = 1,
    FOR_DCT = 2,
    FOR_SCALE = 4,
    FOR_SPECTROGRAM = 8,
    FOR_PSD = 16,
    FOR_FILTER = 32,
    FOR_RUN = 64,
    FOR_OTHERS = 128
};

enum { MAX_OPERANDS = 16, ABSENT = -1 };

/* An option that was not given is NULL, false, empty, ABSENT or NaN; `type` is then 2. */
typedef struct options {
    const char *operands[MAX_OPERANDS]; /* the command's name comes first */
    int operand_count;
    char **rest;    /* for run: its second operand and every word after that, which are not ours to read */
    uint64_t given; /* a bit for each option */

    bool help, version, max_hold, iq, report;
    const char *device, *window, *format, *taps;
    fft_norm norm;
    portion overlap;
    integer_list sizes, axes;
    int64_t type, depth, every, channel, peaks, decimate;
    double rate, center, zero, scale, from, to, levels[2], band[2];
} options;

typedef struct value_kind {
    bool (*read)(const char *text, void *field);
    const char *expected;
    const char *suggestions; /* NULL, or a list for a shell to offer, as people would read it */
} value_kind;

/* An option, as --help, the manual page and the completion describe it. */
typedef struct option_entry {
    const char *name;
    const char *value_name;
    const value_kind *kind; /* NULL for a flag */
    size_t field;
    unsigned groups;
    const char *help;
} option_entry;

extern const option_entry option_entries[];
extern const size_t option_count;

/* Keeps pointers into `argv`. */
bool options_parse(options *o, int argc, char **argv);

/* Refuses any option that is not for this group of commands. */
bool options_check(const options *o, unsigned group, const char *command);

/* Prints the group's options on standard output. */
void options_print_help(unsigned group);

#endif
