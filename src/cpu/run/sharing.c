#include "cpu/run/sharing.h"

#include "cpu/run/threads.h"

/* A period starts with calls that are timed the usual way, and then as many the other way. The first of those moves the
 * data, and may wake a worker. Longer periods spend less on trials, and follow a change later. */
enum { TIMED_CALLS = 4, PERIOD_CALLS = 128 };

sharing_turn sharing_begin(sharing_record *record)
{
    const unsigned call = atomic_fetch_add(&record->calls, 1) % PERIOD_CALLS;
    const bool is_trial = call / TIMED_CALLS == 1;

    return (sharing_turn){record->alone != is_trial, is_trial, call, call < 2 * TIMED_CALLS ? nanoseconds() : 0};
}

void sharing_end(sharing_record *record, sharing_turn turn, int64_t batch)
{
    if (turn.call >= 2 * TIMED_CALLS)
        return;

    const int64_t time = (nanoseconds() - turn.start) / batch;

    if (turn.call % TIMED_CALLS == 0 || time < record->least[turn.is_trial])
        record->least[turn.is_trial] = time;
    if (turn.call == 2 * TIMED_CALLS - 1 && record->least[true] < record->least[false])
        record->alone = turn.alone;
}
