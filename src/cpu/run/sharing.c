#include "cpu/run/sharing.h"

#include "cpu/run/threads.h"

/* A way must stay this much slower than the other was, for a trial to be held early. */
#define SLOWDOWN 1.1

enum {
    /* Calls of a trial that are timed. The first two move the data, and are forgotten. */
    TRIAL_TIMES = KEPT_TIMES + 2,
    /* Workers that have not helped by then count as a loss. */
    MOST_TRIAL_CALLS = 16,
    /* Calls between two trials: fewer follow a change sooner, and lose more. */
    LEAST_REST = 8,
    MOST_REST = 2048,
    /* Within those, the rest takes this many times as long as the trial has lost. */
    REST_OVER_LOSS = 150,
};

static int64_t median(const int64_t times[KEPT_TIMES])
{
    return max64(min64(times[0], times[1]), min64(max64(times[0], times[1]), times[2]));
}

sharing_turn sharing_begin(sharing_record *record)
{
    if (atomic_exchange_explicit(&record->taken, true, memory_order_acquire))
        return (sharing_turn){.alone = record->alone};
    return (sharing_turn){record->alone != record->in_trial, record->in_trial, .start = nanoseconds()};
}

static void end_trial(sharing_record *record)
{
    const int64_t usual = max64(1, median(record->times[record->alone]));
    const int64_t other =
        record->timed < TRIAL_TIMES ? usual + usual / 2 : max64(1, median(record->times[!record->alone]));
    const int64_t loss = TRIAL_TIMES * abs64(other - usual) + usual; /* with the moving of the data */

    record->alone ^= other < usual;
    record->beaten_time = max64(other, usual);
    /* A change of way is checked soon, in case it rests on a passing delay. */
    record->rest = other < usual ? LEAST_REST : min64(REST_OVER_LOSS * loss / usual, MOST_REST);
}

/* A call that no worker helped with says nothing about threads. */
void sharing_note(sharing_record *record, sharing_turn turn, int64_t time)
{
    record->calls += turn.is_trial;
    if (turn.alone || turn.helped)
        record->times[turn.alone][record->timed++ % KEPT_TIMES] = time;

    const bool is_slow = record->beaten_time > 0 && (double)time > SLOWDOWN * (double)record->beaten_time;

    record->slow_calls = is_slow && !turn.is_trial ? record->slow_calls + 1 : 0;

    const bool is_due = record->slow_calls >= LEAST_REST || record->timed >= record->rest;

    if (turn.is_trial ? record->timed < TRIAL_TIMES && record->calls < MOST_TRIAL_CALLS
                      : record->timed < LEAST_REST || !is_due)
        return;
    if (turn.is_trial)
        end_trial(record);
    record->in_trial = !turn.is_trial;
    record->calls = record->timed = 0;
}

void sharing_end(sharing_record *record, sharing_turn turn, int64_t batch)
{
    if (turn.start == 0)
        return;
    sharing_note(record, turn, (nanoseconds() - turn.start) / batch);
    atomic_store_explicit(&record->taken, false, memory_order_release);
}
