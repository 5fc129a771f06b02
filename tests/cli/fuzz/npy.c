/* .npy files, as arrays and as recordings. */
#include "array/file.h"
#include "fuzz.h"
#include "recording/open.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    input in;
    array a = {0};
    recording r;

    if (input_open(&in, path) && array_load(&a, &in))
        array_pack(&a, element_precision(a.type), true, a.shape);
    input_close(&in);
    array_release(&a);

    if (recording_open(&r, path, "npy"))
        fuzz_read_through(&r);
    recording_close(&r);
    return 0;
}
