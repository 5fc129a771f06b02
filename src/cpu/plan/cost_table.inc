/* What the planner believes about each kind of core. `brimstone-tune` measures a column, and prints it.
 *
 * CYCLES are those that some work takes for one vector. They need only rank the choices. Each LIMIT is a count or a
 * size at which the planner changes its ways. Narrow vectors are part of a cache line, and wide ones a whole one.
 * ICL is an Ice Lake Xeon, and SPR a Sapphire Rapids one. The Zen 4's are the Zen 5's, but for main memory. */

/* clang-format off */
/*                             Zen 3     ICL     ICL     SPR     SPR   Zen 4   Zen 4   Zen 5   Zen 5
 *                            narrow  narrow    wide  narrow    wide  narrow    wide  narrow    wide */

/* ---- A stage. */
/* One arithmetic instruction. */
CYCLES(operation,                0.3,    0.3,   0.42,    0.3,   0.42,    0.3,   0.42,    0.3,   0.42)
/* Its load and its store. */
CYCLES(stage,                    0.6,   0.28,   0.32,    0.9,    1.6,   0.25,    0.6,   0.25,    0.6)
/* The loop around a butterfly, for all of its vectors. */
CYCLES(butterfly,                6.8,    6.9,      4,     10,      4,    2.5,    2.5,    2.5,    2.5)
/* Each time its values refill the registers. */
CYCLES(spill,                   0.65,    1.4,   0.57,    0.8,    0.7,    1.6,    1.4,    1.6,    1.4)
/* A twiddle, after the first stage. */
CYCLES(twiddle,                  0.9,    1.3,    1.7,    1.7,    1.1,    1.4,      1,    1.4,      1)
/* Inputs beyond `ways`, per register's worth. */
CYCLES(crowded_load,             2.1,   0.86,   0.41,    2.1,  0.125,    2.1,    0.7,    2.1,    0.7)
/* Outputs, likewise. */
CYCLES(crowded_store,            2.2,    3.2,      2,    2.2,    2.6,      4,      5,      4,      5)
/* Registers' worths that count for any crowded radix, however small. */
CYCLES(crowded_anyhow,           1.4,      0,      0,      0,      0,    0.5,      1,    0.5,      1)
/* Times that, if they miss the second level too. */
CYCLES(thrashing,                  6,      6,    2.7,      6,      6,      6,      6,      6,      6)
/* The part of those that crowding costs in scratch. */
CYCLES(crowded_scratch,            1,      1,    0.6,      1,   0.81,      1,    0.7,      1,    0.7)
/* Through scratch, to spare it that. */
CYCLES(copy,                     2.1,    2.5,    2.7,    2.5,    1.2,    2.5,    1.5,    2.5,    1.5)
/* The same where the copy applies the twiddles instead of the last stage. */
CYCLES(twiddled_copy,              1,      1,    0.9,      1,      1,      1,    0.5,      1,    0.5)
/* A vector from two cache lines. */
CYCLES(split_load,                 2,    0.5,      1,    0.5,      1,    1.3,    1.3,    1.3,    1.3)
/* A vector into two. */
CYCLES(split_store,              1.3,      1,      1,      1,      1,      1,      1,      1,      1)
/* More, in a line whose arrays and tables outgrow the first level. */
CYCLES(cold_split_store,           0,      0,      0,      0,    2.5,      0,      0,      0,      0)
/* A lone line's wait for overlapping stores. */
CYCLES(forwarding,                60,     60,     60,     60,     60,     60,     60,     60,     60)
/* The first level's ways, less other data's share. */
LIMIT(ways,                        8,     10,      8,      6,      8,      8,      8,      8,      8)

/* ---- A prime without a codelet. */
/* Each input, if it is summed directly. */
CYCLES(sum_term,                 0.7,   0.62,   0.65,    0.4,   0.64,    0.4,   0.55,    0.4,   0.55)
/* A trip through scratch. */
CYCLES(gather,                   1.6,    1.6,    1.3,    1.6,    1.6,    1.6,    1.6,    1.6,    1.6)
/* Starting a convolution, for all of its vectors. */
CYCLES(convolution_call,          80,     80,     80,     80,     80,     80,     80,     80,     80)
/* With more of its numbers in one set of the first level, a tile goes through scratch at that end. */
LIMIT(crowded_prime,              16,    1*M,    1*M,    1*M,    1*M,     16,     16,     16,     16)

