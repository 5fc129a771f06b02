/* The bounds and weights of a GPU schedule's rules; the estimate of its time has cost_table.inc. Only their ratios
 * matter, so the values, which come from an H100, serve other GPUs too. */
#ifndef BRIM_GPU_PLAN_TUNING_H
#define BRIM_GPU_PLAN_TUNING_H

/* ---- Convolution plans ---- */

#define FILTER_TRIPS 2.0       /* reading the filter, and a share of preparing it: for blocks against whole axes */
#define MIXED_RADIX_COST 0.03  /* for each doubling of the odd part of a length, against more padding */
#define SHORT_ODD_SLOWDOWN 1.3 /* a short line with an odd part above 3, whose butterflies load ragged runs */
#define MAX_PERIOD_PRIME 31    /* in a circular length that is transformed as it is, against padding to twice that */
#define SLICE_L2_MULTIPLE 5 /* the work array's bound: shorter slices spend more time starting and draining kernels */
#define MAX_TAPS_MULTIPLE 8 /* in each length of a block that exceeds that bound: shorter ones are mostly overlap */
#define SHARING_TILE_BYTES 32768 /* a tile grows to this with items that share a filter too large for L2 */
#define TERM_RUN_SAVING 12       /* of CONVOLUTION_REGISTERS, in a sum of convolutions, which loads no filter */
#define FILTER_L2_SHARE 0.3      /* a larger filter does not stay in L2 from one item to the next */
#define FILTER_WAIT_POINTS 100.0 /* added to MEMORY_WAIT_POINTS for a filter too large for L2 */

/* ---- The STFT and its inverse ---- */

#define FRAMES_TILE_BYTES 18000 /* in place of FULL_TILE_BYTES, where frames overlap and so wait less for memory */
#define RUN_REGISTERS 36        /* in place of SPARE_REGISTERS, since the loop over tiles keeps their indices */
#define RUN_TILE_DEPTHS 2.0     /* a tile grows to this times the frames of a sample, so that fewer sums are carried */
#define RUN_TILE_BYTES 36000    /* but not beyond this */
#define RUN_TAIL_SHARE 0.3      /* of one run's time, for which the GPU is idle as the last ones end */

/* ---- Kernels ---- */

#define ENQUEUE_SHARE 0.8 /* of the host's time for a kernel, that counts: a call from a graph takes none of it */

/* ---- Tiles ---- */

#define FULL_TILE_BYTES 9216   /* larger tiles spend less on indices; smaller ones overlap better */
#define PRIME_TILE_BYTES 18432 /* the same with a convolution, whose many stages each work out indices */
#define LEAST_PRIME_ITEMS 64   /* butterflies of its largest prime that a tile grows to hold */
#define HUGE_ITEM_BYTES 512    /* a larger butterfly takes all of a thread's registers: a tile holds one warp of them */
#define NEARLY_FULL_FACTOR 1.4 /* a tile this close to full would overshoot by more if it doubled */
#define FEW_TILES 4            /* up to here a nearly empty last tile matters more than aligned ones */
#define FUSED_TILE_SLACK 1.125 /* how far a pair's smaller tile may outgrow the other */
#define STRETCHED_SLOWDOWN 1.15  /* real-to-real butterflies so long that few threads fit */
#define LARGER_TILE_GAIN 1.01    /* what a larger tile or cluster must promise */
#define LEAST_TILE_POINTS 256    /* below this a block is not worth its start, even on an idle GPU */
#define LEAST_CLUSTER_POINTS 512 /* the same for a block of a cluster */
#define BLOCKS_TO_FILL 2         /* for each multiprocessor, before tiles grow */
#define IDLE_WORK_BYTES 32000.0  /* for each too: with more, even few tiles have enough large butterflies to fill it */
#define CLUSTERED_SHARE 0.9      /* of the multiprocessors that large clusters can use, as each lies within one group */
#define LONGEST_RUN_BYTES 512    /* the most contiguous bytes that a strided tile asks for */
#define FUSED_UNIT_L2_SHARE 0.4  /* the most of L2 that one unit of a fused pair may take */
#define SMALL_UNIT_L2_SHARE 0.03 /* up to here a unit may double its columns */
#define UNIT_RUN_BYTES 1024      /* which it does until they are this wide */
#define FUSED_TOTAL_L2_SHARE 1.0 /* less data than this gains as much from running backwards */
#define LEAST_LAG_WAVES 0.8      /* blocks between a unit's last producer and its first consumer: fewer stall */
#define MOST_LAG_WAVES 1.3       /* more gain nothing */
#define LAG_L2_SHARE 0.26        /* between those two, what the lag may hold: more leaves L2 */
#define RING_L2_SHARE 0.35       /* a longer ring stalls less; a shorter one stays in L2 */
#define RING_LAG_SHARE 0.75      /* of a ring's waiting slots, those that wait for a consumer and not for a producer */
#define LARGE_WORK_L2_MULTIPLE 8 /* a work array larger than this times L2 takes memory that the caller may miss */
#define LARGE_WORK_GAIN 1.15     /* so it must promise this much */
#define LATE_TWIDDLE_GAIN 1.03   /* or this, where it takes the place of the output between the passes of a C2R */

