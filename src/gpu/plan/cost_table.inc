/* What the planner believes about a GPU. `brimstone-tune-gpu` measures these, and prints them.
 *
 * They come from an H100. They need only rank the choices, so they serve other GPUs too. */

/* clang-format off */

/* Rates. */
COST(memory_share,         1.02) /* times device memory's peak rate */
COST(cache_rate,          58600) /* bytes a microsecond through L2, which all bytes cross, for each multiprocessor */

/* Bytes that a run of contiguous ones costs besides its own, in device memory. */
COST(short_load,           18.7) /* if it is much less than a line */
COST(short_store,          6.23)
COST(ragged_store,         19.4) /* if it ends inside a sector */
COST(mirrored_run,           29) /* if it goes backwards, through the upper half of a real transform's bins */
COST(cut_run,              27.7) /* if its neighbours are in other units of fused passes */
COST(ragged_cut,           46.3) /* and it shares a sector with them */

/* The same in L2. */
COST(cached_load_line,       45) /* for a line that it fills only in part */
COST(cached_store_line,    54.9)
COST(ragged_cached_store,  71.5) /* and for such a sector */
COST(dealt_run,            64.5) /* if the blocks of a cluster each store a part of it */

/* Translating addresses runs beside the rest. */
COST(page_miss,             206) /* bytes' time in L2 for each run, if its block spans more pages than are cached */
COST(cached_pages,          113) /* which is this many */

/* What stays in L2. */
COST(cached_share,        0.666) /* of L2: arrays of this size in all are found there half of the time */
COST(handed_share,        0.251) /* the same for an array that the kernel before has just written */
COST(spill,                5.49) /* more traffic for fused passes, times the fourth power of their units' share of L2 */
COST(write_back,          0.877) /* more in memory, where nothing overwrites the array that they meet in */

/* Picoseconds of a multiprocessor's arithmetic, for each point in float. */
COST(stage,                  34) /* an exchange through shared memory */
COST(doubling,             18.1) /* of the length */
COST(odd_doubling,         11.9) /* more, as far as odd primes make it up */
COST(prime_term,           1.92) /* more, times each prime from 7 on */
COST(rader_doubling,       73.8) /* of a prime that takes Rader's method */
COST(bluestein_doubling,    116) /* or Bluestein's */
COST(twiddle,              55.6) /* between passes */
COST(half_length,           187) /* pre- or post-processing */
COST(real_line,            26.9) /* gathering or scattering a real-to-real line */
COST(cluster_exchange,     77.4) /* for a value that goes to another block */
COST(cluster_doubling,     51.4) /* more for each doubling of the cluster */
COST(bins_twice,            142) /* more, as C2R loads each bin twice there */
COST(remote_postprocess,    428) /* more, as R2C's last stage reaches across a cluster in no useful order */
COST(double_factor,        1.94) /* times all of these, in double */
COST(odd_real_factor,     0.861) /* times a complex transform's, where zeros and unwanted bins drop out */

/* Microseconds. */
COST(launch,               1.58) /* of a kernel, or of clearing its counters */
COST(block_start,         0.316)
COST(cluster_start,       0.719) /* more in a cluster */
COST(fused_start,         0.213) /* more for its counters */

/* Blocks do not share instruction fetches, which are slow once a kernel outgrows their cache. */
COST(fetch,                84.9) /* threads' worth of arithmetic that each block then adds */
COST(cached_code,          26.8) /* nanoseconds of a multiprocessor's arithmetic in one thread of such a kernel */

/* A block loads, computes and stores in turn, so only other blocks let these overlap. */
COST(starved_load,        0.983) /* times its lines' time in L2, if shared memory leaves L1 little room for them */
COST(overlap_power,       0.308) /* blocks are faster by this power of how many are resident */
COST(lone_block,         0.0796) /* more of their time, if one fills a multiprocessor */
COST(ring_wait,           0.197) /* and if they wait for a ring's slots */

/* clang-format on */
