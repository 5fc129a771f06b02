/* Whether a plan should use its threads, if they pass data between their caches or have little work. That gains half
 * between cores that share a cache, and can lose as much between chiplets, and a virtual machine's processors move from
 * one to the other within seconds. So every so often a few calls try the other way. Results are the same either way. */
#ifndef BRIM_CPU_RUN_SHARING_H
#define BRIM_CPU_RUN_SHARING_H

#include "cpu/plan/nest.h"

typedef struct sharing_turn {
    bool alone;
    bool is_trial;
    unsigned call;
    int64_t start;
} sharing_turn;

sharing_turn sharing_begin(sharing_record *record);
void sharing_end(sharing_record *record, sharing_turn turn, int64_t batch);

#endif