/* ---- Stages, in instructions a point ---- */

#define MAX_FLOAT_RADIX 32   /* fewer exchanges against more registers */
#define MAX_DOUBLE_RADIX 16  /* the same number of registers */
#define WIDE_DOUBLE_RADIX 25 /* or this, where it saves a stage and nothing else needs the registers */
#define WIDE_RADIX_COST 0.6  /* for each point beyond MAX_DOUBLE_RADIX */
#define LONE_FLOAT_RADIX 49  /* for a line that has a multiprocessor, and so its registers, to itself */
#define MAX_FLOAT_PRIME 59   /* a direct butterfly is more accurate than a convolution, but costs its prime a point */
#define MAX_DOUBLE_PRIME 31  /* larger ones leave too few registers */
#define MAX_SHORT_DOUBLE_PRIME 47  /* a convolution has up to 1.8 times the error, which nothing hides in an item */
#define SHORT_ITEM_POINTS 384      /* of at most this many points */
#define SHORT_CONVOLVED_PRIME 127  /* up to here no twiddle is a product, whose error would show */
#define MAX_INNER_PRIME 31         /* in Rader's convolution, which pays for it twice */
#define MAX_INNER_RADIX 30         /* in a convolution, whose tables need registers too */
#define MAX_STRETCHED_PRIME 13     /* in a real-to-real butterfly of twice the largest radix; larger ones spill */
#define MAX_QUICK_PRIME 13         /* in a kernel that is compiled quickly; one with larger primes would lose 2 to 5% */
#define MAX_WAITING_PRIME 23       /* in one that waits for memory */
#define MAX_IDLE_RADIX 16          /* on a GPU with little to do, more threads finish sooner */
#define STAGE_COST 14.0            /* an exchange through shared memory, with its twiddles */
#define SHORT_TRANSFORM_POINTS 512 /* up to here a full-width tile waits for memory, so a stage is nearly free */
#define SHORT_COPY_COST 1.5        /* a stage that only moves values, there */
#define COPY_COST 6.0              /* and elsewhere */
#define RADIX_COST 0.004           /* times the radix squared: favours equal radices, which keep all threads busy */
#define SHORT_RUN_COST 256.0       /* over the bytes in a run: more requests for the same data */
#define RAGGED_RUN_COST 600.0      /* the same, for runs that end inside a sector */
#define RAGGED_LOAD_SHARE 0.5      /* of those two, for the bins of a Hermitian tile: L1 joins their loads */
#define POSTPROCESS_RUN_BYTES 128  /* rows of bins are never aligned, so it shares indices only from this run up */
#define NYQUIST_KERNEL_COST 4.0    /* a last radix that leaves two Nyquist bins for another kernel to add */
#define FIRST_TABLE_COST 2.0       /* a twiddle that the first stage of a lone line loads, which is seldom in L1 */
#define COPIED_REALS_BYTES 40000   /* up to here a tile stores ragged runs of reals through a copy */
#define RAGGED_REMOTE_COST 16.0    /* local accesses, over the bytes in a value, for each ragged run to a peer */
#define PADDING_COST 4.0           /* a tile 25% larger is as bad as a two-way bank conflict in every access */

/* ---- Threads. Times are those of one warp taking one point through a stage ---- */

