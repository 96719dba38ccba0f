! Prints a line that depends on every element, and on its place.
module digest
  implicit none
  interface show
    module procedure show_integers, show_reals, show_doubles
  end interface
contains
  subroutine show_integers(name, v)
    character(*), intent(in) :: name
    integer, intent(in) :: v(:)
    integer(8) :: h
    integer :: q
    h = 0
    do q = 1, size(v)
      h = modulo(h * 1000003 + v(q), 2147483647_8)
    end do
    print '(a,1x,i0)', name, h
  end subroutine
  subroutine show_reals(name, v)
    character(*), intent(in) :: name
    real(4), intent(in) :: v(:)
    call show_integers(name, nint(64 * v))
  end subroutine
  subroutine show_doubles(name, v)
    character(*), intent(in) :: name
    real(8), intent(in) :: v(:)
    call show_integers(name, nint(4096 * v))
  end subroutine
end module
