! The steps of harness.h for each kernel of fortran.c. Fortran sees C's matrices transposed, so the
! operands of a product change places.
module fortran_calls
  use, intrinsic :: iso_c_binding
  use products
  use stencils
  implicit none
  enum, bind(c)
    enumerator :: call_with_transfers, call_resident, release
  end enum
contains
  subroutine call_product_loops(m, n, k, a, b, c, step) bind(c)
    integer(c_int), value :: m, n, k, step
    real(c_float) :: a(k,m), b(n,k), c(n,m)
    select case (step)
    case (call_with_transfers)
      !$hmpp loops_product callsite
      call product_loops(n, m, k, b, a, c)
    case (call_resident)
      !$hmpp loops_product callsite, args[*].transfer=manual
      call product_loops(n, m, k, b, a, c)
      !$hmpp loops_product synchronize
    case (release)
      !$hmpp loops_product release
    end select
  end subroutine

  subroutine call_product_intrinsic(m, n, k, a, b, c, step) bind(c)
    integer(c_int), value :: m, n, k, step
    real(c_float) :: a(k,m), b(n,k), c(n,m)
    select case (step)
    case (call_with_transfers)
      !$hmpp intrinsic_product callsite
      call product_intrinsic(b, a, c)
    case (call_resident)
      !$hmpp intrinsic_product callsite, args[*].transfer=manual
      call product_intrinsic(b, a, c)
      !$hmpp intrinsic_product synchronize
    case (release)
      !$hmpp intrinsic_product release
    end select
  end subroutine

  subroutine call_smooth_loops(m, n, k, a, b, c, step) bind(c)
    integer(c_int), value :: m, n, k, step
    real(c_float) :: a(n,m,k), b(*), c(n,m,k)
    select case (step)
    case (call_with_transfers)
      !$hmpp loops_stencil callsite
      call smooth_loops(n, m, k, a, c)
    case (call_resident)
      !$hmpp loops_stencil callsite, args[*].transfer=manual
      call smooth_loops(n, m, k, a, c)
      !$hmpp loops_stencil synchronize
    case (release)
      !$hmpp loops_stencil release
    end select
  end subroutine

  subroutine call_smooth_sections(m, n, k, a, b, c, step) bind(c)
    integer(c_int), value :: m, n, k, step
    real(c_float) :: a(n,m,k), b(*), c(n,m,k)
    select case (step)
    case (call_with_transfers)
      !$hmpp sections_stencil callsite
      call smooth_sections(n, m, k, a, c)
    case (call_resident)
      !$hmpp sections_stencil callsite, args[*].transfer=manual
      call smooth_sections(n, m, k, a, c)
      !$hmpp sections_stencil synchronize
    case (release)
      !$hmpp sections_stencil release
    end select
  end subroutine
end module