/* ---- Transposing. */
/* Between rows and runs. */
CYCLES(transpose,                3.5,    4.2,    5.3,    4.2,   6.89,    4.2,    3.5,    4.2,    3.5)
/* With twiddles from a whole table. */
CYCLES(twiddled_transpose,       5.6,    5.6,    9.1,    5.6,    3.5,    5.6,     11,    5.6,     11)
/* The same at the end of a butterfly. */
CYCLES(fused_transpose,          3.1,    4.3,    2.3,    3.1,    2.9,    2.4,      3,    2.4,      3)
/* A transposition stores each wide vector in this many parts. Two spare it a shuffle. */
LIMIT(stored_parts,                2,      2,      1,      2,      2,      1,      1,      1,      1)
/* More, without a twiddle for every number. */
CYCLES(short_table,              1.3,    1.3,    1.3,    1.3,    1.3,    1.3,    1.3,    1.3,    1.3)
/* Up to this, a twiddle for every number. */
LIMIT(whole_table_bytes,       768*K,  768*K,  768*K,  768*K,  512*K,  384*K,  384*K,  384*K,  384*K)
/* Doubled parts save a load or a shuffle, and take room. */
LIMIT(spread_table_points,       512,    1*K,    1*K,    512,    512,   1024,   1024,   1024,   1024)
/* Transposing between two butterflies. */
CYCLES(whole_line,               2.5,      2,    1.8,      2,    2.4,    1.5,    1.5,    1.5,    1.5)
/* More, if the line fills the registers. */
CYCLES(whole_line_spill,         1.6,    2.1,      1,    2.6,      1,    0.5,    0.5,    0.5,    0.5)
/* Into registers and out again, for a kernel of short rows. */
CYCLES(short_row,                  2,      2,    1.9,      2,      2,    1.3,      2,    1.3,      2)
/* The same if a row fills the registers. */
CYCLES(spilled_row,                2,      2,    1.9,      2,      2,      2,      2,      2,      2)
/* Starting such a kernel, for all of its rows. */
CYCLES(short_rows_start,          15,     15,     15,     15,     15,     15,     15,     15,     15)

/* ---- A pass. */
/* Finding a tile, for all of its vectors. */
CYCLES(tile,                      70,     54,     91,     70,     70,    100,    110,    100,    110)
/* The same where one call of a kernel does several. */
CYCLES(grouped_tile,              10,     10,     10,     10,     10,     10,     10,     10,     10)
/* The twiddles that a middle pass ends with. */
CYCLES(twiddle_pass,             2.7,    1.5,    1.5,    1.5,    1.5,    1.5,    1.5,    1.5,    1.5)
/* Real processing, or a product along a line. */
CYCLES(line_pass,                2.5,    1.7,    2.5,   1.25,    2.5,    2.5,    2.5,    2.5,    2.5)
/* Starting real processing, for the whole line. */
CYCLES(line_start,                17,     25,     25,     25,     25,   19.2,     25,   19.2,     25)
/* Real processing in a tile. */
CYCLES(real_tile,                  2,    1.5,    4.5,      2,      2,      2,    3.4,      2,    3.4)
/* Staging adjacent numbers. */
CYCLES(convert,                    2,      2,      2,      2,      2,      2,      2,      2,      2)
/* Times as much, with the next narrower vectors. */
CYCLES(narrower,                 1.6,    1.6,    0.9,    1.6,      1,    1.6,    1.5,    1.6,    1.5)
/* Each stage of a tile beyond the first level. */
CYCLES(second_cache,             0.3,    0.1,   0.56,   0.35,    0.7,  0.175,   0.14,  0.175,   0.14)
/* Through main memory, in long runs. */
CYCLES(far,                      5.1,    3.4,    7.1,    5.1,    7.1,     10,     13,     10,     13)
/* The part of that which a pass through the shared cache takes. */
CYCLES(shared_part,              0.7,    0.7,    0.7,    0.7,    0.7,    0.7,    0.5,    0.7,    0.5)
/* Each doubling of a tile beyond `far_tile_bytes`. */
CYCLES(far_tile,                 2.4,    0.8,    4.2,    2.4,    4.2,    1.2,    1.2,    1.2,    1.2)
/* Each halving of its runs. */
CYCLES(far_run,                  2.3,    2.3,    3.8,    2.3,    3.8,    2.3,    3.8,    2.3,    3.8)
/* Each doubling of what a transposition writes. */
CYCLES(far_transpose,            1.3,    1.3,    1.8,    1.3,    1.8,    1.3,    0.6,    1.3,    0.6)
/* A transposition of its own, during which nothing is prefetched. */
CYCLES(far_lone_transpose,         1,      2,      3,      2,     21,      2,      6,      2,      6)
/* Two far passes whose lanes are too few for threads to share. It is set by timing two threads. */
CYCLES(narrow_lanes,               0,      0,      0,      0,     10,      0,      0,      0,      0)
/* Interleaved rows prefetch less well than one. */
CYCLES(far_rows,                 1.3,    1.3,    3.1,    1.3,    4.2,    1.3,    2.2,    1.3,    2.2)

