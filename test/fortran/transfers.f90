! Transfers that the program manages: sections in the formal's bounds, strided and copied actuals,
! members, mirrors and asynchronous calls.
! expect: parallel
! RUN: %check-program %S/Inputs/digest.f90 %s
! RUN: %check-program %S/Inputs/digest.f90 %s -O3 -Wall -Werror -std=f2008 -fcheck=bounds
module steps
  implicit none
  type grid
    integer :: n
    integer, allocatable :: u(:,:), unused(:)
    integer, pointer :: v(:) => null()
  end type
contains
!$hmpp bounded codelet, target=CUDA, args[a].transfer=manual
  subroutine bounded(low, n, a)
    integer, intent(in) :: low, n
    integer, intent(inout) :: a(low:n,0:3)
    a = a + 1
  end subroutine

!$hmpp assumed codelet, target=CUDA, args[a].transfer=manual
  subroutine assumed(a)
    integer, intent(inout) :: a(0:,:)
    a = 2 * a + 1
  end subroutine

!$hmpp explicit codelet, target=CUDA, args[v].noupdate=true
  subroutine explicit(n, v, w)
    integer, intent(in) :: n, w(n)
    integer, intent(inout) :: v(n)
    v = v + w
  end subroutine

!$hmpp members codelet, target=CUDA, args[g%u].transfer=manual
  subroutine members(g)
    type(grid), intent(inout) :: g
    integer :: j
    do j = lbound(g%u, 2), ubound(g%u, 2)
      g%u(:,j) = g%u(:,j) + j * g%n
    end do
    if (associated(g%v)) g%v = g%v + 1
    g%n = g%n + 1
  end subroutine

!$hmpp mirrored codelet, target=CUDA, args[from;to].mirror
  subroutine mirrored(n, from, to)
    integer, intent(in) :: n, from(n)
    integer, intent(out) :: to(n)
    to = from(n:1:-1) + 3
  end subroutine

!$hmpp gather codelet, target=CUDA, args[table].size={0:m}, cond="n > 2 .and. m /= 0"
  subroutine gather(n, m, table, v)
    integer, intent(in) :: n, m, table(0:*)
    integer, intent(inout) :: v(n)
    v = table(modulo(v, m + 1))
  end subroutine
end module

program transfers
  use steps
  use digest
  implicit none
  integer, parameter :: n = 90
  integer :: a(n,4), b(n,4), x(n), y(n), i, t
  integer, target :: pointee(2*n)
  type(grid) :: g
  a = reshape([(mod(i * i, 37), i = 1, 4 * n)], [n, 4])
  b = a + 5
  x = a(:,2)
  pointee = 7

!$hmpp bounded advancedload, args[a]
!$hmpp bounded callsite
  call bounded(-2, n - 3, a)
!$hmpp bounded delegatedstore, args[a], args[a].section={-2:n-3, 0:1}
!$hmpp bounded delegatedstore, args[a], args[a].section={-2:n-3:2, 2:3}
!$hmpp bounded delegatedstore, args[a], args[a].section={2:n:2, 3:4} of {1:n, 1:4}
  a(5,3) = -1
!$hmpp bounded advancedload, args[a], args[a].section={2, 2}
!$hmpp bounded callsite
  call bounded(-2, n - 3, a)
!$hmpp bounded delegatedstore, args[a]
  call show('bounded', [a])

!$hmpp assumed advancedload, args[a], asynchronous
  do t = 1, 3
!$hmpp assumed callsite, asynchronous
    call assumed(b(n:1:-3, 1:4:2))
  end do
!$hmpp assumed delegatedstore, args[a], args[a].section={0:n/3-1, 2}, asynchronous
!$hmpp assumed delegatedstore, args[a], args[a].section={0:n/3-1, 1}
!$hmpp assumed release
  call show('assumed', [b])

  ! The compiler passes a copy of the row, and the sum is gone when the call returns.
!$hmpp explicit advancedload, args[v]
  do t = 1, 3
!$hmpp explicit callsite, asynchronous
    call explicit(4, b(7,:), a(t,:) + t)
  end do
!$hmpp explicit delegatedstore, args[v]
!$hmpp explicit callsite, args[v].noupdate=false
  call explicit(n, x, a(:,1))
  call show('explicit', [b, x])

  g%n = 2
  allocate(g%u(n,-1:2))
  g%u(:,:) = a
!$hmpp members advancedload, args[g%u]
  do t = 1, 2
!$hmpp members callsite
    call members(g)
    g%v => pointee(::2)
  end do
!$hmpp members delegatedstore, args[g%u]
  call show('members', [g%u, g%n, pointee])

!$hmpp allocate, data[x; y]
!$hmpp advancedload, data[x]
!$hmpp mirrored callsite
  call mirrored(n, x, y)
!$hmpp mirrored callsite
  call mirrored(n, y, x)
!$hmpp delegatedstore, data[x], section={1:n}
!$hmpp delegatedstore, data[y]
!$hmpp free, data[x; y]
  call show('mirrored', [x, y])

!$hmpp gather callsite
  call gather(n, 20, a(3,2), x)
  call show('gather', x)
end program
