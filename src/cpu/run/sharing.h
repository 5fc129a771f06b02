/* Whether a plan should use its threads, if they pass data between their caches or have little work. That can double
 * the speed between cores that share a cache, and halve it between others, and a virtual machine's processors move
 * within seconds. So every so often a few calls try the other way. Results are the same either way. */
#ifndef BRIM_CPU_RUN_SHARING_H
#define BRIM_CPU_RUN_SHARING_H

#include "cpu/plan/nest.h"

typedef struct sharing_turn {
    bool alone;
    bool is_trial;
    bool helped;   /* the call sets this once a worker has done some of it */
    int64_t start; /* 0 if another caller has the record */
} sharing_turn;

sharing_turn sharing_begin(sharing_record *record);
void sharing_end(sharing_record *record, sharing_turn turn, int64_t batch);

/* Notes a call's time for each item, and decides how the next ones go. */
void sharing_note(sharing_record *record, sharing_turn turn, int64_t time);

#endif
