#include "results.h"

#include "accuracy.h"

#include <err.h>
#include <math.h>
#include <stdio.h>

/* A peer promises less than we do. Beyond this many times our limit it computed something else, and its time is void.
 */
enum { PEER_ERROR_ALLOWANCE = 100, NARROW_PEER_ERROR_ALLOWANCE = 10 };

void results_print_heading(const results *all, const track *t, const brim_device_info *device)
{
    printf("# Brimstone %s on %s, %s", brim_version(), device->model, device->architecture);
    if (device->type == BRIM_DEVICE_CPU)
        printf(", %d thread%s", t->threads, t->threads == 1 ? "" : "s");
    if (t->offset)
        printf(", arrays %d bytes past a cache line", t->offset);
    for (int i = 0; i < t->peer_count; i++) {
        printf("%s %s", i ? "," : "; peers:", t->peers[i]->name);
        if (t->peers[i]->version)
            printf(" (%s)", t->peers[i]->version());
    }
    printf("\n# case\tours_us\tpeer_us\tcopy_us\tour_error\tpeer_error\tplan_ms%s\n",
           all->with_speed ? "\tspeed\tpeer" : "");
}

void results_judge(results *all, const race *r)
{
    const int allowance = is_narrow(r->job.c) ? NARROW_PEER_ERROR_ALLOWANCE : PEER_ERROR_ALLOWANCE;
    for (int i = 0; i < r->count; i++) {
        const entry *e = &r->entries[i];
        const double limit = accuracy_limit(r->job.c) * (i == ENTRY_OURS ? 1 : allowance);
        if (i != ENTRY_COPY && !(e->error <= limit)) {
            warnx("%s: wrong result from %s: error %.2e, limit %.0e", r->job.c->name, e->who->name, e->error, limit);
            all->wrong++;
        }
    }
}

static entry fastest_peer(const race *r)
{
    static const contender nobody = {.name = "none"};
    entry fastest = {.who = &nobody, .error = NAN, .seconds = NAN};
    for (int i = ENTRY_FIRST_PEER; i < r->count; i++)
        if (i == ENTRY_FIRST_PEER || r->entries[i].seconds < fastest.seconds)
            fastest = r->entries[i];
    return fastest;
}

static void summarise(speed_summary *summary, double speed, const char *name)
{
    if (summary->count == 0 || speed < summary->least) {
        summary->least = speed;
        summary->least_case = name;
    }
    summary->log_sum += log(speed);
    summary->count++;
}

void results_print_row(results *all, const race *r, result_group group)
{
    const entry *ours = &r->entries[ENTRY_OURS];
    const entry peer = fastest_peer(r);
    const double speed = peer.seconds / ours->seconds;
    printf("%s%s\t%.4f\t%.4f\t%.4f\t%.2e\t%.2e\t%.3f", r->job.c->name, group == GROUP_GRAPHS ? " (graph)" : "",
           1e6 * ours->seconds, 1e6 * peer.seconds, 1e6 * r->entries[ENTRY_COPY].seconds, ours->error, peer.error,
           1e3 * r->plan_seconds);
    if (all->with_speed)
        printf("\t%.3f\t%s", speed, peer.who->name);
    putchar('\n');
    if (!isnan(speed))
        summarise(&all->groups[group], speed, r->job.c->name);
}

void results_print_means(const results *all)
{
    static const char *const labels[GROUP_COUNT] = {"", ", scaling", ", graphs"};
    for (int group = 0; group < GROUP_COUNT; group++) {
        const speed_summary *s = &all->groups[group];
        if (s->count > 0)
            printf("geometric mean%s\t%.3f\ttimes the peer's speed over %d cases; least %.3f (%s)\n", labels[group],
                   exp(s->log_sum / s->count), s->count, s->least, s->least_case);
    }
}
