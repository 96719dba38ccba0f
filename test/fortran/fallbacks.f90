! The procedure runs as written where a device cannot stand for it, and still sees the buffers.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: gfortran %S/Inputs/digest.f90 %s -o plain && ./plain > expected
! RUN: %hmppc --target=emulator gfortran -O2 -w %S/Inputs/digest.f90 %s -o program
! RUN: env HMPP_LOG=1 ./program 2> log | diff - expected
! RUN: FileCheck %s < log
! CHECK:      kernel fast
! CHECK:      codelet 'chatty' has no device version
! CHECK:      kernel fast
! CHECK-NOT:  kernel
! CHECK:      codelet 'shift': 'from' and 'to' overlap
! CHECK:      codelet 'shift': cond is false
! CHECK:      codelet 'grow': an assignment gives an allocatable array another shape
! CHECK:      kernel grow
! CHECK:      codelet 'grow': an assignment
! CHECK:      kernel grow
module members
  implicit none
!$hmpp <g> group, target=CUDA
!$hmpp <g> mapbyname, a
contains
!$hmpp <g> fast codelet, args[a].transfer=manual
  subroutine fast(a)
    integer, intent(inout) :: a(:)
    a = a * 3
  end subroutine
!$hmpp <g> chatty codelet, args[a].transfer=manual
  subroutine chatty(a)
    integer, intent(inout) :: a(:)
    print *, 'sum', sum(a)
    a = a + 1
  end subroutine

!$hmpp shift codelet, target=CUDA, cond="size(to) > 3"
  subroutine shift(from, to)
    integer, pointer :: from(:), to(:)
    integer :: i
    do i = 1, size(to)
      to(i) = from(i) + 1
    end do
  end subroutine

!$hmpp grow codelet, target=CUDA
  subroutine grow(v, w)
    integer, allocatable, intent(inout) :: v(:)
    integer, intent(in) :: w(:)
    v = w + 1
  end subroutine
end module

program fallbacks
  use members
  use digest
  implicit none
  integer, target :: a(200)
  integer, pointer :: from(:), to(:)
  integer, allocatable :: v(:)
  integer :: i
  a = [(mod(i * i, 19), i = 1, 200)]
!$hmpp <g> fast advancedload, args[a]
!$hmpp <g> fast callsite
  call fast(a(::2))
!$hmpp <g> chatty callsite
  call chatty(a(::2))
!$hmpp <g> fast callsite
  call fast(a(::2))
!$hmpp <g> fast delegatedstore, args[a]
  call show('group', a)

  from => a(1:197:2)
  to => a(3:199:2)
!$hmpp shift callsite
  call shift(from, to)
  to => a(2:4)
!$hmpp shift callsite
  call shift(from, to)
  call show('overlap', a)

  do i = 1, 4
!$hmpp grow callsite
    call grow(v, a(:50 * ((i + 1) / 2)) * i)
    call show('grown', v)
  end do

!$hmpp region
  do i = 1, 200
    if (a(i) > 50) goto 10
    a(i) = 0
  end do
!$hmpp endregion
10 call show('region', a)
end program
