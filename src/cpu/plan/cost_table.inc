/* What the planner believes about each kind of core. `brimstone-tune` measures a column, and prints it.
 *
 * CYCLES are those that some work takes for one vector. They need only rank the choices. Each LIMIT is a count or a
 * size at which the planner changes its ways. Narrow vectors are part of a cache line, and wide ones a whole one. */

/* clang-format off */
/*                          other other  Xeon  Xeon Zen 5 Zen 5
 *                          narrow wide narrow wide narrow wide */

/* A stage. */
CYCLES(operation,             0.3, 0.42,  0.3, 0.42,  0.3, 0.42) /* one arithmetic instruction */
CYCLES(stage,                 0.9,  0.6,  0.9,  0.6,  0.9,  0.6) /* its load and its store */
CYCLES(butterfly,               5,    4,    5,    4,  2.5,  2.5) /* the loop around one, for all of its vectors */
CYCLES(spill,                 0.8,  0.7,  0.8,  0.7,  0.8,  1.4) /* each time its values refill the registers */
CYCLES(twiddle,               1.7,  1.1,  1.7,  1.1,  1.4,  0.8) /* after the first stage */
CYCLES(crowded_load,          2.1,  0.5,  2.1,0.125,  2.1,    2) /* inputs beyond `ways`, per register's worth */
CYCLES(crowded_store,         2.2,    2,  2.2,    2,  2.2,    4) /* outputs, likewise */
CYCLES(thrashing,               6,    6,    6,    6,    6,    6) /* times that, if they miss the second level too */
CYCLES(copy,                  2.5,  2.3,  2.5,  2.3,  2.5,  2.3) /* through scratch, to spare it that */
CYCLES(split_load,            0.5,  0.5,  0.5,  0.5,  0.5,  0.8) /* a vector from two cache lines */
CYCLES(split_store,             1,    1,    1,    1,    1,    1)
CYCLES(forwarding,             60,   60,   60,   60,   60,   60) /* a lone line's wait for overlapping stores */
LIMIT(ways,                     6,    8,    6,    8,    6,    8) /* of the first level, less other data's share */

/* A prime without a codelet. */
CYCLES(sum_term,              0.4,  0.4,  0.4,  0.4,  0.4, 0.45) /* each input, if it is summed directly */
CYCLES(gather,                1.6,  1.6,  1.6,  1.6,  1.6,  1.6) /* a trip through scratch */
CYCLES(convolution_call,       80,   80,   80,   80,   80,   80) /* starting one, for all of its vectors */

/* Transposing. */
CYCLES(transpose,             4.2,  5.3,  4.2, 6.89,  4.2,  3.5) /* between rows and runs */
CYCLES(twiddled_transpose,    5.6,  5.4,  5.6,  5.4,  5.6,  5.4) /* with twiddles from a whole table */
CYCLES(fused_transpose,       3.1,  2.3,  3.1,  2.3,  2.4,    3) /* the same at the end of a butterfly */
CYCLES(short_table,           1.3,  1.3,  1.3,  1.3,  1.3,  1.3) /* more, without a twiddle for every number */
LIMIT(whole_table_bytes,    384*K,384*K,768*K,384*K,384*K,512*K) /* up to this, a twiddle for every number */
LIMIT(spread_table_bytes,     8*K,  8*K,  8*K,  8*K,  8*K,  8*K) /* doubled parts save a load, and take room */
CYCLES(whole_line,              2,    3,    2,    3,  1.8,  2.5) /* transposing between two butterflies */

/* A pass. */
CYCLES(tile,                   70,   70,   70,   70,   70,   70) /* finding one, for all of its vectors */
CYCLES(twiddle_pass,            2,    2,    2,    2,    2,    2) /* the copy that applies a middle pass's twiddles */
CYCLES(line_pass,             2.5,  2.5, 1.25,  2.5,  2.5,  2.5) /* real processing, or a product along a line */
CYCLES(line_start,             25,   25,   25,   25, 19.2,   25) /* of real processing, for the whole line */
CYCLES(real_tile,               2,    2,    2,    2,    2,    2) /* real processing in a tile */
CYCLES(convert,                 2,    2,    2,    2,    2,    2) /* staging adjacent numbers */
CYCLES(narrower,              1.6,  1.1,  1.6,  1.1,  1.6,  1.5) /* times as much, with the next narrower vectors */
CYCLES(second_cache,         0.35,  0.7, 0.35,  0.7, 0.35,  0.3) /* each stage of a tile beyond the first level */
CYCLES(far,                   5.1,  7.1,  5.1,  7.1,  5.1,    9) /* through main memory, in long runs */
CYCLES(shared_part,           0.7,  0.7,  0.7,  0.7,  0.7,  0.7) /* of that, through the shared cache */
CYCLES(far_tile,              2.4,  4.2,  2.4,  4.2,  2.4,  2.5) /* each doubling of a tile beyond `far_tile_bytes` */
CYCLES(far_run,               2.3,  3.8,  2.3,  3.8,  2.3,  3.8) /* each halving of its runs */
CYCLES(far_transpose,         1.3,  1.8,  1.3,  1.8,  1.3,  0.6) /* each doubling of what a transposition writes */
CYCLES(far_rows,              1.3,  3.1,  1.3,  3.1,  1.3,  3.1) /* interleaved rows prefetch less well than one */

