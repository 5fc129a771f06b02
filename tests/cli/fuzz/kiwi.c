/* The blocks of KiwiSDR's WAV. */
#include "recording/kiwi.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    recording r = {.channels = 1};

    if (input_open(&r.file, fuzz_file(data, size)) && kiwi_is_format(&r.file) && kiwi_describe(&r))
        fuzz_read_through(&r);
    recording_close(&r);
    return 0;
}
