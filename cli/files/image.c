#include "files/image.h"

#include "base/report.h"

#include <inttypes.h>

image image_plain(int64_t width, int64_t height, int channels, int bits)
{
    return (image){1, width, height, channels, {NUMBER_UNSIGNED, bits / 8, .big_endian = true}, .is_plain = true};
}

size_t image_row_bytes(const image *picture)
{
    return (size_t)picture->width * (size_t)picture->channels * (size_t)element_bytes(picture->type);
}

/* Channels beyond those of a picture count as more pixels. */
bool image_check_size(const image *p, const char *name)
{
    const double samples = (double)p->pages * (double)p->width * (double)p->height;
    const double pixels = p->channels > IMAGE_MAX_CHANNELS ? samples * p->channels / IMAGE_MAX_CHANNELS : samples;

    return (p->width <= IMAGE_MAX_SIDE && p->height <= IMAGE_MAX_SIDE && pixels <= IMAGE_MAX_PIXELS) ||
           FAIL("%s claims %" PRId64 " by %" PRId64 " pixels%s; the limit is 2^24 on a side and 2^30 in all", name,
                p->width, p->height, p->pages > 1 ? " on each of several pages" : "");
}

bool image_allocate(image *picture)
{
    picture->samples = allocate((size_t)(picture->pages * picture->height), image_row_bytes(picture));
    return picture->samples != NULL;
}
