/* Packed arrays as PNG pictures. The shape is (width), (height, width), (channels, height, width) or (height, width,
 * channels). */
#ifndef CLI_ARRAY_PICTURE_H
#define CLI_ARRAY_PICTURE_H

#include "array/transform.h"

/* Refuses an array with an element that is NaN or infinite, which no picture could show. `name` is the array's. */
bool array_check_finite(const array *a, const char *name);

/* The real parts, rounded to `bits` of 8 or 16; 0 goes by the values, and fails where they cannot tell. Warns where
 * that clips. */
bool array_write_picture(output *out, const array *a, int bits);

/* The log magnitude of what `call` gave, with frequency 0 in the middle and the missing half of a real transform
 * restored; a cosine or sine transform stays as it is. It has one channel or three. A single axis makes a chart. */
bool array_write_spectrum(output *out, const array *a, const fft_call *call, int bits);

#endif
