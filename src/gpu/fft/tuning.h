/* Every constant that trades one cost for another in a GPU schedule. Only their ratios matter, so the values, which
 * come from an H100, serve other GPUs too. */
#ifndef BRIM_GPU_FFT_TUNING_H
#define BRIM_GPU_FFT_TUNING_H

/* ---- Estimating a pass, in microseconds ---- */

#define LAUNCH_TIME 2.0          /* what one more kernel costs */
#define CLUSTER_TIME 0.7         /* the barriers of a cluster, where nothing hides them */
#define SHARE_OF_BANDWIDTH 22700 /* bytes a microsecond for each multiprocessor when all are busy */
#define LONE_BLOCK_RATE 35000    /* bytes a microsecond for a block that runs alone */

/* Slowdowns against a plain copy. */
#define ONE_BLOCK_SLOWDOWN 1.18 /* a tile so large that no other block computes while it loads */
#define TWO_BLOCK_SLOWDOWN 1.04
#define CLUSTER_SLOWDOWN 1.25
#define WIDE_CLUSTER_SLOWDOWN 1.1 /* on top, beyond the portable size: some multiprocessors stay empty */
#define RADER_SLOWDOWN 1.3
#define BLUESTEIN_SLOWDOWN 2.5
#define SHORT_RUN_BYTES 20.0 /* runs of this many contiguous bytes take twice as long as whole lines */
#define FUSED_SHARE 0.75     /* of the two passes' time, when the second finds its input in L2 */

/* ---- Tiles ---- */

#define FULL_TILE_BYTES 16384      /* larger tiles spend less on indices; smaller ones overlap better */
#define LEAST_TILE_POINTS 256      /* below this a block is not worth its start, even on an idle GPU */
#define LEAST_CLUSTER_POINTS 512   /* the same for a block of a cluster */
#define BLOCKS_TO_FILL 2           /* for each multiprocessor, before tiles grow */
#define LONGEST_RUN_BYTES 128      /* contiguous bytes that a strided tile asks for */
#define FUSED_UNIT_L2_SHARE 0.18   /* the most of L2 that one unit of a fused pair may take; three are live at once */
#define FUSED_TOTAL_L2_SHARE 0.5   /* less data than this stays in L2 without fusing */
#define FUSED_LAG_WAVES 1.0        /* blocks between a producer and its consumer: less stalls, more leaves L2 */
#define PREFETCH_RESIDENT_BLOCKS 1 /* up to this many blocks on a multiprocessor, each prefetches a later tile */

/* ---- Stages, in instructions a point ---- */

#define MAX_FLOAT_RADIX 32 /* fewer exchanges against more registers */
#define MAX_DOUBLE_RADIX 16
#define MAX_IDLE_RADIX 16     /* on a GPU with little to do, more threads finish sooner */
#define STAGE_COST 14.0       /* an exchange through shared memory, with its twiddles */
#define RADIX_COST 0.004      /* times the radix squared: favours equal radices, which keep all threads busy */
#define SHORT_RUN_COST 256.0  /* over the bytes in a run: more requests for the same data */
#define RAGGED_RUN_COST 600.0 /* the same, for runs that end inside a sector */

/* ---- Threads ---- */

/* Times here are those of one warp taking one point through a stage. */
#define STAGE_SETUP_POINTS 1.5   /* a stage's index arithmetic and barrier: against many threads with little each */
#define HIDING_WARPS 6.0         /* with this many warps resident, arithmetic runs at half speed */
#define MEMORY_WAIT_POINTS 400.0 /* for more resident blocks */
#define SPARE_REGISTERS 28       /* beside a butterfly's own: fewer spills against more resident blocks */
#define HOISTED_BYTES 256        /* that a thread loads before it computes, if its butterflies are smaller */
#define PADDING_COST 4.0         /* a tile 25% larger is as bad as a two-way bank conflict in every access */

/* ---- Caches and launches ---- */

#define MULTI_IN_CACHE 2   /* ir_cache of a pass's input that no later pass needs */
#define MULTI_OUT_CACHE 2  /* and of the last pass's output */
#define FUSED_IN_CACHE 2   /* of a fused pair's input */
#define FUSED_READ_CACHE 3 /* of what its second pass reads */
#define FUSED_OUT_CACHE 2  /* of its output */
#define REVERSE 1          /* whether every other kernel runs backwards */
#define PDL 1              /* whether a kernel may start while the one before it ends */

#endif
