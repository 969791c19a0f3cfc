/*
 * A model of the Axon kernel driver, at its system calls: open, mmap, munmap, ioctl and close.
 * Calls on anything but a model device go to the kernel.
 *
 * A device is a file named axon* that holds "axon-model SIDE CABLE". The cable is a file that both
 * ends map: it has each side's shared memory area, registrations, fault switches and counts. Each
 * open device has an engine thread, which moves bytes between the two processes late and in random
 * order. Deleting the cable cuts the link.
 *
 * Axon joins different hosts, so where this is preloaded, the file that AXON_MODEL_HOSTNAME names
 * stands in for the kernel's host name.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { AREA = 1 << 20, REMOTE_OFFSET = 0x100000, COMMAND_OFFSET = 0x800000, COMMAND_BYTES = 7936 };
enum { HANDLES = 16, DESCRIPTORS = 10, QUEUE = 12, DEVICES = 64, MAPPINGS = 3, SIDE_BYTES = 4096 };
enum { LOCAL_ACCESS = 1, LOCAL_READ = 2, LOCAL_WRITE = 4, REMOTE_SHIFT = 4 };
enum { PUT = 1, GET = 2, REMOTE_STATUS = 1, GOOD = 1, FAULT = 0xbad, LOOK_NANOS = 50000000 };

#define DMA_REGISTER 0xC0207807u
#define DMA_DEREGISTER 0xC0087808u
#define ISSUE_DMA_FAST 0xC0047811u

struct region {
  uint64_t handle, address, size, permissions;
};

struct descriptor {
  uint64_t handle, address, size;
};

struct request {
  uint32_t type, flags, local_status, remote_status;
  uint64_t size;
  uint32_t local_count, remote_count;
  uint64_t reserved;
  struct descriptor local[DESCRIPTORS], remote[DESCRIPTORS];
};

struct command {
  uint32_t available, started, request_offset;
};

_Static_assert(sizeof(struct request) == 520, "the size of a request");
_Static_assert(offsetof(struct request, local) == 40, "the local descriptors");
_Static_assert(offsetof(struct request, remote) == 280, "the remote descriptors");

/* The words up to pid are in the order of AxonModel.Word. */
struct side {
  volatile int64_t refuse_register, refuse_issue, engine_full, next_status, hold;
  volatile int64_t handles, registrations, in_flight, requests, overtakes, most_descriptors;
  volatile int64_t violations, descriptors_open, mappings;
  int64_t pid;
  struct region regions[HANDLES];
};

struct device {
  int fd, cable_fd, number, closing, cut, queued;
  unsigned seed;
  char *cable;
  struct side *own, *far;
  void *mapped[MAPPINGS];
  struct request queue[QUEUE];
  pthread_mutex_t mutex;
  pthread_cond_t work;
  pthread_t engine;
};

static struct device *devices[DEVICES];
static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;

static int refuse(int error) {
  errno = error;
  return -1;
}

/* A call that no correct client makes. */
static int violation(struct device *d, const char *what) {
  fprintf(stderr, "axon model: %s\n", what);
  d->own->violations++;
  return refuse(EINVAL);
}

/* A file lock keeps the other process out, and dies with its holder. */
static void lock(struct device *d) {
  pthread_mutex_lock(&d->mutex);
  while (flock(d->cable_fd, LOCK_EX) != 0) {
  }
}

static void unlock(struct device *d) {
  int error = errno;
  flock(d->cable_fd, LOCK_UN);
  pthread_mutex_unlock(&d->mutex);
  errno = error;
}

static uint64_t *status_word(struct device *d, int number, uint32_t offset) {
  return (uint64_t *)(d->cable + AREA * (1 + number) + offset);
}

