/* Transforming items in host memory that are too large to pin a copy of. Each goes to a GPU and back in pieces, through
 * a few pinned buffers, so that the host's copies overlap those over the bus. */
#ifndef BRIM_PIPELINE_LARGE_ITEMS_H
#define BRIM_PIPELINE_LARGE_ITEMS_H

#include "pipeline/host_arrays.h"

/* Two items are on the device at a time, so that one's upload can overlap the other's download. */
enum { ITEM_STREAMS = 2, ITEM_PIECES = 4, ITEM_PIECE_BYTES = 2 << 20 };

/* Starts as {0}. */
typedef struct item_carrier {
    brim_device *device;
    brim_plan *plan;
    framing framing; /* of an item */
    int64_t batch;   /* frames in an item */
    bool in_place;
    copier copier;
    void *pinned;
    brim_stream streams[ITEM_STREAMS];
    device_event crossed[ITEM_PIECES]; /* each buffer's latest piece */
} item_carrier;

/* The batch of `fft` crosses together, as one item. Release the carrier whatever the outcome. */
brim_status carrier_make(item_carrier *c, brim_device *device, const brim_fft *fft, const framing *f);

/* Waits for the device. */
void carrier_release(item_carrier *c);

/* Returns when the results are there. After a failure the device may still use the arrays, until the release. */
brim_status carrier_run(const item_carrier *c, const host_arrays *a, int64_t frames);

#endif
