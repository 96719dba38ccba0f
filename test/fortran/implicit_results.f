C     Undeclared variables that a region is the first to name keep their
C     values after it, on a device and on the host.
! expect: parallel host
! RUN: %check-program %s -std=legacy -fno-automatic
      SUBROUTINE TOTAL(K, FAST)
      DIMENSION K(100)
      LOGICAL FAST
C$HMPP REGION, COND="FAST"
      S = 0
      DO 50 I = 1, 100
   50 S = S + K(I)
C$HMPP ENDREGION
      PRINT *, S, I
      END

      DIMENSION K(100)
C$HMPP REGION
      KIND = 3
      DO 10 I = 1, 100
   10 K(I) = I * KIND
C$HMPP ENDREGION
      PRINT *, KIND, I
      CALL TOTAL(K, .TRUE.)
      CALL TOTAL(K, .FALSE.)
      END
