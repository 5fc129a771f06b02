/* Appends kernels to the list for one tile, and keeps track of where its numbers lie. */
#ifndef BRIM_CPU_RUN_LIST_WRITER_H
#define BRIM_CPU_RUN_LIST_WRITER_H

#include "cpu/plan/pass.h"

/* The stages, and at most four kernels before them and four after. */
enum { MAX_OPS = MAX_STAGES + 8 };

typedef struct kernel_list {
    int64_t lanes;
    int count;
    bool takes_lines; /* it is one kernel on one element, and would do and prefetch a line for each further one */
    tile_op ops[MAX_OPS];
} kernel_list;

/* Follows a tile through its pass. Each kernel that cannot work in place takes it to the other area of scratch. */
typedef struct list_writer {
    const pass *pass;
    const tile_kernels *kernels;
    tile_kind kind;
    const char *table;
    kernel_list *list;
    ptrdiff_t unit;
    ptrdiff_t run_bytes;
    area spare;
    place now;
    bool in_scratch; /* in adjacent, padded runs */
} list_writer;

area take_spare(list_writer *w);
place spare_tile(list_writer *w);

/* Where kernels find an endpoint's numbers, or their staging. */
place endpoint_place(list_writer *w, side s);

/* The kernel takes the tile from where it is now. */
tile_op *add_op(list_writer *w, tile_kernel *kernel, place to, int64_t elements);

/* The start and the end of a list: each stages its endpoint, if that needs it. */
void reach_source(list_writer *w);
void reach_destination(list_writer *w);

#endif