/* Turns descriptors into iovecs, and returns their total size, or -1 if one is not allowed. */
static int64_t resolve(struct side *owner, const struct descriptor *list, uint32_t count,
                       uint64_t needed, struct iovec *out) {
  int64_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    const struct region *r = &owner->regions[list[i].handle % HANDLES];
    if (r->handle == 0 || r->handle != list[i].handle || (r->permissions & needed) != needed ||
        list[i].size == 0 || list[i].size > r->size || list[i].address < r->address ||
        list[i].address - r->address > r->size - list[i].size) {
      return -1;
    }
    out[i] = (struct iovec){(void *)list[i].address, list[i].size};
    total += list[i].size;
  }
  return total;
}

static int64_t resolve_local(struct device *d, const struct request *r, struct iovec *out) {
  uint64_t needed = LOCAL_ACCESS | (r->type == PUT ? LOCAL_READ : LOCAL_WRITE);
  return resolve(d->own, r->local, r->local_count, needed, out);
}

static uint64_t move(struct device *d, const struct request *r) {
  struct iovec here[DESCRIPTORS], there[DESCRIPTORS];
  uint64_t needed = (LOCAL_ACCESS | (r->type == PUT ? LOCAL_WRITE : LOCAL_READ)) << REMOTE_SHIFT;
  if (d->cut || resolve_local(d, r, here) != (int64_t)r->size ||
      resolve(d->far, r->remote, r->remote_count, needed, there) != (int64_t)r->size) {
    return FAULT;
  }
  ssize_t moved = (r->type == PUT ? process_vm_writev : process_vm_readv)(
      d->far->pid, here, r->local_count, there, r->remote_count, 0);
  return moved == (ssize_t)r->size ? GOOD : FAULT;
}

static void finish_one(struct device *d) {
  int pick = rand_r(&d->seed) % d->queued;
  struct request r = d->queue[pick];
  memmove(&d->queue[pick], &d->queue[pick + 1], (--d->queued - pick) * sizeof r);
  d->own->overtakes += pick > 0;
  d->own->in_flight = d->queued;
  uint64_t status = __atomic_exchange_n(&d->own->next_status, 0, __ATOMIC_SEQ_CST);
  if (status == 0) {
    status = move(d, &r);
  }
  if (r.flags & REMOTE_STATUS) {
    __atomic_store_n(status_word(d, 1 - d->number, r.remote_status), status, __ATOMIC_RELEASE);
  }
  __atomic_store_n(status_word(d, d->number, r.local_status), status, __ATOMIC_RELEASE);
}

static void *kernel_mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) {
  return (void *)syscall(SYS_mmap, at, size, protection, flags, fd, offset);
}

/* Once the cable is gone, stores to the remote area go nowhere. */
static void check_cable(struct device *d) {
  struct stat cable;
  if (!d->cut && d->mapped[1] != NULL && fstat(d->cable_fd, &cable) == 0 && cable.st_nlink == 0) {
    d->cut = 1;
    int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS;
    kernel_mmap(d->mapped[1], AREA, PROT_READ | PROT_WRITE, flags, -1, 0);
  }
}

static void *run_engine(void *argument) {
  struct device *d = argument;
  for (;;) {
    pthread_mutex_lock(&d->mutex);
    while (d->queued == 0 && !d->closing) {
      struct timespec soon;
      clock_gettime(CLOCK_REALTIME, &soon);
      soon.tv_sec += (soon.tv_nsec + LOOK_NANOS) / 1000000000;
      soon.tv_nsec = (soon.tv_nsec + LOOK_NANOS) % 1000000000;
      pthread_cond_timedwait(&d->work, &d->mutex, &soon);
      check_cable(d);
    }
    int closing = d->closing;
    pthread_mutex_unlock(&d->mutex);
    if (closing) {
      return NULL;
    }
    usleep(rand_r(&d->seed) % 100);
    if (!d->own->hold) {
      lock(d);
      finish_one(d);
      unlock(d);
    }
  }
}

