! Probes: split unrolling under each tail policy, with a strided loop and trip counts above and below the factor.
! expect: parallel
! RUN: %check-program %s
! RUN: %check-program %s --no-auto
module ramps
  implicit none
contains
!$hmpp ramp codelet, target=CUDA
  subroutine ramp(n, x, y, total)
    integer, intent(in) :: n, x(n)
    integer, intent(inout) :: y(n), total
    integer :: i
    ! Every loop adds to its result, so an iteration run twice shows like one left out.
!$hmppcg unroll(4), split
    do i = 1, n
      y(i) = y(i) + i * x(i)
    end do
!$hmppcg unroll(3), split, guarded
    do i = 2, n, 5
      y(i) = y(i) - x(i-1)
    end do
!$hmppcg grid blocksize 48x1
!$hmppcg unroll(8), split, noremainder
    do i = 1, 8 * (n / 8)
      y(i) = y(i) + x(n+1-i)
    end do
!$hmppcg parallel, reduce(+:total)
!$hmppcg(CUDA) unroll 5, split, remainder
    do i = 1, n
      total = total + mod(y(i), 101)
    end do
  end subroutine ramp
end module ramps

program unroll_split
  use ramps
  implicit none
  integer, parameter :: lengths(4) = [2003, 259, 8, 3]
  integer :: x(2003), y(2003), total, i, pass
  integer(8) :: h
  x = [(mod(i*i, 89) - 40, i = 1, size(x))]
  y = 5
  total = 17
  do pass = 1, size(lengths)
!$hmpp ramp callsite
    call ramp(lengths(pass), x, y, total)
    h = 0
    do i = 1, size(y)
      h = modulo(h * 1000003 + y(i), 2147483647_8)
    end do
    print '(i0,2(1x,i0))', lengths(pass), total, h
  end do
end program unroll_split