/* Data stays in a level of the cache while it is smaller than these. */
LIMIT(shared_cache_bytes,     4*M,  4*M,  4*M,  4*M,  4*M,  4*M)
LIMIT(near_array_bytes,     256*K,256*K,256*K,256*K,256*K, 64*K) /* in the second, beside the other array */
LIMIT(near_columns_bytes,   256*K,256*K,256*K,512*K,256*K,512*K) /* the same, for the tiles of columns */
LIMIT(near_line_bytes,      384*K,768*K,384*K,768*K,384*K,768*K) /* in the second, between a line's own passes */

/* Tiles. Longer runs make better use of distant memory, and smaller tiles stay nearer. */
LIMIT(near_tile_bytes,       16*K,  8*K,  8*K,  8*K, 16*K, 16*K) /* it stays in the first level, with both ends */
LIMIT(far_tile_bytes,        32*K,128*K, 32*K,128*K, 32*K, 32*K) /* it leaves the second level room for the next */
LIMIT(long_tile_bytes,      192*K,192*K,192*K,192*K,192*K, 96*K) /* its limit with runs of half the length */
LIMIT(far_run_bytes,          512,  512,  512,  128,  512,  512)
LIMIT(direct_tile_bytes,     32*K, 32*K, 64*K, 32*K, 64*K,128*K) /* of one stage, which needs no scratch */
LIMIT(direct_array_bytes,     1*M,  1*M,  1*M,  1*M,  1*M,  1*M) /* beyond this, those are like other tiles */
LIMIT(crowded_run_bytes,      256,  256,  256,  256,  256,  256) /* where the stride leaves few sets to use */
LIMIT(crowded_tile_bytes,    32*K, 32*K, 32*K, 16*K, 32*K, 32*K)
LIMIT(short_line_run_bytes,   256,  256,   64,  1*K,  256,  256) /* for a short line from afar */
LIMIT(short_line_tile_bytes,32*K, 32*K, 32*K, 32*K, 32*K, 16*K)
LIMIT(line_group_bytes,       4*K,  4*K,  4*K,  2*K,  8*K,  8*K) /* of very short lines, done in one call */

/* Lines. */
LIMIT(resident_line_bytes,   32*K, 32*K, 32*K, 32*K, 16*K, 32*K) /* up to this, in the destination between passes */
LIMIT(short_line_bytes,     128*K,128*K,128*K,128*K,128*K,128*K) /* two lines in and two out fit the second level */
LIMIT(soon_line_bytes,        8*K,  8*K,  8*K, 16*K,  8*K,  8*K) /* up to this, prefetched into the first level */
LIMIT(unhinted_bytes,         2*M,  1*M,  2*M,  1*M,  2*M,  2*M) /* up to this, prefetching only costs time */
LIMIT(unhinted_tile_bytes,    2*M,  1*M,  2*M,  1*M,  2*M,  4*M) /* the same for tiles */
LIMIT(unhinted_part_bytes,  1024*M,  2*M,  2*M,  2*M,1024*M,1024*M) /* the same for the next item or plane */
LIMIT(ahead_part_bytes,     256*K,256*K,256*K,256*K,256*K,256*K) /* a larger one would evict the present one */
LIMIT(unhinted_short_bytes,   1*M, 96*K,  1*M, 96*K,  1*M,384*K) /* the same for lines up to `soon_line_bytes` */

/* Columns. A long one makes narrow tiles, so a short factor of it is done with a group of rows. */
LIMIT(long_column,            128,  128,  128,  128,   64,   64) /* or twice this in the shared cache */
LIMIT(short_column,            32,   32,   32,   32,   32,   16) /* the factor grows until this is left */
LIMIT(longest_row_group,       32,   32,   32,   32,   32,   32)
LIMIT(row_group_bytes,      512*K,512*K,512*K,512*K,512*K,512*K) /* it is read again from the second level */
LIMIT(ungrouped_bytes,      384*K,384*K,384*K,384*K,384*K,384*K) /* a plane up to this size has no groups */
LIMIT(plane_bytes,           16*K, 16*K, 16*K, 16*K, 16*K, 16*K) /* from this size, planes are finished one by one */
LIMIT(buffered_item_bytes,    4*K,  4*K,  4*K,  4*K,  4*K,  4*K) /* up to this, in the workspace between axes */
LIMIT(ragged_item_bytes,     64*K, 64*K, 16*K, 16*K, 64*K, 64*K) /* the same if its rows are not whole lines */
LIMIT(padded_row_bytes,       512,  512,  512,  512,  512,  512) /* from this size, its rows are aligned there */
/* clang-format on */
