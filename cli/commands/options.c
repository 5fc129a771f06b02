#include "commands/options.h"

#include "base/report.h"
#include "recording/recording.h"
#include "spectra/window.h"

#include <getopt.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

enum {
    FOR_TRANSFORM = FOR_FFT | FOR_DCT,
    FOR_SPECTRA = FOR_SPECTROGRAM | FOR_PSD,
    FOR_RECORDINGS = FOR_SPECTRA | FOR_FILTER,
    FOR_ALL = ~0,
    OPERAND_CODE = 1,        /* getopt's for a word that is no option */
    FIRST_OPTION_CODE = 256, /* clear of every character */
    HELP_INDENT = 22,
    HELP_WIDTH = 80
};

/* ---- Kinds of value ---- */

static bool read_text(const char *text, void *field)
{
    *(const char **)field = text;
    return *text != '\0';
}

static bool read_list(const char *text, void *field)
{
    return parse_integers(text, field);
}

static bool read_portion(const char *text, void *field)
{
    return parse_portion(text, field);
}

static bool read_index(const char *text, void *field)
{
    integer_list list;

    return parse_integers(text, &list) && list.count == 1 && (*(int64_t *)field = list.items[0]) >= 0;
}

static bool read_count(const char *text, void *field)
{
    return read_index(text, field) && *(int64_t *)field > 0 && *(int64_t *)field <= BRIM_MAX_ELEMENTS;
}

static bool read_type(const char *text, void *field)
{
    return read_count(text, field) && *(int64_t *)field <= 4;
}

static bool read_depth(const char *text, void *field)
{
    return read_index(text, field) && (*(int64_t *)field == 8 || *(int64_t *)field == 16);
}

static bool read_number(const char *text, void *field)
{
    return parse_quantities(text, field, 1);
}

static bool read_positive(const char *text, void *field)
{
    return read_number(text, field) && *(double *)field > 0;
}

static bool read_time(const char *text, void *field)
{
    return parse_time(text, field);
}

static bool read_range(const char *text, void *field)
{
    double *ends = field;

    return parse_quantities(text, ends, 2) && ends[0] < ends[1];
}

static bool read_norm(const char *text, void *field)
{
    static const char *const names[] = {
        [NORM_BACKWARD] = "backward", [NORM_ORTHO] = "ortho", [NORM_FORWARD] = "forward"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(text, names[i]) == 0) {
            *(fft_norm *)field = (fft_norm)i;
            return true;
        }
    }
    return false;
}

static const value_kind a_file = {read_text, "the name of a file", NULL};
static const value_kind a_device = {read_text, "a name", "cpu cuda"};
static const value_kind a_window = {read_text, "a name", WINDOW_NAMES};
static const value_kind a_format = {read_text, "a name", RAW_TYPE_NAMES ", npy, sigmf"};
static const value_kind a_list = {read_list, "whole numbers with commas between, at most 16", NULL};
static const value_kind a_size = {read_list, "whole numbers written out, such as 1000, 1024 or 512,512, at most 16",
                                  NULL};
static const value_kind a_portion = {read_portion, "a whole number of samples, or a share of the frame such as 50%",
                                     NULL};
static const value_kind an_index = {read_index, "a whole number from 0 up", NULL};
static const value_kind a_count = {read_count, "a whole number from 1 to 2^48", NULL};
static const value_kind a_type = {read_type, "1, 2, 3 or 4", "1 2 3 4"};
static const value_kind a_depth = {read_depth, "8 or 16", "8 16"};
static const value_kind a_number = {read_number, "a number, such as 127.5, 1e6 or 433.92M", NULL};
static const value_kind a_positive = {read_positive, "a number above 0, such as 48000, 2.4M or 1/128", NULL};
static const value_kind a_range = {read_range, "two rising numbers, such as -120,-40", NULL};
static const value_kind a_band = {read_range, "two rising frequencies, such as 433.8M,434M", NULL};
static const value_kind a_time = {read_time, "a time, such as 90.5, 1:30.5 or 20ms", NULL};
static const value_kind a_norm = {read_norm, "backward, ortho or forward", "backward ortho forward"};

