/* Costs only rank schedules, so any must give right results. Random ones reach, at small sizes, the schedules that
 * other processors and rare lengths get.
 * Usage: test_costs TARGET FIRST_SEED COUNT */
#include "core/integers.h"
#include "cpu/plan/costs.h"
#include "target.h"
#include "trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POINTS = 20000, SHRINKING_BYTES = 96 << 10 };

static const costs *some_column(generator *g, bool wide)
{
    const cost_profile *profile = &cost_profiles[random_between(g, 0, COST_PROFILES - 1)];

    return wide ? profile->wide : profile->narrow;
}

/* A tile's own limits stay, since they bound its scratch. */
static int64_t shrunken(const char *name, int64_t limit, int bits)
{
    return limit >= SHRINKING_BYTES && !strstr(name, "tile_bytes") ? limit >> bits : limit;
}

static costs draw_costs(generator *g, bool wide, int bits)
{
    costs k;

#define CYCLES(name, ...) k.name = some_column(g, wide)->name * (one_in(g, 3) ? exp(2.5 * random_real(g)) : 1);
#define LIMIT(name, ...) k.name = shrunken(#name, some_column(g, wide)->name, bits);
#include "cpu/plan/cost_table.inc"
    return k;
}

/* A line of several factors, of which one may be a large prime. */
static void draw_long_line(generator *g, char *line)
{
    static const int primes[] = {2, 2, 2, 3, 3, 5, 5, 7, 11, 13, 17, 19, 23};
    static const int large_primes[] = {1, 1, 1, 29, 53, 101, 199, 401};
    static const char *const kinds[] = {"c2c", "c2c", "r2c", "c2r"};
    const int64_t least = random_between(g, 300, MOST_POINTS / 4);
    int64_t n = large_primes[random_between(g, 0, COUNT_OF(large_primes) - 1)];

    while (n < least)
        n *= primes[random_between(g, 0, COUNT_OF(primes) - 1)];

    const char *kind = kinds[random_between(g, 0, COUNT_OF(kinds) - 1)];
    const int64_t batch = n < MOST_POINTS / 4 ? random_between(g, 1, 3) : 1;
    const bool is_double = one_in(g, 2);
    const bool in_place = one_in(g, 2);

    (void)snprintf(line, SCENARIO_TEXT_BYTES, "%s %" PRId64 " b%" PRId64 " tight%s%s%s", kind, n, batch,
                   is_double ? " f64" : "", in_place ? " inplace" : "", one_in(g, 4) ? " leanest" : "");
}

static bool passes(brim_device *device, uint64_t seed)
{
    generator g = generator_from(seed);
    const int bits = (int)random_between(&g, 0, 8);
    const costs narrow = draw_costs(&g, false, bits);
    const costs wide = draw_costs(&g, true, bits);
    const cost_profile drawn = {"drawn", &narrow, &wide};
    char line[SCENARIO_TEXT_BYTES];
    trial t;

    if (one_in(&g, 2))
        draw_long_line(&g, line);
    else
        scenario_random(line, seed, MOST_POINTS, one_in(&g, 2));
    trial_begin(&t, device, line);
    current_profile = &drawn;
    trial_plan(&t);
    trial_complete(&t);

    const verdict v = trial_end(&t);

    current_profile = cost_profiles;
    if (v.failed)
        printf("FAILED: seed %" PRIu64 ", '%s': %s\n", seed, line, v.reason);
    return !v.failed;
}

int main(int argc, char **argv)
{
    const target *isa = argc == 4 ? target_named(argv[1]) : NULL;
    brim_device *device = NULL;
    const int status = isa ? target_open(isa, &device) : EXIT_FAILURE;
    int failures = 0;

    if (status != EXIT_SUCCESS)
        return status;
    for (uint64_t seed = strtoull(argv[2], NULL, 10), left = strtoull(argv[3], NULL, 10); left > 0; left--)
        failures += !passes(device, seed++);
    brim_device_close(device);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
