/* A pipeline: a ring of the transfer queue's slots between a producer and a consumer. */
#ifndef BRIM_PIPELINE_PIPELINE_H
#define BRIM_PIPELINE_PIPELINE_H

#include "pipeline/failure.h"
#include "pipeline/transfer_queue.h"

#include <pthread.h>

/* Blocks are numbered as they are submitted, and block i uses slot i mod the ring's depth. */
struct brim_pipeline {
    transfer_queue queue;
    brim_filtering filtering;    /* all 0 unless the queue has a filter */
    int64_t capacity;            /* samples in a block */
    brim_pipeline *next_watched; /* see forks.h */

    /* The producer's, and once `finished` is set the consumer's. */
    device_fold fold;         /* as the next block finds it */
    int64_t position;         /* samples submitted */
    int64_t next_frame;       /* frames sent */
    const char *leftover;     /* the submitted samples from that frame's start on */
    char *lent;               /* the producer's block, or NULL */
    bool leftover_is_in_slot; /* in that of the next block */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    int callers;         /* threads inside a call, whether or not they hold the lock */
    brim_block *results; /* for each slot; a count of 0 where a fold finished no row */
    int64_t submitted;
    int64_t retired;
    bool rows_lent;
    bool finished;
    failure failure;
};

#endif
