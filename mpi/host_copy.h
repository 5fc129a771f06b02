#ifndef BRIM_MPI_HOST_COPY_H
#define BRIM_MPI_HOST_COPY_H

#include "box.h"

/* Copies a box between two layouts in host memory, which do not overlap. The pointers are to its first element. */
void host_copy(char *to, const view *to_view, const char *from, const view *from_view, const box *b);

#endif
