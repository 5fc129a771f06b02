/* SigMF metadata, over a file of samples that is the same bytes. */
#include "recording/sigmf.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *metadata = json_loadb((const char *)data, size, JSON_DECODE_INT_AS_REAL, NULL);
    recording r = {.channels = 1};

    if (metadata && input_open(&r.file, fuzz_file(data, size)) && sigmf_describe(&r, metadata, "metadata"))
        fuzz_read_through(&r);
    recording_close(&r);
    json_decref(metadata);
    return 0;
}
