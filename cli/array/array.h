/* An n-dimensional array in host memory, as a file stored it or packed for the library. */
#ifndef CLI_ARRAY_H
#define CLI_ARRAY_H

#include "files/npy.h"

typedef struct array {
    element_type type;
    int rank;
    int64_t shape[MAX_AXES];
    int64_t stride[MAX_AXES]; /* in bytes */
    void *data;
    int picture_bits; /* 8 or 16 if it was read from a picture that a PNG could hold, else 0 */

    void *memory;        /* what it owns */
    size_t mapped_bytes; /* of `memory`, if that is a mapped file */
} array;

/* Makes a packed array of zeros. */
bool array_create(array *a, element_type type, int rank, const int64_t *shape);

/* Does nothing to a zeroed array. */
void array_release(array *a);

/* Sets the strides of an array without gaps. */
void array_set_strides(array *a, bool fortran_order);

int64_t array_count(const array *a);

/* Of the elements alone. */
size_t array_bytes(const array *a);

/* Makes `a` a packed, aligned array of `shape` and `precision`, cropped or padded with zeros at the end of each axis.
 * Only a real array may be asked to stay real. An array that is all this already stays where it is. */
bool array_pack(array *a, brim_precision precision, bool is_complex, const int64_t *shape);

/* Whether it was read from a picture whose last channel is alpha. */
bool array_has_alpha(const array *a);

/* Leaves out that channel, if there is one. */
void array_drop_alpha(array *a);

/* The floats or doubles in a packed array: two for each complex element. */
static inline int64_t array_numbers(const array *a)
{
    return a->type.is_complex ? 2 * array_count(a) : array_count(a);
}

/* Part 0 (real) or 1 (imaginary) of element `index` of a packed array. */
static inline double array_part(const array *a, int64_t index, int part)
{
    if (part == 1 && !a->type.is_complex)
        return 0;
    return number_at(a->data, a->type.number_bytes == 8 ? BRIM_DOUBLE : BRIM_FLOAT,
                     a->type.is_complex ? 2 * index + part : index);
}

#endif
