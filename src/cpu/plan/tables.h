/* The constants that a plan holds. A function here that returns NULL has set the message for BRIM_ERROR_MEMORY. */
#ifndef BRIM_CPU_PLAN_TABLES_H
#define BRIM_CPU_PLAN_TABLES_H

#include "cpu/plan/pass.h"

/* The spectrum with which a DFT of `n` points is a convolution of `length`. cpu/spectra.h has the formulas. */
typedef struct spectrum_table {
    stage_method method; /* Rader's or Bluestein's */
    int64_t n;
    int64_t length;
    int sign;
    double scale;
    int real_bytes;
    const void *chirp; /* NULL, or the plan's own for Bluestein's method, with a scale of 1 */
    bool conjugated;   /* Bluestein's may be wanted so */
    void *numbers;
    const struct spectrum_table *earlier;
} spectrum_table;

/* Owns every table of a plan. Starts as {0}. */
typedef struct table_store {
    struct table_block *latest;
    size_t bytes;
    const spectrum_table *spectra;
} table_store;

/* What the allocator holds for it, its own header included. */
size_t allocated_bytes(void *memory);

/* Small pages take longer to touch for the first time, and strided passes over them miss the address cache. */
void prefer_huge_pages(void *memory, size_t bytes);

void *table_new(table_store *store, int64_t count, ptrdiff_t item_bytes);
void tables_release(table_store *store);

/* Bluestein's chirp for `n` points, times `scale`. */
const char *chirp_table_new(table_store *store, int real_bytes, int64_t n, int sign, double scale);

/* Only makes room and lists it in the store. Filling it takes a plan of its own, so that is done from above. */
const char *spectrum_table_new(table_store *store, spectrum_table wanted);

/* A scale other than 1 needs two stages, and so does centring a side. `centers` may be NULL. */
const stages *stages_new(table_store *store, const kernel_set *kernels, const radix_sequence *r, int sign, double scale,
                         const bool *centers);

brim_status make_pass_tables(table_store *store, schedule *s);

#endif
