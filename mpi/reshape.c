#include "reshape.h"

#include "datatype.h"
#include "status.h"

#include <stdlib.h>

/* Packed pieces start on a cache line. */
enum { PIECE_ALIGNMENT = 64 };

typedef enum way { SENDING, RECEIVING } way;

typedef struct message {
    int peer;
    array_name array;
    int64_t offset;
    MPI_Datatype type;
    local_work *copy; /* NULL unless it is packed */
} message;

typedef struct round {
    message *messages[2]; /* for each way */
    int count[2];
    local_work kept; /* the piece that stays on this rank */
} round;

static brim_status plan_copy(local_work *copy, const reshape_request *q, local_plans *plans, box piece, view from,
                             view to)
{
    *copy = (local_work){.box = piece, .from = from, .to = to, .slices = 1};
    return local_plan(plans, copy, q->schedule->stages[q->stage + 1].done);
}

static brim_status plan_message(message *m, const reshape_request *q, local_plans *plans, way w, box piece,
                                int64_t *packed_bytes)
{
    view v = w == SENDING ? q->from : q->to;

    if (q->packing == PACK_ALL || (q->packing == PACK_SCATTERED && !view_is_contiguous(&v, &piece))) {
        v = view_placed(view_packed(PACKED, v.element_bytes, &piece), &piece, *packed_bytes);
        *packed_bytes += (box_volume(&piece) * v.element_bytes + PIECE_ALIGNMENT - 1) & -(int64_t)PIECE_ALIGNMENT;
        if (!(m->copy = malloc(sizeof *m->copy)))
            return OUT_OF_MEMORY();
        TRY(plan_copy(m->copy, q, plans, piece, w == SENDING ? q->from : v, w == SENDING ? v : q->to));
    }
    m->array = v.array;
    m->offset = view_offset(&v, &piece);
    return datatype_of_box(&m->type, &v, &piece);
}

/* Each rank starts with its neighbour, so that they do not all send to the same one at first. */
static brim_status plan_way(reshape *r, const reshape_request *q, local_plans *plans, int slice, way w,
                            int64_t *packed_bytes)
{
    const int ranks = q->schedule->ranks;
    round *this = &r->round[slice];

    if (!(this->messages[w] = calloc((size_t)ranks, sizeof(message))))
        return OUT_OF_MEMORY();
    for (int distance = 1; distance < ranks; distance++) {
        const int peer = (q->rank + (w == SENDING ? distance : ranks - distance)) % ranks;
        const box piece = w == SENDING ? schedule_piece(q->schedule, q->stage, slice, q->rank, peer)
                                       : schedule_piece(q->schedule, q->stage, slice, peer, q->rank);

        if (box_volume(&piece) > 0) {
            message *m = &this->messages[w][this->count[w]++];

            *m = (message){.peer = peer, .type = MPI_DATATYPE_NULL};
            TRY(plan_message(m, q, plans, w, piece, packed_bytes));
        }
    }
    return BRIM_OK;
}

brim_status reshape_create(reshape *r, const reshape_request *request, local_plans *plans)
{
    const schedule *s = request->schedule;
    const int rounds = s->stages[request->stage].slices;

    r->round = calloc((size_t)rounds, sizeof *r->round);
    r->requests = calloc(2 * (size_t)s->ranks, sizeof(MPI_Request));
    if (!r->round || !r->requests)
        return OUT_OF_MEMORY();
    r->rounds = rounds;
    for (int slice = 0; slice < rounds; slice++) {
        const box kept = schedule_piece(s, request->stage, slice, request->rank, request->rank);
        int64_t packed_bytes = 0;

        TRY(plan_way(r, request, plans, slice, SENDING, &packed_bytes));
        TRY(plan_way(r, request, plans, slice, RECEIVING, &packed_bytes));
        r->packed_bytes = larger(r->packed_bytes, packed_bytes);
        TRY(plan_copy(&r->round[slice].kept, request, plans, kept, request->from, request->to));
    }
    return BRIM_OK;
}

void reshape_destroy(reshape *r)
{
    int is_finalized = 1;

    MPI_Finalized(&is_finalized);
    for (round *this = r->round; this && this < r->round + r->rounds; this ++) {
        for (way w = SENDING; w <= RECEIVING; w++) {
            for (int i = 0; i < this->count[w]; i++) {
                if (!is_finalized && this->messages[w][i].type != MPI_DATATYPE_NULL)
                    MPI_Type_free(&this->messages[w][i].type);
                free(this->messages[w][i].copy);
            }
            free(this->messages[w]);
        }
    }
    free(r->round);
    free(r->requests);
}

static brim_status copy_packed(const round *this, way w, const call *c)
{
    for (int i = 0; i < this->count[w]; i++)
        if (this->messages[w][i].copy)
            TRY(local_run(this->messages[w][i].copy, 0, c));
    return BRIM_OK;
}

static int requests_in(const round *this)
{
    return this->count[SENDING] + this->count[RECEIVING];
}

/* Messages between two ranks keep their order, so they need no tags. */
static brim_status post(const round *this, const call *c, MPI_Comm comm, MPI_Request *requests)
{
    for (int i = 0; i < this->count[RECEIVING]; i++) {
        const message *m = &this->messages[RECEIVING][i];

        TRY(from_mpi(MPI_Irecv(c->arrays[m->array] + m->offset, 1, m->type, m->peer, 0, comm, requests++)));
    }
    for (int i = 0; i < this->count[SENDING]; i++) {
        const message *m = &this->messages[SENDING][i];

        TRY(from_mpi(MPI_Isend(c->arrays[m->array] + m->offset, 1, m->type, m->peer, 0, comm, requests++)));
    }
    return BRIM_OK;
}

brim_status reshape_run(const reshape *r, const local_work *before, const call *c, MPI_Comm comm, brim_status status)
{
    UNLESS_FAILED(status, local_run(before, 0, c));
    for (int slice = 0; slice < r->rounds; slice++) {
        const round *this = &r->round[slice];
        int is_done;

        UNLESS_FAILED(status, copy_packed(this, SENDING, c));
        UNLESS_FAILED(status, local_finish(c));
        TRY(post(this, c, comm, r->requests));
        UNLESS_FAILED(status, local_run(&this->kept, 0, c));
        /* Many networks start a transfer only within a call that comes after both ends have posted it. */
        TRY(from_mpi(MPI_Testall(requests_in(this), r->requests, &is_done, MPI_STATUSES_IGNORE)));
        if (slice + 1 < r->rounds)
            UNLESS_FAILED(status, local_run(before, slice + 1, c));
        TRY(from_mpi(MPI_Waitall(requests_in(this), r->requests, MPI_STATUSES_IGNORE)));
        UNLESS_FAILED(status, copy_packed(this, RECEIVING, c));
    }
    return status;
}
