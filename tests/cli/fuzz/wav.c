/* The walk over a WAV file's chunks. */
#include "fuzz.h"
#include "recording/wav_length.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input in;
    wav_data found;

    if (!input_open(&in, fuzz_file(data, size)))
        abort();
    if (wav_find_data(&in, &found) && (found.offset < 0 || found.bytes < 0 || found.offset + found.bytes > in.bytes))
        abort();
    input_close(&in);
    return 0;
}
