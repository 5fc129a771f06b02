/* What the planner believes about a GPU. `brimstone-tune-gpu` measures these, and prints them.
 *
 * They come from an H100. They need only rank the choices, so they serve other GPUs too. */

/* clang-format off */

/* Rates. */
COST(memory_share,        0.957) /* of device memory's peak rate */
COST(cache_rate,          48200) /* bytes a microsecond through L2, which all bytes cross, for each multiprocessor */

/* Bytes that a run of contiguous ones costs besides its own, in device memory. */
COST(short_load,           17.8) /* if it is much less than a line */
COST(short_store,          10.5)
COST(ragged_load,         0.677) /* if it ends inside a sector */
COST(ragged_store,         25.8)
COST(mirrored_run,         29.5) /* if it goes backwards, through the upper half of a real transform's bins */
COST(cut_run,              22.3) /* if its neighbours are in other units of fused passes */
COST(ragged_cut,           61.3) /* and it shares a sector with them */

/* The same in L2. */
COST(cached_load_line,     31.2) /* for a line that it fills only in part */
COST(cached_store_line,    35.1)
COST(ragged_cached_load,   1.02)
COST(ragged_cached_store,    74)
COST(dealt_run,            43.3) /* if the blocks of a cluster each store a part of it */

/* Translating addresses runs beside the rest. */
COST(page_miss,             247) /* bytes' time in L2 for each run, if its block spans more pages than are cached */
COST(cached_pages,          110) /* which is this many */

/* What stays in L2. */
COST(cached_share,        0.717) /* of L2: arrays of this size in all are found there half of the time */
COST(handed_share,        0.349) /* the same for an array that the kernel before has just written */
COST(spill,                5.15) /* more traffic for fused passes, times the fourth power of their units' share of L2 */
COST(fused_cache,       0.00341) /* more traffic through L2, as their tiles start out of order */
COST(write_back,          0.168) /* more in memory, where nothing overwrites the array that they meet in */

/* Picoseconds of a multiprocessor's arithmetic, for each point in float. */
COST(stage,                28.8) /* an exchange through shared memory */
COST(doubling,             18.4) /* of the length */
COST(odd_doubling,         16.4) /* more, as far as odd primes make it up */
COST(prime_term,            1.9) /* more, times each prime from 7 on */
COST(rader_doubling,       76.4) /* of a prime that takes Rader's method */
COST(bluestein_doubling,    115) /* or Bluestein's */
COST(twiddle,              58.8) /* between passes */
COST(half_length,           232) /* pre- or post-processing */
COST(real_line,            26.9) /* gathering or scattering a real-to-real line */
COST(cluster_doubling,     81.8) /* the exchange between blocks */
COST(remote_postprocess,    355) /* more, as R2C's last stage reaches across a cluster in no useful order */
COST(double_factor,        1.99) /* times all of these, in double */
COST(odd_real_factor,     0.892) /* times a complex transform's, where zeros and unwanted bins drop out */
COST(filtering_factor,     2.37) /* times a transform's, where it goes there and back */

/* Microseconds. */
COST(launch,               1.58) /* of a kernel, or of clearing its counters */
COST(block_start,         0.278)
COST(cluster_start,       0.218) /* more for each doubling of its cluster */
COST(fused_start,          0.16) /* more for its counters */

/* Blocks do not share instruction fetches, which are slow once a kernel outgrows their cache. */
COST(fetch,                95.3) /* threads' worth of arithmetic that each block then adds */
COST(cached_code,          30.4) /* nanoseconds of a multiprocessor's arithmetic in one thread of such a kernel */

/* A block loads, computes and stores in turn, so only other blocks let these overlap. */
COST(exposed_cache,       0.149) /* the share of its time in L2 for which a block waits */
COST(starved_load,        0.958) /* and for lines that it loads in part, if shared memory leaves L1 little room */
COST(overlap_power,       0.257) /* blocks are faster by this power of how many are resident */
COST(butterfly_crowding,  0.242) /* fewer are, times the square of a prime butterfly's share of the largest radix */
COST(lone_block,         0.0797) /* more of their time, if one fills a multiprocessor */
COST(lone_cluster,       0.0579) /* and more if it also waits for its peers */
COST(ring_wait,           0.179) /* and if they wait for a ring's slots */
COST(sharpness,            2.52) /* the norm that joins the times of memory, L2, pages and blocks: the greater, the
                                    more the longest one alone counts */

/* clang-format on */
