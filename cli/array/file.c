#include "array/file.h"

#include "base/parse.h"
#include "base/report.h"
#include "files/image.h"

#include <errno.h>
#include <stdlib.h>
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

static bool load_picture(array *a, const input *in, bool (*read)(const input *, image *))
{
    image picture = {0};

    if (!read(in, &picture)) {
        free(picture.samples);
        return false;
    }

    const int64_t sample_bytes = element_bytes(picture.type), row_bytes = (int64_t)image_row_bytes(&picture);

    *a = (array){.type = picture.type,
                 .data = picture.samples,
                 .picture_bits = picture.is_plain ? 8 * (int)sample_bytes : 0,
                 .memory = picture.samples};
    if (picture.pages > 1)
        add_axis(a, picture.pages, picture.height * row_bytes);
    if (picture.channels > 1)
        add_axis(a, picture.channels, sample_bytes);
    add_axis(a, picture.height, row_bytes);
    add_axis(a, picture.width, picture.channels * sample_bytes);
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
    if (memcmp(start, "\x89PNG", 4) == 0)
        return load_picture(a, in, image_read_png);
    if (memcmp(start, "\xff\xd8", 2) == 0)
        return load_picture(a, in, image_read_jpeg);
    if (memcmp(start, "II", 2) == 0 || memcmp(start, "MM", 2) == 0)
        return load_picture(a, in, image_read_tiff);
    if (memcmp(start, "PK", 2) == 0)
        return FAIL("%s is a zip archive, such as .npz; unpack it to get at the .npy files", in->name);
    return FAIL("%s is neither a .npy file nor a PNG, JPEG or TIFF", in->name);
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
