#include "gpu/fft/pieces.h"

#include "core/factor.h"
#include "core/integers.h"
#include "core/workspace.h"

/* A longer real piece saves more workspace, but may fit no tile. */
enum { MAX_LENGTHENED_PIECE = 2048 };

/* Deals the primes out, largest first, to whichever piece is shortest so far. */
static bool balance(int64_t n, int count, int even_piece, int64_t *lengths)
{
    const bool keep_even = even_piece != NO_INDEX && n % 2 == 0;
    const prime_factors factors = factorize(keep_even ? n / 2 : n);

    for (int i = 0; i < count; i++)
        lengths[i] = keep_even && i == even_piece ? 2 : 1;
    for (int f = factors.count - 1; f >= 0; f--) {
        int shortest = count - 1;

        for (int i = count - 2; i >= 0; i--)
            if (lengths[i] < lengths[shortest])
                shortest = i;
        lengths[shortest] *= factors.prime[f];
    }
    for (int i = 0; i < count; i++)
        if (lengths[i] == 1 && count > 1)
            return false;
    return true;
}

/* A real piece keeps up to one bin more than half, so a short one swells the work array. It takes primes from the
 * other pieces, and failing that trades places with the longest. */
static void lengthen_real_piece(const problem *p, int count, int real_piece, int64_t *lengths)
{
    const int64_t wanted = divide_up(2 * (int64_t)problem_item_bytes(p), GPU_SURPLUS_BYTES);
    int64_t *real = &lengths[real_piece];

    for (int i = 0; i < count; i++) {
        const prime_factors spare = factorize(i == real_piece ? 1 : lengths[i]);

        for (int f = 0; f < spare.count - 1 && *real < wanted && *real * spare.prime[f] <= MAX_LENGTHENED_PIECE; f++) {
            *real *= spare.prime[f];
            lengths[i] /= spare.prime[f];
        }
    }
    for (int i = 0; i < count && *real < wanted; i++) {
        const int64_t longer = max64(*real, lengths[i]);

        lengths[i] = min64(*real, lengths[i]);
        *real = longer;
    }
}

static bool split_axis(const problem *p, int axis, axis_split split, piece_plan *plan)
{
    const bool real_axis = problem_kind(p) != BRIM_C2C && axis == p->rank - 1;
    const int real_piece = !real_axis || split.chirped ? NO_INDEX : problem_kind(p) == BRIM_R2C ? 0 : split.pieces - 1;
    const int64_t n = split.chirped ? next_smooth(2 * p->axes[axis].n - 2, 5) : p->axes[axis].n;
    int64_t lengths[MAX_AXIS_PIECES];
    int64_t done = 1;

    if (plan->count + split.pieces > MAX_PIECES || !balance(n, split.pieces, real_piece, lengths))
        return false;
    if (real_piece != NO_INDEX)
        lengthen_real_piece(p, split.pieces, real_piece, lengths);
    for (int i = 0; i < split.pieces; i++) {
        const int64_t rest = n / done / lengths[i];

        plan->pieces[plan->count++] =
            (piece){.axis = axis,
                    .n = lengths[i],
                    .weight = {rest, split.chirped ? rest : done},
                    .real = i == real_piece,
                    .edges_apart = i == real_piece && plan->low_memory && split.pieces > 1 && lengths[i] > 2,
                    .chirped = split.chirped};
        done *= lengths[i];
    }
    if (real_piece != NO_INDEX && split.pieces > 1)
        plan->mirror_piece = lengths[real_piece];
    if (real_axis && split.chirped && problem_kind(p) == BRIM_C2R)
        plan->mirror_piece = p->axes[axis].n;
    return true;
}

static void add_moves(piece_plan *plan, int axis, bool with_real_piece)
{
    for (int i = 0; i < plan->count; i++)
        if (plan->pieces[i].axis == axis && (with_real_piece || !plan->pieces[i].real))
            plan->moves[plan->move_count++] = (move){i, false};
    for (int i = plan->count - 1; i >= 0; i--)
        if (plan->pieces[i].axis == axis && plan->pieces[i].chirped)
            plan->moves[plan->move_count++] = (move){i, true};
}

/* Neighbours in memory are neighbours here, so that they can share a tile. The real piece comes first for R2C and last
 * for C2R, which halves the data in between. */
