/* A model, not a measurement: what one complex float transform of a cube, left transposed, costs on a cluster of GPUs.
 *
 *     brimstone-model-mpi [POINTS [NETWORK_GB_PER_S [MICROSECONDS_PER_MESSAGE]]]
 *
 * It prints a table, and fails unless its bytes and messages are those of the library's own schedule. */
#include "schedule.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ELEMENT_BYTES = 8, GPUS_PER_MACHINE = 8, LEAST_GPUS = 8, MOST_GPUS = 4096 };

/* For each GPU, in bytes a second: reading or writing its memory, and sending within its machine. */
static const double MEMORY_RATE = 2.5e12, LINK_RATE = 3e11;

typedef struct cluster {
    int64_t n; /* points along an edge */
    double network_rate, message_seconds;
} cluster;

typedef struct cost {
    double bytes, messages, seconds; /* for each GPU */
} cost;

/* Adds `axes` passes, and a reshape among `peers` ranks that are `spacing` apart, which overlaps them in rounds. The
 * box has `planes` along the dimension that is sliced, and each piece is packed or unpacked `copies` times. */
static void add_stage(cost *c, const cluster *k, double box_bytes, int axes, double peers, int spacing, double planes,
                      int copies)
{
    const double piece = box_bytes / peers, trip = 2 * box_bytes / MEMORY_RATE;
    const double rounds = fmax(1, fmin(fmin(8, planes), floor(piece / (256 << 10))));
    const double near = fmin(peers, fmax(1, (double)GPUS_PER_MACHINE / spacing)), messages = rounds * (peers - 1);
    const double exchange =
        fmax((near - 1) * piece / LINK_RATE, (peers - near) * piece / k->network_rate) + messages * k->message_seconds;

    c->bytes += piece * (peers - 1);
    c->messages += messages;
    c->seconds += fmax(exchange, axes * trip) + fmin(exchange, axes * trip) / rounds + copies * trip;
}

/* A grid with rows of one rank gives slabs. */
static cost model(const cluster *k, int ranks, int row)
{
    const double n = (double)k->n, box_bytes = n * n * n * ELEMENT_BYTES / ranks;
    const double column = (double)ranks / row;
    cost c = {.seconds = 2 * box_bytes / MEMORY_RATE}; /* the last axis */

    if (row == 1) {
        add_stage(&c, k, box_bytes, 2, ranks, 1, n / ranks, 1);
    } else {
        add_stage(&c, k, box_bytes, 1, row, 1, n / column, 2);
        add_stage(&c, k, box_bytes, 1, column, row, n / column, 1);
    }
    return c;
}

/* Plans as the library does, without the ranks, and holds the model to the counts of the first and the last. */
static cost checked_model(const cluster *k, int ranks, brim_mpi_split split)
{
    const brim_fft fft = {BRIM_FFT_INIT, .rank = 3, .n = {k->n, k->n, k->n}};
    box *boxes = calloc(2 * (size_t)ranks, sizeof *boxes);
    schedule s = {.ranks = ranks};
    bool agrees = boxes;

    for (int rank = 0; rank < ranks && agrees; rank++) {
        brim_mpi_layout layout = {BRIM_MPI_LAYOUT_INIT};
        part mine = {0};

        agrees = brim_mpi_suggest(&fft, split, rank, ranks, &layout.in, &layout.out) == BRIM_OK &&
                 part_read(&mine, &s.problem, &fft, &layout) == BRIM_OK;
        boxes[rank] = mine.boxes[BEFORE];
        boxes[ranks + rank] = mine.boxes[AFTER];
    }
    agrees = agrees && schedule_create(&s, boxes, boxes + ranks, false) == BRIM_OK;

    const int row = agrees ? (int)(k->n / larger(boxes[0].count[2], 1)) : 1;
    const cost c = model(k, ranks, row);

    for (int rank = 0; rank < ranks && agrees; rank += ranks - 1) {
        brim_mpi_counts counts = {BRIM_MPI_COUNTS_INIT};

        schedule_count(&s, rank, &counts);
        agrees = (double)counts.bytes == c.bytes && (double)counts.messages == c.messages;
    }
    schedule_destroy(&s);
    free(boxes);
    if (!agrees) {
        (void)fprintf(stderr, "the model and the code differ on %d ranks. %s\n", ranks, brim_mpi_last_error());
        exit(EXIT_FAILURE);
    }
    return c;
}

int main(int argc, char **argv)
{
    const cluster k = {argc > 1 ? strtol(argv[1], NULL, 10) : 2048, 1e9 * (argc > 2 ? strtod(argv[2], NULL) : 50),
                       1e-6 * (argc > 3 ? strtod(argv[3], NULL) : 3)};

    if (k.n < 64 || k.n > 1 << 16 || (k.n & (k.n - 1)) || !(k.network_rate > 0 && k.message_seconds >= 0)) {
        (void)fputs("usage: brimstone-model-mpi [POINTS [NETWORK_GB_PER_S [MICROSECONDS_PER_MESSAGE]]], where POINTS "
                    "is a power of two from 64 to 65536\n",
                    stderr);
        return EXIT_FAILURE;
    }
    (void)puts("| GPUs | Slabs: MiB sent | messages | ms | Pencils: MiB sent | messages | ms "
               "|\n|--:|--:|--:|--:|--:|--:|--:|");
    for (int ranks = LEAST_GPUS; ranks <= MOST_GPUS; ranks *= 2) {
        (void)printf("| %d |", ranks);
        for (brim_mpi_split split = BRIM_MPI_SLABS; split <= BRIM_MPI_PENCILS; split++) {
            const cost c = split == BRIM_MPI_SLABS && ranks > k.n ? (cost){0} : checked_model(&k, ranks, split);

            (void)printf(c.bytes > 0 ? " %.0f | %.0f | %.1f |" : " | | |", c.bytes / (1 << 20), c.messages,
                         1e3 * c.seconds);
        }
        (void)puts("");
    }
    return EXIT_SUCCESS;
}
