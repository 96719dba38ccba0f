! Intrinsics that reduce or rearrange, array constructors, and bounds of every sort.
! expect: parallel
! RUN: %check-program %S/Inputs/digest.f90 %s
! RUN: %check-program %S/Inputs/digest.f90 %s --no-auto -fdefault-integer-8
module shapes
  implicit none
  integer, parameter :: weights(-1:1,2) = reshape([1, 2, 3, -4, 5, -6], [3, 2])
contains
!$hmpp algebra codelet, target=CUDA
  subroutine algebra(a, b, c, s, x, y)
    real(8), intent(in) :: a(:,:), b(:,:), x(:)
    real(8), intent(inout) :: c(:,:), s(:,:), y(:)
    c = matmul(a, b) + 2 * c
    s = transpose(s)
    s = matmul(s, s) / 64 - matmul(transpose(a), a + 1)
    y = matmul(a, x) + matmul(matmul(x, b), transpose(c)) / 1024 + dot_product(x, x)
    y(1) = norm2(x(1:2) * 0 + [3, 4])
  end subroutine

!$hmpp folds codelet, target=CUDA
  subroutine folds(n, m, a, f, none, r, rows, g)
    integer, intent(in) :: n, m, a(0:n-1,-2:m-3), none
    real, intent(in) :: f(n)
    integer, intent(out) :: r(30), rows(n,4)
    logical, intent(out) :: g(4)
    r(1:2) = maxloc(a)
    r(3:4) = minloc(a, mask=a > 3)
    r(5) = maxloc(f, 1)
    r(6) = minloc(f, dim=1, back=.true.)
    r(7:8) = findloc(a, 7)
    r(9) = count(a > 0) + product(a(1:4,0) + 60)
    r(10) = iall(a(:,1)) + iany(a) + iparity(a)
    r(11:12) = lbound(a) + 100 * ubound(a)
    r(13:14) = shape(a(2:,::2))
    r(15) = size(a) + lbound(a(3:,:), 1)
    r(16) = maxval(a(1:none,:))
    r(17) = minval(a, a > 1000)
    r(18) = maxloc(f(1:none), 1)
    r(19:20) = maxloc(a, a > 1000)
    r(21) = nint(4 * maxval(f) - minval(f, f > 0))
    r(22) = sum(pack(a, a > 40)) + size(pack(a(:,0), a(:,1) < 0))
    r(23:30) = [r(9), none, r(1:6)]
    rows(:,1) = maxloc(a, dim=2)
    rows(:,2) = count(a < 0, 2) + sum(a, 2, a > 5)
    rows(:,3) = merge(1, 0, any(a == 50, 2)) + merge(2, 0, all(a > -50, dim=2))
    rows(:,4) = findloc(a > 30, .true., 2, back=.true.)
    g = [any(a > 49), all(a > 0), maxval(f(1:none)) == -huge(f), parity(a > 0)]
  end subroutine

!$hmpp moves codelet, target=CUDA
  subroutine moves(n, m, a, b, order, v)
    integer, intent(in) :: n, m, order(n)
    integer, intent(inout) :: a(n,m), b(n,m), v(n)
    integer :: i, j
    b = cshift(a, 1) - cshift(a, -3, 2) + eoshift(a, 2) + eoshift(a, -1, 9, 2)
    a = cshift(a, v, 2) + spread(v, 2, m) - spread([(j * j, j = 1, m)], 1, n)
    b = b + transpose(reshape(a, [m, n]))
    v(order) = v + a(order,2)
    v = v(order) + [v(n), v(1:n-1)] + [(i, -i, i = 1, n / 2), 5]
    do j = 1, 2
      a(2:n-1,j) = a(2:n-1,j) + a(2:n-1,j+1) * weights(mod(j, 3) - 1,j) + sum(weights(:,j))
    end do
    a(1,:) = a(n,:)
    a = a - a(2,2)
  end subroutine

!$hmpp foralls codelet, target=CUDA
  subroutine foralls(n, s, v)
    integer, intent(in) :: n
    integer, intent(inout) :: s(n,n), v(n)
    integer :: i, j, t
    forall (i = 2:n) v(i) = v(i-1) + i
    forall (i = 1:n, j = 1:n, i /= j) s(i,j) = s(j,i) + 1
    forall (i = 1:n:2, v(i) > 10)
      v(i) = -v(i)
      s(i,:) = v(i) + s(n+1-i,:)
    end forall
    forall (j = 1:n)
      forall (i = j:n) s(i,j) = s(i,j) - v(i)
    end forall
    forall (j = 1:n)
      where (s(:,j) < 0) s(:,j) = j
    end forall
    do concurrent (i = 1:n, j = n:1:-1, mod(i + j, 3) /= 0)
      t = s(i,j) * 2
      if (t > 90) cycle
      s(i,j) = t + v(j)
    end do
    where (s > 20)
      where (mod(s, 2) == 0)
        s = s / 2
      elsewhere
        s = transpose(s)
      end where
    elsewhere (s > 5)
      s = 0
    end where
    where (v > 0) v = -v(n:1:-1)
  end subroutine
end module

program transformational
  use shapes
  use digest
  implicit none
  integer, parameter :: n = 67, m = 41, l = 53
  real(8) :: a(n,m), b(m,l), c(n,l), s(m,m), x(m), y(n)
  integer :: p(n,m), q(n,m), r(30), rows(n,4), v(n), t(n,n), i
  logical :: g(4)
  p = reshape([(mod(i * i + 3 * i, 101) - 50, i = 1, n * m)], [n, m])
  t = reshape([(mod(i * i, 83) - 30, i = 1, n * n)], [n, n])
  a = mod(p, 7)
  b = mod(t(:m,:l), 5)
  c = t(:,:l)
  s = mod(t(:m,:m), 8)
  x = mod(p(3,:), 4)
  v = p(:,5)
!$hmpp algebra callsite
  call algebra(a, b, c, s, x, y)
  call show('algebra', [c, s, y])
!$hmpp folds callsite
  call folds(n, m, p, p(:,2) / 4.0, 0, r, rows, g)
  print *, r, g
  call show('rows', [rows])
!$hmpp moves callsite
  call moves(n, m, p, q, [(mod(i * 5, n) + 1, i = 1, n)], v)
  call show('moves', [p, q, v])
!$hmpp foralls callsite
  call foralls(n, t, v)
  call show('foralls', [t, v])
end program
