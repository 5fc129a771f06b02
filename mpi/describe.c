/* What a plan says about itself. */
#include "describe.h"

#include "status.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_lengths(FILE *text, const int64_t *lengths, int rank)
{
    for (int i = 0; i < rank; i++)
        (void)fprintf(text, "%s%" PRId64, i ? "x" : "", lengths[i]);
}

static void print_stage(FILE *text, const brim_mpi_plan *plan, int index)
{
    const problem *p = &plan->schedule.problem;
    const stage *st = &plan->schedule.stages[index];
    const box mine = stage_box(p, st, plan->group->rank, BEFORE);

    (void)fputs("  ", text);
    print_lengths(text, mine.count + 1, p->fft.rank);
    (void)fprintf(text, " b%" PRId64 ": %s", mine.count[0],
                  st->axes                             ? "transform along"
                  : box_volume(&plan->work[index].box) ? "copy"
                                                       : "no work");
    for (int i = 0; i < p->fft.rank; i++)
        if (st->axes & only(i + 1))
            (void)fprintf(text, " %d", i);
    if (index < plan->schedule.count - 1 && plan->shares_memory)
        (void)fputs(", then reshape in shared memory", text);
    else if (index < plan->schedule.count - 1)
        (void)fprintf(text, ", then reshape in %d round%s of messages%s", st->slices, st->slices == 1 ? "" : "s",
                      plan->packing == PACK_ALL ? " through pinned memory" : "");
    (void)fputc('\n', text);
}

brim_status describe(brim_mpi_plan *plan)
{
    static const char *const kinds[] = {[BRIM_C2C] = "c2c", [BRIM_R2C] = "r2c", [BRIM_C2R] = "c2r", [BRIM_R2R] = "r2r"};
    const brim_fft *fft = &plan->schedule.problem.fft;
    size_t length;
    FILE *text = open_memstream(&plan->description, &length);

    if (!text)
        return OUT_OF_MEMORY();
    (void)fprintf(text, "%s ", kinds[fft->kind]);
    print_lengths(text, fft->n, fft->rank);
    (void)fprintf(text, " b%" PRId64 ", %s, %s, over %d rank%s, on %s\n", fft->batch,
                  fft->precision == BRIM_DOUBLE ? "double" : "float",
                  fft->direction == BRIM_FORWARD ? "forward" : "inverse", plan->group->ranks,
                  plan->group->ranks == 1 ? "" : "s", plan->group->info.name);
    for (int i = 0; i < plan->schedule.count; i++)
        print_stage(text, plan, i);
    (void)fprintf(text, "  %" PRId64 " bytes in %" PRId64 " messages, %" PRId64 " bytes of workspace\n",
                  plan->counts.bytes, plan->counts.messages, plan->counts.workspace_bytes);
    return fclose(text) == 0 && plan->description ? BRIM_OK : OUT_OF_MEMORY();
}

const char *brim_mpi_plan_describe(const brim_mpi_plan *plan)
{
    return plan ? plan->description : "";
}

brim_status brim_mpi_plan_counts(const brim_mpi_plan *plan, brim_mpi_counts *counts)
{
    if (!plan || !counts)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s is NULL", plan ? "counts" : "plan");

    const size_t size = counts->size;

    if (size < sizeof *counts)
        return FAIL(BRIM_ERROR_ARGUMENT, "counts.size is %zu: begin it with BRIM_MPI_COUNTS_INIT", size);
    *counts = plan->counts;
    counts->size = size;
    return BRIM_OK;
}