/* ---- Data stays in a level of the cache while it is smaller than these. */
/* In the shared one. */
LIMIT(shared_cache_bytes,        4*M,    2*M,    4*M,    4*M,    4*M,    4*M,    4*M,    4*M,    4*M)
/* In the second, beside the other array. */
LIMIT(near_array_bytes,         16*K,  256*K,  256*K,  256*K,  512*K,  256*K,   64*K,  256*K,   64*K)
/* The same, for the tiles of columns. */
LIMIT(near_columns_bytes,      256*K,  256*K,  512*K,  512*K,    1*M,  256*K,  512*K,  256*K,  512*K)
/* In the second, between a line's own passes. */
LIMIT(near_line_bytes,         384*K,   96*K,  768*K,  384*K,  384*K,  384*K,  768*K,  384*K,  768*K)

/* ---- Tiles. Longer runs make better use of distant memory, and smaller tiles stay nearer. */
/* A tile that stays in the first level with both of its ends. */
LIMIT(near_tile_bytes,           8*K,    8*K,    8*K,    8*K,    8*K,   16*K,    8*K,   16*K,    8*K)
/* A tile from afar, which leaves the second level room for the next. */
LIMIT(far_tile_bytes,           16*K,   16*K,  128*K,   32*K,  128*K,   32*K,   32*K,   32*K,   32*K)
/* Its limit with runs of half the length. */
LIMIT(long_tile_bytes,         192*K,  384*K,  192*K,  192*K,  192*K,  192*K,  192*K,  192*K,  192*K)
/* Its runs. */
LIMIT(far_run_bytes,             512,    512,    512,    512,    256,    512,    512,    512,    512)
/* A tile of one stage, which needs no scratch. */
LIMIT(direct_tile_bytes,        64*K,   64*K,   32*K,   64*K,  128*K,   64*K,  128*K,   64*K,  128*K)
/* Beyond this, those are like other tiles. */
LIMIT(direct_array_bytes,        2*M,    1*M,    1*M,    1*M,    1*M,    2*M,    2*M,    2*M,    2*M)
/* Runs where a stride of whole ways leaves few sets to use. */
LIMIT(crowded_run_bytes,         512,    512,    512,    512,    256,    512,    512,    512,    512)
/* The limit of such a tile. */
LIMIT(crowded_tile_bytes,       32*K,   16*K,   32*K,   16*K,    8*K,  128*K,  256*K,  128*K,  256*K)
/* The same if the stride is whole ways exactly, so that every run starts in one set. */
LIMIT(one_set_tile_bytes,       32*K,   16*K,   32*K,   16*K,  512*K,  384*K,  384*K,  384*K,  384*K)
/* Lanes of a transposing tile whose stores all fall into one set. */
LIMIT(crowded_lanes,              16,     64,     64,     64,     64,     16,     16,     16,     16)
/* Runs for a short line from afar. */
LIMIT(short_line_run_bytes,      256,     64,    1*K,     64,    1*K,    256,    256,    256,    256)
/* The limit of such a tile. */
LIMIT(short_line_tile_bytes,   256*K,   32*K,   16*K,   32*K,    8*K,  128*K,   32*K,  128*K,   32*K)
/* Very short lines that one call does. */
LIMIT(line_group_bytes,          4*K,    4*K,    4*K,    4*K,    4*K,    8*K,    8*K,    8*K,    8*K)

