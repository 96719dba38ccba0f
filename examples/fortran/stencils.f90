! A 5x5 stencil over the planes of an image, as loops and as sections. The outer two rows and
! columns of each plane of `c` keep their values.
module stencils
  implicit none
  private
  public :: smooth_loops, smooth_sections
  integer :: tap
  real, parameter :: w(-2:2,-2:2) = reshape([(tap / 256.0, tap = 1, 25)], [5, 5])
contains
  ! The loops are in the worst order, which hmppc mends.
  !$hmpp loops_stencil codelet, target=CUDA
  subroutine smooth_loops(n, m, planes, a, c)
    integer, intent(in) :: n, m, planes
    real, intent(in) :: a(n,m,planes)
    real, intent(inout) :: c(n,m,planes)
    integer :: x, y, z
    do x = 3, n - 2
      do y = 3, m - 2
        do z = 1, planes
          c(x,y,z) = &
            w(-2,-2) * a(x-2,y-2,z) + w(-1,-2) * a(x-1,y-2,z) + w( 0,-2) * a(x  ,y-2,z) + &
            w( 1,-2) * a(x+1,y-2,z) + w( 2,-2) * a(x+2,y-2,z) + &
            w(-2,-1) * a(x-2,y-1,z) + w(-1,-1) * a(x-1,y-1,z) + w( 0,-1) * a(x  ,y-1,z) + &
            w( 1,-1) * a(x+1,y-1,z) + w( 2,-1) * a(x+2,y-1,z) + &
            w(-2, 0) * a(x-2,y  ,z) + w(-1, 0) * a(x-1,y  ,z) + w( 0, 0) * a(x  ,y  ,z) + &
            w( 1, 0) * a(x+1,y  ,z) + w( 2, 0) * a(x+2,y  ,z) + &
            w(-2, 1) * a(x-2,y+1,z) + w(-1, 1) * a(x-1,y+1,z) + w( 0, 1) * a(x  ,y+1,z) + &
            w( 1, 1) * a(x+1,y+1,z) + w( 2, 1) * a(x+2,y+1,z) + &
            w(-2, 2) * a(x-2,y+2,z) + w(-1, 2) * a(x-1,y+2,z) + w( 0, 2) * a(x  ,y+2,z) + &
            w( 1, 2) * a(x+1,y+2,z) + w( 2, 2) * a(x+2,y+2,z)
        end do
      end do
    end do
  end subroutine

  !$hmpp sections_stencil codelet, target=CUDA
  subroutine smooth_sections(n, m, planes, a, c)
    integer, intent(in) :: n, m, planes
    real, intent(in) :: a(n,m,planes)
    real, intent(inout) :: c(n,m,planes)
    c(3:n-2,3:m-2,:) = &
      w(-2,-2) * a(1:n-4,1:m-4,:) + w(-1,-2) * a(2:n-3,1:m-4,:) + &
      w( 0,-2) * a(3:n-2,1:m-4,:) + w( 1,-2) * a(4:n-1,1:m-4,:) + &
      w( 2,-2) * a(5:n  ,1:m-4,:) + &
      w(-2,-1) * a(1:n-4,2:m-3,:) + w(-1,-1) * a(2:n-3,2:m-3,:) + &
      w( 0,-1) * a(3:n-2,2:m-3,:) + w( 1,-1) * a(4:n-1,2:m-3,:) + &
      w( 2,-1) * a(5:n  ,2:m-3,:) + &
      w(-2, 0) * a(1:n-4,3:m-2,:) + w(-1, 0) * a(2:n-3,3:m-2,:) + &
      w( 0, 0) * a(3:n-2,3:m-2,:) + w( 1, 0) * a(4:n-1,3:m-2,:) + &
      w( 2, 0) * a(5:n  ,3:m-2,:) + &
      w(-2, 1) * a(1:n-4,4:m-1,:) + w(-1, 1) * a(2:n-3,4:m-1,:) + &
      w( 0, 1) * a(3:n-2,4:m-1,:) + w( 1, 1) * a(4:n-1,4:m-1,:) + &
      w( 2, 1) * a(5:n  ,4:m-1,:) + &
      w(-2, 2) * a(1:n-4,5:m  ,:) + w(-1, 2) * a(2:n-3,5:m  ,:) + &
      w( 0, 2) * a(3:n-2,5:m  ,:) + w( 1, 2) * a(4:n-1,5:m  ,:) + &
      w( 2, 2) * a(5:n  ,5:m  ,:)
  end subroutine
end module
