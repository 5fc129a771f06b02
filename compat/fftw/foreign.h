/* A plan of the MPI library, which programs run, print and destroy through the main one. */
#ifndef FFTW_FOREIGN_H
#define FFTW_FOREIGN_H

#include "precision.h"

typedef struct foreign_plan {
    const char *(*execute)(struct foreign_plan *plan, void *in, void *out); /* returns NULL, or why it failed */
    void (*destroy)(struct foreign_plan *plan);
    const char *description;
    double points, levels; /* this process's complex points, and log2 of one transform's */
} foreign_plan;

/* The handle owns `plan`. Returns NULL for want of memory. */
BRIM_API handle FFTW(brimstone_adopt)(foreign_plan *plan, void *in, void *out);

#endif
