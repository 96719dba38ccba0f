C     Jumps and loops as old programs have them, with sequence numbers
C     and a statement function.
! expect: parallel
! RUN: %check-program %s -std=legacy
! RUN: %check-program %s -std=legacy -fno-automatic
      PROGRAM FLOW                                                      FLOW0010
      PARAMETER (N = 200, M = 9)
      DIMENSION K(N,M), LAST(8)
      DO 10 J = 1, M
      DO 10 I = 1, N
   10 K(I,J) = MOD(I*I + 7*J, 23) - 11
      L = 0
      DO 20 ISTEP = -3, 4, 2
C$HMPP JUMPS CALLSITE                                                   FLOW0020
   20 CALL JUMPS(N, M, K, ISTEP, LAST)
C$HMPP JUMPS CALLSITE
   30 CALL JUMPS(N, M,                                                  FLOW0030
     1           K, 1, LAST)                                            FLOW0040
      L = L + 1
*$hmpp jumps callsite
      IF (L .EQ. 2) CALL JUMPS(0, M, K, 2, LAST)
      PRINT *, LAST
      IF (L .LT. 3) GO TO 30
      PRINT *, (SUM(K(:,J) * (/ (I, I = 1, N) /)), J = 1, M)
      END

C$HMPP JUMPS CODELET, &
C$HMPP & TARGET=CUDA
      SUBROUTINE JUMPS(N, M, K, ISTEP, LAST)
      DIMENSION K(N,1), LAST(*), KTAB(3)
      DATA KTAB /5, -2, 9/
      KLIP(L, LIM) = MAX0(-LIM, MIN0(LIM, L))
      DO 50 I = 1, N
         IF (K(I,1)) 10, 20, 30
   10    K(I,2) = K(I,2) + 1
         GO TO 40
   20    K(I,2) = 0
         GO TO 50
   30    K(I,2) = KLIP(K(I,2) * 2, 40)
   40    GO TO (41, 42, 41), MOD(I, 5)
         K(I,3) = -K(I,3)
         GO TO 50
   41    K(I,3) = K(I,3) + KTAB(MOD(I, 3) + 1)
   42    K(I,4) = K(I,4) + 1
   50 CONTINUE
      LAST(1) = I
      DO 70 I = 1, N
         DO 60 J = 1, M
            IF (K(I,J) .GT. 9) GO TO 65
   60    CONTINUE
   65    K(I,5) = J
   70 CONTINUE
      LAST(2) = J * MIN(N, 1)
      KOUNT = 0
      DO 80 I = N / 2, N / 2 + 20 * ISTEP, ISTEP
         IF (I .LT. 1 .OR. I .GT. N) GO TO 80
         KOUNT = KOUNT + K(I,6)
   80 CONTINUE
      LAST(3) = I
      LAST(4) = KOUNT
      L = N
      DO 90 I = L, 1, -3
         L = L - 1
         K(I,7) = K(I,7) + L
   90 END DO
      LAST(5) = I
      ROWS: DO I = 1, N
         J = 0
         DO WHILE (J .LT. M)
            J = J + 1
            SELECT CASE (K(I,J))
            CASE (:-10)
               CYCLE ROWS
            CASE (1, 3:4)
               EXIT
            CASE (77)
               EXIT ROWS
            CASE DEFAULT
               K(I,8) = MOD(K(I,8) + J, 50)
            END SELECT
         END DO
         K(I,9) = J
      END DO ROWS
      LAST(6) = I
      DO I = 1, N
         IF (K(I,9) .EQ. 2) EXIT
      END DO
      LAST(7) = I
      L = N
  100 L = L / 2
      IF (L .GT. 10) GO TO 100
      LAST(8) = L
      IF (ISTEP .LT. 0) RETURN
      LAST(8) = -L
      END
