/* What the planner believes about a GPU. `brimstone-tune-gpu` measures these, and prints them.
 *
 * They come from an H100. They need only rank the choices, so they serve other GPUs too. */

/* clang-format off */

/* Rates. */
COST(memory_share,         1.05) /* times device memory's peak rate */
COST(cache_rate,          58900) /* bytes a microsecond through L2, which all bytes cross, for each multiprocessor */

/* Bytes that a run of contiguous ones costs besides its own, in device memory. */
COST(short_load,             22) /* if it is much less than a line */
COST(short_store,          7.34)
COST(ragged_store,         30.2) /* if it ends inside a sector */
COST(mirrored_run,         23.2) /* if it goes backwards, through the upper half of a real transform's bins */
COST(cut_run,              30.8) /* if its neighbours are in other units of fused passes */
COST(ragged_cut,           66.7) /* and it shares a sector with them */

/* The same in L2. */
COST(cached_load_line,     49.5) /* for a line that it fills only in part */
COST(cached_store_line,    65.1)
COST(ragged_cached_store,  75.4) /* and for such a sector */
COST(dealt_run,            72.6) /* if the blocks of a cluster each store a part of it */
COST(ragged_dealt_run,     91.5) /* and those parts end inside sectors */

/* Translating addresses runs beside the rest. */
COST(page_miss,             234) /* bytes' time in L2 for each run, if its block spans more pages than are cached */
COST(cached_pages,          122) /* which is this many */

/* What stays in L2. */
COST(cached_share,        0.628) /* of L2: arrays of this size in all are found there half of the time */
COST(handed_share,        0.325) /* the same for an array that the kernel before has just written */
COST(spill,                4.78) /* more traffic for fused passes, times the fourth power of their units' share of L2 */
COST(write_back,          0.767) /* more in memory, where nothing overwrites the array that they meet in */

/* Picoseconds of a multiprocessor's arithmetic, for each point in float. */
COST(stage,                53.8) /* an exchange through shared memory */
COST(doubling,             14.5) /* of the length */
COST(odd_doubling,         11.2) /* more, as far as odd primes make it up */
COST(prime_term,           2.45) /* more, times each prime from 7 on */
COST(rader_doubling,       77.2) /* of a prime that takes Rader's method */
COST(bluestein_doubling,    122) /* or Bluestein's */
COST(twiddle,              54.3) /* between passes */
COST(half_length,           189) /* pre- or post-processing */
COST(real_line,            26.9) /* gathering or scattering a real-to-real line */
COST(cluster_doubling,     63.3) /* for each doubling of a cluster */
COST(bins_twice,            168) /* more, as C2R loads each bin twice there */
COST(mirrored_bins_twice,   504) /* in place of that, where other axes of the tile mirror them too */
COST(remote_postprocess,    476) /* more, as R2C's last stage reaches across a cluster in no useful order */
COST(double_factor,        1.92) /* times all of these, in double */
COST(odd_real_factor,      0.73) /* times a complex transform's, where zeros and unwanted bins drop out */

/* Microseconds. */
COST(launch,               1.05) /* of a kernel, or of clearing its counters */
COST(enqueue,              3.39) /* the host's time for a kernel, which the device's overlaps */
COST(block_start,         0.399)
COST(cluster_start,       0.963) /* more in a cluster */
COST(cluster_latency,      1.04) /* more for a kernel of clusters of 16, however few */
COST(fused_start,         0.278) /* more for its counters */

/* Blocks do not share instruction fetches, which are slow once a kernel outgrows their cache. */
COST(fetch,                71.3) /* threads' worth of arithmetic that each block then adds */
COST(cached_code,          23.8) /* nanoseconds of a multiprocessor's arithmetic in one thread of such a kernel */

/* A block loads, computes and stores in turn, so only other blocks let these overlap. */
COST(starved_load,         1.11) /* times its lines' time in L2, if shared memory leaves L1 little room for them */
COST(overlap_power,       0.337) /* blocks are faster by this power of how many are resident */
COST(cluster_wait,         13.8) /* picoseconds for each byte that goes to a peer, which only other blocks hide */
COST(lone_block,           0.09) /* more of their time, if one fills a multiprocessor */
COST(ring_wait,           0.171) /* and if they wait for a ring's slots */

/* clang-format on */
