! Probes: regions in a preprocessed file, with macros in code and in directive values, and directives on both sides of a conditional.
! expect: parallel
! RUN: %check-program %s
! RUN: %check-program %s --no-auto
#define ROWS 77
#define COLS 39
#define FACTOR 3
#define BLOCK_SHAPE 32x2
#define CLAMP(v, top) max(-(top), min((top), (v)))
program region_macros
  implicit none
  integer :: a(ROWS,COLS), b(ROWS,COLS), i, j, t, pass, top, clipped, lowest
  integer(8) :: h
  a = reshape([(mod(i*i, 113) - 56, i = 1, ROWS*COLS)], [ROWS, COLS])
  b = 4
  clipped = 0
!$hmpp shear allocate
  do pass = 1, 3
    top = 40 + 15 * pass
!$hmpp shear region, target=CUDA, private(t), args[a;b].size={ROWS,COLS}
!$hmppcg grid blocksize BLOCK_SHAPE
#if FACTOR > 1
!$hmppcg unroll(FACTOR), jam
#else
!$hmppcg permute absent, missing
#endif
    do j = 2, COLS
      do i = 1, ROWS - 1
        t = a(i+1,j) - 2 * a(i,j-1) + pass
        b(i,j) = CLAMP(t, top)
      end do
    end do
!$hmppcg gridify(j,i), reduce(+:clipped)
    do j = 1, COLS
      do i = 1, ROWS
        if (abs(b(i,j)) == top) clipped = clipped + 1
        a(i,j) = a(i,j) / 2 + b(i,j)
      end do
    end do
!$hmpp shear endregion
    a(pass, 2 * pass) = -300 * pass
  end do
!$hmpp shear release

  ! No label and no clauses: lowest and the final j come back unasked.
  lowest = huge(lowest)
!$hmpp region
  do j = 1, COLS, 2
    do i = 1, ROWS
      b(i,j) = b(i,j) - a(ROWS+1-i,j)
      lowest = min(lowest, b(i,j))
    end do
  end do
!$hmpp endregion
  print '(i0,2(1x,i0))', clipped, lowest, j

  h = 0
  do j = 1, COLS
    do i = 1, ROWS
      h = modulo(h * 1000003 + a(i,j) + 4099 * b(i,j), 2147483647_8)
    end do
  end do
  print '(i0)', h
end program region_macros
