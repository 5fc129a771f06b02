! Under mpirun: a plane wave becomes one bin of a transposed spectrum, and comes back.
program test_fortran_mpi
  use, intrinsic :: iso_c_binding
  implicit none
  include 'mpif.h'
  include 'fftw3-mpi.f03'
  integer(C_INTPTR_T), parameter :: nx = 10, ny = 7, one = 1
  real(C_DOUBLE), parameter :: turn = 8 * atan(1d0)
  integer(C_INTPTR_T) :: room, rows, first_row, columns, first_column, i, j
  real(C_DOUBLE), pointer :: field(:, :)
  complex(C_DOUBLE_COMPLEX), pointer :: spectrum(:, :)
  type(C_PTR) :: memory, forward, backward
  integer :: error

  call MPI_Init(error)
  call fftw_mpi_init()
  room = fftw_mpi_local_size_2d_transposed(ny, nx / 2 + 1, MPI_COMM_WORLD, rows, first_row, columns, first_column)
  memory = fftw_alloc_complex(int(room, C_SIZE_T))
  call c_f_pointer(memory, field, [2 * (nx / 2 + 1), rows])
  call c_f_pointer(memory, spectrum, [ny, columns])
  forward = fftw_mpi_plan_dft_r2c_2d(ny, nx, field, spectrum, MPI_COMM_WORLD, ior(FFTW_MEASURE, FFTW_MPI_TRANSPOSED_OUT))
  backward = fftw_mpi_plan_many_dft_c2r(2, [ny, nx], one, FFTW_MPI_DEFAULT_BLOCK, FFTW_MPI_DEFAULT_BLOCK, spectrum, &
                                        field, MPI_COMM_WORLD, FFTW_MPI_TRANSPOSED_IN)

  forall (i = 1:nx, j = 1:rows) field(i, j) = wave(i, j)
  call fftw_mpi_execute_dft_r2c(forward, field, spectrum)
  do i = 1, columns
    do j = 1, ny
      if (abs(spectrum(j, i) - merge(nx * ny / 2d0, 0d0, first_column + i == 4 .and. j == 3)) > 1d-12) error stop 1
    end do
  end do
  call fftw_mpi_execute_dft_c2r(backward, spectrum, field)
  do j = 1, rows
    if (any(abs(field(1:nx, j) / (nx * ny) - [(wave(i, j), i = 1, nx)]) > 1d-14)) error stop 2
  end do

  call fftw_destroy_plan(forward)
  call fftw_destroy_plan(backward)
  call fftw_free(memory)
  call fftw_mpi_gather_wisdom(MPI_COMM_WORLD)
  call MPI_Finalize(error)

contains

  pure real(C_DOUBLE) function wave(x, y)
    integer(C_INTPTR_T), intent(in) :: x, y
    wave = cos(turn * (3d0 * (x - 1) / nx + 2d0 * (first_row + y - 1) / ny))
  end function
end program
