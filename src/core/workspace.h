/* The workspace promise: a plan asks for at most its array, as packed complex numbers, and WORKSPACE_SPARE_BYTES; or,
 * where the caller gives a cap, for at most that.
 *
 * plan/rules.c alone keeps it, by measuring candidates. A device only reads problem.max_workspace: where its fastest
 * plan for a single item needs more, it makes a low-memory plan instead, and it spends on threads only what is left. */
#ifndef BRIM_CORE_WORKSPACE_H
#define BRIM_CORE_WORKSPACE_H

enum {
    /* More would make for fewer, wider slices. */
    WORKSPACE_SPARE_BYTES = 64000000,
    /* A workspace reaches a device aligned to this. */
    WORKSPACE_ALIGNMENT = 256
};

/* What devices spend on speed alone. The promise does not rest on these, but within them few plans need slicing. */
enum {
    CPU_SPARE_BYTES = 24 << 20,   /* on padding, and again on each thread's own copy of a buffer */
    GPU_PADDING_BYTES = 32 << 20, /* on padding the work array's rows to whole cache lines */
    GPU_SURPLUS_BYTES = 30000000  /* on keeping real DC and Nyquist bins as complex numbers */
};

#endif
