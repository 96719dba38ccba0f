// Every spelling of the loop directives, as the IR shows it.
// RUN: %hmppc -fsyntax-only -w --dump-after=import %s | FileCheck %s

#define SHAPE 16x4
#define QUOTED "8x16"
#define WIDE (2 * 16)
#define FACTOR ((int)4)
// None of these expands where it is a keyword, a separator or a loop's name.
#define X broken
#define BS broken
#define jam broken
#define TUNE(factor) _Pragma("hmppcg noParallel") _Pragma(#factor)
#define NEST                                                                                       \
  for (int j = 0; j < 64; j++)                                                                     \
    for (int i = 0; i < 64; i++)                                                                   \
      a[j][i] += b[i];

#pragma hmpp sizes codelet
void sizes(int a[64][64], int b[64]) {
// CHECK: hmppcg grid blocksize 32x8x1
#pragma hmppcg grid blocksize 32 X 8
  NEST
// CHECK: hmppcg grid blocksize 32x2x1
#pragma hmppcg GRID, BlockSize 32x2,
  NEST
// CHECK: hmppcg grid blocksize 4x8x1
#pragma hmppcg grid blocksize "4X8"
  NEST
// CHECK: hmppcg grid blocksize 16x4x1
#pragma hmppcg grid blocksize SHAPE
  NEST
// CHECK: hmppcg grid blocksize 8x16x1
#pragma hmppcg grid blocksize QUOTED
  NEST
// CHECK: hmppcg grid blocksize 32x4x1
#pragma hmppcg grid blocksize WIDE x FACTOR
  NEST
// CHECK: hmppcg grid blocksize 2x4x2
#pragma hmppcg grid blocksize 2xFACTOR x2
  NEST
// CHECK: hmppcg grid blocksize 16x3x1
#pragma hmppcg grid blocksize(0x10, 3)
  NEST
// CHECK: hmppcg grid blocksize 128x1x1
#pragma hmppcg grid blocksize 128
  NEST
// CHECK: hmppcg gridify(j*i), unchecked
// CHECK-NEXT: hmppcg grid blocksize 64x1x1
#pragma hmppcg gridify(j * i) blocksize 64x 1 unchecked
  NEST
}

#pragma hmpp rewrites codelet
void rewrites(int a[64][64], int b[64]) {
// CHECK: hmppcg unroll 4, split, guarded, jam
#pragma hmppcg unroll FACTOR jam split guarded
  NEST
// CHECK: hmppcg(cuda) unroll j:2, i:8, noremainder, jam(1)
#pragma hmppcg(cuda) unroll(j : 2, &
#pragma hmppcg & i : FACTOR > 2 ? 8 : 1), noremainder, &
#pragma hmppcg(CUDA) jam(1)
  NEST
// CHECK: hmppcg permute i, j
// CHECK-NEXT: hmppcg tile i:8, j:2
// CHECK-NEXT: hmppcg cache(b)
#pragma hmppcg permute(i, j)
#pragma omp simd
#pragma hmppcg tile i : FACTOR + 4 j : 2
#pragma hmppcg cache b
  NEST
#undef FACTOR
#define FACTOR 2
// CHECK: hmppcg collapse(2)
#pragma hmppcg collapse(FACTOR)
  NEST
// CHECK: hmppcg(cuda) collapse j, i
// CHECK-NEXT: hmppcg(cpu) collapse j, i
#pragma hmppcg(CUDA : C) collapse j, i
  NEST
// CHECK: hmppcg noParallel
// CHECK-NEXT: hmppcg unroll 2
  TUNE(hmppcg unroll(FACTOR))
  NEST

  int sum = 0, top = 0, any = 0, t;
// CHECK: hmppcg parallel, reduce(+:sum), reduce(+:any), reduce(max:top), private(t)
#pragma hmppcg parallel reduce(+ : sum, any, MAX : top) private(t)
  for (int i = 0; i < 64; i++) {
    t = b[i];
    sum += t;
    any += 1;
    top = t > top ? t : top;
  }
// CHECK: hmppcg block scratch S[BS(i) + 2]
#pragma hmppcg block scratch S[BS(i) + FACTOR]
  for (int i = 1; i < 63; i++) {
// CHECK: hmppcg block mapping b[$1] S[modulo($1, BS(i) + 2)]
#pragma hmppcg block mapping b[$1] S[$1 % (bs(i) + FACTOR)]
// CHECK: hmppcg block update S <- b[i - 1:i + 1]
#pragma hmppcg block update S[:]<-b[i-1:i+1]
    a[0][i] = b[i - 1] + b[i + 1] + sum + top + any;
// CHECK: hmppcg end block mapping b
#pragma hmppcg End Block Mapping b
  }
}