static int dma_register(struct device *d, struct region *asked) {
  if (asked->size == 0 || !(asked->permissions & LOCAL_ACCESS) || (asked->permissions & ~0x77)) {
    return violation(d, "a bad size or bad permissions");
  }
  if (d->own->refuse_register) {
    return refuse(d->own->refuse_register);
  }
  for (int i = 0; i < HANDLES; i++) {
    if (d->own->regions[i].handle == 0) {
      asked->handle = ((uint64_t)(d->number + 1) << 56) + ++d->own->registrations * HANDLES + i;
      d->own->regions[i] = *asked;
      d->own->handles++;
      return 0;
    }
  }
  return refuse(ENOMEM);
}

static int dma_deregister(struct device *d, uint64_t handle) {
  struct region *r = &d->own->regions[handle % HANDLES];
  if (handle == 0 || r->handle != handle) {
    return violation(d, "deregistering an unknown handle");
  }
  r->handle = 0;
  d->own->handles--;
  return 0;
}

static int is_status_offset(uint32_t offset) { return offset % 8 == 0 && offset < AREA; }

static const char *objection(struct device *d, const struct request *r) {
  struct iovec unused[DESCRIPTORS];
  if ((r->type != PUT && r->type != GET) || r->flags > 3 || r->reserved != 0) {
    return "a bad type, flag or reserved word";
  }
  if (r->local_count - 1 >= DESCRIPTORS || r->remote_count - 1 >= DESCRIPTORS) {
    return "a bad number of descriptors";
  }
  if (resolve_local(d, r, unused) != (int64_t)r->size) {
    return "local descriptors that are not registered, or do not add up";
  }
  if (!is_status_offset(r->local_status) || !is_status_offset(r->remote_status) ||
      *status_word(d, d->number, r->local_status) != 0) {
    return "a status word that is misplaced or not zeroed";
  }
  for (int i = 0; i < d->queued; i++) {
    if (d->queue[i].local_status == r->local_status) {
      return "a status word that another request has";
    }
  }
  return NULL;
}

static int issue(struct device *d, void *argument) {
  struct command *block = d->mapped[2];
  struct request r;
  if (argument != NULL || block == NULL || block->available != 1 || block->request_offset != 12) {
    return violation(d, "a bad command block");
  }
  memcpy(&r, (char *)block + block->request_offset, sizeof r);
  const char *wrong = objection(d, &r);
  if (wrong != NULL) {
    return violation(d, wrong);
  }
  block->started = 0;
  if (d->own->refuse_issue) {
    return refuse(d->own->refuse_issue);
  }
  if (!d->own->engine_full && d->queued < QUEUE) {
    d->queue[d->queued++] = r;
    block->started = 1;
    d->own->requests++;
    d->own->in_flight = d->queued;
    if (r.local_count > d->own->most_descriptors) {
      d->own->most_descriptors = r.local_count;
    }
    pthread_cond_signal(&d->work);
  }
  return 0;
}

static struct device *find(int fd) {
  struct device *found = NULL;
  pthread_mutex_lock(&table);
  for (int i = 0; i < DEVICES; i++) {
    if (devices[i] != NULL && devices[i]->fd == fd) {
      found = devices[i];
    }
  }
  pthread_mutex_unlock(&table);
  return found;
}

static void replace(struct device *before, struct device *after) {
  pthread_mutex_lock(&table);
  int i = 0;
  while (devices[i] != before) {
    if (++i == DEVICES) {
      abort();
    }
  }
  devices[i] = after;
  pthread_mutex_unlock(&table);
}

static void attach(int fd, int number, const char *cable) {
  struct device *d = calloc(1, sizeof *d);
  d->fd = fd;
  d->number = number;
  d->seed = 1 + number;
  d->cable_fd = syscall(SYS_openat, AT_FDCWD, cable, O_RDWR | O_CLOEXEC);
  d->cable = kernel_mmap(NULL, 3 * AREA, PROT_READ | PROT_WRITE, MAP_SHARED, d->cable_fd, 0);
  d->own = (struct side *)(d->cable + SIDE_BYTES * number);
  d->far = (struct side *)(d->cable + SIDE_BYTES * (1 - number));
  pthread_mutex_init(&d->mutex, NULL);
  pthread_cond_init(&d->work, NULL);
  lock(d);
  d->own->descriptors_open++;
  unlock(d);
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* the other end's engine stands in for hardware */
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_create(&d->engine, NULL, run_engine, d);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  replace(NULL, d);
}

