! Probes: a codelet with no DO loop: whole arrays, overlapping sections, a WHERE that changes its own mask, SUM and MAXVAL.
! expect: parallel
! RUN: %check-program %s
! RUN: %check-program %s --no-auto
module levels
  implicit none
contains
!$hmpp level codelet, target=CUDA
  subroutine level(n, m, a, b, colsum, rowtop, total, peak)
    integer, intent(in) :: n, m
    integer, intent(inout) :: a(n,m)
    integer, intent(out) :: b(n,m), colsum(m), rowtop(n), total, peak
    b = 3 * a - 7
    ! Each right-hand side is read in full before anything is stored.
    a(2:n, :) = a(1:n-1, :) + b(2:n, :)
    b(:, m:1:-1) = b
    a(1:n:2, 3) = b(n:1:-2, m)
    where (a > 40)
      a = a - 90
      b = b + a
    elsewhere (a < -40)
      a = -a / 3
    elsewhere
      b = 1
    end where
    where (b /= 0) a = a + 1000 / b
    colsum = sum(a, dim=1)
    ! Every operand of this maximum is negative.
    rowtop = maxval(-abs(a + b) - 1, dim=2)
    total = sum(a * b, mask=a > 0)
    peak = maxval(b(2:n-1, 2:m:3))
    a = mod(a - maxval(a) / 2, 50)
  end subroutine level
end module levels

program array_syntax
  use levels
  implicit none
  integer, parameter :: n = 131, m = 43
  integer :: a(n,m), b(n,m), colsum(m), rowtop(n), total, peak, p, pass
  a = reshape([(mod(p*p + 3*p, 101) - 50, p = 1, n*m)], [n, m])
  do pass = 1, 2
!$hmpp level callsite
    call level(n, m, a, b, colsum, rowtop, total, peak)
    print '(a,2(1x,i0))', 'arrays', checksum(a, n*m), checksum(b, n*m)
    print '(a,4(1x,i0))', 'reductions', checksum(colsum, m), checksum(rowtop, n), total, peak
  end do
contains
  integer(8) function checksum(v, count)
    integer, intent(in) :: count, v(count)
    integer :: q
    checksum = 0
    do q = 1, count
      checksum = modulo(checksum * 1000003 + v(q), 2147483647_8)
    end do
  end function checksum
end program array_syntax
