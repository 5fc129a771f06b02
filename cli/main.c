#include "base/report.h"
#include "commands/commands.h"
#include "files/interrupt.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

typedef struct command {
    const char *name;
    const char *operands;
    int least_operands, most_operands;
    unsigned group;
    bool (*run)(const options *o);
    const char *help;
} command;

#define RECORDING_HELP                                                                 \
    "\nReal input gives one side; complex input gives both, in ascending frequency.\n" \
    "IN is WAV, FLAC, SigMF, .npy, raw samples, or - for a pipe. OUT is .npy, .csv,\n" \
    ".png, or - for CSV on standard output."

static const command transform = {NULL,
                                  "IN OUT",
                                  2,
                                  2,
                                  FOR_TRANSFORM,
                                  command_transform,
                                  "Gives what the numpy.fft function of this name gives.\n"
                                  "IN is .npy or a PNG, whose colour channels are the first axis. OUT is .npy, or a\n"
                                  "PNG: the centred log magnitude after a forward transform, and the picture itself\n"
                                  "after an inverse one."};

static const command others[] = {
    {"scale", "ALPHA IN OUT", 3, 3, FOR_SCALE, command_scale,
     "Multiplies a .npy array or a PNG by ALPHA, such as 2, -0.5 or 3+4j."},
    {"spectrogram", "IN OUT", 2, 2, FOR_SPECTROGRAM, command_spectrogram,
     "Gives each frame's power spectral density, as scipy.signal.spectrogram does with\n"
     "detrend=False. Defaults: --size 256, --overlap size/8, --window tukey:0.25." RECORDING_HELP},
    {"psd", "IN OUT", 2, 2, FOR_PSD, command_psd,
     "Gives the mean power spectral density, as scipy.signal.welch does with\n"
     "detrend=False. Defaults: --size 256, --overlap size/2, --window hann." RECORDING_HELP},
    {"plan", "PROBLEM", 1, MAX_OPERANDS, FOR_OTHERS, command_plan,
     "Prints the passes and the workspace of a transform such as \"r2c 1024x4096 b2\":\n"
     "  c2c|r2c|c2r LENGTH[xLENGTH...] [bBATCH] [f32|f64] [forward|inverse] [inplace]"},
    {"devices", "", 0, 0, FOR_OTHERS, command_devices, "Lists the devices that --device can name."},
};

static const char overview[] = "Usage: brimstone COMMAND [OPTIONS] ARGUMENTS\n"
                               "\n"
                               "FFTs and spectra on CPUs and NVIDIA GPUs.\n"
                               "\n"
                               "Commands:\n"
                               "  fft   ifft   rfft   irfft   IN OUT   transform a .npy array or a PNG, as\n"
                               "  fft2  ifft2  rfft2  irfft2  IN OUT     the numpy.fft function of that\n"
                               "  fftn  ifftn  rfftn  irfftn  IN OUT     name does\n"
                               "  scale ALPHA IN OUT                   multiply by a real or complex number\n"
                               "  spectrogram IN OUT                   a recording's spectrum over time\n"
                               "  psd IN OUT                           its mean power spectral density\n"
                               "  plan PROBLEM                         show how a transform would run\n"
                               "  devices                              list the CPU and the GPUs\n"
                               "\n"
                               "Examples:\n"
                               "  brimstone rfft2 photo.png spectrum.png\n"
                               "  brimstone spectrogram song.flac song.png --channel 0 --size 1024 --window hann\n"
                               "  brimstone psd capture.cu8 psd.csv --rate 2.4M --center 433.92M\n"
                               "  brimstone plan \"r2c 1024x4096 b2\"";

static const command *find_command(const char *name)
{
    if (transform_named(name, &(fft_call){0}))
        return &transform;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(name, others[i].name) == 0)
            return &others[i];
    return NULL;
}

static void print_help(const command *c, const char *name)
{
    if (c)
        printf("Usage: brimstone %s [OPTIONS] %s\n\n%s\n", name, c->operands, c->help);
    else
        puts(overview);
    options_print_help(c ? c->group : FOR_OTHERS);
}

static bool check_usage(const command *c, const options *o)
{
    const char *name = o->operands[0];
    const int count = o->operand_count - 1;

    if (!name)
        return FAIL("no command given; see brimstone --help");
    if (!c)
        return FAIL("unknown command '%s'; see brimstone --help", name);
    if (count < c->least_operands)
        return FAIL("too few arguments: brimstone %s %s", name, c->operands);
    if (count > c->most_operands)
        return FAIL("unexpected argument '%s': brimstone %s %s", o->operands[1 + c->most_operands], name, c->operands);
    return options_check(o, c->group, name);
}

/* A file that took the number of a closed standard stream would get what is printed there. Each stand-in is opened the
 * wrong way round, so that using it still fails. */
static bool reserve_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            return false;
    return true;
}

static bool run_command(const command *c, const options *o)
{
    const bool done = c->run(o);

    interrupt_pass_on();
    return done;
}

int main(int argc, char **argv)
{
    options o;
    output standard;

    if (!reserve_standard_descriptors())
        return EXIT_FAILURE;
    if (!options_parse(&o, argc, argv))
        return EXIT_USAGE;

    const command *c = o.operands[0] ? find_command(o.operands[0]) : NULL;

    if (o.help)
        print_help(c, o.operands[0]);
    else if (o.version)
        printf("brimstone %s\n", brim_version());
    else if (!check_usage(c, &o))
        return EXIT_USAGE;
    else if (!run_command(c, &o))
        return EXIT_FAILURE;
    return output_open(&standard, "-") && output_publish(&standard) ? EXIT_SUCCESS : EXIT_FAILURE;
}