/* ---- Lines. */
/* The last factor of a line that has more than two, where its runs crowd the caches. */
LIMIT(far_last_length,            64,     64,     64,     64,     64,     64,     64,     64,     64)
/* Up to this, an odd C2R with no staging and no large prime is copied into a complex line. */
LIMIT(hartley_copy_bytes,       16*K,   16*K,   16*K,   16*K,   16*K,   64*K,   64*K,   64*K,   64*K)
/* Up to this, its load steps are a pass of their own. */
LIMIT(loaded_line_bytes,        64*K,   64*K,   64*K,   64*K,   64*K,   64*K,   64*K,   64*K,   64*K)
/* Up to this, in the destination between passes. */
LIMIT(resident_line_bytes,      32*K,   32*K,   32*K,   32*K,   32*K,   16*K,   32*K,   16*K,   32*K)
/* And beyond this, since a buffer would crowd the second level. */
LIMIT(buffered_line_bytes,      96*K,  384*K,  192*K,  384*K,  768*K,  384*K,  384*K,  384*K,  384*K)
/* Or beyond this in an array from main memory, which the first pass would be slow to scatter into. */
LIMIT(passing_line_bytes,          1,      1,      1,    3*M,    1*M,    3*M,    3*M,    3*M,    3*M)
/* And with a first factor of up to this size, since the later passes then have no gaps to pad. */
LIMIT(resident_run_bytes,        128,      1,      1,      1,      1,      1,      1,      1,      1)
/* And in a larger array that is not prefetched, since only a first pass writes in order. */
LIMIT(buffered_array_bytes,   1024*M,  256*K, 1024*M,  512*K,    4*M, 1024*M, 1024*M, 1024*M, 1024*M)
/* Two lines in and two out fit the second level. */
LIMIT(short_line_bytes,        128*K,  256*K,  256*K,  128*K,  256*K,  128*K,  128*K,  128*K,  128*K)
/* Up to this, prefetched into the first level. */
LIMIT(soon_line_bytes,           8*K,    8*K,    8*K,    8*K,   16*K,      1,      1,   16*K,   16*K)
/* Beyond this, a line's last pass prefetches those of its own stores that straddle cache lines. */
LIMIT(warm_line_bytes,        1024*M,   10*K,   10*K,   10*K,   10*K, 1024*M, 1024*M, 1024*M, 1024*M)
/* Up to this, a destination may be prefetched by the pass that writes it, and not a line earlier. */
LIMIT(timely_array_bytes,        2*M,    4*M,    2*M,    4*M,    4*M,    2*M,    2*M,    2*M,    2*M)
/* Up to this, prefetching only costs time. */
LIMIT(unhinted_bytes,            4*M,    1*M,  512*K,    1*M,  512*K,    2*M,    2*M,    2*M,    2*M)
/* The same for tiles. */
LIMIT(unhinted_tile_bytes,       4*M,    1*M,    1*M,    2*M,    2*M,    2*M,    2*M,    2*M,    2*M)
/* The same for those of real-to-real lines. */
LIMIT(unhinted_r2r_bytes,        1*M,    1*M,    1*M,    1*M,    1*M,    1*M,    1*M,    1*M,    1*M)
/* The same for the planes of a C2R, whose columns Intel's cores fetch well by themselves. */
LIMIT(unhinted_planes_bytes,     4*M,   32*M,   32*M,   32*M,   32*M,    4*M,    4*M,    4*M,    4*M)
/* The same for the next item or plane. */
LIMIT(unhinted_part_bytes,    1024*M,    8*M,    4*M,    2*M,    1*M, 1024*M, 1024*M, 1024*M, 1024*M)
/* A larger one would evict the present one. */
LIMIT(ahead_part_bytes,        256*K,  256*K,  256*K,  256*K,  512*K,  256*K,  256*K,  256*K,  256*K)
/* The same for lines up to `soon_line_bytes`. */
LIMIT(unhinted_short_bytes,      1*M,  512*K,   96*K,  256*K,   24*K,    2*M,    2*M,    2*M,    2*M)
/* The same for a kernel of short rows. */
LIMIT(unhinted_rows_bytes,       1*M,  512*K,   96*K,   24*K,   24*K,    2*M,    2*M,    2*M,    2*M)
/* Lines up to this size, one after another, are reached so nearly in order that the core fetches them best unasked. */
LIMIT(unhinted_line_bytes,         1,      1,      1,      1,      1,    512,    512,      1,      1)
/* How far ahead a kernel of short rows prefetches. */
LIMIT(rows_ahead_bytes,         1536,   1536,   1536,   1536,   1536,    8*K,    8*K,    8*K,    8*K)

