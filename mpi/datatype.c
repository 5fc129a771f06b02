#include "datatype.h"

#include "status.h"

enum { MOST_COUNT = 1 << 30 };

static void release(MPI_Datatype type)
{
    if (type != MPI_BYTE && type != MPI_DATATYPE_NULL)
        MPI_Type_free(&type);
}

/* `count` of `inner`, `step` bytes apart. */
static int repeat(MPI_Datatype *type, MPI_Datatype inner, int64_t count, int64_t step)
{
    if (count <= MOST_COUNT && inner == MPI_BYTE)
        return MPI_Type_contiguous((int)count, inner, type);
    if (count <= MOST_COUNT)
        return MPI_Type_create_hvector((int)count, 1, step, inner, type);

    const int64_t rest = count % MOST_COUNT;
    MPI_Datatype block = MPI_DATATYPE_NULL, parts[2] = {MPI_DATATYPE_NULL, MPI_DATATYPE_NULL};
    int code = repeat(&block, inner, MOST_COUNT, step);

    code = code ? code : repeat(&parts[0], block, count / MOST_COUNT, MOST_COUNT * step);
    code = code ? code : repeat(&parts[1], inner, rest, step);
    code = code ? code : MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, (count - rest) * step}, parts, type);
    release(block);
    release(parts[0]);
    release(parts[1]);
    return code;
}

brim_status datatype_of_box(MPI_Datatype *type, const view *v, const box *b)
{
    int64_t run = 1;
    int d = DIMENSIONS - 1;

    while (d >= 0 && (b->count[d] == 1 || v->stride[d] == run))
        run *= b->count[d--];
    *type = MPI_DATATYPE_NULL;
    TRY(from_mpi(repeat(type, MPI_BYTE, run * v->element_bytes, 1)));
    for (; d >= 0; d--) {
        MPI_Datatype inner = *type;

        if (b->count[d] > 1) {
            TRY(from_mpi(repeat(type, inner, b->count[d], v->stride[d] * v->element_bytes)));
            release(inner);
        }
    }
    return from_mpi(MPI_Type_commit(type));
}
