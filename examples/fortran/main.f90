! Runs each product and stencil on the device, and compares it with a plain call of the same code.
!   hmppc gfortran -O2 products.f90 stencils.f90 main.f90 -o fortran
program main
  use products
  use stencils
  implicit none
  integer, parameter :: n = 70, planes = 2
  real, allocatable :: image(:,:,:), got(:,:,:), expected(:,:,:)
  integer :: at

  ! Small whole numbers, so that no sum is rounded.
  image = reshape([(real(mod(7 * at, 13) - 5), at = 1, n * n * planes)], [n, n, planes])
  allocate(got(n,n,planes), expected(n,n,planes), source=0.0)

  call smooth_loops(n, n, planes, image, expected)
  !$hmpp loops_stencil callsite
  call smooth_loops(n, n, planes, image, got)
  call compare('stencil, loops')
  !$hmpp sections_stencil callsite
  call smooth_sections(n, n, planes, image, got)
  call compare('stencil, sections')

  expected = 0
  call product_loops(n, n, n, image(:,:,1), image(:,:,2), expected(:,:,1))
  !$hmpp loops_product callsite
  call product_loops(n, n, n, image(:,:,1), image(:,:,2), got(:,:,1))
  call compare('product, loops')
  !$hmpp intrinsic_product callsite
  call product_intrinsic(image(:,:,1), image(:,:,2), got(:,:,1))
  call compare('product, MATMUL')

contains
  subroutine compare(title)
    character(*), intent(in) :: title
    print '(a, t20, a, f0.3, a, i0)', title, 'sum ', sum(dble(got)), ', wrong ', count(got /= expected)
    if (any(got /= expected)) error stop
    got = 0
  end subroutine
end program
