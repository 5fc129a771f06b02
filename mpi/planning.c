/* Planning. Whatever can fail on one rank alone is agreed on before the next collective call, so that none waits. */
#include "cover.h"
#include "describe.h"
#include "stages.h"
#include "status.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static brim_status check_communicator(MPI_Comm comm)
{
    int has_begun = 0, has_ended = 0, is_inter = 0;

    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    if (!has_begun || has_ended)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s",
                    has_ended ? "MPI has been finalised"
                              : "MPI is not initialised, or the program uses another MPI than libbrimstone_mpi");
    if (comm == MPI_COMM_NULL)
        return FAIL(BRIM_ERROR_ARGUMENT, "comm is MPI_COMM_NULL");
    TRY(from_mpi(MPI_Comm_test_inter(comm, &is_inter)));
    return is_inter ? FAIL(BRIM_ERROR_ARGUMENT, "comm is an intercommunicator") : BRIM_OK;
}

/* Open MPI, MPICH and MVAPICH have the function, but Open MPI 4 answers for its build, even where the feature is
 * switched off, as in conda's. Cray's MPI goes by the environment. */
static bool mpi_takes_gpu_memory(void)
{
    const bool *is_switched_on = dlsym(RTLD_DEFAULT, "opal_cuda_support");
    const char *cray = getenv("MPICH_GPU_SUPPORT_ENABLED");
    int (*query)(void);

    *(void **)&query = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    if (is_switched_on && !*is_switched_on)
        return false;
    return query ? query() == 1 : cray && strcmp(cray, "1") == 0;
}

static packing packing_for(brim_mpi_exchange exchange, bool is_gpu)
{
    if (exchange == BRIM_MPI_PINNED || (is_gpu && exchange == BRIM_MPI_USUAL_EXCHANGE && !mpi_takes_gpu_memory()))
        return PACK_ALL;
    return is_gpu ? PACK_SCATTERED : PACK_NONE;
}

typedef struct request {
    MPI_Comm comm;
    int rank, ranks;
    brim_device_info device;
    box *boxes[2]; /* of all ranks, for each side */
} request;

static brim_status read_arguments(brim_mpi_plan *plan, request *q, brim_device *device, const brim_fft *fft,
                                  const brim_mpi_layout *layout)
{
    for (side s = BEFORE; s <= AFTER; s++)
        q->boxes[s] = calloc((size_t)q->ranks, sizeof(box));
    if (!plan || !q->boxes[BEFORE] || !q->boxes[AFTER])
        return OUT_OF_MEMORY();
    plan->schedule.ranks = q->ranks;
    TRY(from_library(brim_device_describe(device, &q->device)));
    return part_read(&plan->part, &plan->schedule.problem, fft, layout);
}

static brim_status compare_ranks(const brim_mpi_plan *plan, const request *q)
{
    const problem *p = &plan->schedule.problem;
    problem first = *p;

    TRY(from_mpi(MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, q->comm)));
    TRY_TOGETHER(q->comm, problem_match(p, &first));
    for (side s = BEFORE; s <= AFTER; s++) {
        TRY(from_mpi(
            MPI_Allgather(&plan->part.boxes[s], sizeof(box), MPI_BYTE, q->boxes[s], sizeof(box), MPI_BYTE, q->comm)));
        TRY_TOGETHER(q->comm, check_overlap(q->boxes[s], q->rank, s));
        TRY_TOGETHER(q->comm, check_gaps(p, q->boxes[s], q->rank, q->ranks, s));
    }
    return BRIM_OK;
}

static brim_status plan_own_part(brim_mpi_plan *plan, const request *q)
{
    const group *g = plan->group;
    const bool is_gpu = q->device.type != BRIM_DEVICE_CPU;

    if (plan->shares_memory) {
        schedule_destroy(&plan->schedule);
        TRY(schedule_create(&plan->schedule, q->boxes[BEFORE], q->boxes[AFTER], true));
    }
    plan->packing = packing_for(plan->part.exchange, is_gpu);
    plan->plans = (local_plans){.problem = &plan->schedule.problem, .device = g->device, .is_gpu = is_gpu};
    TRY(from_library(brim_device_set_threads(g->device, (int)smaller(q->device.threads, g->fair_threads))));
    TRY(stages_plan(plan));
    return describe(plan);
}

static brim_status build(brim_mpi_plan *plan, const request *q)
{
    schedule *s = &plan->schedule;

    TRY(compare_ranks(plan, q));
    TRY_TOGETHER(q->comm, schedule_create(s, q->boxes[BEFORE], q->boxes[AFTER], false));
    TRY(group_join(&plan->group, q->comm, &q->device));
    TRY(group_share(plan->group, (size_t)shared_array_bytes(&s->problem),
                    s->count > 1 && plan->part.exchange == BRIM_MPI_USUAL_EXCHANGE, &plan->shares_memory));
    return agree(q->comm, plan_own_part(plan, q));
}

static brim_status create(brim_mpi_plan **plan, request *q, brim_device *device, const brim_fft *fft,
                          const brim_mpi_layout *layout)
{
    TRY(check_communicator(q->comm));
    MPI_Comm_rank(q->comm, &q->rank);
    MPI_Comm_size(q->comm, &q->ranks);
    TRY_TOGETHER(q->comm, plan ? read_arguments(*plan = calloc(1, sizeof **plan), q, device, fft, layout)
                               : FAIL(BRIM_ERROR_ARGUMENT, "plan is NULL"));
    return build(*plan, q);
}

brim_status brim_mpi_plan_fft(brim_mpi_plan **plan, MPI_Comm comm, brim_device *device, const brim_fft *fft,
                              const brim_mpi_layout *layout)
{
    request q = {.comm = comm, .device = {BRIM_DEVICE_INFO_INIT}};

    if (plan)
        *plan = NULL;

    const brim_status status = create(plan, &q, device, fft, layout);

    free(q.boxes[BEFORE]);
    free(q.boxes[AFTER]);
    if (plan && status != BRIM_OK) {
        brim_mpi_plan_destroy(*plan);
        *plan = NULL;
    }
    return status;
}

void brim_mpi_plan_destroy(brim_mpi_plan *plan)
{
    if (!plan)
        return;
    for (int i = 0; i < plan->schedule.count - 1; i++)
        reshape_destroy(&plan->reshapes[i]);
    local_plans_destroy(&plan->plans);
    schedule_destroy(&plan->schedule);
    group_leave(plan->group);
    free(plan->description);
    free(plan);
}
