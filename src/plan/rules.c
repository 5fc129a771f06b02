/* These are tried in order, and the first that meets the cap is taken:
 * 1. The whole batch at once. An in-place layout that moves its lines goes by way of a packed copy, and low
 *    modes of several axes go an axis at a time.
 * 2. Slices of the batch, as wide as fit. Items that trade places cannot be sliced apart, so the copy holds them all,
 *    and only the device's work on it is sliced.
 * 3. One item at a time, and the first without the copy.
 * 4. The same with the device's low-memory plans. */
#include "plan/rules.h"

#include "core/footprint.h"
#include "core/integers.h"
#include "core/status.h"
#include "plan/leaf.h"
#include "plan/pruned.h"
#include "plan/staged.h"

typedef struct candidate {
    slicing outer; /* around everything, the packed copy too */
    slicing inner; /* what a leaf takes: the same slices, or thinner ones */
    bool first_is_direct;
    bool low_memory;
} candidate;

typedef struct search {
    brim_device *device;
    const problem *problem;
    size_t cap;
    int separable_rank; /* leading batch dimensions along which no slice's output lands on another's input */
    plan_node **tree;   /* of the latest candidate */
} search;

size_t tree_workspace_bytes(const plan_node *tree)
{
    const size_t bytes = node_workspace_bytes(tree);

    return bytes ? bytes + WORKSPACE_ALIGNMENT : 0;
}

static bool fits(const search *s)
{
    return tree_workspace_bytes(*s->tree) <= s->cap;
}

static brim_status try_candidate(const search *s, candidate c)
{
    plan_node **slot = s->tree;
    problem slice = slice_of(s->problem, c.outer);

    node_destroy(*slot);
    *slot = NULL;
    slice.max_workspace = c.low_memory ? 0 : SIZE_MAX;
    TRY(loop_create(s->problem, c.outer, &slot));
    if (needs_pruning(&slice))
        return pruned_create(s->device, &slice, slot);
    if (slice.aliasing != ALIASING_ANY)
        return leaf_create(s->device, &slice, slot);
    c.inner.dimension -= c.outer.dimension;
    return staged_create(s->device, &slice, c.inner, c.first_is_direct, slot);
}

/* Gives leaves `width` items of batch dimension `along`, and slices the copy likewise if that is safe. */
static candidate sliced(const search *s, candidate c, int along, int64_t width)
{
    c.inner = (slicing){along, width};
    if (along < s->separable_rank)
        c.outer = c.inner;
    return c;
}

/* For a candidate that fits with one item along its dimension, but not with all. */
static brim_status widen(const search *s, candidate c)
{
    const int along = c.inner.dimension;
    const int64_t all = s->problem->batch[along];
    int64_t widest = 1;

    for (int64_t too_wide = all; too_wide - widest > 1;) {
        const int64_t middle = widest + (too_wide - widest) / 2;

        TRY(try_candidate(s, sliced(s, c, along, middle)));
        *(fits(s) ? &widest : &too_wide) = middle;
    }

    /* As many slices of even width need less, unless the device changes its method for them. */
    TRY(try_candidate(s, sliced(s, c, along, divide_up(all, divide_up(all, widest)))));
    return fits(s) ? BRIM_OK : try_candidate(s, sliced(s, c, along, widest));
}

/* Moves on from the latest candidate, `*best`, to `other` if that needs less. */
static brim_status prefer_smaller(const search *s, candidate other, candidate *best)
{
    const size_t bytes = tree_workspace_bytes(*s->tree);

    TRY(try_candidate(s, other));
    if (tree_workspace_bytes(*s->tree) >= bytes)
        return try_candidate(s, *best);
    *best = other;
    return BRIM_OK;
}

/* Leaves the first candidate that fits, or else the smallest. */
static brim_status find_tree(const search *s)
{
    const slicing whole = {0, s->problem->batch[0]};
    candidate c = {.outer = whole, .inner = whole};

    TRY(try_candidate(s, c));
    for (int along = 0; along < s->problem->batch_rank && !fits(s); along++) {
        c = sliced(s, c, along, 1);
        TRY(try_candidate(s, c));
        if (fits(s))
            return widen(s, c);
    }

    candidate other = c;

    other.first_is_direct = s->problem->aliasing == ALIASING_ANY && !problem_has_modes(s->problem);
    if (!fits(s) && other.first_is_direct)
        TRY(prefer_smaller(s, other, &c));
    other.low_memory = true;
    return fits(s) ? BRIM_OK : prefer_smaller(s, other, &c);
}

static int separable_rank(const problem *p)
{
    if (p->aliasing != ALIASING_ANY)
        return p->batch_rank;

    const footprint in = footprint_of(p, &p->in);
    const footprint out = footprint_of(p, &p->out);

    return (int)min64(footprints_separable_rank(&in, &out), p->batch_rank);
}

brim_status tree_build(brim_device *device, const problem *p, plan_node **tree)
{
    const bool capped = p->max_workspace != SIZE_MAX;
    const size_t promise = problem_item_bytes(p) * (size_t)problem_items(p) + WORKSPACE_SPARE_BYTES;
    const search s = {device, p, capped ? p->max_workspace : promise, separable_rank(p), tree};

    TRY(find_tree(&s));
    if (capped && !fits(&s))
        return FAIL(BRIM_ERROR_LIMIT, "fft.max_workspace is %zu, but the smallest slice of the batch needs %zu bytes",
                    s.cap, tree_workspace_bytes(*tree));

    const size_t taken = node_workspace_bytes(*tree) + WORKSPACE_ALIGNMENT;

    leaves_grant(*tree, s.cap > taken ? s.cap - taken : 0);
    return BRIM_OK;
}
