/* What the planner believes about a GPU. `brimstone-tune-gpu` measures these, and prints them.
 *
 * They come from an H100. They need only rank the choices, so they serve other GPUs too. */

/* clang-format off */

/* Rates. */
COST(memory_share,         1.02) /* times device memory's peak rate */
COST(cache_rate,          58800) /* bytes a microsecond through L2, which all bytes cross, for each multiprocessor */

/* Bytes that a run of contiguous ones costs besides its own, in device memory. */
COST(short_load,           18.1) /* if it is much less than a line */
COST(short_store,          4.09)
COST(ragged_store,         19.7) /* if it ends inside a sector */
COST(mirrored_run,           29) /* if it goes backwards, through the upper half of a real transform's bins */
COST(cut_run,              25.4) /* if its neighbours are in other units of fused passes */
COST(ragged_cut,           63.2) /* and it shares a sector with them */

/* The same in L2. */
COST(cached_load_line,     44.5) /* for a line that it fills only in part */
COST(cached_store_line,    57.7)
COST(ragged_cached_store,  78.7) /* and for such a sector */
COST(dealt_run,            46.5) /* if the blocks of a cluster each store a part of it */

/* Translating addresses runs beside the rest. */
COST(page_miss,             213) /* bytes' time in L2 for each run, if its block spans more pages than are cached */
COST(cached_pages,          108) /* which is this many */

/* What stays in L2. */
COST(cached_share,        0.667) /* of L2: arrays of this size in all are found there half of the time */
COST(handed_share,        0.272) /* the same for an array that the kernel before has just written */
COST(spill,                5.13) /* more traffic for fused passes, times the fourth power of their units' share of L2 */
COST(write_back,          0.817) /* more in memory, where nothing overwrites the array that they meet in */

/* Picoseconds of a multiprocessor's arithmetic, for each point in float. */
COST(stage,                36.2) /* an exchange through shared memory */
COST(doubling,             17.6) /* of the length */
COST(odd_doubling,         11.8) /* more, as far as odd primes make it up */
COST(prime_term,           2.15) /* more, times each prime from 7 on */
COST(rader_doubling,       74.9) /* of a prime that takes Rader's method */
COST(bluestein_doubling,    114) /* or Bluestein's */
COST(twiddle,              49.6) /* between passes */
COST(half_length,           197) /* pre- or post-processing */
COST(real_line,            26.9) /* gathering or scattering a real-to-real line */
COST(cluster_exchange,     74.6) /* for a value that goes to another block */
COST(cluster_doubling,       58) /* more for each doubling of the cluster */
COST(bins_twice,            125) /* more, as C2R loads each bin twice there */
COST(remote_postprocess,    428) /* more, as R2C's last stage reaches across a cluster in no useful order */
COST(double_factor,        1.95) /* times all of these, in double */
COST(odd_real_factor,     0.902) /* times a complex transform's, where zeros and unwanted bins drop out */

/* Microseconds. */
COST(launch,               1.64) /* of a kernel, or of clearing its counters */
COST(block_start,         0.293)
COST(cluster_start,       0.727) /* more in a cluster */
COST(fused_start,         0.246) /* more for its counters */

/* Blocks do not share instruction fetches, which are slow once a kernel outgrows their cache. */
COST(fetch,                95.7) /* threads' worth of arithmetic that each block then adds */
COST(cached_code,            27) /* nanoseconds of a multiprocessor's arithmetic in one thread of such a kernel */

/* A block loads, computes and stores in turn, so only other blocks let these overlap. */
COST(starved_load,        0.956) /* times its lines' time in L2, if shared memory leaves L1 little room for them */
COST(overlap_power,       0.317) /* blocks are faster by this power of how many are resident */
COST(lone_block,         0.0756) /* more of their time, if one fills a multiprocessor */
COST(ring_wait,           0.195) /* and if they wait for a ring's slots */

/* clang-format on */