static void order_moves(const problem *p, piece_plan *plan)
{
    if (problem_kind(p) != BRIM_C2R) {
        for (int axis = p->rank - 1; axis >= 0; axis--)
            add_moves(plan, axis, true);
        return;
    }
    add_moves(plan, p->rank - 1, false);
    for (int axis = 0; axis < p->rank - 1; axis++)
        add_moves(plan, axis, true);
    if (plan->pieces[plan->count - 1].real)
        plan->moves[plan->move_count++] = (move){plan->count - 1, false};
}

typedef struct work_dim {
    int64_t count;
    int64_t order;
    bool paddable;
    int64_t *stride;
} work_dim;

/* Packs the dimensions in the output's order, so that the last pass reads as it writes. */
static void lay_out_work(const problem *p, piece_plan *plan)
{
    work_dim dims[MAX_DIMS];
    int count = 0;
    double elements = 1;

    for (int i = 0; i < plan->count; i++) {
        piece *part = &plan->pieces[i];
        /* A chirped axis must stay in one stretch, as other passes see it whole. */
        const int64_t weight = part->chirped ? 1 : part->weight[SIDE_OUT];

        dims[count++] = (work_dim){kept_count(part), weight * abs64(p->out.stride[part->axis]),
                                   !part->chirped && !plan->low_memory, &part->middle_stride};
    }
    for (int i = 0; i < p->batch_rank; i++)
        dims[count++] = (work_dim){p->batch[i], abs64(p->out.batch_stride[i]), true, &plan->middle_batch_stride[i]};
    for (int i = 0; i < count; i++)
        elements *= (double)dims[i].count;

    const int64_t bytes = 2 * (int64_t)precision_bytes(p->precision);
    int64_t scalars = 2;

    for (int placed = 0; placed < count; placed++) {
        work_dim *next = NULL;

        for (int i = count - 1; i >= 0; i--)
            if (dims[i].stride && (!next || dims[i].order < next->order))
                next = &dims[i];

        const int64_t padded = round_up(next->count, GPU_LINE_BYTES / bytes);
        const double growth = (double)(padded - next->count) / (double)next->count;
        const bool pad =
            scalars == 2 && next->paddable && growth < 0.25 && growth * elements * (double)bytes <= GPU_PADDING_BYTES;

        *next->stride = scalars;
        next->stride = NULL;
        if (__builtin_mul_overflow(scalars, pad ? padded : next->count, &scalars) || scalars > 64 * BRIM_MAX_ELEMENTS)
            scalars = 64 * BRIM_MAX_ELEMENTS; /* no device has this, so borrowing it fails cleanly */
    }
    plan->work_scalars = scalars;
}

static gpu_buffer middle_buffer(const problem *p, const piece_plan *plan)
{
    const bool moves_elements = plan->count > p->rank;

    for (int i = 0; i < plan->count; i++)
        if (plan->pieces[i].chirped)
            return BUFFER_WORK;
    if (plan->mirror_piece || p->store.centered || p->aliasing == ALIASING_ANY ||
        (problem_in_place(p) && moves_elements))
        return BUFFER_WORK;
    if (p->out.form != ELEMENT_REAL)
        return BUFFER_OUT;
    return problem_in_place(p) ? BUFFER_IN : BUFFER_WORK;
}

static void lay_out_middle(const problem *p, piece_plan *plan)
{
    plan->middle = middle_buffer(p, plan);
    if (plan->middle == BUFFER_WORK) {
        lay_out_work(p, plan);
        return;
    }

    const problem_array *array = plan->middle == BUFFER_IN ? &p->in : &p->out;

    for (int i = 0; i < plan->count; i++)
        plan->pieces[i].middle_stride = plan->pieces[i].weight[SIDE_OUT] * array->stride[plan->pieces[i].axis];
    for (int i = 0; i < p->batch_rank; i++)
        plan->middle_batch_stride[i] = array->batch_stride[i];
}

bool split_axes(const problem *p, bool low_memory, const axis_split *splits, piece_plan *plan)
{
    *plan = (piece_plan){.low_memory = low_memory};
    for (int axis = 0; axis < p->rank; axis++)
        if (!split_axis(p, axis, splits[axis], plan))
            return false;
    order_moves(p, plan);
    lay_out_middle(p, plan);
    return true;
}
