#include "base/report.h"
#include "commands/table.h"
#include "files/interrupt.h"
#include "files/output.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

static const char overview[] = "Usage: brimstone COMMAND [OPTIONS] ARGUMENTS\n"
                               "\n"
                               "FFTs and spectra on CPUs and NVIDIA GPUs.\n"
                               "\n"
                               "Commands:\n"
                               "  fft   ifft   rfft   irfft   IN OUT   transform a .npy array or a PNG, as\n"
                               "  fft2  ifft2  rfft2  irfft2  IN OUT     the numpy.fft function of that\n"
                               "  fftn  ifftn  rfftn  irfftn  IN OUT     name does\n"
                               "  dct   idct   dst    idst    IN OUT   cosine and sine transforms, as the\n"
                               "  dctn  idctn  dstn   idstn   IN OUT     scipy.fft functions do them\n"
                               "  scale ALPHA IN OUT                   multiply by a real or complex number\n"
                               "  spectrogram IN OUT                   a recording's spectrum over time\n"
                               "  psd IN OUT                           its mean power spectral density\n"
                               "  filter IN OUT --band LOW,HIGH        cut one signal out of a recording\n"
                               "  run COMMAND...                       put an FFTW or cuFFT program on Brimstone\n"
                               "  plan PROBLEM                         show how a transform would run\n"
                               "  devices                              list the CPU and the GPUs\n"
                               "\n"
                               "Examples:\n"
                               "  brimstone rfft2 photo.png spectrum.png\n"
                               "  brimstone spectrogram song.flac song.png --channel 0 --size 1024 --window hann\n"
                               "  brimstone psd capture.cu8 psd.csv --rate 2.4M --center 433.92M\n"
                               "  brimstone run --report python train.py\n"
                               "  brimstone plan \"r2c 1024x4096 b2\"";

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
        if (fcntl(descriptor, F_GETFD) < 0 &&
            open("/dev/null", (descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC) < 0)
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

    const command *c = o.operands[0] ? command_named(o.operands[0]) : NULL;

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
