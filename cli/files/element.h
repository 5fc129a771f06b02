/* The types that files store numbers in, and their conversion to floating point. */
#ifndef CLI_ELEMENT_H
#define CLI_ELEMENT_H

#include "brimstone.h"

#include <stdbool.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

typedef enum number_kind { NUMBER_FLOAT, NUMBER_SIGNED, NUMBER_UNSIGNED } number_kind;

typedef struct element_type {
    number_kind kind;
    int number_bytes; /* 2, 4 or 8 for floating point; 1, 2, 3, 4 or 8 for an integer */
    bool is_complex;  /* two numbers, the real part first */
    bool big_endian;
} element_type;

/* The host's float or double, or a pair of them. */
element_type element_floating(brim_precision precision, bool is_complex);

int64_t element_bytes(element_type type);

/* The narrower one that holds every digit of the type: double for doubles and for integers beyond 24 bits. */
brim_precision element_precision(element_type type);

bool element_has_host_order(element_type type);

/* Reads one number, at any alignment. */
double number_read(const void *from, element_type type);

/* A run of numbers, `stride` bytes apart. */
typedef struct number_run {
    const void *first;
    int64_t stride;
    int64_t count;
    element_type type;
} number_run;

/* Stores each number less `zero` in every `step`th float or double of `to`. */
void numbers_convert(void *to, brim_precision precision, int64_t step, number_run from, double zero);

/* The greatest magnitude among floats or doubles, to within a factor of 2; infinity if one of them is not finite. Made
 * to be run over every sample of a recording. */
double numbers_peak(const void *numbers, brim_precision precision, int64_t count);

/* One of an array of floats or doubles. */
static inline double number_at(const void *numbers, brim_precision precision, int64_t index)
{
    return precision == BRIM_DOUBLE ? ((const double *)numbers)[index] : ((const float *)numbers)[index];
}

static inline void number_set(void *numbers, brim_precision precision, int64_t index, double value)
{
    if (precision == BRIM_DOUBLE)
        ((double *)numbers)[index] = value;
    else
        ((float *)numbers)[index] = (float)value;
}

#endif
