/* Every rank runs every test. A failure on any prints its case and ends the job. */
#ifndef BRIM_MPI_TESTS_H
#define BRIM_MPI_TESTS_H

#include "target.h"

#include <brimstone_mpi.h>

typedef struct world {
    int rank, ranks;
    const target *target;
    brim_device *device, *cpu;
    brim_stream stream;
    char current_case[2048];
} world;

extern world the;

_Noreturn void fail_test(const char *file, int line, const char *condition);

#define EXPECT(condition) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, #condition))
#define EXPECT_OK(call) EXPECT((call) == BRIM_OK)

/* One rank's arguments for a plan. */
typedef struct test_case {
    brim_fft fft;
    brim_mpi_layout layout;
} test_case;

/* With the boxes that the library suggests, and the output left transposed. */
test_case suggested_case(brim_fft fft, brim_mpi_split split);

/* The same problem on every rank for one seed, with this rank's boxes. */
test_case random_case(uint64_t seed);

/* The last transformed axis of R2C and C2R, and otherwise -1. */
int halved_axis(const test_case *c);
bool is_real(const test_case *c, bool of_output);
int64_t length_of(const test_case *c, bool of_output, int axis);

/* Holds the result to that of a plan for one process, and the plan's counts to the messages that MPI was given. */
brim_mpi_counts try_case(const test_case *c);
void try_plan(const test_case *c, brim_mpi_plan *plan);

/* What MPI_Isend() has been given. */
typedef struct traffic {
    int64_t messages, bytes;
} traffic;

/* Returns what was sent since the last call. While `takes_device_memory`, MPI does so from the simulated GPU. */
traffic network_reset(bool takes_device_memory);

void test_failures(void);

#endif
