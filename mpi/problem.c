#include "problem.h"

#include "status.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REFUSE(...) FAIL(BRIM_ERROR_ARGUMENT, __VA_ARGS__)

/* Fields that the caller's version lacks stay 0, and those that ours lacks must be. */
static brim_status read_descriptor(void *ours, size_t bytes, size_t least, const void *theirs, const char *name)
{
    if (!theirs)
        return REFUSE("%s is NULL", name);

    const size_t size = *(const size_t *)theirs;

    if (size < least || size > 2 * bytes)
        return REFUSE("%s.size is %zu: begin the descriptor with its _INIT macro", name, size);
    for (size_t i = bytes; i < size; i++)
        if (((const char *)theirs)[i])
            return REFUSE("%s sets a field that version %s lacks", name, brim_version());
    memset(ours, 0, bytes);
    memcpy(ours, theirs, size < bytes ? size : bytes);
    *(size_t *)ours = bytes;
    return BRIM_OK;
}

static brim_status check_choices(const brim_fft *fft)
{
    if ((unsigned)fft->kind > BRIM_R2R)
        return REFUSE("fft.kind is %d, which is no brim_kind", (int)fft->kind);
    if ((unsigned)fft->precision > BRIM_DOUBLE)
        return REFUSE("fft.precision is %d, which is no brim_precision", (int)fft->precision);
    if (fft->direction < BRIM_FORWARD || fft->direction > BRIM_INVERSE)
        return REFUSE("fft.direction is %d, which is no brim_direction", (int)fft->direction);
    if (fft->flags & ~(unsigned)(BRIM_IN_PLACE | BRIM_ORTHOGONAL))
        return REFUSE("fft.flags is %#x, but only BRIM_IN_PLACE and BRIM_ORTHOGONAL are distributed", fft->flags);
    if (fft->layout || fft->steps)
        return REFUSE("fft.%s is set, but a distributed plan takes none", fft->layout ? "layout" : "steps");
    if (fft->rank < 0 || fft->rank > BRIM_MAX_RANK)
        return FAIL(fft->rank < 0 ? BRIM_ERROR_ARGUMENT : BRIM_ERROR_LIMIT, "fft.rank is %d, but must be from 1 to %d",
                    fft->rank, BRIM_MAX_RANK);
    if (fft->batch < 0)
        return REFUSE("fft.batch is %" PRId64 ", which is negative", fft->batch);
    return isfinite(fft->scale) ? BRIM_OK : REFUSE("fft.scale is %g, which is not finite", fft->scale);
}

static brim_status check_lengths(const brim_fft *fft)
{
    int64_t elements = fft->batch;

    for (int i = 0; i < fft->rank; i++) {
        if (fft->n[i] < 1)
            return REFUSE("fft.n[%d] is %" PRId64 ", but must be at least 1", i, fft->n[i]);
        if (fft->n[i] > BRIM_MAX_ELEMENTS / elements)
            return FAIL(BRIM_ERROR_LIMIT, "fft.n[%d] is %" PRId64 ", which makes more than 2^48 elements", i,
                        fft->n[i]);
        elements *= fft->n[i];
    }
    return BRIM_OK;
}

brim_status problem_read(problem *p, const brim_fft *fft, unsigned skipped_axes)
{
    brim_fft *f = &p->fft;

    TRY(read_descriptor(f, sizeof *f, offsetof(brim_fft, r2r), fft, "fft"));
    TRY(check_choices(f));
    f->rank += f->rank == 0;
    f->batch += f->batch == 0;
    f->scale += f->scale == 0;
    if (f->direction == BRIM_USUAL_DIRECTION)
        f->direction = f->kind == BRIM_C2R ? BRIM_INVERSE : BRIM_FORWARD;
    TRY(check_lengths(f));

    const bool halves = f->kind == BRIM_R2C || f->kind == BRIM_C2R;

    p->transformed = p->halved = 0;
    for (int i = 0; i < f->rank; i++) {
        if (f->kind == BRIM_R2R && f->r2r[i] == BRIM_USUAL_R2R)
            f->r2r[i] = BRIM_DCT2;
        if (!(skipped_axes & only(i))) {
            p->transformed |= only(i + 1);
            p->halved = halves ? only(i + 1) : 0;
        }
    }
    if (!p->transformed && (halves || f->scale != 1))
        return REFUSE("layout.skipped_axes is %#x, which leaves no axis to %s", skipped_axes,
                      halves ? "halve" : "take fft.scale");
    return BRIM_OK;
}

