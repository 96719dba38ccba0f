! HMPP_CHECK speaks Fortran, and the program's output survives the failing status.
! REQUIRES: fortran
! RUN: rm -rf %t && mkdir %t && %hmppc --target=%device gfortran -J %t %s -o %t/program
! RUN: HMPP_CHECK=1 not %on-device %t/program > %t/output 2> %t/errors
! RUN: FileCheck %s --implicit-check-not=error: < %t/errors && grep -x ' *done' %t/output
module kernels
contains
  !$hmpp double codelet, args[a].transfer=manual
  subroutine double(a, b)
    real, intent(in) :: a(0:19, 30)
    real, intent(out) :: b(:, :)
    b = 2 * a
  end subroutine
end module

program main
  use kernels
  real :: a(0:19, 30) = 1, b(40, 30) = 0
  !$hmpp double advancedload, args[a]
  a(4, 7) = 5
  ! CHECK: check.f90:[[#@LINE+2]]: error: codelet 'double' reads stale data: a(4,7) is 5 on the host, but 1 on the device
  ! CHECK: note: add '!$hmpp double advancedload, args[a]'
  !$hmpp double callsite
  call double(a, b(::2, :))
  print *, 'done'
end program
