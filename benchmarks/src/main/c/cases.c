/* The C twin of Cases.java: the same work, arguments and output. The kind of buffer is ignored. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BATCHES = 9, WINDOW = 64, LARGEST = 4 << 20, MOST_TAGS = 10000 };
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, ranks;
static unsigned char *buffer;
static double *in, *out;

static void check(int holds) {
  if (!holds) {
    fprintf(stderr, "rank %d received wrong data\n", rank);
    MPI_Abort(WORLD, 1);
  }
}

static int ping_pong(int size, int rounds) {
  buffer[0] = buffer[size - 1] = 0;
  for (int i = 0; i < rounds; i++) {
    if (rank == 1) MPI_Recv(buffer, size, MPI_BYTE, 0, 1, WORLD, IGNORE);
    buffer[0]++;
    buffer[size - 1]++;
    MPI_Send(buffer, size, MPI_BYTE, 1 - rank, 1, WORLD);
    if (rank == 0) MPI_Recv(buffer, size, MPI_BYTE, 1, 1, WORLD, IGNORE);
  }
  check(buffer[0] == (unsigned char)(2 * rounds) && buffer[size - 1] == buffer[0]);
  return 2;
}

static int touch(int size, int rounds) {
  int64_t *words = (int64_t *)buffer;
  int count = size / 8;
  for (int64_t hop = 0; hop < 2 * rounds; hop++) {
    if (hop % 2 == rank) {
      for (int i = 0; i < count; i++) words[i] = hop;
      MPI_Send(words, size, MPI_BYTE, 1 - rank, 1, WORLD);
    } else {
      MPI_Recv(words, size, MPI_BYTE, 1 - rank, 1, WORLD, IGNORE);
      int64_t sum = 0;
      for (int i = 0; i < count; i++) sum += words[i];
      check(sum == hop * count);
    }
  }
  return 2;
}

static int stream(int size, int rounds) {
  static int slots[WINDOW][16];
  MPI_Request requests[WINDOW];
  for (int i = 0; i < rounds; i++) {
    for (int k = 0; k < WINDOW; k++) {
      if (rank == 0) {
        slots[k][0] = i + k;
        MPI_Isend(slots[k], size, MPI_BYTE, 1, 2, WORLD, &requests[k]);
      } else {
        MPI_Irecv(slots[k], size, MPI_BYTE, 0, 2, WORLD, &requests[k]);
      }
    }
    MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
    check(slots[WINDOW - 1][0] == i + WINDOW - 1);
    if (rank == 0) MPI_Recv(NULL, 0, MPI_BYTE, 1, 3, WORLD, IGNORE);
    else MPI_Send(NULL, 0, MPI_BYTE, 0, 3, WORLD);
  }
  return WINDOW;
}

static int all_reduce(int size, int rounds) {
  int count = size / 8;
  for (int i = 0; i < rounds; i++) {
    in[count - 1] = i;
    MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, WORLD);
    check(out[count - 1] == (double)i * ranks);
  }
  return 1;
}

static int barrier(int size, int rounds) {
  for (int i = 0; i < rounds; i++) MPI_Barrier(WORLD);
  return 1;
}

static int match(int tags, int rounds, int posted) {
  static MPI_Request requests[MOST_TAGS];
  for (int i = 0; i < rounds; i++) {
    if (rank == 0) {
      if (posted) MPI_Barrier(WORLD);
      for (int tag = tags - 1; tag >= 0; tag--) MPI_Send(NULL, 0, MPI_BYTE, 1, tag, WORLD);
      if (!posted) MPI_Barrier(WORLD);
    } else {
      if (!posted) MPI_Barrier(WORLD);
      for (int tag = 0; tag < tags; tag++) MPI_Irecv(NULL, 0, MPI_BYTE, 0, tag, WORLD, &requests[tag]);
      if (posted) MPI_Barrier(WORLD);
      MPI_Waitall(tags, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Barrier(WORLD);
  }
  return tags;
}

static int match_posted(int tags, int rounds) { return match(tags, rounds, 1); }

static int match_unexpected(int tags, int rounds) { return match(tags, rounds, 0); }

static void pass_round_the_ring(void) {
  MPI_Sendrecv(NULL, 0, MPI_BYTE, (rank + 1) % ranks, 0, NULL, 0, MPI_BYTE,
               (rank + ranks - 1) % ranks, 0, WORLD, IGNORE);
}

static double thread_seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

static double idle_percent(void) {
  double percent = 0;
  MPI_Barrier(WORLD);
  if (rank == 1) {
    sleep(3);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 0, WORLD);
  } else {
    double cpu = thread_seconds(CLOCK_PROCESS_CPUTIME_ID), start = MPI_Wtime();
    MPI_Recv(NULL, 0, MPI_BYTE, 1, 0, WORLD, IGNORE);
    percent = 100 * (thread_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / (MPI_Wtime() - start);
  }
  return percent;
}

static double resident_mebibytes(void) {
  pass_round_the_ring();
  long pages = 0;
  FILE *statm = fopen("/proc/self/statm", "r");
  check(fscanf(statm, "%*d %ld", &pages) == 1);
  fclose(statm);
  return pages * sysconf(_SC_PAGESIZE) / 1048576.0;
}

static double poll_micros(void) {
  pass_round_the_ring();
  if (rank != 0) {
    sleep(3);
    return 0;
  }
  double best = 1e9;
  for (double start = MPI_Wtime(); MPI_Wtime() - start < 2;) {
    double before = MPI_Wtime();
    for (int i = 0, found; i < 1000; i++) MPI_Iprobe(1, 9, WORLD, &found, IGNORE);
    double micros = (MPI_Wtime() - before) * 1e3;
    best = micros < best ? micros : best;
  }
  return best;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double timed(int work(int, int), int size) {
  double plan[2] = {0, 1}, micros[BATCHES], begin = MPI_Wtime();
  while (plan[0] < 0.2) {
    double start = MPI_Wtime();
    work(size, (int)plan[1]);
    plan[0] = MPI_Wtime() - begin;
    if (MPI_Wtime() - start < 0.01) plan[1] *= 2;
    MPI_Bcast(plan, 2, MPI_DOUBLE, 0, WORLD);
  }
  for (int b = 0; b < BATCHES; b++) {
    MPI_Barrier(WORLD);
    double start = MPI_Wtime();
    int messages = work(size, (int)plan[1]);
    micros[b] = (MPI_Wtime() - start) * 1e6 / plan[1] / messages;
  }
  qsort(micros, BATCHES, sizeof *micros, ascending);
  return micros[BATCHES / 2];
}

static double measure(const char *name) {
  char what[32];
  int size = 0;
  check(sscanf(name, "%31[a-z]-%*[a-z]-%d", what, &size) >= 1);
  if (!strcmp(what, "pingpong")) return timed(ping_pong, size);
  if (!strcmp(what, "touch")) return timed(touch, size);
  if (!strcmp(what, "stream")) return timed(stream, size);
  if (!strcmp(what, "allreduce")) return timed(all_reduce, size);
  if (!strcmp(what, "barrier")) return timed(barrier, size);
  if (!strcmp(what, "posted")) return timed(match_posted, size);
  if (!strcmp(what, "unexpected")) return timed(match_unexpected, size);
  if (!strcmp(what, "idle")) return idle_percent();
  if (!strcmp(what, "memory")) return resident_mebibytes();
  check(!strcmp(what, "poll"));
  return poll_micros();
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  buffer = aligned_alloc(4096, LARGEST);
  in = aligned_alloc(4096, LARGEST);
  out = aligned_alloc(4096, LARGEST);
  for (int i = 1; i < argc; i++) {
    if (!strncmp(argv[i], "pingpong", 8)) memset(buffer, 1, LARGEST);
    if (!strncmp(argv[i], "allreduce", 9)) memset(in, 0, LARGEST);
    double value = measure(argv[i]);
    if (rank == 0) printf("%s %.4f\n", argv[i], value);
  }
  return MPI_Finalize();
}