int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(rest, int) : 0;
  va_end(rest);
  const char *host = getenv("AXON_MODEL_HOSTNAME");
  if (host != NULL && strcmp(path, "/proc/sys/kernel/hostname") == 0) {
    path = host;
  }
  char text[4096] = "", cable[4096];
  int number, fd = syscall(SYS_openat, AT_FDCWD, path, flags, mode);
  if (fd >= 0 && strncmp(basename(path), "axon", 4) == 0 && pread(fd, text, 4095, 0) > 0 &&
      sscanf(text, "axon-model %d %4095[^\n]", &number, cable) == 2) {
    attach(fd, number, cable);
  }
  return fd;
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

static void *map_device(struct device *d, size_t size, int protection, int flags, off_t offset) {
  int which = offset == 0 ? 0 : offset == REMOTE_OFFSET ? 1 : 2;
  int allowed = which < 2 ? size == AREA && flags == MAP_SHARED
                          : offset == COMMAND_OFFSET && size == COMMAND_BYTES && flags == MAP_PRIVATE;
  if (!allowed || d->mapped[which] != NULL) {
    violation(d, "a bad mapping");
    return MAP_FAILED;
  }
  if (which == 0) { /* a new owner; what a dead one had registered went with it */
    d->own->pid = getpid();
    d->own->handles = 0;
    memset(d->own->regions, 0, sizeof d->own->regions);
  }
  off_t area = AREA * (1 + (d->number ^ which));
  d->mapped[which] = which < 2 ? kernel_mmap(NULL, size, protection, flags, d->cable_fd, area)
                               : kernel_mmap(NULL, size, protection, flags | MAP_ANONYMOUS, -1, 0);
  d->own->mappings++;
  return d->mapped[which];
}

void *mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) {
  struct device *d = find(fd);
  if (d == NULL) {
    return kernel_mmap(at, size, protection, flags, fd, offset);
  }
  lock(d);
  void *mapped = map_device(d, size, protection, flags, offset);
  unlock(d);
  return mapped;
}

int munmap(void *at, size_t size) {
  pthread_mutex_lock(&table);
  for (int i = 0; i < DEVICES * MAPPINGS; i++) {
    struct device *d = devices[i / MAPPINGS];
    if (d != NULL && d->mapped[i % MAPPINGS] == at) {
      lock(d);
      d->mapped[i % MAPPINGS] = NULL;
      d->own->mappings--;
      unlock(d);
    }
  }
  pthread_mutex_unlock(&table);
  return syscall(SYS_munmap, at, size);
}

int ioctl(int fd, unsigned long number, void *argument) {
  struct device *d = find(fd);
  if (d == NULL) {
    return syscall(SYS_ioctl, fd, number, argument);
  }
  lock(d);
  int result = number == DMA_REGISTER     ? dma_register(d, argument)
               : number == DMA_DEREGISTER ? dma_deregister(d, *(uint64_t *)argument)
               : number == ISSUE_DMA_FAST ? issue(d, argument)
                                          : refuse(ENOTTY);
  unlock(d);
  return result;
}

/* Handles and mappings that are still counted after this are the client's leaks. */
int close(int fd) {
  struct device *d = find(fd);
  if (d != NULL) {
    replace(d, NULL);
    lock(d);
    d->closing = 1;
    d->own->descriptors_open--;
    pthread_cond_signal(&d->work);
    unlock(d);
    pthread_join(d->engine, NULL);
    syscall(SYS_munmap, d->cable, 3 * AREA);
    syscall(SYS_close, d->cable_fd);
    free(d);
  }
  return syscall(SYS_close, fd);
}
