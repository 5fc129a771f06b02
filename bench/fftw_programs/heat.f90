! Spectral steps of the heat equation in a periodic box, through FFTW's legacy Fortran interface.
program heat
  implicit none
  include 'fftw3.f'
  integer, parameter :: n = 96, steps = 200
  integer(8) :: forward, backward
  integer :: i, j, k
  double precision, save :: u(n, n, n), decay(n / 2 + 1, n, n)
  double complex, save :: bins(n / 2 + 1, n, n)

  call dfftw_plan_dft_r2c_3d(forward, n, n, n, u, bins, FFTW_MEASURE)
  call dfftw_plan_dft_c2r_3d(backward, n, n, n, bins, u, FFTW_MEASURE)
  forall (i = 1:n, j = 1:n, k = 1:n) u(i, j, k) = sin(1d0 * i * j + k * k)
  forall (i = 0:n / 2, j = 0:n - 1, k = 0:n - 1) &
    decay(i + 1, j + 1, k + 1) = exp(-1d-5 * (i**2 + min(j, n - j)**2 + min(k, n - k)**2)) / n**3
  do i = 1, steps
    call dfftw_execute_dft_r2c(forward, u, bins)
    bins = bins * decay
    call dfftw_execute_dft_c2r(backward, bins, u)
  end do
  print '(es25.16)', u(:, 7, 9)
end program
