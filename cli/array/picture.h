/* Packed arrays as PNG pictures. The shape is (width), (height, width), or (channels, height, width). */
#ifndef CLI_ARRAY_PICTURE_H
#define CLI_ARRAY_PICTURE_H

#include "array/transform.h"

/* The real parts, rounded to `bits` of 8 or 16; 0 chooses by the largest value. Warns where that clips. */
bool array_write_picture(output *out, const array *a, int bits);

/* The log magnitude of what `call` gave, with frequency 0 in the middle and the missing half of a real transform
 * restored. An alpha channel is left out. */
bool array_write_spectrum(output *out, const array *a, const fft_call *call, int bits);

#endif
