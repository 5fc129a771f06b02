/* Every constant that trades one cost for another in a GPU schedule. Only their ratios matter, so the values, which
 * come from an H100, serve other GPUs too. */
#ifndef BRIM_GPU_PLAN_TUNING_H
#define BRIM_GPU_PLAN_TUNING_H

/* ---- Estimating a pass, in microseconds ---- */

#define LAUNCH_TIME 2.0            /* what one more kernel costs */
#define CLUSTER_TIME 1.3           /* the barriers of a cluster, where nothing hides them */
#define SHARE_OF_BANDWIDTH 22700.0 /* bytes a microsecond for each multiprocessor when all are busy */
#define LONE_BLOCK_RATE 35000.0    /* bytes a microsecond for a block that runs alone */

/* ---- Slowdowns against a plain copy ---- */

#define ONE_BLOCK_SLOWDOWN 1.08           /* a tile so large that no other block computes while it loads */
#define TWO_BLOCK_SLOWDOWN 1.04           /* and one that leaves room for a single other */
#define FUSED_R2R_TILE_SLOWDOWN 0.6       /* times a tile's share of shared memory: these pairs wait for arithmetic */
#define STRETCHED_SLOWDOWN 1.15           /* real-to-real butterflies so long that few threads fit */
#define NARROW_SAVING 0.15                /* for each side of 16-bit numbers: half the bytes, the same arithmetic */
#define NARROW_CLUSTER_SLOWDOWN 0.025     /* instead, for each doubling of a cluster, whose exchange stays float */
#define CLUSTER_SLOWDOWN 0.04             /* added for each doubling of a cluster */
#define LONE_CLUSTER_SLOWDOWN 1.25        /* a block that waits for its peers with a multiprocessor to itself */
#define POSTPROCESS_CLUSTER_SLOWDOWN 0.45 /* R2C's last stage reaches across the cluster in no useful order */
#define PREPROCESS_CLUSTER_SLOWDOWN 0.08  /* for each doubling: C2R in a cluster reads each bin twice */
#define CLUSTER_RUN_MERGING 4             /* a cluster's blocks store together, so their runs join in L2 */
#define TWIDDLE_SLOWDOWN 1.03             /* splitting an axis is never free */
#define RADER_SLOWDOWN 1.1                /* two transforms for one */
#define BLUESTEIN_SLOWDOWN 2.5            /* two of twice the length */
#define SHORT_RUN_BYTES 30.0              /* what each run of less than a line costs besides its own bytes */
#define RAGGED_RUN_BYTES 32.0             /* and each that ends inside a sector */
#define RAGGED_LOAD_SHARE 0.4             /* of that for a load, which needs no merging */
#define CACHED_RUN_SHARE 0.3              /* of both, for data that stays in L2 */
#define EMPTY_LANE_SAVING 0.6             /* an empty lane computes, but moves nothing */
#define FUSED_SHARE 0.67                  /* of the two passes' time, when the second finds its input in L2 */
#define FUSED_UNIT_COST 2.9               /* added to that, times the square of a unit's share of L2 */
#define FUSED_RING_COST 0.08              /* and where they meet in a ring */
#define FUSED_WRITE_BACK_COST 0.3         /* or in memory that must then be written back */

/* ---- Convolution plans ---- */

#define FILTERING_SLOWDOWN 0.35 /* added where a tile goes there and back, times the root of its size in these: */
#define FILTERING_TILE_POINTS 4096.0
#define FILTER_TRIPS 2.0       /* reading the filter, and a share of preparing it: for blocks against whole axes */
#define MIXED_RADIX_COST 0.05  /* for each doubling of the odd part of a length, against more padding */
#define SHORT_ODD_SLOWDOWN 1.3 /* a short line with an odd part above 3, whose butterflies load ragged runs */
#define MAX_PERIOD_PRIME 31    /* in a circular length that is transformed as it is, against padding to twice that */
#define SLICE_L2_MULTIPLE 5 /* the work array's bound: shorter slices spend more time starting and draining kernels */
#define MAX_TAPS_MULTIPLE 8 /* in each length of a block that exceeds that bound: shorter ones are mostly overlap */
#define SHARING_TILE_BYTES 32768    /* a tile grows to this with items that share a filter too large for L2 */
#define FILTERING_LAG_L2_SHARE 0.11 /* the least lag of three fused passes, since tiles that filter end late */
#define TERM_RUN_SAVING 12          /* of CONVOLUTION_REGISTERS, in a sum of convolutions, which loads no filter */
#define FILTER_WAIT_POINTS 100.0    /* added to MEMORY_WAIT_POINTS for a filter too large for L2 */

/* ---- The STFT and its inverse ---- */

