#include "array/array.h"

#include "base/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

void array_set_strides(array *a, bool fortran_order)
{
    int64_t stride = element_bytes(a->type);

    for (int i = 0; i < a->rank; i++) {
        const int axis = fortran_order ? i : a->rank - 1 - i;

        a->stride[axis] = stride;
        stride *= a->shape[axis];
    }
}

bool array_create(array *a, element_type type, int rank, const int64_t *shape)
{
    double elements = 1;

    *a = (array){.type = type, .rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        a->shape[axis] = shape[axis];
        elements *= (double)MAX(shape[axis], 1);
    }
    if (elements > (double)BRIM_MAX_ELEMENTS)
        return FAIL("an array of %.3g elements is beyond the limit of 2^48", elements);
    array_set_strides(a, false);
    a->data = a->memory = allocate(array_bytes(a), 1);
    return a->data != NULL;
}

void array_release(array *a)
{
    if (a->mapped_bytes)
        munmap(a->memory, a->mapped_bytes);
    else
        free(a->memory);
    *a = (array){0};
}

int64_t array_count(const array *a)
{
    int64_t count = 1;

    for (int axis = 0; axis < a->rank; axis++)
        count *= a->shape[axis];
    return count;
}

size_t array_bytes(const array *a)
{
    return (size_t)(array_count(a) * element_bytes(a->type));
}

bool array_has_alpha(const array *a)
{
    return a->picture_bits != 0 && a->rank == 3 && a->shape[0] % 2 == 0;
}

void array_drop_alpha(array *a)
{
    if (array_has_alpha(a))
        a->shape[0]--;
}

static bool is_packed(const array *a, element_type wanted, const int64_t *shape)
{
    const element_type type = a->type;
    array packed = *a;

    array_set_strides(&packed, false);
    return type.kind == NUMBER_FLOAT && type.number_bytes == wanted.number_bytes &&
           type.is_complex == wanted.is_complex && element_has_host_order(type) &&
           (uintptr_t)a->data % (uintptr_t)type.number_bytes == 0 &&
           memcmp(a->shape, shape, (size_t)a->rank * sizeof *shape) == 0 &&
           memcmp(a->stride, packed.stride, sizeof a->stride) == 0;
}

static void copy_row(array *to, int64_t to_offset, const array *from, int64_t from_offset, int64_t count)
{
    const int64_t stride = from->rank > 0 ? from->stride[from->rank - 1] : 0;

    for (int64_t part = 0; part <= from->type.is_complex; part++) {
        const char *first = (const char *)from->data + from_offset + part * from->type.number_bytes;

        numbers_convert((char *)to->data + to_offset + part * to->type.number_bytes, element_precision(to->type),
                        to->type.is_complex ? 2 : 1, (number_run){first, stride, count, from->type}, 0);
    }
}

/* Copies the elements that both shapes have, from `axis` inwards. */
static void copy_overlap(array *to, int64_t to_offset, const array *from, int64_t from_offset, int axis)
{
    const int64_t count = axis < to->rank ? MIN(to->shape[axis], from->shape[axis]) : 1;

    if (axis + 1 >= to->rank) {
        copy_row(to, to_offset, from, from_offset, count);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        copy_overlap(to, to_offset + i * to->stride[axis], from, from_offset + i * from->stride[axis], axis + 1);
}

bool array_pack(array *a, brim_precision precision, bool is_complex, const int64_t *shape)
{
    const element_type type = element_floating(precision, is_complex);
    array packed;

    if (is_packed(a, type, shape))
        return true;
    if (!array_create(&packed, type, a->rank, shape))
        return false;
    if (array_count(a) > 0)
        copy_overlap(&packed, 0, a, 0, 0);
    packed.picture_bits = a->picture_bits;
    array_release(a);
    *a = packed;
    return true;
}
