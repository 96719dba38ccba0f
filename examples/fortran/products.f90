! The matrix product, as loops and as an intrinsic. Neither calls a library.
module products
  implicit none
contains
  !$hmpp loops_product codelet, target=CUDA
  subroutine product_loops(rows, columns, depth, a, b, c)
    integer, intent(in) :: rows, columns, depth
    real, intent(in) :: a(rows,depth), b(depth,columns)
    real, intent(out) :: c(rows,columns)
    integer :: i, j, k
    real :: total
    do j = 1, columns
      do i = 1, rows
        total = 0
        do k = 1, depth
          total = total + a(i,k) * b(k,j)
        end do
        c(i,j) = total
      end do
    end do
  end subroutine

  !$hmpp intrinsic_product codelet, target=CUDA
  subroutine product_intrinsic(a, b, c)
    real, intent(in) :: a(:,:), b(:,:)
    real, intent(out) :: c(:,:)
    c = matmul(a, b)
  end subroutine
end module