/* ---- Columns. A long one makes narrow tiles, so a short factor of it is done with a group of rows. */
/* Such a length, or twice this in the shared cache. */
LIMIT(long_column,               128,    128,    128,    128,    128,    128,     64,    128,     64)
/* The factor grows until this is left. */
LIMIT(short_column,               32,     32,     32,     32,     32,     16,      8,     16,      8)
/* And until it is this long. */
LIMIT(longest_row_group,          32,     32,     32,     32,     32,     32,     32,     32,     32)
/* A group, which is read again from the second level. */
LIMIT(row_group_bytes,         512*K,  512*K,  512*K,  512*K,  512*K,  512*K,  512*K,  512*K,  512*K)
/* A plane up to this size has no groups. */
LIMIT(ungrouped_bytes,         384*K,  384*K,  768*K,  384*K,  192*K,  384*K,  384*K,  384*K,  384*K)
/* Nor has one with shorter rows than this, if a tile can hold its columns. */
LIMIT(ungrouped_row_bytes,         1,      1,      1,      1,      1,   1536,    768,   1536,    768)
/* In place, a longer column is factored if its pitch is a multiple of half a way. */
LIMIT(crowded_column,           2048,   2048,   2048,   2000,   2048,   2000,   2048,   2000,   2048)
/* With another pitch, only if no tile holds it and its plane is larger than this. */
LIMIT(unsquared_bytes,          12*M,      1,      1,      1,      1,   12*M,   12*M,   12*M,   12*M)
/* From this size, planes are finished one by one. */
LIMIT(plane_bytes,              16*K,   16*K,    8*K,   16*K,    8*K,   16*K,   16*K,   16*K,   16*K)
/* An item up to this size lies in the workspace between axes. */
LIMIT(buffered_item_bytes,       4*K,    4*K,    4*K,    4*K,    4*K,    4*K,    4*K,    4*K,    4*K)
/* The same if its rows are not whole cache lines. */
LIMIT(ragged_item_bytes,        64*K,   16*K,   32*K,   16*K,    4*K,   64*K,   64*K,   64*K,   64*K)
/* Beyond this, the last axis would wait for an output that nothing has prefetched. */
LIMIT(buffered_batch_bytes,    256*K,  256*K,  512*K,   32*K,   32*K,  256*K,  512*K,  256*K,  512*K)
/* And only up to this size in an array beyond `buffered_batch_bytes`. */
LIMIT(far_item_bytes,              1,      1,      1,      1,      1,      1,      1,      1,   16*K)
/* Up to this, it changes buffers at a ragged column of one stage. A larger one would lose its place in the cache. */
LIMIT(alternating_item_bytes,    8*K,    8*K,    8*K,    8*K,    8*K,  256*K,  256*K,  256*K,  256*K)
/* From this size, its rows are aligned there. */
LIMIT(padded_row_bytes,          512,    1*K,    512,    512,    512,    512,    512,    512,    512)
/* Beyond this, a C2R's item buffer would crowd the second level, so it works in its output; */
LIMIT(uncrowded_item_bytes,   1024*M, 1024*M, 1024*M,  560*K,  560*K,  300*K,  300*K,  300*K,  300*K)
/* but only in an array of up to this size, since that takes one more pass over it. */
LIMIT(resident_array_bytes,      1*M,    1*M,    1*M, 1152*K, 1152*K,    2*M,    2*M,    2*M,    2*M)

/* ---- Tiny items, which take their lanes from the batch. */
/* Such an item's size. */
LIMIT(tiny_item_bytes,           2*K,    2*K,    2*K,    2*K,   1280,    4*K,    4*K,    4*K,    4*K)
/* The same in an array beyond the shared cache, where larger ones hide their passes behind its fetching. */
LIMIT(far_tiny_item_bytes,       768,    768,    768,    768,    768,   1536,   1536,   1536,   1536)
/* A block of them, which all axes finish before the next. */
LIMIT(batch_block_bytes,        64*K,   64*K,   64*K,   16*K,   16*K,   64*K,   64*K,   64*K,   64*K)
/* The same in an array far beyond the shared cache, which is fetched during only one of those axes. */
LIMIT(far_block_bytes,          64*K,   64*K,   64*K,   64*K,   64*K,    4*K,    4*K,   64*K,   64*K)
/* clang-format on */
