! Probes: fixed form with implicit typing, labelled DO loops and COMMON blocks that the codelet names and shapes differently.
! expect: parallel
! RUN: %check-program %s
! RUN: %check-program %s --no-auto
      PROGRAM BLOCKS
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (NX = 61, NY = 47)
      INTEGER*8 IHASH
      COMMON /MESH/ CELLS(NX*NY,2)
      COMMON /CTRL/ OMEGA, LIMIT, NHIGH
      DIMENSION EDGE(NY)
      DO 10 K = 1, NX*NY
         CELLS(K,1) = MOD(K*K, 83) - 41
         CELLS(K,2) = 1
   10 CONTINUE
      NHIGH = 0
      DO 30 ITER = 1, 3
         OMEGA = 0.25D0 * ITER
         LIMIT = 5 * ITER
         CELLS(100*ITER,1) = 77
C$HMPP RELAX CALLSITE
         CALL RELAX(NY, EDGE)
         IHASH = 0
         DO 20 K = 1, NX*NY
            IHASH = MODULO(IHASH * 1000003 + NINT(64 * CELLS(K,1))
     1            + 7 * NINT(64 * CELLS(K,2)), 2147483647_8)
   20    CONTINUE
         WRITE (*,900) IHASH, NHIGH, NINT(64 * SUM(EDGE))
   30 CONTINUE
  900 FORMAT (3I12)
      END
C
C     KUT IS AN INTEGER BY ITS INITIAL, SO ASSIGNING TO IT TRUNCATES.
c$hmpp relax codelet, target=CUDA, args[rim].io=out
      SUBROUTINE RELAX(N, RIM)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (NX = 61, NY = 47)
      COMMON /MESH/ U(NX,NY), V(NX,NY)
      COMMON /CTRL/ W, LIM, KOUNT
      DIMENSION RIM(N)
      DO 120 J = 2, N - 1
         DO 110 I = 2, NX - 1
            GAP = U(I-1,J) + U(I+1,J) + U(I,J-1)
     +          - 2 * U(I,J+1)
            KUT = GAP / 4
            V(I,J) = W * GAP - KUT
  110    CONTINUE
  120 CONTINUE
c$hmppcg parallel, reduce(+:kount)
      DO 140 J = 1, N
         DO 130 I = 1, NX
            IF (V(I,J) .LE. LIM) GO TO 130
            U(I,J) = V(I,J) - U(I,J)
            KOUNT = KOUNT + 1
  130    CONTINUE
         RIM(J) = J * U(2,J)
  140 CONTINUE
      RETURN
      END
