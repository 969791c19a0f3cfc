/*
 * A model of /dev/xpmem for ranks within one process. It is linked against the real libxpmem and
 * loaded with RTLD_DEEPBIND, so that the library's stat, open and ioctl calls land here.
 *
 * The pool is attached at a new address, exactly as long as was asked. Private memory cannot be mapped
 * twice without the kernel's help, so a range with any is "attached" where it already is.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION = 0x7800, MAKE, REMOVE, GET, RELEASE, ATTACH, DETACH };
enum { RDONLY = 1, RDWR = 2, PERMIT_MODE = 1, MOST = 20000 };

struct make { uint64_t vaddr, size; int32_t type; uint64_t mode; int64_t segid; };
struct get { int64_t segid; int32_t flags, type; uint64_t value; int64_t apid; };
struct attach { int64_t apid; uint64_t offset, size, vaddr; int32_t fd, flags; };

static struct segment { int live; uint64_t vaddr, size, mode; } segments[MOST];
static struct permit { int live, flags; struct segment *segment; } permits[MOST];
static struct attachment { struct permit *permit; char *at; size_t size; int moved; } attached[MOST];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int device = -1, made, granted, highest;
static long live_segments, live_permits, live_attachments, last_mode, misuses;
static long most_attachments = MOST, refused_request;

long xpmem_model_segments(void) { return live_segments; }
long xpmem_model_permits(void) { return live_permits; }
long xpmem_model_attachments(void) { return live_attachments; }
long xpmem_model_mode(void) { return last_mode; }
long xpmem_model_misuses(void) { return misuses; }
void xpmem_model_limit_attachments(long most) { most_attachments = most < 0 ? MOST : most; }
void xpmem_model_refuse(long request) { refused_request = request; }

/* From now on, touching the attachment raises SIGBUS: it lies past the end of an empty file. */
static void orphan(struct attachment *a) {
  if (a->permit && a->moved)
    mmap(a->at, a->size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, device, 0);
}

/* As if the owners of all attached memory had exited. */
void xpmem_model_orphan_all(void) {
  for (int i = 0; i < highest; i++) orphan(&attached[i]);
}

static int64_t id_of(int index) { return (int64_t)index << 32 | getpid(); }

static int index_of(int64_t id) {
  return (int32_t)id == getpid() && id > 0 && id >> 32 < MOST ? id >> 32 : 0;
}

static int unaligned(uint64_t value) { return value % getpagesize() != 0; }

static int make(struct make *m) {
  int whole = m->size == (uint64_t)-1;
  if (m->type != PERMIT_MODE || m->mode & ~0777ul || !m->size) return EINVAL;
  if (unaligned(m->vaddr) || (!whole && unaligned(m->size))) return EINVAL;
  if (made == MOST - 1) return ENOMEM;
  segments[++made] = (struct segment){1, m->vaddr, whole ? (1ul << 47) - m->vaddr : m->size, m->mode};
  m->segid = id_of(made);
  last_mode = m->mode;
  live_segments++;
  return 0;
}

static int remove_segment(struct segment *s) {
  if (!s->live) return ENOENT;
  for (int i = 0; i < highest; i++)
    if (attached[i].permit && attached[i].permit->segment == s) orphan(&attached[i]);
  s->live = 0;
  live_segments--;
  return 0;
}

static int get(struct get *g) {
  struct segment *s = &segments[index_of(g->segid)];
  if ((g->flags != RDONLY && g->flags != RDWR) || g->type != PERMIT_MODE || g->value) return EINVAL;
  if (!s->live) return ENOENT;
  uint64_t needed = g->flags == RDWR ? 0600 : 0400;
  if ((s->mode & needed) != needed) return EACCES;
  if (granted == MOST - 1) return ENOMEM;
  permits[++granted] = (struct permit){1, g->flags, s};
  g->apid = id_of(granted);
  live_permits++;
  return 0;
}

static int is_one_mapping(char *start, size_t size) {
  FILE *maps = fopen("/proc/self/maps", "r");
  char *from = NULL, *to = NULL;
  while (to <= start && fscanf(maps, "%p-%p%*[^\n]", (void **)&from, (void **)&to) == 2) continue;
  fclose(maps);
  return from <= start && start + size <= to;
}

static int attach(struct attach *a) {
  struct permit *p = &permits[index_of(a->apid)];
  if (!p->live || !p->segment->live) return ENOENT;
  if (!a->size || unaligned(a->offset) || unaligned(a->vaddr)) return EINVAL;
  if (p->flags == RDONLY) return EACCES;
  size_t size = (a->size + getpagesize() - 1) & -(size_t)getpagesize();
  if (a->offset > p->segment->size || size > p->segment->size - a->offset) return EINVAL;
  if (live_attachments >= most_attachments) return ENOMEM;
  char *owned = (char *)(p->segment->vaddr + a->offset);
  char *again = is_one_mapping(owned, size) ? mremap(owned, 0, size, MREMAP_MAYMOVE) : MAP_FAILED;
  int i = 0;
  while (attached[i].permit) i++;
  attached[i] = (struct attachment){p, again == MAP_FAILED ? owned : again, size, again != MAP_FAILED};
  highest = i < highest ? highest : i + 1;
  a->vaddr = (uint64_t)attached[i].at;
  live_attachments++;
  return 0;
}

static int drop(struct attachment *a) {
  if (a->moved) munmap(a->at, a->size);
  a->permit = NULL;
  live_attachments--;
  return 0;
}

static int detach(char *at) {
  for (int i = 0; i < highest; i++)
    if (attached[i].permit && attached[i].at == at) return drop(&attached[i]);
  return EINVAL;
}

static int release(struct permit *p) {
  if (!p->live) return ENOENT;
  for (int i = 0; i < highest; i++)
    if (attached[i].permit == p && attached[i].moved) drop(&attached[i]);
  p->live = 0;
  live_permits--;
  return 0;
}

static int serve(unsigned long request, void *argument) {
  switch (request) {
    case MAKE: return make(argument);
    case REMOVE: return remove_segment(&segments[index_of(*(int64_t *)argument)]);
    case GET: return get(argument);
    case RELEASE: return release(&permits[index_of(*(int64_t *)argument)]);
    case ATTACH: return attach(argument);
    case DETACH: return detach(*(char **)argument);
    default: return ENOTTY;
  }
}

int ioctl(int fd, unsigned long request, void *argument) {
  if (fd == device && request == VERSION) return 0x26005;
  pthread_mutex_lock(&lock);
  int refused = (long)request == refused_request;
  int error = fd != device ? EBADF : refused ? EPERM : serve(request, argument);
  misuses += error && !refused && error != ENOMEM;
  pthread_mutex_unlock(&lock);
  errno = error;
  return error ? -1 : 0;
}

int __xstat(int version, const char *path, struct stat *status) {
  (void)version;
  *status = (struct stat){.st_mode = S_IFCHR | 0666};
  errno = ENOENT;
  return strcmp(path, "/dev/xpmem") ? -1 : 0;
}

int stat(const char *path, struct stat *status) { return __xstat(1, path, status); }

int open(const char *path, int flags) {
  (void)flags;
  errno = ENOENT;
  return strcmp(path, "/dev/xpmem") ? -1 : (device = memfd_create("xpmem-model", 0));
}
