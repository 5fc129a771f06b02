#include "brimstone.h"
#include "core/factor.h"
#include "core/integers.h"

/* A larger prime would pad less, but cost more for each point. */
enum { LARGEST_FAST_PRIME = 7 };

int64_t brim_next_fast_length(int64_t n, brim_kind kind)
{
    if (n < 1 || n > BRIM_MAX_LENGTH)
        return 0;

    /* An even real transform is a complex one of half the length. The limit is itself fast, so this cannot pass it. */
    const int64_t multiple = kind == BRIM_C2C || n == 1 ? 1 : 2;

    return multiple * next_smooth(divide_up(n, multiple), LARGEST_FAST_PRIME);
}
