/*
 * The twin in C of org.jbtl.examples.Jacobi, with the same arguments and output.
 *
 *   mpicc -O3 -march=native -ffp-contract=off jacobi.c -o jacobi
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SWEEPS_PER_CHECK = 10, BAD_INPUT = 2 };
static const double TOLERANCE = 1e-12;

static double *zeros(size_t count) {
  double *memory = calloc(count, sizeof *memory);
  if (memory == NULL) {
    perror("jacobi");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return memory;
}

static void sweep(const double *restrict now, double *restrict next, int rows, long width) {
  for (int row = 1; row <= rows; row++) {
    for (long i = row * width + 1; i < (row + 1) * width - 1; i++) {
      next[i] = 0.25 * ((now[i - width] + now[i + width]) + (now[i - 1] + now[i + 1]));
    }
  }
}

static double largest_change(const double *now, const double *before, int rows, long width) {
  double largest = 0;
  for (long i = width; i < (rows + 1) * width; i++) {
    double change = fabs(now[i] - before[i]);
    if (change > largest) {
      largest = change;
    }
  }
  return largest;
}

static double mean_at_root(MPI_Comm strips, const double *now, int first, int rows, int size) {
  double *mine = zeros(size), *sums = zeros(size), total = 0;
  for (int row = 1; row <= rows; row++) {
    for (int i = 1; i <= size; i++) {
      mine[first + row - 1] += now[row * (size + 2L) + i];
    }
  }
  MPI_Reduce(mine, sums, size, MPI_DOUBLE, MPI_SUM, 0, strips);
  for (int row = 0; row < size; row++) {
    total += sums[row];
  }
  free(mine);
  free(sums);
  return total / size / size;
}

static void solve(MPI_Comm strips, int size, int limit) {
  int rank, ranks, above, below, sweeps = 0;
  MPI_Comm_rank(strips, &rank);
  MPI_Comm_size(strips, &ranks);
  MPI_Cart_shift(strips, 0, 1, &above, &below);
  int first = (long)size * rank / ranks, rows = (long)size * (rank + 1) / ranks - first;
  long width = size + 2L;
  double *now = zeros((rows + 2) * width), *before = zeros((rows + 2) * width);
  for (int i = 0; rank == 0 && i < width; i++) {
    now[i] = before[i] = 1;
  }

  double change = INFINITY;
  MPI_Barrier(strips);
  double start = MPI_Wtime();
  while (sweeps < limit && change > TOLERANCE) {
    MPI_Sendrecv(now + rows * width, width, MPI_DOUBLE, below, 0, now, width, MPI_DOUBLE, above, 0,
                 strips, MPI_STATUS_IGNORE);
    MPI_Sendrecv(now + width, width, MPI_DOUBLE, above, 0, now + (rows + 1) * width, width,
                 MPI_DOUBLE, below, 0, strips, MPI_STATUS_IGNORE);
    double *next = before;
    sweep(now, next, rows, width);
    before = now;
    now = next;
    if (++sweeps % SWEEPS_PER_CHECK == 0 || sweeps == limit) {
      change = largest_change(now, before, rows, width);
      MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, strips);
    }
  }
  double seconds = MPI_Wtime() - start, mean = mean_at_root(strips, now, first, rows, size);
  if (rank == 0) {
    printf("%d x %d points, %d sweeps: mean %.12f, last change %.6e\n", size, size, sweeps, mean,
           change);
    printf("time: %.3f s on %d ranks, %.2f us a sweep\n", seconds, ranks, seconds * 1e6 / sweeps);
  }
  free(now);
  free(before);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int size = argc > 1 ? atoi(argv[1]) : 512, limit = argc > 2 ? atoi(argv[2]) : 2000;
  if (size <= 0 || limit <= 0 || argc > 3) {
    fputs("usage: jacobi [SIZE [SWEEPS]], both positive whole numbers\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, BAD_INPUT);
  }
  int ranks, periodic = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  ranks = ranks < size ? ranks : size;
  MPI_Comm strips;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &strips);
  if (strips != MPI_COMM_NULL) {
    solve(strips, size, limit);
    MPI_Comm_free(&strips);
  }
  MPI_Finalize();
  return 0;
}
