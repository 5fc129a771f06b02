/* FFTW's legacy Fortran interface, but for its planners and threads. A result becomes the first argument. */
#include "precision.h"

SUBROUTINE(execute, const handle *p)
{
    FFTW(execute)(*p);
}

SUBROUTINE(execute_dft, const handle *p, pair *in, pair *out)
{
    FFTW(execute_dft)(*p, in, out);
}

SUBROUTINE(execute_dft_r2c, const handle *p, real *in, pair *out)
{
    FFTW(execute_dft_r2c)(*p, in, out);
}

SUBROUTINE(execute_dft_c2r, const handle *p, pair *in, real *out)
{
    FFTW(execute_dft_c2r)(*p, in, out);
}

SUBROUTINE(execute_r2r, const handle *p, real *in, real *out)
{
    FFTW(execute_r2r)(*p, in, out);
}

SUBROUTINE(execute_split_dft, const handle *p, real *ri, real *ii, real *ro, real *io)
{
    FFTW(execute_split_dft)(*p, ri, ii, ro, io);
}

SUBROUTINE(execute_split_dft_r2c, const handle *p, real *in, real *ro, real *io)
{
    FFTW(execute_split_dft_r2c)(*p, in, ro, io);
}

SUBROUTINE(execute_split_dft_c2r, const handle *p, real *ri, real *ii, real *out)
{
    FFTW(execute_split_dft_c2r)(*p, ri, ii, out);
}

SUBROUTINE(destroy_plan, const handle *p)
{
    FFTW(destroy_plan)(*p);
}

SUBROUTINE(cleanup, void)
{
    FFTW(cleanup)();
}

SUBROUTINE(set_timelimit, const double *t)
{
    FFTW(set_timelimit)(*t);
}

SUBROUTINE(flops, const handle *p, double *add, double *mul, double *fmas)
{
    FFTW(flops)(*p, add, mul, fmas);
}

SUBROUTINE(cost, double *cost, const handle *p)
{
    *cost = FFTW(cost)(*p);
}

SUBROUTINE(estimate_cost, double *cost, const handle *p)
{
    *cost = FFTW(estimate_cost)(*p);
}

SUBROUTINE(print_plan, const handle *p)
{
    FFTW(print_plan)(*p);
    (void)fflush(stdout); /* Fortran's own output has another buffer */
}

SUBROUTINE(forget_wisdom, void)
{
    FFTW(forget_wisdom)();
}

SUBROUTINE(import_system_wisdom, int *success)
{
    *success = FFTW(import_system_wisdom)();
}

/* The last argument of a writer is the hidden length of its character. */
typedef void fortran_writer(const char *c, void *data, size_t length);
typedef void fortran_reader(int *c, void *data);

typedef struct callback {
    fortran_writer *write;
    fortran_reader *read;
    void *data;
} callback;

static void write_through(char c, void *context)
{
    const callback *to = context;

    to->write(&c, to->data, 1);
}

static int read_through(void *context)
{
    const callback *from = context;
    int c;

    from->read(&c, from->data);
    return c < 0 ? EOF : c;
}

SUBROUTINE(export_wisdom, fortran_writer *write_char, void *data)
{
    FFTW(export_wisdom)(write_through, &(callback){.write = write_char, .data = data});
}

SUBROUTINE(import_wisdom, int *success, fortran_reader *read_char, void *data)
{
    *success = FFTW(import_wisdom)(read_through, &(callback){.read = read_char, .data = data});
}
