/* One transform of an array that is spread over the ranks of an MPI communicator. Link with -lbrimstone_mpi
 * -lbrimstone.
 *
 * Collective calls. Every rank of the communicator makes them, in the same order. They also fail together: if one rank
 *                   does, all return its status, and brim_mpi_last_error() names that rank on each.
 * Threads.          Only the calling thread uses MPI. A plan runs one call at a time. Different plans may run at once
 *                   under MPI_THREAD_MULTIPLE; at the lower levels, those of one communicator share their workspace.
 * Descriptors and everything else are as in <brimstone.h>.
 */
#ifndef BRIMSTONE_MPI_H
#define BRIMSTONE_MPI_H

#include <brimstone.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As brim_last_error(), for the calls of this header. */
BRIM_API const char *brim_mpi_last_error(void);

/* The indices that one rank holds of each batch item, slowest axis first, and where they lie in its memory. The complex
 * array of R2C and C2R has n/2 + 1 indices along the last transformed axis. A count of 0 means nothing at all. */
typedef struct brim_mpi_box {
    int64_t start[BRIM_MAX_RANK];
    int64_t count[BRIM_MAX_RANK];
    /* In elements, from the box's first. All 0: packed, and in place a whole real row is padded to 2 * (n/2 + 1). */
    int64_t stride[BRIM_MAX_RANK];
    int64_t batch_stride; /* default: just beyond an item */
} brim_mpi_box;

/* How data goes from rank to rank. */
typedef enum brim_mpi_exchange {
    /* What $BRIMSTONE_MPI_EXCHANGE says ("messages" or "pinned"). Otherwise CPU ranks that are all on one machine share
     * memory, and others send messages, through pinned memory if they are a GPU's and MPI does not say that it can. */
    BRIM_MPI_USUAL_EXCHANGE = 0,
    BRIM_MPI_MESSAGES = 1, /* MPI is given the device's own memory */
    BRIM_MPI_PINNED = 2    /* messages go through pinned host memory */
} brim_mpi_exchange;

/* This rank's part. The input boxes of all ranks cover the input exactly once, and so do the output boxes the output.
 */
typedef struct brim_mpi_layout {
    size_t size;
    brim_mpi_box in, out;
    unsigned skipped_axes; /* bit i leaves axis i untransformed. With all set, C2C and R2R only move the data */
    brim_mpi_exchange exchange;
} brim_mpi_layout;
#define BRIM_MPI_LAYOUT_INIT .size = sizeof(brim_mpi_layout)

typedef enum brim_mpi_split {
    BRIM_MPI_USUAL_SPLIT = 0, /* slabs while they leave no rank idle, then pencils */
    BRIM_MPI_SLABS = 1,       /* axis 0 is split in space, and axis 1 in the spectrum */
    BRIM_MPI_PENCILS = 2      /* axes 0 and 1 in space, 1 and 2 in the spectrum; slabs where there are only two */
} brim_mpi_split;

/* Suggests packed boxes for rank `rank` of `ranks`, between which `fft` needs the fewest reshapes: `space` for the
 * input of a forward transform and `spectrum` for its output, and the reverse for the inverse. Of R2C and C2R, `space`
 * is the real array. It calls no MPI function. */
BRIM_API brim_status brim_mpi_suggest(const brim_fft *fft, brim_mpi_split split, int rank, int ranks,
                                      brim_mpi_box *space, brim_mpi_box *spectrum);

typedef struct brim_mpi_plan brim_mpi_plan;

/* Collective. `fft` is the whole transform, the same on every rank, with no layout, steps or BRIM_SPLIT_ flag; its
 * max_workspace caps only what the rank's own transforms take. Each rank names its own device, and one on the CPU takes
 * no more threads than its share of the machine. The plan keeps neither `comm` nor `device`. On failure `*plan` is
 * NULL.
 */
BRIM_API brim_status brim_mpi_plan_fft(brim_mpi_plan **plan, MPI_Comm comm, brim_device *device, const brim_fft *fft,
                                       const brim_mpi_layout *layout);

/* Collective. `in` and `out` point at the first elements of this rank's boxes, on its device, and may be NULL for an
 * empty one. They are equal in place, where the array must hold either box; otherwise they do not overlap and `in` is
 * never written. A GPU works on `stream`, after what is queued there. It allocates nothing, and returns when `out` is
 * complete. */
BRIM_API brim_status brim_mpi_execute(brim_mpi_plan *plan, const void *in, void *out, brim_stream stream);

/* Waits for no other rank, but none may run the plan afterwards. NULL does nothing. */
BRIM_API void brim_mpi_plan_destroy(brim_mpi_plan *plan);

/* What one call costs this rank. Ranks that share memory send nothing. */
typedef struct brim_mpi_counts {
    size_t size;
    int64_t reshapes;        /* the same on every rank */
    int64_t messages;        /* sent to other ranks */
    int64_t bytes;           /* in those */
    int64_t workspace_bytes; /* on the device; of shared memory, an even share */
    int64_t pinned_bytes;
} brim_mpi_counts;
#define BRIM_MPI_COUNTS_INIT .size = sizeof(brim_mpi_counts)

BRIM_API brim_status brim_mpi_plan_counts(const brim_mpi_plan *plan, brim_mpi_counts *counts);

/* Lines for people to read: the problem, and this rank's stages. The plan owns the text; its wording may change. */
BRIM_API const char *brim_mpi_plan_describe(const brim_mpi_plan *plan);

#ifdef __cplusplus
}
#endif

#endif
