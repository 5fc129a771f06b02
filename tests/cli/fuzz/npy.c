/* .npy files, as arrays and as recordings. */
#include "array/file.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    array a;
    recording r;

    if (array_load(&a, path))
        array_pack(&a, true, a.shape);
    array_release(&a);

    if (recording_open(&r, path, "npy"))
        fuzz_read_through(&r);
    recording_close(&r);
    return 0;
}
