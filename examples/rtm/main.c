/* Seismic imaging by reverse-time migration, on one device for each MPI rank.
     hmppc mpicc -O2 main.c migrate.c kernels.c model.c report.c -lm -o rtm
     mpirun -n 2 ./rtm image.pgm [NX NY NZ [SHOTS [STEPS]]] */
#include "migrate.h"
#include "model.h"
#include "report.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define MIN_SIDE 16
#define MAX_SIDE 8192
#define MAX_STEPS 1000000
#define MAX_BORDER 20

/* Zero unless all of the text is a number in this range. */
static int number_in(const char *text, int least, int most) {
  char *end;
  long value = strtol(text, &end, 10);
  return *end == '\0' && value >= least && value <= most ? (int)value : 0;
}

static int smaller(int a, int b) {
  return a < b ? a : b;
}

static struct grid split_grid(int nx, int ny, int nz, int rank, int ranks) {
  int top = (int)((long)nz * rank / ranks);
  int bottom = (int)((long)nz * (rank + 1) / ranks);
  return (struct grid){.nx = nx,
                       .ny = ny,
                       .nz = nz,
                       .border = smaller(MAX_BORDER, smaller(nx, smaller(ny, nz)) / 3),
                       .top = top,
                       .planes = bottom - top,
                       .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                       .below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
}

static int run(int argc, char **argv, int rank, int ranks) {
  int nx = argc > 4 ? number_in(argv[2], MIN_SIDE, MAX_SIDE) : 200;
  int ny = argc > 4 ? number_in(argv[3], MIN_SIDE, MAX_SIDE) : 64;
  int nz = argc > 4 ? number_in(argv[4], MIN_SIDE, MAX_SIDE) : 120;
  struct grid grid = split_grid(nx, ny, nz, rank, ranks);
  int shots = argc > 5 ? number_in(argv[5], 1, MAX_SIDE) : 4;
  int steps = argc > 6 ? number_in(argv[6], 1, MAX_STEPS) : steps_for_echo(&grid);
  if ((argc != 2 && argc < 5) || argc > 7 || !nx || !ny || !nz || !shots || !steps) {
    if (rank == 0)
      fprintf(stderr,
              "usage: %s PICTURE.pgm [NX NY NZ [SHOTS [STEPS]]]\n"
              "Sides have %d to %d cells; there are 1 to %d shots, and 1 to %d steps.\n",
              argv[0], MIN_SIDE, MAX_SIDE, MAX_SIDE, MAX_STEPS);
    return 2;
  }
  if (nz / ranks < 2 * REACH) {
    if (rank == 0)
      fprintf(stderr, "rtm: each rank needs %d planes, so NZ must be at least %d for %d ranks\n",
              2 * REACH, 2 * REACH * ranks, ranks);
    return 2;
  }

  if (rank == 0)
    printf("grid %d x %d x %d, shots %d, steps %d\n", nx, ny, nz, shots, steps);
  struct migration result = migrate(&grid, shots, steps);
  print_digest("wavefield", &grid, result.wavefield);
  print_digest("image", &grid, result.image);
  int is_written = write_picture(argv[1], &grid, result.image);
  free(result.wavefield);
  free(result.image);
  return is_written ? 0 : 1;
}

int main(int argc, char **argv) {
  /* The runtime has threads of its own, which make no MPI calls. */
  int thread_support;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int status = run(argc, argv, rank, ranks);
  MPI_Finalize();
  return status;
}
