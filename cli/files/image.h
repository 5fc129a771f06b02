/* PNG files, with their samples as stored: no gamma is applied and alpha is one more channel. */
#ifndef CLI_IMAGE_H
#define CLI_IMAGE_H

#include "files/input.h"
#include "files/output.h"

#define IMAGE_MAGIC "\x89PNG"

enum { IMAGE_MAX_CHANNELS = 4, IMAGE_MAX_SIDE = 1 << 24, IMAGE_MAX_PIXELS = 1 << 30 };

typedef struct image {
    int64_t width, height;
    int channels;     /* grey, grey and alpha, RGB, RGBA */
    int sample_bytes; /* 1, or 2 with the high byte first */
    uint8_t *samples; /* row by row, a pixel's channels together; for free() */
} image;

/* Gives an image whose other fields are set its samples, all 0. */
bool image_allocate(image *picture);

/* Reads a file, not a pipe. Palettes become RGB, and fewer bits than 8 become 8. */
bool image_read(const input *in, image *picture);

bool image_write(output *out, const image *picture);

#endif
