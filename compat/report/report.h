/* What a stand-in for another library did, for `brimstone run --report`.
 *
 * If $BRIMSTONE_REPORT names a file, each library that links this appends its lines to it as the process exits, in one
 * write, so that the lines of several processes never mix. The fields are separated by tabs:
 *
 *     served   LIBRARY  PROBLEM  CALLS
 *     refused  LIBRARY  REASON   COUNT
 *
 * A forked child reports only what it did itself. Any thread may call these. Each text is taken up to its first tab or
 * line break, so brim_plan_describe() makes a PROBLEM. */
#ifndef BRIMSTONE_REPORT_H
#define BRIMSTONE_REPORT_H

#include <stdatomic.h>

typedef atomic_ullong report_counter;

/* Notes a plan. Returns the counter of its calls, which equal problems share and which is never freed, or NULL if no
 * report is wanted. */
report_counter *report_served(const char *library, const char *problem);

void report_refused(const char *library, const char *reason);

static inline void report_call(report_counter *counter)
{
    if (counter)
        atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

#endif
