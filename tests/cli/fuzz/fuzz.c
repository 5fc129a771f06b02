#include "fuzz.h"

#include "recording/signal_reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BLOCK_SAMPLES = 37 };

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static int descriptor = -1;
    static char path[32];

    if (descriptor < 0) {
        descriptor = memfd_create("fuzz", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    if (ftruncate(descriptor, (off_t)size) != 0 || pwrite(descriptor, data, size, 0) != (ssize_t)size)
        abort();
    return path;
}

void fuzz_read_through(recording *r)
{
    const bool iq = r->channels > 1 && !r->type.is_complex;
    double block[BLOCK_SAMPLES][2];
    signal_reader reader;
    int64_t total = 0, count;

    if (!signal_open(&reader, r, r->channels - 1 - iq, iq))
        abort();
    while ((count = signal_read(&reader, block, BLOCK_SAMPLES)) > 0)
        total += count;
    signal_close(&reader);
    if (count < 0 || total != r->samples)
        abort();
}
