/* How a packed descriptor cuts a run of samples into frames, and what each frame gives. */
#ifndef BRIM_PIPELINE_FRAMING_H
#define BRIM_PIPELINE_FRAMING_H

#include "api/request.h"

typedef struct framing {
    int64_t length; /* samples in a frame */
    int64_t hop;
    int64_t leading_zeros; /* samples that stand before the stream */
    int64_t bins;          /* elements in a row */
    int64_t sample_bytes;
    int64_t row_bytes;
    int64_t sample_alignment; /* the bytes of a scalar */
    int64_t row_alignment;
} framing;

/* Reads `fft`, refusing a layout, factors, and any flag but BRIM_ORTHOGONAL and `allowed_flags`. Afterwards `r->fft`
 * points into `r`, and can be changed and planned. */
brim_status framing_read(const brim_fft *fft, unsigned allowed_flags, request *r, framing *f);

/* The bytes that each frame adds to the input or the output, whichever is more. */
int64_t framing_step_bytes(const framing *f);

/* `count` times `each`. A size beyond any memory stays so. */
static inline size_t bytes_of(int64_t count, int64_t each)
{
    size_t bytes;

    return __builtin_mul_overflow(count, each, &bytes) ? SIZE_MAX : bytes;
}

/* The samples that `frames` frames cover; at least one. */
static inline int64_t framing_span(const framing *f, int64_t frames)
{
    return (frames - 1) * f->hop + f->length;
}

/* The frames that fit in `samples` samples, which may be negative. */
static inline int64_t framing_count(const framing *f, int64_t samples)
{
    return samples < f->length ? 0 : (samples - f->length) / f->hop + 1;
}

#endif
