/* The tab-separated output: a row for each case, then the geometric mean of each group. */
#ifndef BENCH_RESULTS_H
#define BENCH_RESULTS_H

#include "race.h"

typedef enum result_group { GROUP_TRANSFORMS, GROUP_SCALING, GROUP_GRAPHS, GROUP_COUNT } result_group;

typedef struct speed_summary {
    int count;
    double log_sum;
    double least;
    const char *least_case;
} speed_summary;

typedef struct results {
    bool with_speed; /* two more columns: the peer's time over ours, and which peer that was */
    speed_summary groups[GROUP_COUNT];
    int wrong;
} results;

void results_print_heading(const results *all, const track *t, const brim_device_info *device);

/* Names and counts each entry whose result is wrong. */
void results_judge(results *all, const race *r);

void results_print_row(results *all, const race *r, result_group group);
void results_print_means(const results *all);

#endif
