! Both Fortran interfaces, through their include files.
module wisdom_text
  implicit none
  character(len=*), parameter :: given = '(fftw-3.3.10 fftw_wisdom #x1' // achar(10) // '  (entry 0)' // achar(10) // &
                                         ')' // achar(10)
  character(len=len(given)) :: exported
contains
  subroutine read_char(code, position)
    integer :: code, position
    position = position + 1
    code = ichar(given(position:position))
  end subroutine

  subroutine write_char(c, position)
    character :: c
    integer :: position
    position = position + 1
    exported(position:position) = c
  end subroutine
end module

subroutine legacy_interface_transforms_and_keeps_wisdom()
  use wisdom_text
  implicit none
  include 'fftw3.f'
  integer(8) :: forward, backward
  integer :: success, position, i
  double precision :: image(6, 4), back(6, 4)
  double complex :: bins(4, 4)

  image = reshape([(sin(1d0 * i * i), i = 1, 24)], [6, 4])
  call dfftw_init_threads(success)
  call dfftw_plan_with_nthreads(2)
  call dfftw_plan_dft_r2c_2d(forward, 6, 4, image, bins, FFTW_MEASURE)
  call dfftw_plan_dft_c2r_2d(backward, 6, 4, bins, back, FFTW_ESTIMATE)
  call dfftw_execute_dft_r2c(forward, image, bins)
  if (success == 0 .or. abs(bins(4, 1) - sum(image(1::2, :)) + sum(image(2::2, :))) > 1d-14) error stop 'R2C'
  call dfftw_execute_dft_c2r(backward, bins, back)
  if (maxval(abs(back / 24 - image)) > 1d-15) error stop 'C2R'
  call dfftw_destroy_plan(forward)
  call dfftw_destroy_plan(backward)

  position = 0
  call dfftw_import_wisdom(success, read_char, position)
  position = 0
  call dfftw_export_wisdom(write_char, position)
  if (success == 0 .or. exported /= given) error stop 'wisdom'
  call dfftw_cleanup_threads()
end subroutine

subroutine modern_interface_transforms()
  use, intrinsic :: iso_c_binding
  implicit none
  include 'fftw3.f03'
  type(C_PTR) :: plan, memory
  complex(C_FLOAT_COMPLEX), pointer :: line(:)
  complex(C_FLOAT_COMPLEX) :: bins(4)
  real(C_DOUBLE) :: add, mul, fmas

  memory = fftwf_alloc_complex(4_C_SIZE_T)
  call c_f_pointer(memory, line, [4])
  plan = fftwf_plan_guru64_dft(1, [fftwf_iodim64(4, 1, 1)], 0, [fftwf_iodim64(1, 0, 0)], line, bins, FFTW_BACKWARD, &
                               flags=ior(FFTW_PATIENT, FFTW_UNALIGNED))
  line = [0, 1, 0, 0]
  call fftwf_execute_dft(plan, line, bins)
  call fftwf_flops(plan, add, mul, fmas)
  if (any(abs(bins - [(1, 0), (0, 1), (-1, 0), (0, -1)]) > 1e-7) .or. add <= 0) error stop 'guru64'
  call fftwf_destroy_plan(plan)
  call fftwf_free(memory)
end subroutine

program test_fortran
  call legacy_interface_transforms_and_keeps_wisdom()
  call modern_interface_transforms()
end program
