! Probes: two codelets of a group pass an array through a mapped buffer, under continued directives written in mixed case.
! expect: parallel
! RUN: %check-program %s
! RUN: %check-program %s --no-auto
module loom
  implicit none
!$hmpp <mill> group, target=CUDA
!$hmpp <mill> map, args[weave::cloth; &
!$hmpp &                fold::Sheet]
!$HMPP <MILL> MAPBYNAME, N, M
contains
!$hmpp <mill> weave codelet, args[n;m;warp;weft].io=in, &
!$hmpp <mill> weave args[cloth].io=inout
  subroutine weave(n, m, warp, weft, cloth)
    integer :: n, m, warp(n), weft(m), cloth(n,m)
    integer :: i, j
    !$hmppcg gridify(j,i), &
    !$hmppcg & blocksize 16x8
    do j = 1, m
      do i = 1, n
        cloth(i,j) = mod(3 * cloth(i,j) + warp(i) * weft(j), 2003)
      end do
    end do
  end subroutine weave

!$hmpp <mill> fold codelet, args[0-2].io=in, args[3].io=out
  subroutine fold(n, m, sheet, edge)
    integer :: n, m, sheet(n,m), edge(m)
    integer :: i, j
    do j = 1, m
      edge(j) = j
      do i = 1, n
        edge(j) = edge(j) + mod(i, 7) * sheet(i,j)
      end do
    end do
  end subroutine fold
end module loom

program group_map
  use loom
  implicit none
  integer, parameter :: n = 101, m = 59
  integer :: threads(n), picks(m), fabric(n,m), i, j, t
  integer(8) :: h
  threads = [(mod(i*i, 47), i = 1, n)]
  picks = [(mod(9*j, 31), j = 1, m)]
  fabric = reshape([(mod(i, 17), i = 1, n*m)], [n, m])
!$hmpp <mill> allocate, args[weave::warp].size={n}, args[weave::cloth].size={n, &
!$hmpp & m}
!$hmpp <mill> weave advancedload, args[warp;cloth]
  do t = 1, 4
    !$hmpp <mill> weave callsite, args[warp].advancedload=true, &
    !$hmpp <mill> weave args[cloth].noupdate=true
    call weave(n, m, threads, picks, fabric)
    !$hmpp <Mill> FOLD CallSite, Args[SHEET].noUpdate=true
    call fold(n, m, fabric, picks)
    picks = mod(picks, 100 + t)
  end do
!$hmpp <mill> weave delegatedStore, args[cloth]
!!$hmpp <mill> weave advancedload, args[absent]
!$hmpp <mill> release
  h = 0
  do j = 1, m
    do i = 1, n
      h = modulo(h * 1000003 + fabric(i,j), 2147483647_8)
    end do
  end do
  print '(i0,1x,i0)', h, sum(picks * [(j, j = 1, m)])
end program group_map
