! Every way to write an extreme or a total runs in parallel.
! expect: parallel
! RUN: %check-program %s
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: %hmppc --explain --target=emulator gfortran -c %s 2>&1 \
! RUN:   | FileCheck %s --implicit-check-not=regrouped
! CHECK: cuda: {{.*}} reduce the maximum 'maxval'
! CHECK: cuda: {{.*}} reduce the minimum 'minval'
! CHECK: cuda: {{.*}} reduce the maximum 'maxval'
! CHECK: cuda: {{.*}} reduce the maximum 'best' with 'place'
! CHECK: cuda: {{.*}} reduce the maximum 'high', the minimum 'low'
! CHECK: cuda: {{.*}} reduce the bins 'bins'
! CHECK: cuda: {{.*}} reduce the maximum 'scale'
module reductions
  implicit none
contains
!$hmpp extremes codelet, target=CUDA
  subroutine extremes(n, k, small, x, found, sizes, bins)
    integer, intent(in) :: n, k(n)
    integer(1), intent(in) :: small(n)
    real(8), intent(in) :: x(n)
    integer, intent(out) :: found(9)
    real(8), intent(out) :: sizes(3)
    integer, intent(inout) :: bins(0:7)
    integer :: i, high, low
    found(1) = maxval(k)
    found(2) = minval(k, k > 0)
    found(3) = maxval(small)
    found(4:4) = maxloc(k)
    found(5) = count(x > 0)
    found(6) = merge(1, 0, any(x > 40) .and. all(k < 1000))
    high = -1
    low = huge(low)
    do i = 1, n
      high = max(k(i), high, 3 * small(i))
      low = min(low, k(i))
    end do
    found(7) = high
    found(8) = low
!$hmppcg gridify(i), reduce(max:high)
    do i = 1, n
      high = max(high, 2 * k(i))
    end do
    found(9) = high
    do i = 1, n
      bins(iand(k(i), 7)) = max(bins(iand(k(i), 7)), k(i))
    end do
    sizes = [maxval(x), minval(abs(x)), anint(norm2(x))]
  end subroutine
end module

program main
  use reductions
  implicit none
  integer, parameter :: n = 5000
  integer :: i, k(n), found(9), bins(0:7)
  integer(1) :: small(n)
  real(8) :: x(n), sizes(3)
  k = [(mod(37 * i, 1009) - 400, i = 1, n)]
  small = int(mod(k, 120), 1)
  x = k / 8d0
  bins = 0
!$hmpp extremes callsite
  call extremes(n, k, small, x, found, sizes, bins)
  print *, found, bins
  print '(3f12.4)', sizes
end program