#define FRAMES_TILE_BYTES 18000 /* in place of FULL_TILE_BYTES, where frames overlap and so wait less for memory */
#define RUN_REGISTERS 36        /* in place of SPARE_REGISTERS, since the loop over tiles keeps their indices */
#define RUN_TILE_DEPTHS 2.0     /* a tile grows to this times the frames of a sample, so that fewer sums are carried */
#define RUN_TILE_BYTES 36000    /* but not beyond this */
#define RUN_TAIL_SHARE 0.3      /* of one run's time, for which the GPU is idle as the last ones end */

/* ---- Tiles ---- */

#define FULL_TILE_BYTES 9216     /* larger tiles spend less on indices; smaller ones overlap better */
#define LEAST_PRIME_ITEMS 64     /* butterflies of its largest prime that a tile grows to hold */
#define NEARLY_FULL_FACTOR 1.4   /* a tile this close to full would overshoot by more if it doubled */
#define FEW_TILES 4              /* up to here a nearly empty last tile matters more than aligned ones */
#define FUSED_TILE_SLACK 1.125   /* how far a pair's smaller tile may outgrow the other */
#define LARGER_TILE_GAIN 1.01    /* what a larger tile or cluster must promise */
#define LEAST_TILE_POINTS 256    /* below this a block is not worth its start, even on an idle GPU */
#define LEAST_CLUSTER_POINTS 512 /* the same for a block of a cluster */
#define BLOCKS_TO_FILL 2         /* for each multiprocessor, before tiles grow */
#define LONGEST_RUN_BYTES 512    /* the most contiguous bytes that a strided tile asks for */
#define FUSED_UNIT_L2_SHARE 0.3  /* the most of L2 that one unit of a fused pair may take */
#define FUSED_TOTAL_L2_SHARE 1.0 /* less data than this gains as much from running backwards */
#define FUSED_LAG_WAVES 1.0      /* blocks between a producer and its consumer: fewer stall, more leave L2 */
#define RING_L2_SHARE 0.33       /* a longer ring stalls less; a shorter one stays in L2 */

/* ---- Stages, in instructions a point ---- */

#define MAX_FLOAT_RADIX 32     /* fewer exchanges against more registers */
#define MAX_DOUBLE_RADIX 16    /* the same number of registers */
#define MAX_FLOAT_PRIME 59     /* a direct butterfly is more accurate than a convolution, but costs its prime a point */
#define MAX_DOUBLE_PRIME 31    /* larger ones leave too few registers */
#define MAX_INNER_PRIME 31     /* in Rader's convolution, which pays for it twice */
#define MAX_STRETCHED_PRIME 13 /* in a real-to-real butterfly of twice the largest radix; larger ones spill */
#define MAX_IDLE_RADIX 16      /* on a GPU with little to do, more threads finish sooner */
#define STAGE_COST 14.0        /* an exchange through shared memory, with its twiddles */
#define SHORT_TRANSFORM_POINTS 512 /* up to here a full-width tile waits for memory, so a stage is nearly free */
#define SHORT_COPY_COST 1.5        /* a stage that only moves values, there */
#define COPY_COST 6.0              /* and elsewhere */
#define RADIX_COST 0.004           /* times the radix squared: favours equal radices, which keep all threads busy */
#define SHORT_RUN_COST 256.0       /* over the bytes in a run: more requests for the same data */
#define RAGGED_RUN_COST 600.0      /* the same, for runs that end inside a sector */
#define POSTPROCESS_RUN_BYTES 128  /* rows of bins are never aligned, so it shares indices only from this run up */
#define NYQUIST_KERNEL_COST 4.0    /* a last radix that leaves two Nyquist bins for another kernel to add */
#define PADDING_COST 4.0           /* a tile 25% larger is as bad as a two-way bank conflict in every access */

/* ---- Threads. Times are those of one warp taking one point through a stage ---- */

#define STAGE_SETUP_POINTS 1.5   /* a stage's index arithmetic and barrier: against many threads with little each */
#define FETCH_WARPS 3.0          /* fetching the code, which only one block's warps share: against long threads */
#define HIDING_WARPS 6.0         /* with this many warps resident, arithmetic runs at half speed */
#define MEMORY_WAIT_POINTS 400.0 /* for more resident blocks */
#define SPARE_REGISTERS 28       /* beside a butterfly's own: fewer spills against more resident blocks */
#define CONVOLUTION_REGISTERS 44 /* the same in a convolution, which looks up more */
#define PILED_VALUES 20   /* outputs of a prime butterfly that wait in registers while its inputs are still needed */
#define HOISTED_BYTES 256 /* that a thread loads before it computes, if its butterflies are smaller */
#define UNROLLED_BYTES 64 /* that it takes through a later stage in one iteration: less index arithmetic, more code */

#endif
