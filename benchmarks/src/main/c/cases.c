/* The C twin of SliceRank, WholeJobs and the workloads of jbtl bench. It ignores the kind of buffer. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define BENCHMARKS(X) X(latency) X(ssend) X(bsend) X(anysource) X(probe) X(rate) X(posted) X(unexpected) \
  X(sendrecv) X(column) X(halo) X(persistent) X(barrier) X(split) X(bcast) X(gather) X(allgather) \
  X(scatter) X(alltoall) X(reducescatter) X(reduce) X(scan) X(iallreduce) X(allreduce) X(file) \
  X(put) X(get) X(accumulate) X(fetchop) X(lock) X(fence)
#define CONSTANT(name) B_##name,
#define NAME(name) #name,
enum { BENCHMARKS(CONSTANT) BENCHMARK_COUNT };
static const char *names[] = {BENCHMARKS(NAME)};
enum { WINDOW = 64, LINE = 8, STRIDE = 16, MOST_WINDOW_BYTES = 64 << 20 };
enum { OVERLAP_BYTES = 16 << 20, OVERLAP_SAMPLES = 41 };
#define WORLD MPI_COMM_WORLD
#define D MPI_DOUBLE
#define IGNORE MPI_STATUS_IGNORE

typedef struct {
  int benchmark, count, slot_count;
  long steps;
  double *out, *in, *memory, *slots[WINDOW];
  MPI_Request requests[WINDOW];
  MPI_Datatype type;
  MPI_Win window;
  MPI_File file;
} Workload;

static int rank, ranks, last, left, right;

static void check(int holds) {
  if (holds) return;
  fprintf(stderr, "rank %d found wrong data or arguments\n", rank);
  MPI_Abort(WORLD, 1);
}

static void fill(double *data, int count, int step, long first) {
  for (int i = 0; i < count; i += step) data[i] = first + i;
}

static void expect_run(const double *data, int count, int step, long first, long slope) {
  for (int i = 0; i < count; i += step) check(data[i] == first + i * slope);
}

static void expect(const double *data, int count, long first) { expect_run(data, count, LINE, first, 1); }

static Workload *prepare(const char *name) {
  Workload *w = calloc(1, sizeof *w);
  char what[32];
  int bytes, b = 0;
  check(sscanf(name, "%31[a-z]-%*[a-z]-%d", what, &bytes) == 2);
  while (strcmp(names[b], what)) check(++b < BENCHMARK_COUNT);
  int n = w->count = bytes / 8;
  w->benchmark = b;
  w->out = calloc(b == B_column ? n * STRIDE : n * ranks, 8);
  w->in = calloc(b == B_column ? n * STRIDE : n * ranks, 8);
  w->slot_count = MOST_WINDOW_BYTES / bytes < WINDOW ? MOST_WINDOW_BYTES / bytes : WINDOW;
  for (int i = 0; i < w->slot_count; i++) w->slots[i] = calloc(n, 8);
  if (b == B_bsend) MPI_Buffer_attach(malloc(2 * (bytes + MPI_BSEND_OVERHEAD)), 2 * (bytes + MPI_BSEND_OVERHEAD));
  if (b == B_column) MPI_Type_vector(n, 1, STRIDE, D, &w->type);
  if (b == B_file) MPI_Type_vector(n / LINE, LINE, LINE * ranks, D, &w->type);
  if (b == B_column || b == B_file) MPI_Type_commit(&w->type);
  if (b == B_persistent) {
    MPI_Recv_init(w->slots[0], n, D, left, 1, WORLD, w->requests);
    MPI_Recv_init(w->slots[1], n, D, right, 2, WORLD, w->requests + 1);
    MPI_Send_init(w->slots[2], n, D, left, 2, WORLD, w->requests + 2);
    MPI_Send_init(w->slots[3], n, D, right, 1, WORLD, w->requests + 3);
  }
  if (b == B_file) {
    char path[64];
    snprintf(path, sizeof path, "/tmp/jbtl-bench-%d", getpid());
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, WORLD);
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    check(!MPI_File_open(WORLD, path, mode, MPI_INFO_NULL, &w->file));
    MPI_File_set_view(w->file, 8L * LINE * rank, D, w->type, "native", MPI_INFO_NULL);
  }
  if (b >= B_put) {
    MPI_Win_allocate(bytes, 8, MPI_INFO_NULL, WORLD, &w->memory, &w->window);
    memset(w->memory, 0, bytes);
    if (b == B_get) fill(w->memory, n, 1, 2);
    fill(w->out, n, 1, 1);
    MPI_Barrier(WORLD);
    if (b < B_lock) MPI_Win_lock_all(0, w->window);
  }
  return w;
}

static void finish(Workload *w) {
  int b = w->benchmark, size;
  void *attached = NULL;
  if (b == B_bsend) MPI_Buffer_detach(&attached, &size);
  if (b == B_file) MPI_File_close(&w->file);
  if (b == B_column || b == B_file) MPI_Type_free(&w->type);
  for (int i = 0; i < 4 && b == B_persistent; i++) MPI_Request_free(w->requests + i);
  if (b >= B_put && b < B_lock) MPI_Win_unlock_all(w->window);
  if (b >= B_put) MPI_Win_free(&w->window);
  for (int i = 0; i < w->slot_count; i++) free(w->slots[i]);
  free(attached);
  free(w->out);
  free(w->in);
  free(w);
}

static void ping_pong(Workload *w, long number) {
  int b = w->benchmark, n = w->count, peer = last - rank;
  MPI_Status status;
  for (int hop = 0; hop < 2 && (rank == 0 || rank == last); hop++) {
    if ((rank == 0) == (hop == 0)) {
      fill(w->out, n, LINE, number + hop);
      (b == B_ssend ? MPI_Ssend : b == B_bsend ? MPI_Bsend : MPI_Send)(w->out, n, D, peer, 0, WORLD);
      continue;
    }
    if (b == B_probe) {
      MPI_Probe(peer, 0, WORLD, &status);
      MPI_Get_count(&status, D, &n);
    }
    int any = b == B_anysource;
    MPI_Recv(w->in, n, D, any ? MPI_ANY_SOURCE : peer, any ? MPI_ANY_TAG : 0, WORLD, IGNORE);
    expect(w->in, n, number + hop);
  }
}

static void stream(Workload *w, long number) {
  int b = w->benchmark, n = w->count;
  if (rank == 0) {
    for (int i = 0; i < WINDOW; i++) {
      if (i < w->slot_count) fill(w->slots[i], n, LINE, number + i);
      MPI_Isend(w->slots[i % w->slot_count], n, D, last, i, WORLD, w->requests + i);
    }
    if (b == B_unexpected) MPI_Send(NULL, 0, D, last, WINDOW, WORLD);
    MPI_Waitall(WINDOW, w->requests, MPI_STATUSES_IGNORE);
    MPI_Recv(NULL, 0, D, last, WINDOW, WORLD, IGNORE);
  } else if (rank == last) {
    if (b == B_unexpected) MPI_Recv(NULL, 0, D, 0, WINDOW, WORLD, IGNORE);
    for (int i = 0; i < WINDOW; i++) {
      int tag = b == B_posted ? WINDOW - 1 - i : i;
      MPI_Irecv(w->slots[tag % w->slot_count], n, D, 0, tag, WORLD, w->requests + i);
    }
    MPI_Waitall(WINDOW, w->requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < w->slot_count; i++) expect(w->slots[i], n, number + i);
    MPI_Send(NULL, 0, D, 0, WINDOW, WORLD);
  }
}

static void shift(Workload *w, long number) {
  int column = w->benchmark == B_column, items = column ? 1 : w->count;
  int span = column ? w->count * STRIDE : w->count, step = column ? STRIDE : LINE;
  MPI_Datatype item = column ? w->type : D;
  fill(w->out, span, step, number + rank);
  MPI_Sendrecv(w->out, items, item, right, 0, w->in, items, item, left, 0, WORLD, IGNORE);
  expect_run(w->in, span, step, number + left, 1);
}

static void halo(Workload *w, long number) {
  int n = w->count;
  fill(w->slots[2], n, LINE, number);
  fill(w->slots[3], n, LINE, number + 1);
  if (w->benchmark == B_persistent) {
    MPI_Startall(4, w->requests);
  } else {
    MPI_Irecv(w->slots[0], n, D, left, 1, WORLD, w->requests);
    MPI_Irecv(w->slots[1], n, D, right, 2, WORLD, w->requests + 1);
    MPI_Isend(w->slots[2], n, D, left, 2, WORLD, w->requests + 2);
    MPI_Isend(w->slots[3], n, D, right, 1, WORLD, w->requests + 3);
  }
  MPI_Waitall(4, w->requests, MPI_STATUSES_IGNORE);
  expect(w->slots[0], n, number + 1);
  expect(w->slots[1], n, number);
}

static void fill_blocks(Workload *w, long first) {
  for (int block = 0; block < ranks; block++) fill(w->out + block * w->count, w->count, LINE, first + block);
}

static void expect_blocks(Workload *w, long first) {
  for (int block = 0; block < ranks; block++) expect(w->in + block * w->count, w->count, first + block);
}

static void expect_sum(Workload *w, long first, long terms) {
  expect_run(w->in, w->count, LINE, first * terms + terms * (terms - 1) / 2, terms);
}

static void collective(Workload *w, long number) {
  int b = w->benchmark, n = w->count, root = number % ranks;
  MPI_Comm part;
  switch (b) {
  case B_barrier: MPI_Barrier(WORLD); break;
  case B_split:
    MPI_Comm_split(WORLD, rank % 2, rank, &part);
    MPI_Comm_free(&part);
    break;
  case B_bcast:
    if (rank == root) fill(w->in, n, LINE, number);
    MPI_Bcast(w->in, n, D, root, WORLD);
    expect(w->in, n, number);
    break;
  case B_gather: case B_allgather:
    fill(w->out, n, LINE, number + rank);
    if (b == B_gather) MPI_Gather(w->out, n, D, w->in, n, D, root, WORLD);
    else MPI_Allgather(w->out, n, D, w->in, n, D, WORLD);
    if (b == B_allgather || rank == root) expect_blocks(w, number);
    break;
  case B_scatter:
    if (rank == root) fill_blocks(w, number);
    MPI_Scatter(w->out, n, D, w->in, n, D, root, WORLD);
    expect(w->in, n, number + rank);
    break;
  case B_alltoall:
    fill_blocks(w, number + rank);
    MPI_Alltoall(w->out, n, D, w->in, n, D, WORLD);
    expect_blocks(w, number + rank);
    break;
  case B_reducescatter:
    fill_blocks(w, number + rank);
    MPI_Reduce_scatter_block(w->out, w->in, n, D, MPI_SUM, WORLD);
    expect_sum(w, number + rank, ranks);
    break;
  default:
    fill(w->out, n, LINE, number + rank);
    if (b == B_reduce) MPI_Reduce(w->out, w->in, n, D, MPI_SUM, root, WORLD);
    if (b == B_scan) MPI_Scan(w->out, w->in, n, D, MPI_SUM, WORLD);
    if (b == B_allreduce) MPI_Allreduce(w->out, w->in, n, D, MPI_SUM, WORLD);
    if (b == B_iallreduce) {
      MPI_Iallreduce(w->out, w->in, n, D, MPI_SUM, WORLD, w->requests);
      MPI_Wait(w->requests, IGNORE);
    }
    if (b != B_reduce || rank == root) expect_sum(w, number, b == B_scan ? rank + 1 : ranks);
  }
}

static void file_access(Workload *w, long number) {
  fill(w->out, w->count, LINE, number + rank);
  MPI_File_write_at_all(w->file, 0, w->out, w->count, D, IGNORE);
  MPI_File_read_at_all(w->file, 0, w->in, w->count, D, IGNORE);
  expect(w->in, w->count, number + rank);
}

static void put(Workload *w, int target) {
  fill(w->out, w->count, LINE, w->steps);
  MPI_Put(w->out, w->count, D, target, 0, w->count, D, w->window);
}

static void window_access(Workload *w, long number) {
  int n = w->count;
  switch (w->benchmark) {
  case B_put:
    if (rank != 0) break;
    put(w, last);
    MPI_Win_flush(last, w->window);
    break;
  case B_get:
    if (rank != 0) break;
    fill(w->out, n, LINE, 0);
    MPI_Get(w->out, n, D, last, 0, n, D, w->window);
    MPI_Win_flush(last, w->window);
    expect(w->out, n, 2);
    break;
  case B_accumulate:
    MPI_Accumulate(w->out, n, D, right, 0, n, D, MPI_SUM, w->window);
    MPI_Win_flush(right, w->window);
    break;
  case B_fetchop:
    MPI_Fetch_and_op(w->out, w->in, D, right, 0, MPI_SUM, w->window);
    MPI_Win_flush(right, w->window);
    expect(w->in, 1, number);
    break;
  case B_lock:
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, w->window);
    put(w, right);
    MPI_Win_unlock(right, w->window);
    break;
  default:
    MPI_Win_fence(0, w->window);
    put(w, right);
    MPI_Win_fence(0, w->window);
    expect(w->memory, n, w->steps);
  }
}

static void step(Workload *w) {
  int b = w->benchmark;
  long number = w->steps++;
  if (b <= B_probe) ping_pong(w, number);
  else if (b <= B_unexpected) stream(w, number);
  else if (b <= B_column) shift(w, number);
  else if (b <= B_persistent) halo(w, number);
  else if (b <= B_allreduce) collective(w, number);
  else if (b == B_file) file_access(w, number);
  else window_access(w, number);
}

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

static double time_steps(Workload *w, int steps) {
  double start = seconds(CLOCK_MONOTONIC);
  for (int i = 0; i < steps; i++) step(w);
  MPI_Barrier(WORLD);
  return seconds(CLOCK_MONOTONIC) - start;
}

static void run_slices(const char *folder) {
  char path[4096], name[96], current[96] = "";
  Workload *w = NULL;
  snprintf(path, sizeof path, "%s/orders%d", folder, rank);
  FILE *orders = fopen(path, "r");
  snprintf(path, sizeof path, "%s/times", folder);
  FILE *times = fopen(path, "w");
  for (int steps; fscanf(orders, "%95s %d", name, &steps) == 2;) {
    if (strcmp(name, current)) {
      if (w) finish(w);
      w = prepare(strcpy(current, name));
    }
    time_steps(w, steps / 4);
    int operations = w->benchmark <= B_probe ? 2 : w->benchmark <= B_unexpected ? WINDOW : 1;
    double nanos = time_steps(w, steps) * 1e9 / operations;
    if (rank == 0) fprintf(times, "%.0f\n", nanos);
    fflush(times);
  }
  if (w) finish(w);
}

static void mix(int rounds, int count, char **cases) {
  Workload *workloads[count];
  for (int i = 0; i < count; i++) workloads[i] = prepare(cases[i]);
  for (int round = 0; round < rounds; round++)
    for (int i = 0; i < count; i++) step(workloads[i]);
  for (int i = 0; i < count; i++) finish(workloads[i]);
}

static double time_beside(char *data, int bytes, int sends, int work) {
  static volatile unsigned long computed = 1;
  MPI_Request request;
  MPI_Barrier(WORLD);
  double start = MPI_Wtime();
  if (sends) MPI_Isend(data, bytes, MPI_BYTE, 1 - rank, 0, WORLD, &request);
  else MPI_Irecv(data, bytes, MPI_BYTE, 1 - rank, 0, WORLD, &request);
  unsigned long state = computed;
  for (int i = 0; i < work && rank == 0; i++) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
  }
  computed = state;
  MPI_Wait(&request, IGNORE);
  return MPI_Wtime() - start;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double exposed_percent(void) {
  char *data = memset(malloc(OVERLAP_BYTES), 1, OVERLAP_BYTES);
  double percents[OVERLAP_SAMPLES];
  for (int i = 0; i < OVERLAP_SAMPLES; i++) {
    int sends = (rank + i) % 2 == 0;
    double transfer = time_beside(data, OVERLAP_BYTES, sends, 0);
    double computation = time_beside(data, 0, sends, OVERLAP_BYTES);
    percents[i] = 100 * (time_beside(data, OVERLAP_BYTES, sends, OVERLAP_BYTES) - computation) / transfer;
  }
  qsort(percents, OVERLAP_SAMPLES, sizeof *percents, ascending);
  return percents[OVERLAP_SAMPLES / 2];
}

static double idle_percent(void) {
  MPI_Barrier(WORLD);
  if (rank == 1) {
    sleep(3);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 0, WORLD);
    return 0;
  }
  double before = seconds(CLOCK_PROCESS_CPUTIME_ID), start = MPI_Wtime();
  MPI_Recv(NULL, 0, MPI_BYTE, 1, 0, WORLD, IGNORE);
  return 100 * (seconds(CLOCK_PROCESS_CPUTIME_ID) - before) / (MPI_Wtime() - start);
}

static double resident_mebibytes(void) {
  long pages = 0;
  MPI_Sendrecv(NULL, 0, MPI_BYTE, right, 0, NULL, 0, MPI_BYTE, left, 0, WORLD, IGNORE);
  FILE *statm = fopen("/proc/self/statm", "r");
  check(fscanf(statm, "%*d %ld", &pages) == 1);
  fclose(statm);
  return pages * sysconf(_SC_PAGESIZE) / 1048576.0;
}

static void print(double figure) {
  if (rank == 0) printf("figure: %f\n", figure);
}

int main(int argc, char **argv) {
  int provided, multiple = !strcmp(argv[argc - 1], "multiple");
  MPI_Init_thread(&argc, &argv, multiple ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  last = ranks - 1;
  left = (rank + last) % ranks;
  right = (rank + 1) % ranks;
  if (!strcmp(argv[1], "slices")) run_slices(argv[2]);
  if (!strcmp(argv[1], "mixed")) mix(atoi(argv[2]), argc - 3, argv + 3);
  if (!strcmp(argv[1], "overlap")) print(exposed_percent());
  if (!strcmp(argv[1], "idle")) print(idle_percent());
  if (!strcmp(argv[1], "memory")) print(resident_mebibytes());
  return MPI_Finalize();
}
