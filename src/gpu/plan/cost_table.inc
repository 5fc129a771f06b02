/* What the planner believes about a GPU. `brimstone-tune-gpu` measures these, and prints them.
 *
 * They come from an H100. They need only rank the choices, so they serve other GPUs too. */

/* clang-format off */

/* Rates. */
COST(memory_share,        0.999) /* of device memory's peak rate */
COST(cache_rate,          61600) /* bytes a microsecond through L2, which all bytes cross, for each multiprocessor */

/* Bytes that a run of contiguous ones costs besides its own, in device memory. */
COST(short_load,             27) /* if it is much less than a line */
COST(short_store,          8.64)
COST(ragged_load,          5.54) /* if it ends inside a sector */
COST(ragged_store,         21.8)
COST(mirrored_run,         24.6) /* if it goes backwards, through the upper half of a real transform's bins */
COST(cut_run,              29.6) /* if its neighbours are in other units of fused passes */
COST(ragged_cut,           26.1) /* and it shares a sector with them */
COST(page_miss,            19.2) /* if its block spans more pages than the translation cache holds */
COST(cached_pages,         30.3) /* which is this many */
COST(scattered_store,      49.3) /* more for a ragged store there */

/* The same in L2. */
COST(cached_load_line,     7.06) /* for a line that it fills only in part */
COST(cached_store_line,      69)
COST(ragged_cached_load,   1.68)
COST(ragged_cached_store,   145)
COST(cached_page_miss,      3.9)
COST(dealt_run,            49.5) /* if the blocks of a cluster each store a part of it */

/* What stays in L2. */
COST(cached_share,        0.743) /* of L2: arrays of this size in all are found there half of the time */
COST(handed_share,        0.411) /* the same for an array that the kernel before has just written */
COST(spill,                3.88) /* more traffic for fused passes, times the fourth power of their units' share of L2 */
COST(fused_cache,       0.00678) /* more traffic through L2, as their tiles start out of order */
COST(write_back,          0.548) /* more in memory, where nothing overwrites the array that they meet in */

/* Picoseconds of a multiprocessor's arithmetic, for each point in float. */
COST(stage,                38.4) /* an exchange through shared memory */
COST(doubling,             18.2) /* of the length */
COST(odd_doubling,           15) /* more, as far as odd primes make it up */
COST(prime_term,            3.5) /* more, times each prime from 7 on */
COST(rader_doubling,       88.3) /* of a prime that takes Rader's method */
COST(bluestein_doubling,    138) /* or Bluestein's */
COST(twiddle,              75.2) /* between passes */
COST(half_length,           209) /* pre- or post-processing */
COST(real_line,            26.9) /* gathering or scattering a real-to-real line */
COST(cluster_doubling,     70.2) /* the exchange between blocks */
COST(remote_postprocess,    455) /* more, as R2C's last stage reaches across a cluster in no useful order */
COST(double_factor,           2) /* times all of these, in double */
COST(odd_real_factor,     0.657) /* times a complex transform's, where zeros and unwanted bins drop out */
COST(filtering_factor,     2.78) /* times a transform's, where it goes there and back */

/* Microseconds. */
COST(launch,                1.7) /* of a kernel, or of clearing its counters */
COST(block_start,         0.169)
COST(cluster_start,       0.179) /* more for each doubling of its cluster */
COST(fused_start,         0.277) /* more for its counters */

/* A block loads, computes and stores in turn, so only other blocks let these overlap. */
COST(exposed_cache,       0.239) /* the share of its time in L2 for which a block waits */
COST(starved_load,         1.28) /* and for lines that it loads in part, if shared memory leaves L1 little room */
COST(overlap_power,       0.185) /* blocks are faster by this power of how many are resident */
COST(butterfly_crowding,    0.7) /* fewer are, times the square of a prime butterfly's share of the largest radix */
COST(lone_block,          0.104) /* more of their time, if one fills a multiprocessor */
COST(lone_cluster,        0.112) /* and more if it also waits for its peers */
COST(ring_wait,           0.201) /* and if they wait for a ring's slots */
COST(sharpness,            2.47) /* the norm that joins the times of memory, L2 and blocks: the greater, the more the
                                    longest one alone counts */

/* clang-format on */
