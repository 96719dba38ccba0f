! Probes: assumed-shape arguments whose actuals are strided, reversed, interleaved with each other or passed by keyword.
! expect: parallel
! RUN: %check-program %s
! RUN: %check-program %s --no-auto
module mixing
  implicit none
contains
!$hmpp blend codelet, target=CUDA
  subroutine blend(src, weight, dst)
    real(8), intent(in) :: src(:,:), weight(0:)
    real(8), intent(inout) :: dst(:,:)
    integer :: i, j
    do j = 1, size(dst, 2)
      do i = 1, size(dst, 1)
        dst(i,j) = 0.5d0 * dst(i,j) + weight(j-1) * src(i,j) + (i - 2*j)
      end do
    end do
  end subroutine blend
end module mixing

program assumed_shape
  use mixing
  implicit none
  real(8) :: a(94,45), b(94,45), w(3,45), cube(5,47,19)
  integer :: p
  a = reshape([(mod(p*p, 37) - 18, p = 1, size(a))], shape(a))
  b = reshape([(mod(11*p, 29), p = 1, size(b))], shape(b))
  w = reshape([(mod(5*p, 7) - 3, p = 1, size(w))], shape(w))
  cube = reshape([(mod(3*p, 41), p = 1, size(cube))], shape(cube))

!$hmpp blend callsite
  call blend(a, w(2,:), b)
  call show('whole', b, size(b))
  ! The elements between the selected ones must keep their values.
!$hmpp blend callsite
  call blend(a(4:34, 3:17), w(1,1:45:3), b(2:92:3, 45:3:-3))
  call show('strided', b, size(b))
  ! Odd and even rows of one array: the address ranges overlap, the elements do not.
!$hmpp blend callsite
  call blend(a(93:1:-2, :), w(3,45:1:-1), a(2::2, :))
  call show('interleaved', a, size(a))
!$hmpp blend callsite
  call blend(dst=cube(4,:,:), src=b(:47, 27:), weight=w(2,:19))
  call show('plane', cube, size(cube))
contains
  subroutine show(name, v, count)
    character(*), intent(in) :: name
    integer, intent(in) :: count
    real(8), intent(in) :: v(count)
    integer(8) :: h
    integer :: q
    h = 0
    do q = 1, count
      h = modulo(h * 1000003 + nint(4 * v(q)), 2147483647_8)
    end do
    print '(a,1x,i0)', name, h
  end subroutine show
end program assumed_shape
