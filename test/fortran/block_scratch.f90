! Probes: block scratch, mapping and update with a partly filled last block, then with a wider halo under unrolling.
! expect: parallel shared
! RUN: %check-program %s
! RUN: %check-program %s --no-auto
module filters
  implicit none
contains
!$hmpp sharpen codelet, target=CUDA
  subroutine sharpen(n, raw, mid, fine)
    integer, intent(in) :: n
    real(8), intent(in) :: raw(n)
    real(8), intent(inout) :: mid(n), fine(n)
    integer :: i
!$hmppcg grid blocksize 64x1
!$hmppcg block scratch near[BS(i)+2]
    do i = 2, n - 1
!$hmppcg block mapping raw[$1] near[$1%(BS(i)+2)]
!$hmppcg block update near[:] <- raw[i-1:i+1]
      mid(i) = 0.5d0 * raw(i-1) + 3 * raw(i) - raw(i+1)
!$hmppcg end block mapping raw
    end do
!$hmppcg grid blocksize 32x1
!$hmppcg unroll(3), guarded
!$hmppcg block scratch wide[BS(i)+5]
    do i = 3, n - 3
!$hmppcg block mapping mid[$1] wide[$1%(BS(i)+5)]
!$hmppcg block update wide[:] <- mid[i-2:i+3]
      fine(i) = mid(i-2) - 2 * mid(i) + 5 * mid(i+1) + 0.25d0 * mid(i+3)
!$hmppcg end block mapping mid
      ! This element lies outside the staged range, and the mapping has ended.
      fine(i) = fine(i) + mid(n+1-i)
    end do
  end subroutine sharpen
end module filters

program block_scratch
  use filters
  implicit none
  integer, parameter :: lengths(3) = [1237, 67, 6]
  real(8) :: raw(1237), mid(1237), fine(1237)
  integer :: i, pass
  integer(8) :: h
  mid = 1
  fine = -2
  do pass = 1, size(lengths)
    raw = [(mod(i * (i + pass), 211) - 100, i = 1, size(raw))]
!$hmpp sharpen callsite
    call sharpen(lengths(pass), raw, mid, fine)
    h = 0
    do i = 1, size(fine)
      h = modulo(h * 1000003 + nint(8 * fine(i)) + 4099 * nint(2 * mid(i)), 2147483647_8)
    end do
    print '(i0,1x,i0)', lengths(pass), h
  end do
end program block_scratch
