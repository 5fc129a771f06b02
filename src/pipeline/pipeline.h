/* A pipeline: a ring of the transfer queue's slots between a producer and a consumer. */
#ifndef BRIM_PIPELINE_PIPELINE_H
#define BRIM_PIPELINE_PIPELINE_H

#include "pipeline/failure.h"
#include "pipeline/transfer_queue.h"

#include <pthread.h>

/* What becomes of a block that has been sent to the device. */
typedef struct sent_block {
    brim_block results;
    bool is_to_lend; /* not where a fold finished no row, or where the results are for the caller's array */
    char *copy_to;   /* NULL, or where in that array they have yet to be copied */
    int64_t call;    /* of brim_pipeline_process() */
} sent_block;

/* Blocks are numbered as they are submitted, and block i uses slot i mod the ring's depth. */
struct brim_pipeline {
    transfer_queue queue;
    /* The samples of each output before any fold. A transform's outputs are its frames, and a frame of a filter has
     * many, each of which is one sample. */
    framing outputs;
    int64_t capacity;            /* samples in a block */
    brim_pipeline *next_watched; /* see forks.h */

    /* The producer's, and once `finished` is set the consumer's. */
    device_fold fold;         /* as the next block finds it */
    int64_t position;         /* samples submitted */
    int64_t next_output;      /* outputs sent */
    int64_t calls;            /* of brim_pipeline_process() */
    const char *leftover;     /* the submitted samples from that output's first on */
    char *lent;               /* the producer's block, or NULL */
    bool leftover_is_in_slot; /* in that of the next block */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    int callers;      /* threads inside a call, whether or not they hold the lock */
    sent_block *sent; /* for each slot */
    int64_t submitted;
    int64_t retired;
    bool rows_lent;
    bool finished;
    failure failure;
};

#endif
