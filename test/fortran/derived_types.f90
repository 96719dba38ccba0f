! Probes: arrays of padded, nested derived types, a derived-type scalar, constructors and a pure function that returns a structure.
! expect: parallel
! RUN: %check-program %s
! RUN: %check-program %s --no-auto
module swarm
  implicit none
  type vec
    real :: x, y
  end type vec
  type mote
    integer(1) :: species
    real(8) :: charge
    type(vec) :: pos, vel
    integer(2) :: hits(0:2)
    logical :: alive
  end type mote
  type rules
    logical(1) :: bounce
    type(vec) :: pull
    real(8) :: wall
  end type rules
contains
  pure type(vec) function moved(p, v, dt)
    type(vec), intent(in) :: p, v
    real, intent(in) :: dt
    moved = vec(p%x + dt * v%x, p%y + dt * v%y)
  end function moved

!$hmpp drift codelet, target=CUDA
  subroutine drift(n, law, old, new)
    integer, intent(in) :: n
    type(rules), intent(in) :: law
    type(mote), intent(in) :: old(n)
    type(mote), intent(out) :: new(n)
    type(mote) :: m
    integer :: i
    do i = 1, n
      m = old(i)
      if (m%alive) m%pos = moved(m%pos, m%vel, 0.5)
      m%vel = moved(m%vel, law%pull, real(m%charge))
      if (abs(m%pos%x) > law%wall) then
        m%hits(m%species) = m%hits(m%species) + 1_2
        m%vel%x = -m%vel%x
        m%alive = m%alive .and. law%bounce
      end if
      new(n+1-i) = m
    end do
  end subroutine drift
end module swarm

program derived_types
  use swarm
  implicit none
  integer, parameter :: n = 517
  type(mote) :: a(n), b(n)
  integer :: i, t
  integer(8) :: h
  a = [(mote(int(mod(i, 3), 1), mod(i, 5) - 2, vec(mod(i*i, 41) - 20, i), &
             vec(mod(i, 13) - 6, 1), [0_2, 10_2, 20_2], mod(i, 7) /= 0), i = 1, n)]
  do t = 1, 3
!$hmpp drift callsite
    call drift(n, rules(t /= 2, vec(0.25 * t, -1.5), 19 - t), a, b)
    a = b
    h = 0
    do i = 1, n
      h = modulo(h * 1000003 + nint(8 * a(i)%pos%x) + 509 * nint(8 * a(i)%pos%y), 2147483647_8)
      h = modulo(h * 1000003 + nint(4 * a(i)%vel%x) + 509 * sum(a(i)%hits * [1, 5, 25]), 2147483647_8)
    end do
    print '(i0,1x,i0)', h, count(a%alive)
  end do
end program derived_types
