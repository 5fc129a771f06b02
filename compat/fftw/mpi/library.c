/* What the main library does for the MPI one: running plans, cleaning up, and keeping wisdom. */
#include "interface.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The two families of MPI differ even in the size of a handle, so a program of the other would only crash. */
void FFTW(mpi_init)(void)
{
#ifdef OPEN_MPI
    const bool wants_open_mpi = true;
#else
    const bool wants_open_mpi = false;
#endif
    char version[1 << 13] = ""; /* the most that either writes */
    int length;

    MPI_Get_library_version(version, &length);
    if ((strstr(version, "Open MPI") != NULL) != wants_open_mpi) {
        (void)fprintf(stderr, "brimstone: this program uses another MPI than Brimstone was built with: %.*s\n",
                      (int)strcspn(version, "\n"), version);
        abort();
    }
}

void FFTW(mpi_cleanup)(void)
{
    FFTW(cleanup)();
}

void FFTW(mpi_execute_dft)(handle p, pair *in, pair *out)
{
    FFTW(execute_dft)(p, in, out);
}

void FFTW(mpi_execute_dft_r2c)(handle p, real *in, pair *out)
{
    FFTW(execute_dft_r2c)(p, in, out);
}

void FFTW(mpi_execute_dft_c2r)(handle p, pair *in, real *out)
{
    FFTW(execute_dft_c2r)(p, in, out);
}

void FFTW(mpi_execute_r2r)(handle p, real *in, real *out)
{
    FFTW(execute_r2r)(p, in, out);
}

/* These calls cannot fail, and a program would go on to write its file without the wisdom. */
static char *must_have(char *text, MPI_Comm comm)
{
    if (text)
        return text;
    (void)fputs("brimstone: out of memory for FFTW's wisdom\n", stderr);
    MPI_Abort(comm, EXIT_FAILURE);
    abort();
}

void FFTW(mpi_gather_wisdom)(MPI_Comm comm)
{
    MPI_Comm private;
    int rank, ranks;

    MPI_Comm_dup(comm, &private);
    MPI_Comm_rank(private, &rank);
    MPI_Comm_size(private, &ranks);
    /* Up a binomial tree, so that what many ranks know reaches rank 0 once. */
    for (long step = 1; step < ranks && rank % step == 0; step *= 2) {
        char *text = NULL;
        MPI_Status status;
        int bytes;

        if (rank & step) {
            text = must_have(FFTW(export_wisdom_to_string)(), comm);
            MPI_Send(text, (int)strlen(text) + 1, MPI_CHAR, (int)(rank - step), 0, private);
        } else if (rank + step < ranks) {
            MPI_Probe((int)(rank + step), 0, private, &status);
            MPI_Get_count(&status, MPI_CHAR, &bytes);
            text = must_have(malloc((size_t)bytes), comm);
            MPI_Recv(text, bytes, MPI_CHAR, status.MPI_SOURCE, 0, private, MPI_STATUS_IGNORE);
            FFTW(import_wisdom_from_string)(text);
        }
        free(text);
    }
    MPI_Comm_free(&private);
}

void FFTW(mpi_broadcast_wisdom)(MPI_Comm comm)
{
    int rank;

    MPI_Comm_rank(comm, &rank);

    char *text = rank == 0 ? must_have(FFTW(export_wisdom_to_string)(), comm) : NULL;
    int bytes = text ? (int)strlen(text) + 1 : 0;

    MPI_Bcast(&bytes, 1, MPI_INT, 0, comm);
    if (!text)
        text = must_have(malloc((size_t)bytes), comm);
    MPI_Bcast(text, bytes, MPI_CHAR, 0, comm);
    if (rank != 0)
        FFTW(import_wisdom_from_string)(text);
    free(text);
}
