/* What the planner believes about a GPU. `brimstone-tune-gpu` measures these, and prints them.
 *
 * They come from an H100. They need only rank the choices, so they serve other GPUs too. */

/* clang-format off */

/* Rates. */
COST(memory_share,        0.976) /* of device memory's peak rate */
COST(cache_rate,          56800) /* bytes a microsecond through L2, which all bytes cross, for each multiprocessor */

/* Bytes that a run of contiguous ones costs besides its own, in device memory. */
COST(short_run,            18.4) /* if it is much less than a line */
COST(ragged_load,          15.1) /* if it ends inside a sector */
COST(ragged_store,         12.5)
COST(mirrored_run,         55.6) /* if it goes backwards, through the upper half of a real transform's bins */
COST(page_miss,            36.9) /* if its block spans more pages than the translation cache holds */
COST(cached_pages,         61.4) /* which is this many */

/* The same in L2. */
COST(short_cached_run,     38.2)
COST(ragged_cached_load,   8.43)
COST(ragged_cached_store,  54.9)
COST(cached_page_miss,     5.27)
COST(dealt_run,            83.3) /* if the blocks of a cluster each store a part of it */

/* What stays in L2. */
COST(cached_share,        0.495) /* of L2: an array of this size is found there half of the time */
COST(spill,                3.19) /* more traffic for fused passes, times the fourth power of their units' share of L2 */
COST(fused_cache,        0.0397) /* more traffic through L2, as their tiles start out of order */
COST(write_back,          0.357) /* more in memory, where nothing overwrites the array that they meet in */

/* Picoseconds of a multiprocessor's arithmetic, for each point in float. */
COST(stage,                37.1) /* an exchange through shared memory */
COST(doubling,             14.2) /* of the length */
COST(odd_doubling,           15) /* more, as far as odd primes make it up */
COST(prime_term,           4.55) /* more, times each prime from 7 on */
COST(rader_doubling,       65.1) /* of a prime that takes Rader's method */
COST(bluestein_doubling,    138) /* or Bluestein's */
COST(twiddle,              50.3) /* between passes */
COST(half_length,           224) /* pre- or post-processing */
COST(real_line,            26.9) /* gathering or scattering a real-to-real line */
COST(cluster_doubling,     65.1) /* the exchange between blocks */
COST(remote_postprocess,    344) /* more, as R2C's last stage reaches across a cluster in no useful order */
COST(double_factor,        1.81) /* times all of these, in double */
COST(odd_real_factor,      0.75) /* times a complex transform's, where zeros and unwanted bins drop out */
COST(filtering_factor,     2.21) /* times a transform's, where it goes there and back */

/* Microseconds. */
COST(launch,               2.57) /* of a kernel, or of clearing its counters */
COST(block_start,        0.0692)
COST(cluster_start,       0.125) /* more for each doubling of its cluster */
COST(fused_start,         0.179) /* more for its counters */

/* A block loads, computes and stores in turn, so only other blocks let these overlap. */
COST(exposed_cache,       0.545) /* the share of its time in L2 for which a block waits */
COST(overlap_power,         0.2) /* blocks are faster by this power of how many are resident */
COST(butterfly_crowding,   1.18) /* fewer are, times the square of a prime butterfly's share of the largest radix */
COST(lone_block,          0.062) /* more of their time, if one fills a multiprocessor */
COST(lone_cluster,         0.25) /* and more if it also waits for its peers */
COST(ring_wait,           0.134) /* and if they wait for a ring's slots */
COST(sharpness,            2.66) /* the norm that joins the times of memory, L2 and blocks: the greater, the more the
                                    longest one alone counts */

/* clang-format on */