/* ---- The options ---- */

#define FIELD(name) offsetof(options, name)

const option_entry option_entries[] = {
    {"size", "N[,M...]", &a_size, FIELD(sizes), FOR_TRANSFORM | FOR_SPECTRA,
     "points along each transformed axis, which is cropped or padded with zeros; or samples in a frame"},
    {"axes", "A[,B...]", &a_list, FIELD(axes), FOR_TRANSFORM,
     "the axes to transform, each at most once; -1 is the last (default: the last ones)"},
    {"axis", "A", &a_list, FIELD(axes), FOR_TRANSFORM, "the same as --axes"},
    {"norm", "NORM", &a_norm, FIELD(norm), FOR_TRANSFORM,
     "which direction is divided by the number of points: backward (default), ortho or forward"},
    {"type", "N", &a_type, FIELD(type), FOR_DCT, "1, 2 (default), 3 or 4; an inverse takes the type that it undoes"},
    {"depth", "BITS", &a_depth, FIELD(depth), FOR_TRANSFORM | FOR_SCALE,
     "8 or 16 bits for each sample of a PNG OUT (default: by the values)"},
    {"overlap", "N", &a_portion, FIELD(overlap), FOR_SPECTRA,
     "samples that each frame shares with the next, or a share such as 50%"},
    {"window", "NAME", &a_window, FIELD(window), FOR_SPECTRA, WINDOW_NAMES},
    {"max-hold", "", NULL, FIELD(max_hold), FOR_SPECTRA, "keep each bin's greatest value, not its mean"},
    {"from", "TIME", &a_time, FIELD(from), FOR_RECORDINGS, "start there: in seconds, or as 1:30.5"},
    {"to", "TIME", &a_time, FIELD(to), FOR_RECORDINGS, "end there"},
    {"band", "LOW,HIGH", &a_band, FIELD(band), FOR_RECORDINGS, "keep only these frequencies, as the axis has them"},
    {"decimate", "N", &a_count, FIELD(decimate), FOR_FILTER, "keep every Nth sample"},
    {"taps", "FILE", &a_file, FIELD(taps), FOR_FILTER,
     "use these taps, from a .npy file or text; --band then only moves a complex signal and limits --decimate"},
    {"peaks", "N", &a_count, FIELD(peaks), FOR_PSD,
     "list the N strongest peaks on standard output, and mark them in a picture"},
    {"every", "N", &a_count, FIELD(every), FOR_PSD,
     "write a row for every N frames, and one for any that are left; from a pipe, OUT is updated as they come"},
    {"format", "NAME", &a_format, FIELD(format), FOR_RECORDINGS,
     RAW_TYPE_NAMES " for raw samples; npy or sigmf (default: by the name of IN, or else sound)"},
    {"rate", "HZ", &a_positive, FIELD(rate), FOR_RECORDINGS,
     "samples a second, as in 2.4M (default: the file's, or 1)"},
    {"center", "HZ", &a_number, FIELD(center), FOR_RECORDINGS, "added to each frequency (default: the file's, or 0)"},
    {"channel", "N", &an_index, FIELD(channel), FOR_RECORDINGS, "which of several channels, counted from 0"},
    {"iq", "", NULL, FIELD(iq), FOR_RECORDINGS,
     "take two channels as I and Q: the first two, or --channel and the next"},
    {"zero", "X", &a_number, FIELD(zero), FOR_RECORDINGS, "subtracted from each stored number (cu8: 127.5)"},
    {"scale", "X", &a_positive, FIELD(scale), FOR_RECORDINGS, "then multiplies it (cu8: 1/128, ci16: 1/32768)"},
    {"levels", "LOW,HIGH", &a_range, FIELD(levels), FOR_SPECTRA,
     "the decibels that a picture spans (default: from the noise floor to the peak)"},
    {"report", "", NULL, FIELD(report), FOR_RUN, "end with the plans served, their calls, and anything refused"},
    {"device", "NAME", &a_device, FIELD(device), FOR_ALL & ~FOR_RUN,
     "cpu, cuda or cuda:N (default: $BRIMSTONE_DEVICE, else a GPU, else the CPU)"},
    {"help", "", NULL, FIELD(help), FOR_ALL, "print this text; after a command, that command's"},
    {"version", "", NULL, FIELD(version), FOR_ALL, "print the version"},
};

