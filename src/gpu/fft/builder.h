/* What the parts of the kernel builder share. From the outside in: kernel.c finds the block's tile, stage.c deals out
 * work items, butterflies.c and real.c compute, and shared.c and global.c move values. */
#ifndef BRIM_GPU_FFT_BUILDER_H
#define BRIM_GPU_FFT_BUILDER_H

#include "gpu/fft/kernel.h"
#include "ir/butterfly.h"

typedef struct pass_builder {
    ir_builder *b;
    const gpu_schedule *s;
    const gpu_pass *pass;
    const gpu_tile *tile;
    ir_type real;
    bool aligned;
    ir_cache cache[SIDE_COUNT];
    ir_value thread;
    ir_value rank;                /* in the cluster */
    ir_value origin[MAX_DIMS];    /* of the tile */
    ir_value last_lane[MAX_DIMS]; /* IR_NONE where every tile is full */
    ir_value ring_slot;           /* where the work array is a ring of batch items, else IR_NONE */
} pass_builder;

/* A value of a tile, by its digits. */
typedef struct tile_point {
    ir_value digit[MAX_DIGITS];
    ir_value inner[MAX_INNER_DIGITS]; /* in a convolution stage, of its digit */
    ir_value slot[MAX_DIGITS];        /* where known without a table; else IR_NONE */
} tile_point;

/* A value of a tile, by its index along each dimension from the tile's origin. */
typedef struct tile_index {
    ir_value at[MAX_DIMS];
    ir_value guard;
    int64_t twiddle_offset; /* a constant part of the twiddle's first factor that neighbouring values share */
} tile_index;

/* One thread's share of a stage, or one of several. */
typedef struct work_item {
    const gpu_stage *stage;
    tile_point point;
    ir_value exists;
    bool from_global;
    bool to_global;
} work_item;

/* ---- stage.c ---- */

void build_stages(const pass_builder *pb);

/* Reads or writes a stage's value, in whichever memory that stage uses. `guard` may be IR_NONE. */
ir_complex item_load(const pass_builder *pb, const work_item *item, const tile_point *point, ir_value guard);
void item_store(const pass_builder *pb, const work_item *item, const tile_point *point, ir_value guard,
                int64_t twiddle_offset, ir_complex value);

/* A point's index on one side. Lanes beyond the data load a copy of the last one, and store nothing. */
tile_index index_of(const pass_builder *pb, const work_item *item, const tile_point *point, side at);

/* ---- butterflies.c, convolve.c and real.c: each kind of stage loads an item's values, then finishes it ---- */

void load_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v);
void finish_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v);
void load_convolution(const pass_builder *pb, const work_item *item, ir_complex *v);
void finish_convolution(const pass_builder *pb, const work_item *item, ir_complex *v);
void load_real_pairs(const pass_builder *pb, const work_item *item, ir_complex *v);
void finish_real_pairs(const pass_builder *pb, const work_item *item, ir_complex *v);

/* The input index that the digits below `digit` make up. */
ir_value lower_index(const pass_builder *pb, const tile_point *point, int digit);

/* Global accesses as the butterflies see them: a real piece appears as a complex one. */
ir_complex load_as_complex(const pass_builder *pb, const tile_index *index);
void store_as_complex(const pass_builder *pb, const tile_index *index, ir_complex value);

/* ---- shared.c ---- */

ir_complex shared_load(const pass_builder *pb, const tile_point *point, bool remote, ir_value guard);
void shared_store(const pass_builder *pb, const tile_point *point, bool remote, ir_value guard, ir_complex value);

/* The point with these indices. */
tile_point point_at(const pass_builder *pb, const tile_index *index, side at);

/* ---- global.c: accesses with all of their steps. A real element has a constant 0 as its imaginary part ---- */

ir_complex global_load(const pass_builder *pb, const tile_index *index);
void global_store(const pass_builder *pb, const tile_index *index, ir_complex value);

/* The same for the real element at `index` and the next one along the real dimension. */
ir_complex global_load_pair(const pass_builder *pb, const tile_index *index);
void global_store_pair(const pass_builder *pb, const tile_index *index, ir_complex value);

/* Where a real piece's edges are apart, they are value 0 of its spectrum as the butterflies see it, and the accesses
 * above pass them over. These do nothing at other indices and in other schedules. */
ir_complex global_add_edge(const pass_builder *pb, const tile_index *index, ir_complex value);
void global_store_edge(const pass_builder *pb, const tile_index *index, ir_complex value);

/* ---- lookup.c ---- */

ir_value table_value(const pass_builder *pb, ir_type type, table_offset table, ir_value index, ir_value guard);
ir_complex table_complex(const pass_builder *pb, table_offset table, ir_value index, ir_value guard);

/* Power `power` of column j of a twiddle table with `columns` columns. */
ir_complex table_twiddle(const pass_builder *pb, table_offset table, int columns, ir_value j, int power);

#endif