static brim_status match(const char *field, int axis, double mine, double first)
{
    if (mine == first)
        return BRIM_OK;
    if (axis < 0)
        return REFUSE("%s is %.17g, but %.17g on rank 0", field, mine, first);
    return REFUSE("%s[%d] is %.17g, but %.17g on rank 0", field, axis, mine, first);
}

static unsigned skipped_axes_of(const problem *p)
{
    return ~(p->transformed >> 1) & (only(p->fft.rank) - 1);
}

brim_status problem_match(const problem *p, const problem *of_first_rank)
{
    const brim_fft *mine = &p->fft, *first = &of_first_rank->fft;

    TRY(match("fft.kind", -1, mine->kind, first->kind));
    TRY(match("fft.direction", -1, mine->direction, first->direction));
    TRY(match("fft.precision", -1, mine->precision, first->precision));
    TRY(match("fft.rank", -1, mine->rank, first->rank));
    TRY(match("fft.batch", -1, (double)mine->batch, (double)first->batch));
    TRY(match("fft.scale", -1, mine->scale, first->scale));
    /* Being in place is each rank's own affair. */
    TRY(match("fft.flags & BRIM_ORTHOGONAL", -1, mine->flags & BRIM_ORTHOGONAL, first->flags & BRIM_ORTHOGONAL));
    for (int i = 0; i < mine->rank; i++) {
        TRY(match("fft.n", i, (double)mine->n[i], (double)first->n[i]));
        TRY(match("fft.r2r", i, mine->r2r[i], first->r2r[i]));
    }
    return match("layout.skipped_axes", -1, skipped_axes_of(p), skipped_axes_of(of_first_rank));
}

bool problem_is_real(const problem *p, dimensions done)
{
    return p->fft.kind == BRIM_R2R || p->fft.kind == (done & p->halved ? BRIM_C2R : BRIM_R2C);
}

int64_t problem_element_bytes(const problem *p, dimensions done)
{
    const int64_t number_bytes = p->fft.precision == BRIM_DOUBLE ? sizeof(double) : sizeof(float);

    return problem_is_real(p, done) ? number_bytes : 2 * number_bytes;
}

box problem_domain(const problem *p, dimensions done)
{
    box whole = {.count = {p->fft.batch}};

    for (int d = 1; d < DIMENSIONS; d++) {
        whole.count[d] = d <= p->fft.rank ? p->fft.n[d - 1] : 1;
        if (p->halved == only(d) && !problem_is_real(p, done))
            whole.count[d] = whole.count[d] / 2 + 1;
    }
    return whole;
}

static brim_status read_box(box *b, const problem *p, const brim_mpi_box *given, side s)
{
    const box domain = problem_domain(p, done_at(p, s));

    *b = (box){0};
    for (int i = 0; i < p->fft.rank; i++)
        if (given->count[i] == 0)
            return BRIM_OK;
    *b = domain;
    for (int i = 0; i < p->fft.rank; i++) {
        const int64_t start = given->start[i], count = given->count[i], n = domain.count[i + 1];

        if (start < 0 || count < 0 || count > n - start)
            return REFUSE("the %s box has %" PRId64 " indices from %" PRId64 " along axis %d, which has %" PRId64,
                          side_name(s), count, start, i, n);
        b->start[i + 1] = start;
        b->count[i + 1] = count;
    }
    return BRIM_OK;
}

