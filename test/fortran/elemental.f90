! Operators and elemental intrinsics on every kind, complex numbers included.
! expect: parallel
! RUN: %check-program %S/Inputs/digest.f90 %s
module numbers
  use iso_fortran_env, only: int8, int16, int64, real64
  implicit none
contains
!$hmpp whole codelet, target=CUDA
  subroutine whole(n, k, r)
    integer, intent(in) :: n, k(n)
    integer, intent(out) :: r(n,24)
    integer(int8) :: b
    integer(int16) :: s
    integer(int64) :: w
    logical(1) :: odd
    integer :: i, d
    do i = 1, n
      d = merge(-7, 5, mod(i, 2) == 0)
      b = int(mod(k(i), 11), int8)
      s = int(k(i), int16)
      w = k(i) * 3000000000_int64
      odd = btest(k(i), 0)
      r(i,1:4) = [mod(k(i), d), modulo(k(i), d), modulo(k(i), 7), k(i) / d]
      r(i,5:8) = [abs(k(i)), sign(i, k(i)), dim(k(i), d), max(k(i), d, -i) - min0(k(i), i)]
      r(i,9:12) = [iand(k(i), 29), ior(k(i), 6), ieor(k(i), i), not(k(i))]
      r(i,13) = ishft(k(i), mod(i, 65) - 32)
      r(i,14) = shifta(k(i), mod(i, 32)) + shiftr(k(i), 28) + shiftl(iand(i, 3), 4)
      r(i,15) = ibset(k(i), 3) + ibclr(k(i), 1) + ibits(k(i), 2, 5)
      r(i,16) = b * b - ishft(b, -2) + ishft(s, 3) - (-b)
      r(i,17) = int(w / 1000000007_int64) + int(modulo(w, 1013_int64))
      r(i,18) = d**mod(i, 6) + b**3 + 2**(-mod(i, 2)) + (-1)**(-i)
      r(i,19) = merge(1, 0, odd .eqv. k(i) > 0) + merge(2, 0, odd .neqv. .not. (i > 9))
      r(i,20) = nint(k(i) * 0.25) + 100 * floor(k(i) / 8.0) + 10000 * ceiling(k(i) / 8d0)
      r(i,21) = int(k(i) * 0.75) + ifix(aint(k(i) / 4.0)) + idnint(anint(k(i) / 4d0))
      r(i,22) = huge(s) - bit_size(w) + kind(1d0)
      r(i,23) = k(i) * 1.5
      r(i,24) = amax1(real(k(i)), 2.0) + float(iabs(k(i)))
    end do
  end subroutine

!$hmpp fractions codelet, target=CUDA
  subroutine fractions(x, r)
    real(real64), intent(in) :: x(:)
    real(real64), intent(out) :: r(:,:)
    r(:,1) = sqrt(abs(x)) + exp(x / 16) + log(1 + x * x) + log10(2 + dabs(x))
    r(:,2) = sin(x) + cos(x) + atan(x) + atan2(x, 2d0) + tanh(x) + asin(x / 64) + erf(x)
    r(:,3) = x**2 - x**3 / 64 + (x + 100)**(-2) + abs(x)**0.5d0 + (x / 16)**nint(x / 8)
    r(:,4) = mod(x, 2.5d0) + 8 * modulo(x, -2.5d0) + sign(3d0, x) + dim(x, 1d0) + hypot(x, 3d0)
    r(:,5) = max(x, -x / 2, 1d0) + dprod(real(x), 0.5) + scale(x, 2) + gamma(1 + abs(x) / 16)
  end subroutine

!$hmpp waves codelet, target=CUDA
  subroutine waves(n, z, w, total, turn)
    integer, intent(in) :: n
    complex(8), intent(in) :: z(n)
    complex(8), intent(out) :: w(n,6), total
    complex, intent(in) :: turn
    complex(8), parameter :: unit = (0, 1)
    complex(8) :: t
    integer :: i
    total = 0
!$hmppcg parallel, reduce(+:total)
    do i = 1, n
      t = z(i) * turn + 2
      t = t * t - conjg(t)
      w(i,1) = t / (z(i) + 100 * unit) + 3 / (z(i) - 100)
      w(i,2) = exp(unit * real(z(i))) + sqrt(z(i)) + log(z(i) + 200)
      w(i,3) = cmplx(abs(z(i)), aimag(z(i)), 8) + z(i)**2 / 16 + (z(i) / 16)**mod(i, 4)
      w(i,4) = sin(z(i) / 16) - cos(z(i) / 16) + merge(z(i), -z(i), z(i) /= t)
      w(i,5)%re = z(i)%im
      w(i,5)%im = i
      total = total + z(i) * unit
    end do
    w(:,6) = z * dot_product(z(1:3), z(2:4)) / 1024 + sum(z)
  end subroutine
end module

program elemental
  use numbers
  use digest
  implicit none
  integer, parameter :: n = 333
  integer :: k(n), r(n,24), i
  real(8) :: x(n), f(n,5)
  complex(8) :: z(n), w(n,6), total
  k = [(mod(i * i, 201) - 100, i = 1, n)]
  x = k / 4d0
  z = cmplx(x, x(n:1:-1), 8)
!$hmpp whole callsite
  call whole(n, k, r)
!$hmpp fractions callsite
  call fractions(x, f)
!$hmpp waves callsite
  call waves(n, z, w, total, (0.5, -0.25))
  do i = 1, 24
    call show('whole', r(:,i))
  end do
  do i = 1, 5
    call show('fractions', f(:,i))
  end do
  do i = 1, 6
    call show('waves', [real(w(:,i)), aimag(w(:,i))])
  end do
  print *, total
end program
