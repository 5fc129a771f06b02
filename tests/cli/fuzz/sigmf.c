/* SigMF archives: the tar file, and the metadata in it. */
#include "recording/sigmf.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    recording r = {.channels = 1};

    if (input_open(&r.file, fuzz_file(data, size)) && sigmf_describe_archive(&r))
        fuzz_read_through(&r);
    recording_close(&r);
    return 0;
}
