! Probes: a 5x5 stencil over planes, permuted, unrolled and jammed, with extents that fit neither the block nor the factors.
! expect: parallel
! RUN: %check-program %s
! RUN: %check-program %s --no-auto
!$hmpp smooth codelet, target=CUDA, args[nx;ny;np;w;a].io=in, args[b].io=inout
subroutine smooth(nx, ny, np, w, a, b)
  implicit none
  integer :: nx, ny, np, i, j, k
  real :: w(5,5), a(nx,ny,np), b(nx,ny,np)
!$hmppcg grid blocksize 32 X 4
!$hmppcg permute k, j, i
!$hmppcg unroll j:3, i:2, jam
  do j = 3, ny - 2
    do i = 3, nx - 2
      do k = 1, np
        b(i,j,k) = w(1,1)*a(i-2,j-2,k) + w(1,2)*a(i-2,j-1,k) + w(1,3)*a(i-2,j,k) &
                 + w(1,4)*a(i-2,j+1,k) + w(1,5)*a(i-2,j+2,k) &
                 + w(2,1)*a(i-1,j-2,k) + w(2,2)*a(i-1,j-1,k) + w(2,3)*a(i-1,j,k) &
                 + w(2,4)*a(i-1,j+1,k) + w(2,5)*a(i-1,j+2,k) &
                 + w(3,1)*a(i,  j-2,k) + w(3,2)*a(i,  j-1,k) + w(3,3)*a(i,  j,k) &
                 + w(3,4)*a(i,  j+1,k) + w(3,5)*a(i,  j+2,k) &
                 + w(4,1)*a(i+1,j-2,k) + w(4,2)*a(i+1,j-1,k) + w(4,3)*a(i+1,j,k) &
                 + w(4,4)*a(i+1,j+1,k) + w(4,5)*a(i+1,j+2,k) &
                 + w(5,1)*a(i+2,j-2,k) + w(5,2)*a(i+2,j-1,k) + w(5,3)*a(i+2,j,k) &
                 + w(5,4)*a(i+2,j+1,k) + w(5,5)*a(i+2,j+2,k)
      end do
    end do
  end do
end subroutine smooth

program stencil_planes
  implicit none
  integer, parameter :: nx = 75, ny = 33, np = 7
  real :: w(5,5), a(nx,ny,np), b(nx,ny,np)
  integer :: i, j, k
  w = reshape([(0.25 * (mod(7*i, 26) - 12), i = 1, 25)], [5, 5])
  do k = 1, np
    do j = 1, ny
      do i = 1, nx
        a(i,j,k) = mod(i*i + 11*j*k + 3*i*j, 61) - 30
      end do
    end do
  end do
  b = -1.0
!$hmpp smooth callsite
  call smooth(nx, ny, np, w, a, b)
  print '(a,i0)', 'once ', checksum(b)
!$hmpp smooth callsite
  call smooth(nx, ny, np, w, b, a)
  print '(a,i0)', 'twice ', checksum(a)
contains
  ! Two passes leave multiples of 1/16 below 2**18, which a real holds exactly.
  integer(8) function checksum(v)
    real, intent(in) :: v(nx*ny*np)
    integer :: p
    checksum = 0
    do p = 1, size(v)
      checksum = modulo(checksum * 1000003 + nint(16 * v(p)), 2147483647_8)
    end do
  end function checksum
end program stencil_planes
