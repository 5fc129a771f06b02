/* The functions of numpy.fft, and the cosine and sine transforms of scipy.fft, on arrays. */
#ifndef CLI_ARRAY_TRANSFORM_H
#define CLI_ARRAY_TRANSFORM_H

#include "array/array.h"
#include "base/parse.h"

typedef enum fft_norm { NORM_BACKWARD, NORM_ORTHO, NORM_FORWARD } fft_norm;

enum { EVERY_AXIS = 0 };

/* A function and its arguments. An empty list is NumPy's None. */
typedef struct fft_call {
    brim_kind kind;
    brim_r2r r2r; /* of every axis of an R2R transform */
    brim_direction direction;
    int rank; /* 1 for fft, 2 for fft2, EVERY_AXIS for fftn */
    fft_norm norm;
    integer_list sizes, axes;
} fft_call;

/* Checks the call against the array, and spells out its axes, counted from 0, and their sizes. */
bool fft_call_resolve(fft_call *call, const array *a);

/* Whether a resolved call transforms along this axis. */
bool fft_call_has_axis(const fft_call *call, int64_t axis);

/* Whether a resolved call leaves out some of the array's elements. */
bool fft_call_crops(const fft_call *call, const array *a);

/* Packs `in` as a resolved call needs it: in double if float lacks the digits of its type or the range of the result.
 */
bool fft_call_pack(const fft_call *call, array *in);

/* Runs a resolved call on an array that fft_call_pack() has packed, and creates `out`. */
bool array_transform(brim_device *device, const fft_call *call, const array *in, array *out);

#endif
