/* The header of NumPy's .npy files, versions 1 to 3. */
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "files/element.h"
#include "files/input.h"
#include "files/output.h"

#define NPY_MAGIC "\x93NUMPY"

enum { MAX_AXES = 64 }; /* NumPy's own limit */

typedef struct npy_header {
    element_type type;
    bool fortran_order;
    int rank;
    int64_t shape[MAX_AXES];
    int64_t data_bytes;
} npy_header;

/* Leaves `in` at the first element. In a file, checks that all the elements are there. */
bool npy_read_header(const input *in, npy_header *header);

/* For an array of floats or doubles in C order. The header's size depends on the rank alone, so a later one with
 * another shape can be written over it. */
bool npy_write_header(output *out, element_type type, int rank, const int64_t *shape);

#endif
