/* Pictures in files, with their samples as stored: no gamma or rotation is applied, and alpha is one more channel. */
#ifndef CLI_IMAGE_H
#define CLI_IMAGE_H

#include "files/element.h"
#include "files/input.h"
#include "files/output.h"

enum { IMAGE_MAX_CHANNELS = 4, IMAGE_MAX_SIDE = 1 << 24, IMAGE_MAX_PIXELS = 1 << 30 };

typedef struct image {
    int64_t pages, width, height;
    int channels;
    element_type type;
    bool is_plain;    /* as a PNG is: one page of grey or RGB, perhaps with alpha, in 8 or 16 unsigned bits */
    uint8_t *samples; /* row by row, a pixel's channels together; for free(), even after a failure */
} image;

/* Of PNG's kind, with the high byte first, and no samples yet. */
image image_plain(int64_t width, int64_t height, int channels, int bits);

size_t image_row_bytes(const image *picture);

/* Refuses a size that is beyond the limits. It comes before anything is allocated for what a header claims. */
bool image_check_size(const image *picture, const char *name);

/* Gives an image whose other fields are set its samples, all 0. */
bool image_allocate(image *picture);

/* Each reads a file, not a pipe. Palettes become RGB, and fewer bits than 8 become 8. */
bool image_read_png(const input *in, image *picture);
bool image_read_jpeg(const input *in, image *picture);
bool image_read_tiff(const input *in, image *picture);

/* For what image_plain() describes. */
bool image_write_png(output *out, const image *picture);

#endif