const size_t option_count = COUNT_OF(option_entries);

static bool set_option(options *o, int index, const char *text)
{
    const option_entry *entry = &option_entries[index];
    void *field = (char *)o + entry->field;

    o->given |= UINT64_C(1) << index;
    if (entry->kind)
        return entry->kind->read(text, field) || FAIL("--%s is '%s'; use %s", entry->name, text, entry->kind->expected);
    *(bool *)field = true;
    return true;
}

static bool add_operand(options *o, const char *word)
{
    if (o->operand_count == MAX_OPERANDS)
        return FAIL("too many arguments, from '%s' on", word);
    o->operands[o->operand_count++] = word;
    return true;
}

static bool take_word(options *o, int code, const char *word)
{
    if (code == OPERAND_CODE)
        return add_operand(o, optarg);
    if (code >= FIRST_OPTION_CODE)
        return set_option(o, code - FIRST_OPTION_CODE, optarg);
    if (code == 'h')
        return o->help = true;
    if (code == ':')
        return FAIL("%s needs a value", word);
    return FAIL("unknown option '%s'; see brimstone --help", word);
}

static bool has_reached_rest(const options *o)
{
    return o->operand_count == 2 && strcmp(o->operands[0], "run") == 0;
}

bool options_parse(options *o, int argc, char **argv)
{
    struct option known[COUNT_OF(option_entries) + 1] = {{0}};
    bool ok = true, only_operands = false, is_complex;
    double number[2];

    *o = (options){.type = 2,
                   .depth = ABSENT,
                   .overlap = {.amount = NAN},
                   .every = ABSENT,
                   .channel = ABSENT,
                   .peaks = ABSENT,
                   .decimate = ABSENT,
                   .rate = NAN,
                   .center = NAN,
                   .zero = NAN,
                   .scale = NAN,
                   .from = NAN,
                   .to = NAN,
                   .levels = {NAN, NAN},
                   .band = {NAN, NAN}};
    for (int i = 0; i < (int)COUNT_OF(option_entries); i++)
        known[i] = (struct option){option_entries[i].name, option_entries[i].kind != NULL, NULL, FIRST_OPTION_CODE + i};
    while (ok && optind < argc && !has_reached_rest(o)) {
        const char *word = argv[optind];

        if (only_operands || parse_complex(word, number, &is_complex)) /* a negative factor is no option */
            ok = add_operand(o, argv[optind++]);
        else if ((only_operands = strcmp(word, "--") == 0))
            optind++;
        else
            ok = take_word(o, getopt_long(argc, argv, "-:h", known, NULL), word);
    }
    o->rest = argv + optind - 1;
    return ok;
}

bool options_check(const options *o, unsigned group, const char *command)
{
    for (size_t i = 0; i < COUNT_OF(option_entries); i++)
        if ((o->given >> i & 1) && !(option_entries[i].groups & group))
            return FAIL("%s takes no --%s; see brimstone %s --help", command, option_entries[i].name, command);
    return true;
}

static void print_wrapped(const char *text, int column)
{
    while (*text) {
        const int length = (int)strcspn(text, " ");

        if (column + 1 + length > HELP_WIDTH)
            column = printf("\n%*s", HELP_INDENT, "") - 1;
        column += printf(" %.*s", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

void options_print_help(unsigned group)
{
    puts("\nOptions:");
    for (const option_entry *entry = option_entries; entry < option_entries + COUNT_OF(option_entries); entry++) {
        if (entry->groups & group) {
            const int column = printf("  --%s ", entry->name);

            print_wrapped(entry->help, column + printf("%-*s", HELP_INDENT - column, entry->value_name));
        }
    }
}