/* Each stride must step over all that the smaller ones reach. */
static bool may_overlap(const view *v, const box *b)
{
    for (int d = 0; d < DIMENSIONS; d++) {
        int64_t reach = 0;

        for (int other = 0; other < DIMENSIONS; other++)
            if (other != d && llabs(v->stride[other]) <= llabs(v->stride[d]))
                reach += llabs(v->stride[other]) * (b->count[other] - 1);
        if (b->count[d] > 1 && llabs(v->stride[d]) <= reach)
            return true;
    }
    return false;
}

static view packed_view(const problem *p, box b, side s)
{
    const dimensions done = done_at(p, s);

    for (int d = 1; d < DIMENSIONS; d++)
        if (p->halved == only(d) && (p->fft.flags & BRIM_IN_PLACE) && problem_is_real(p, done) &&
            b.count[d] == p->fft.n[d - 1])
            b.count[d] = 2 * (b.count[d] / 2 + 1);
    return view_packed(s == AFTER ? OUTPUT : INPUT, problem_element_bytes(p, done), &b);
}

static brim_status read_view(view *v, const problem *p, const box *b, const brim_mpi_box *given, side s)
{
    const box domain = problem_domain(p, done_at(p, s));
    bool has_strides = false;

    *v = packed_view(p, *b, s);
    if (box_volume(b) == 0)
        return BRIM_OK;
    for (int i = 0; i < p->fft.rank; i++)
        has_strides |= given->stride[i] != 0;
    if (has_strides)
        v->stride[0] = 1;
    for (int d = DIMENSIONS - 1; d >= 0; d--) {
        const bool is_given = d == 0 ? given->batch_stride != 0 : has_strides && d <= p->fft.rank;

        if (is_given)
            v->stride[d] = b->count[d] == 1 ? 0 : d == 0 ? given->batch_stride : given->stride[d - 1];
        if (is_given && fabs((double)v->stride[d]) * (double)domain.count[d] > 64. * (double)BRIM_MAX_ELEMENTS)
            return FAIL(BRIM_ERROR_LIMIT, "the %s box has a stride of %" PRId64 ", which reaches too far", side_name(s),
                        v->stride[d]);
        if (is_given && d > 0)
            v->stride[0] = larger(v->stride[0], llabs(v->stride[d]) * b->count[d]);
    }
    if (s == AFTER && may_overlap(v, b))
        return REFUSE("the strides of the output box may let its elements coincide");
    *v = view_placed(*v, b, 0);
    return BRIM_OK;
}

static brim_status read_exchange(brim_mpi_exchange *exchange, brim_mpi_exchange given)
{
    const char *name = getenv("BRIMSTONE_MPI_EXCHANGE");

    *exchange = given;
    if ((unsigned)given > BRIM_MPI_PINNED)
        return REFUSE("layout.exchange is %d, which is no brim_mpi_exchange", (int)given);
    if (given != BRIM_MPI_USUAL_EXCHANGE || !name || !*name)
        return BRIM_OK;
    *exchange = strcmp(name, "pinned") == 0 ? BRIM_MPI_PINNED : BRIM_MPI_MESSAGES;
    if (*exchange == BRIM_MPI_MESSAGES && strcmp(name, "messages") != 0)
        return REFUSE("BRIMSTONE_MPI_EXCHANGE is \"%.40s\", but must be \"messages\" or \"pinned\"", name);
    return BRIM_OK;
}

brim_status part_read(part *mine, problem *p, const brim_fft *fft, const brim_mpi_layout *layout)
{
    brim_mpi_layout given;

    TRY(read_descriptor(&given, sizeof given, offsetof(brim_mpi_layout, skipped_axes), layout, "layout"));
    TRY(problem_read(p, fft, given.skipped_axes));
    for (side s = BEFORE; s <= AFTER; s++) {
        const brim_mpi_box *b = s == AFTER ? &given.out : &given.in;

        TRY(read_box(&mine->boxes[s], p, b, s));
        TRY(read_view(&mine->views[s], p, &mine->boxes[s], b, s));
    }
    return read_exchange(&mine->exchange, given.exchange);
}
