/* An array times a number. */
#ifndef CLI_ARRAY_SCALE_H
#define CLI_ARRAY_SCALE_H

#include "array/array.h"

typedef struct scale_factor {
    double value[2];
    bool is_complex;
} scale_factor;

/* Packs `a` as the product needs it: complex if the factor is, and in double if float lacks the digits of its type or
 * the range of the factor or of a product. */
bool array_pack_for_scaling(array *a, const scale_factor *factor);

/* Multiplies `count` elements of such an array, from `first` on. */
bool array_scale(brim_device *device, array *a, const scale_factor *factor, int64_t first, int64_t count);

#endif