#define STAGE_SETUP_POINTS 1.0   /* a stage's addresses and barrier: against many threads with little each */
#define LOOP_INDEX_POINTS 0.1    /* each index that changes from round to round: against threads that sit a stage out */
#define PAIRING_POINTS 4.0       /* finding a bin's partner and root, in pre- or post-processing */
#define UNFOLDING_POINTS 1.0     /* finding a bin in a Hermitian tile */
#define FETCH_WARPS 3.0          /* fetching the code, which only one block's warps share: against long threads */
#define HIDING_WARPS 6.0         /* with this many warps resident, arithmetic runs at half speed */
#define MEMORY_WAIT_POINTS 400.0 /* for more resident blocks */
#define CLUSTER_WAIT_POINTS 1000.0 /* added where a block waits for its peers too */
#define FUSED_WAIT_POINTS 400.0    /* or for its ticket and its producers */
#define UNCROWDED_SHARE 0.86       /* of shared memory: blocks that take more leave L1 too small */
#define ODD_REAL_WAIT 3.0          /* times that, where a point brings only a float, so that few bytes are in flight */
#define FLOAT_SPARE_REGISTERS 20   /* beside a butterfly's own: fewer spills against more resident blocks */
#define DOUBLE_SPARE_REGISTERS 36
#define FAR_REGISTERS 14                /* more for the addresses of values that lie megabytes apart */
#define QUICK_DOUBLE_SPARE_REGISTERS 30 /* the assembler's level 1 hoists less */
#define CONVOLUTION_REGISTERS 44        /* the same in a convolution, which looks up more */
#define PILED_VALUES 20   /* outputs of a prime butterfly that wait in registers while its inputs are still needed */
#define HOISTED_BYTES 256 /* that a thread loads before it computes, if its butterflies are smaller */
#define REMOTE_HOISTED_BYTES 128 /* the same in a cluster, which loses 4% with twice as many */
#define HOISTING_SPARE_SHARE 0.6 /* of the spare registers, that a stage needs beside such values and its butterfly */
#define PARTNER_INDEX_BYTES 24   /* of registers, for the places of bins that are mirrored along several axes */
#define LOOPED_ITEM_BYTES 96     /* from butterflies of this size on, a thread's rounds are a loop */

/* ---- Teams of warps, which share the results of a large prime's butterflies on an idle GPU ---- */

#define LEAST_TEAM_PRIME 23 /* a smaller butterfly is over as soon as its values are loaded */
#define MOST_TEAMS 4
#define TWIDDLED_TEAMS_COST 10.0 /* in instructions a point: teams with twiddles cannot share their code */
#define TEAM_WARPS 8             /* on a multiprocessor, beyond which they only wait for one another */

/* ---- Shares that a kernel which waits for memory adds to the time of its threads ---- */

#define LONE_BLOCK_COST 0.8       /* with one block on a multiprocessor, nothing overlaps */
#define BUSY_BYTES 50000.0        /* of resident small tiles, which keep memory busy */
#define LACKING_COST 4.0          /* times the share of those that is missing */
#define CROWDING_BYTES 55000.0    /* of resident small tiles, which double that time */
#define USUAL_MEMORY_RATE 25400.0 /* bytes a microsecond for each multiprocessor, up to which those two hold */
#define PACE_POWER 1.3            /* they grow by this power of a higher rate, as measured on an H200 */
#define SMALL_TILE_BYTES 20000    /* one of up to twice this counts half, if its stores are ragged */
#define STARVED_COST 0.2          /* where tiles take more than UNCROWDED_SHARE */

/* ---- An even real line with real butterflies, beside the half-length method ---- */

#define HERMITIAN_SLOWDOWN 1.05
#define FEW_REAL_ITEMS_SLOWDOWN 1.7 /* where a tile has few and long butterflies, by the next two */
#define FEW_REAL_ITEMS 128.0
#define LONG_REAL_ITEM_BYTES 320

/* ---- Stages as functions, which compile side by side ---- */

#define APART_VALUES 32    /* in the items of all stages: a shorter kernel compiles soon enough */
#define APART_L2_SHARE 0.4 /* a pass over less than this would feel the calls, which add up to half a microsecond */

#endif
