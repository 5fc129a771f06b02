/* Succeeds if the spectrum of a constant image, which the ranks share out, holds its sum. */
#include <brimstone_mpi.h>
#include <stdio.h>

enum { ROWS = 12, COLUMNS = 20 };

int main(int argc, char **argv)
{
    static float image[ROWS * COLUMNS], spectrum[ROWS * COLUMNS];
    const brim_fft fft = {BRIM_FFT_INIT, .kind = BRIM_R2C, .rank = 2, .n = {ROWS, COLUMNS}};
    brim_mpi_layout layout = {BRIM_MPI_LAYOUT_INIT};
    brim_device *device;
    brim_mpi_plan *plan;
    int rank, ranks;

    for (int i = 0; i < ROWS * COLUMNS; i++)
        image[i] = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (brim_device_open(&device, "cpu") ||
        brim_mpi_suggest(&fft, BRIM_MPI_USUAL_SPLIT, rank, ranks, &layout.in, &layout.out) ||
        brim_mpi_plan_fft(&plan, MPI_COMM_WORLD, device, &fft, &layout) ||
        brim_mpi_execute(plan, image, spectrum, NULL))
        return fprintf(stderr, "%s%s\n", brim_last_error(), brim_mpi_last_error());
    brim_mpi_plan_destroy(plan);
    brim_device_close(device);
    MPI_Finalize();
    return spectrum[0] != (rank == 0 ? ROWS * COLUMNS : 0);
}
