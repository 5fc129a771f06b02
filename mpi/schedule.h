/* The stages of a transform: in each, every rank transforms the axes that its box holds whole, and a reshape then takes
 * the data to the boxes of the next. It is plain data, and every rank works out the same. */
#ifndef BRIM_MPI_SCHEDULE_H
#define BRIM_MPI_SCHEDULE_H

#include "problem.h"

typedef struct stage {
    dimensions done; /* by earlier stages */
    dimensions axes; /* the first and the last stage may have none */
    box *boxes;      /* for each rank; see stage_box() */
    int slices;      /* the reshape that follows goes in so many rounds, */
    int cut;         /* each of which takes a part of this dimension of every box */
} stage;

enum { MOST_STAGES = BRIM_MAX_RANK + 2 };

typedef struct schedule {
    problem problem;
    int ranks;
    int count;
    stage stages[MOST_STAGES];
} schedule;

/* `s` starts as zeros but for its problem and ranks. Destroy it after a failure too. */
brim_status schedule_create(schedule *s, const box *in, const box *out, bool shares_memory);
void schedule_destroy(schedule *s);

static inline dimensions stage_done(const stage *st, side s)
{
    return s == AFTER ? st->done | st->axes : st->done;
}

box stage_box(const problem *p, const stage *st, int rank, side s);

/* What rank `from` hands to rank `to` in one round of the reshape after stage `index`. */
box schedule_piece(const schedule *s, int index, int slice, int from, int to);

/* Adds the messages that `rank` sends, and their bytes. */
void schedule_count(const schedule *s, int rank, brim_mpi_counts *counts);

#endif
