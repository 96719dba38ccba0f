! Calls from a codelet: sections as actuals, sequence association, optional and array-valued things,
! generics, operators, and data that only the called procedure names.
! expect: parallel
! RUN: %check-program %S/Inputs/digest.f90 %s
module constants
  implicit none
  integer :: offset = 3
end module

module tools
  implicit none
  private
  public :: pair, operator(+), twice, clip, swap, ramp, total, shifted, normalise, cross
  type pair
    integer :: a = 1, b(2) = [2, 3]
  end type
  interface operator(+)
    module procedure add_pairs
  end interface
  interface twice
    module procedure twice_integer, twice_real
  end interface
contains
  elemental type(pair) function add_pairs(p, q)
    type(pair), intent(in) :: p, q
    add_pairs = pair(p%a + q%a, p%b + q%b(2:1:-1))
  end function
  elemental integer function twice_integer(k)
    integer, intent(in) :: k
    twice_integer = 2 * k
  end function
  elemental real function twice_real(x)
    real, intent(in) :: x
    twice_real = 2.5 * x
  end function
  pure integer function clip(k, top, bottom) result(r)
    integer, value :: k
    integer, intent(in), optional :: top, bottom
    if (present(top)) k = min(k, top)
    r = k
    if (.not. present(bottom)) return
    r = max(k, bottom)
  end function
  elemental subroutine swap(p, q)
    integer, intent(inout) :: p, q
    integer :: t
    t = p
    p = q
    q = t
  end subroutine
  pure function ramp(n) result(r)
    integer, intent(in) :: n
    integer :: r(0:n-1), i
    do i = 0, n - 1
      r(i) = i * i
    end do
  end function
  pure function cross(u, v)
    integer, intent(in) :: u(3), v(3)
    integer :: cross(3)
    cross = u([2, 3, 1]) * v([3, 1, 2]) - u([3, 1, 2]) * v([2, 3, 1])
  end function
  pure integer function total(v)
    integer, intent(in) :: v(-1:)
    integer :: i
    total = 0
    do i = lbound(v, 1), ubound(v, 1)
      if (v(i) > 45) return
      total = total + i * v(i)
    end do
  end function
  integer function shifted(k)
    use constants
    integer, intent(in) :: k
    integer :: table(3) = [4, 7, 1]
    shifted = k + offset + table(modulo(k, 3) + 1)
  end function
  subroutine normalise(v)
    integer, intent(inout) :: v(:)
    integer, allocatable :: work(:)
    allocate(work(size(v)))
    work = v(size(v):1:-1)
    v = v - work / 2
    deallocate(work)
  end subroutine
end module

subroutine axpy(n, a, x, incx, y)
  integer x(*), y(1), a
  common /blas/ bias, scale(2)
  integer bias, scale
  do i = 1, n
    y(i) = y(i) + a * x(1 + (i - 1) * incx) + bias * scale(2)
  end do
end subroutine

subroutine trace(m, n, t)
  integer m(n,n), t
  t = 0
  do i = 1, n
    t = t + m(i,i)
  end do
end subroutine

!$hmpp work codelet, target=CUDA
integer function work(n, m, a, p, extra, missing)
  use tools
  implicit none
  integer, intent(in) :: n, m
  integer, intent(inout) :: a(n,m)
  type(pair), intent(inout) :: p(n)
  integer, intent(in), optional :: extra(n)
  integer, intent(inout), optional :: missing
  type(pair) :: unit
  integer :: i, j
  do j = 2, m
    call axpy(n, j, a(1,1), 1, a(1,j))
  end do
  call axpy(m, 2, a(3,1), n, p(1:m)%a)
  do i = 1, n
    call normalise(a(i,:))
    a(i,1) = total(a(i,2::2)) + shifted(a(i,1)) + clip(i, bottom=9) + clip(i, 20, missing)
    a(i,4:6) = mod(cross(a(i,1:3), [1, i, 2]), 100)
    call bump()
  end do
  call swap(a(:,2), a(n:1:-1,3))
  a(:,7) = twice(a(:,7)) + int(twice(real(a(:,8)))) + ramp(n)
  p = p + unit + p(n:1:-1)
  p%b(2) = p%b(2) + a(:,1)
  if (present(extra)) a(:,9) = extra
  if (present(missing)) missing = missing + 1
  associate (column => a(:,10), count => n + 1)
    block
      integer :: local(n)
      local = column * count
      column = mod(local, 97)
    end block
  end associate
  call trace(a, 5, work)
  call trace(a(2:4,3:5), 3, j)
  work = work + j
contains
  subroutine bump()
    a(i,m) = a(i,m) + i
  end subroutine
end function

program procedures
  use tools
  use constants
  use digest
  implicit none
  interface
    integer function work(n, m, a, p, extra, missing)
      import pair
      integer, intent(in) :: n, m
      integer, intent(inout) :: a(n,m)
      type(pair), intent(inout) :: p(n)
      integer, intent(in), optional :: extra(n)
      integer, intent(inout), optional :: missing
    end function
  end interface
  integer, parameter :: n = 150, m = 12
  integer :: a(n,m), i, result, floor, settings(3)
  type(pair) :: p(n)
  common /blas/ settings
  settings = [2, 100, -3]
  a = reshape([(mod(i * i, 37) - 18, i = 1, n * m)], [n, m])
  p%a = a(:,1)
  floor = 4
!$hmpp work callsite
  result = work(n, m, a, p)
  call show('without', [a, p%a, p%b(1), p%b(2), result])
  offset = -5
  a = mod(a, 40)
!$hmpp callsite
  result = 3 * work(n, m, a, p, missing=floor, extra=[(i, i = 1, n)]) + 1
  call show('with', [a, p%a, p%b(1), p%b(2), result, floor])
end program
