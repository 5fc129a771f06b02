#include "commands/table.h"

#include "commands/commands.h"

#include <string.h>

#define RECORDING_HELP                                                                 \
    "\nReal input gives one side; complex input gives both, in ascending frequency.\n" \
    "IN is sound, SigMF, .npy, raw samples, or - for a pipe. OUT is .npy, .csv,\n"     \
    ".png, or - for CSV on standard output."

const command commands[] = {
    {"FFT", "IN OUT", 2, 2, FOR_FFT, command_transform,
     "Gives what the numpy.fft function of this name gives.\n"
     "IN is .npy, or a PNG, JPEG or TIFF, whose colour channels are the first axis.\n"
     "OUT is .npy, or a PNG: the centred log magnitude after a forward transform, and\n"
     "the picture itself after an inverse one."},
    {"DCT", "IN OUT", 2, 2, FOR_DCT, command_transform,
     "Gives what the scipy.fft function of this name gives; --axes may name several.\n"
     "IN and OUT are as for fft, but a picture has frequency 0 at its top left."},
    {"scale", "ALPHA IN OUT", 3, 3, FOR_SCALE, command_scale,
     "Multiplies a .npy array or a picture by ALPHA, such as 2, -0.5 or 3+4j."},
    {"spectrogram", "IN OUT", 2, 2, FOR_SPECTROGRAM, command_spectrogram,
     "Gives each frame's power spectral density, as scipy.signal.spectrogram does with\n"
     "detrend=False. Defaults: --size 256, --overlap size/8, --window tukey:0.25." RECORDING_HELP},
    {"psd", "IN OUT", 2, 2, FOR_PSD, command_psd,
     "Gives the mean power spectral density, as scipy.signal.welch does with\n"
     "detrend=False. Defaults: --size 256, --overlap size/2, --window hann." RECORDING_HELP},
    {"filter", "IN OUT", 2, 2, FOR_FILTER, command_filter,
     "Cuts --band out of a recording, with unit gain, no delay, and the stop band\n"
     "80 dB down. A complex band moves to 0 Hz. IN is as for psd. OUT is .npy, .wav,\n"
     ".sigmf, .sigmf-meta, raw floats such as .cf32, or - for those in a pipe."},
    {"run", "COMMAND...", 1, 1, FOR_RUN, command_run,
     "Runs a program that was built for FFTW or cuFFT, and its children, on Brimstone.\n"
     "Signals and the exit status are passed on. Words after COMMAND are its own."},
    {"plan", "PROBLEM", 1, MAX_OPERANDS, FOR_OTHERS, command_plan,
     "Prints the passes and the workspace of a transform such as \"r2c 1024x4096 b2\":\n"
     "  KIND LENGTH[xLENGTH...] [bBATCH] [f32|f64|f16|bf16] [forward|inverse]\n"
     "  [inplace] [ortho]\n"
     "KIND is c2c, r2c or c2r; or dct1 to dct4, dst1 to dst4, r2hc, hc2r or dht, for\n"
     "all axes or one for each between commas."},
    {"devices", "", 0, 0, FOR_OTHERS, command_devices,
     "Lists the devices that --device can name, or says why an installed driver\n"
     "offers no GPU."},
};

const size_t command_count = COUNT_OF(commands);

const command *command_named(const char *name)
{
    fft_call call;

    if (transform_named(name, &call))
        return &commands[call.kind == BRIM_R2R];
    for (size_t i = TRANSFORM_FAMILIES; i < command_count; i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    return NULL;
}
