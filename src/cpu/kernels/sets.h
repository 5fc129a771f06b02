/* Which instruction sets this build has and this processor runs. */
#ifndef BRIM_CPU_KERNELS_SETS_H
#define BRIM_CPU_KERNELS_SETS_H

#include "cpu/kernels/tile_kernels.h"

typedef struct isa {
    const char *name;
    bool (*runs_here)(void);
    const kernel_set *kernels[2]; /* by precision */
    const struct tiny_kernels *tiny[2];
} isa;

/* The one that $BRIMSTONE_ISA names, else the widest that runs here. */
brim_status isa_choose(const isa **chosen);

const isa *isa_baseline(void);

/* The next narrower one, which runs wherever `wide` does; NULL after the baseline. */
const isa *isa_narrower(const isa *wide);

/* The widest of `set` and the narrower ones whose vectors that many bytes fill, or else the narrowest. */
const kernel_set *kernels_filled_by(const isa *set, brim_precision precision, ptrdiff_t bytes);

static inline brim_precision precision_of(int real_bytes)
{
    return real_bytes == sizeof(double) ? BRIM_DOUBLE : BRIM_FLOAT;
}

#endif
