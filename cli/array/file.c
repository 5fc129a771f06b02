#include "array/file.h"

#include "base/parse.h"
#include "base/report.h"
#include "files/image.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

static bool load_npy(array *a, const input *in)
{
    npy_header header;

    if (!npy_read_header(in, &header))
        return false;

    char *file = mmap(NULL, (size_t)in->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, in->descriptor, 0);

    if (file == MAP_FAILED)
        return FAIL("cannot map %s into memory: %s", in->name, strerror(errno));
    *a = (array){.type = header.type,
                 .rank = header.rank,
                 .data = file + input_position(in),
                 .memory = file,
                 .mapped_bytes = (size_t)in->bytes};
    memcpy(a->shape, header.shape, (size_t)header.rank * sizeof *a->shape);
    array_set_strides(a, header.fortran_order);
    return true;
}

static void add_axis(array *a, int64_t length, int64_t stride)
{
    a->shape[a->rank] = length;
    a->stride[a->rank++] = stride;
}

static bool load_png(array *a, const input *in)
{
    image picture;

    if (!image_read(in, &picture))
        return false;

    const int64_t pixel_bytes = (int64_t)picture.channels * picture.sample_bytes;

    *a = (array){.type = {.kind = NUMBER_UNSIGNED, .number_bytes = picture.sample_bytes, .big_endian = true},
                 .data = picture.samples,
                 .picture_bits = 8 * picture.sample_bytes,
                 .memory = picture.samples};
    if (picture.channels > 1)
        add_axis(a, picture.channels, picture.sample_bytes);
    add_axis(a, picture.height, picture.width * pixel_bytes);
    add_axis(a, picture.width, pixel_bytes);
    return true;
}

bool array_load(array *a, const input *in)
{
    char start[4] = {0};

    if (input_is_pipe(in))
        return FAIL("%s is not a regular file; only spectrogram and psd read pipes", in->name);
    if (in->bytes == 0)
        return FAIL("%s is empty", in->name);
    input_peek(in, 0, start, sizeof start);
    if (memcmp(start, NPY_MAGIC, sizeof start) == 0)
        return load_npy(a, in);
    if (memcmp(start, IMAGE_MAGIC, sizeof start) == 0)
        return load_png(a, in);
    if (memcmp(start, "PK", 2) == 0)
        return FAIL("%s is a zip archive, such as .npz; unpack it to get at the .npy files", in->name);
    return FAIL("%s is neither a .npy file nor a PNG", in->name);
}

bool array_write_npy(output *out, const array *a)
{
    return npy_write_header(out, a->type, a->rank, a->shape) && output_write(out, a->data, array_bytes(a));
}

bool array_open_output(output *out, const char *path, bool *is_picture)
{
    *is_picture = has_extension(path, ".png");
    if (!*is_picture && !has_extension(path, ".npy"))
        return FAIL("cannot tell what to write to %s: name it .npy or .png", path);
    return output_open(out, path);
}
