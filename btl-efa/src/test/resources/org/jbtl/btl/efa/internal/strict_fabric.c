/*
 * A libfabric that poses as the efa provider, carries its traffic over the real library's
 * tcp;ofi_rxm on loopback, and forgives nothing that the provider's two fabrics would not.
 *
 * Both demand local descriptors, provider keys, virtual addresses, an event queue and
 * delivery-complete writes, and carry 4 bytes of completion data. On efa-direct, messages are limited
 * to 8 KiB, a read or write to one range, and completion data uses up a receive. Fabric efa takes four
 * ranges, injects only one, and has atomics. From a seed it reorders all completions and injects FI_EAGAIN, refused
 * registrations and error completions.
 *
 * A knob is set by strict_set(name, value), or by STRICT_<name> in the environment.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <rdma/fabric.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_MESSAGE = 64 << 10, MAX_DIRECT_MESSAGE = 8192, RANGES = 4, PAGE_BITS = 12, SERIAL_BITS = 10 };
enum { MAX_RMA = 256 << 10, INLINE = 32, NAME = 32, DEPTH = 128, BOUNCES = 64 };
enum { OPT_MAX_MSG = 12, OPT_MAX_RMA = 14, OPT_INJECT_MSG = 16, OPT_INJECT_RMA = 18 };
enum { RULES = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY, SCRIBBLE = 0xA5 };

#define KNOBS(X) \
  X(seed, 1) \
  X(fatal, 0)           /* exit at a violation */ \
  X(rma, 2)             /* 0 none, 1 read, 2 read and write */ \
  X(hmem, 0)            /* offer FI_HMEM */ \
  X(gpu_direct, 1)      /* without it, GPU memory gets keys that no adapter knows */ \
  X(gpu_declined, 0)    /* refuse operations on GPU memory, as on that of cuMemCreate */ \
  X(gpu_contexts, 0)    /* a function that counts the thread's CUDA contexts */ \
  X(mr_endpoint, 0)     /* demand FI_MR_ENDPOINT, as cxi does */ \
  X(mr_count, 1000) \
  X(delay, 8)           /* most polls that a completion is held back */ \
  X(eagain_percent, 10) \
  X(refuse_percent, 0)  /* of registrations that peers may use */ \
  X(refuse_below, 1L << 40) /* and that are shorter than this */ \
  X(gpu_shadow, 0)      /* a function that finds the bytes behind a device address */ \
  X(error_percent, 0)   /* of operations, which fail with error_code */ \
  X(error_code, FI_EIO) \
  X(event_error, 0)     /* the next read of an event queue finds this error */ \
  X(fail_step, 0)       /* counts down the steps of opening; the one that reaches zero fails */ \
  X(unconfirmed_writes, 0) /* counts those that are not delivery-complete */ \
  X(violations, 0) X(objects, 0) X(domains, 0) X(regions, 0) X(gpu_regions, 0)
#define DECLARE(name, initial) static long name = initial;
#define LIST(name, initial) {#name, &name, initial},
KNOBS(DECLARE)
static const struct { const char *name; long *value, initial; } knobs[] = {KNOBS(LIST) {0}};

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static void unlock(int *unused) { pthread_mutex_unlock(&mutex); }
#define LOCKED __attribute__((cleanup(unlock))) int held = pthread_mutex_lock(&mutex)

static long *knob(const char *name) {
  for (int i = 0; knobs[i].name; i++)
    if (!strcmp(knobs[i].name, name)) return knobs[i].value;
  abort();
}
void strict_set(const char *name, long value) { LOCKED; *knob(name) = value; }
long strict_get(const char *name) { LOCKED; return *knob(name); }
void strict_reset(void) {
  LOCKED;
  for (int i = 0; knobs[i].value != &objects; i++) *knobs[i].value = knobs[i].initial;
}

static unsigned draw(unsigned bound) {
  seed = (long)((unsigned long)seed * 6364136223846793005u + 1442695040888963407u);
  return ((unsigned long)seed >> 33) % bound;
}
static int chance(long percent) { return draw(100) < percent; }

static int violation(const char *rule) {
  fprintf(stderr, "strict libfabric: broken rule: %s\n", rule);
  if (fatal) _exit(99);
  violations++;
  return -FI_EINVAL;
}
#define DEMAND(rule) do { if (!(rule)) return violation(#rule); } while (0)
#define STEP do { if (fail_step && !--fail_step) return -FI_ENOMEM; } while (0)
#define TRY(call) do { int status = (call); if (status) return status; } while (0)

/* The real library. */

static void *library;
#define REAL(function) ((typeof(function) *)dlsym(library, #function))

__attribute__((constructor)) static void load(void) {
  setenv("FI_TCP_IFACE", "lo", 1);
  library = dlopen("libfabric.so.1", RTLD_LAZY | RTLD_LOCAL);
  for (int i = 0; knobs[i].name; i++) {
    char variable[64];
    snprintf(variable, sizeof variable, "STRICT_%s", knobs[i].name);
    if (getenv(variable)) *knobs[i].value = atol(getenv(variable));
  }
}

static struct fi_info *carrier(void) {
  static struct fi_info *info;
  if (info) return info;
  struct fi_info *hints = REAL(fi_dupinfo)(NULL);
  hints->caps = FI_MSG | FI_RMA | FI_ATOMIC;
  hints->addr_format = FI_SOCKADDR_IN;
  hints->ep_attr->type = FI_EP_RDM;
  hints->domain_attr->av_type = FI_AV_TABLE;
  hints->domain_attr->name = strdup("lo");
  hints->fabric_attr->prov_name = strdup("tcp;ofi_rxm");
  if (REAL(fi_getinfo)(FI_VERSION(1, 11), NULL, NULL, 0, hints, &info)) abort();
  REAL(fi_freeinfo)(hints);
  return info;
}

/* Objects. Each starts with what the caller sees, and knows its parent and its real twin. */

struct pending {
  struct pending *next;
  struct fi_cq_err_entry entry;
  struct object *regions[RANGES];
  unsigned delay;
  char message[];
};
struct receive { void *buffer, *context; size_t length; struct object *region; };
struct bounce { char bytes[MAX_MESSAGE]; };

struct object {
  union {
    struct fid fid;
    struct fid_fabric fabric;
    struct fid_domain domain;
    struct fid_av av;
    struct fid_cq cq;
    struct fid_eq eq;
    struct fid_ep ep;
    struct fid_mr mr;
  };
  void *real;
  struct object *parent, *next;
  int users;
  /* a region */
  char *base, *bytes;
  size_t length;
  uint64_t access, key;
  int on_gpu, enabled;
  /* an endpoint, and its completion queue */
  struct object *bound[3], *owner;
  uint64_t caps;
  int direct;
  size_t capacity;
  struct pending *ready, *flying;
  struct receive receives[DEPTH];
  unsigned posted, consumed, sending;
  struct bounce *bounces;
  struct fi_cq_err_entry error;
};
enum { BOUND_AV, BOUND_CQ, BOUND_EQ };
#define SELF(pointer) ((struct object *)(pointer))

static struct object *live_regions;
static int close_object(struct fid *);
static int bind_object(struct fid *, struct fid *, uint64_t);
static int control_object(struct fid *, int, void *);
static struct fi_ops fid_ops = {sizeof fid_ops, close_object, bind_object, control_object};

static struct object *create(size_t class, void *parent, void *real, void *out) {
  struct object *object = calloc(1, sizeof *object);
  object->fid = (struct fid){class, NULL, &fid_ops};
  object->real = real;
  object->parent = parent;
  if (parent) object->parent->users++;
  objects++;
  return *(struct object **)out = object;
}

static void release(struct pending *operation) {
  for (int i = 0; i < RANGES; i++)
    if (operation->regions[i]) operation->regions[i]->users--;
  free(operation);
}

static void abandon(struct pending *list) {
  for (struct pending *next; list; list = next) {
    next = list->next;
    release(list);
  }
}

static int close_object(struct fid *fid) {
  LOCKED;
  struct object *object = SELF(fid);
  if (fid->fclass == FI_CLASS_MR && !mr_endpoint) DEMAND(object->users == 0);
  if (object->users && fid->fclass != FI_CLASS_MR) return -FI_EBUSY;
  if (object->real) TRY(fi_close(object->real));
  for (struct object **link = &live_regions; *link; link = &(*link)->next)
    if (*link == object) {
      *link = object->next;
      regions--;
      break;
    }
  abandon(object->ready);
  abandon(object->flying);
  for (; object->consumed != object->posted; object->consumed++)
    object->receives[object->consumed % DEPTH].region->users--;
  for (int i = 0; i < 3; i++)
    if (object->bound[i]) object->bound[i]->users--;
  if (object->parent) object->parent->users--;
  domains -= fid->fclass == FI_CLASS_DOMAIN;
  objects--;
  free(object->bounces);
  if (!object->users) free(object); /* receives may still name a region of their endpoint */
  return 0;
}

/* Registration. The real provider wants offsets, so a key holds the low bits of its first page. */

static uint64_t offset_in(uint64_t key, uint64_t address) {
  uint64_t reach = 1ull << (32 - SERIAL_BITS + PAGE_BITS);
  return (address - (key >> SERIAL_BITS << PAGE_BITS)) & (reach - 1);
}

static int register_memory(struct fid *fid, const struct fi_mr_attr *attr, uint64_t flags,
                           struct fid_mr **out) {
  static unsigned serial;
  LOCKED;
  STEP;
  DEMAND(attr->iov_count == 1 && attr->mr_iov->iov_len > 0 && attr->offset == 0);
  DEMAND(attr->iface == FI_HMEM_SYSTEM || (SELF(fid)->caps & FI_HMEM));
  int cached = (attr->access & FI_REMOTE_WRITE) || (attr->access & (FI_WRITE | FI_RECV)) == FI_WRITE;
  int refusable = cached && attr->mr_iov->iov_len < (size_t)refuse_below;
  if (regions >= mr_count || (refusable && chance(refuse_percent))) return -FI_ENOMEM;
  char *base = attr->mr_iov->iov_base;
  size_t length = attr->mr_iov->iov_len, skew = (uint64_t)base % (1 << PAGE_BITS);
  int on_gpu = attr->iface == FI_HMEM_CUDA;
  char *(*shadow)(char *) = (void *)gpu_shadow;
  char *bytes = on_gpu ? shadow(base) : base;
  DEMAND(bytes != NULL);
  DEMAND(!on_gpu || shadow(base + length - 1) == bytes + length - 1);
  DEMAND(!on_gpu || ((long (*)(void))gpu_contexts)() > 0);
  uint64_t key;
  struct fid_mr *real;
  int refusal = -FI_ENOKEY;
  for (int i = 0; i < 1 << SERIAL_BITS && refusal == -FI_ENOKEY; i++) {
    key = (uint32_t)((uint64_t)base >> PAGE_BITS << SERIAL_BITS | ++serial % (1 << SERIAL_BITS));
    key |= (uint64_t)(on_gpu && !gpu_direct) << 32;
    refusal = fi_mr_reg(SELF(fid)->real, bytes - skew, length + skew, attr->access, 0, key, 0, &real, 0);
  }
  TRY(refusal);
  struct object *region = create(FI_CLASS_MR, fid, real, out);
  region->mr.mem_desc = region;
  region->key = key;
  region->mr.key = mr_endpoint ? FI_KEY_NOTAVAIL : key;
  region->enabled = !mr_endpoint;
  region->on_gpu = on_gpu;
  region->base = base;
  region->bytes = bytes;
  region->length = attr->mr_iov->iov_len;
  region->access = attr->access;
  region->next = live_regions;
  live_regions = region;
  regions++;
  gpu_regions += attr->iface == FI_HMEM_CUDA;
  return 0;
}

static int describes(void *descriptor, struct object *ep, const struct iovec *range, int access) {
  struct object *region = live_regions;
  while (region && region != descriptor) region = region->next;
  char *start = range->iov_base;
  return region && region->enabled && region->key >> 32 == 0 && region->parent == ep->parent && (region->access & access) &&
         start >= region->base && start + range->iov_len <= region->base + region->length;
}

/* Operations. */

static size_t longest_message(struct object *ep) { return ep->direct ? MAX_DIRECT_MESSAGE : MAX_MESSAGE; }

static int take_context(struct object *ep, void *context) {
  DEMAND(context != NULL);
  for (int i = 0; i < 2; i++)
    for (struct pending *other = i ? ep->ready : ep->flying; other; other = other->next)
      DEMAND(other->entry.op_context != context);
  DEMAND(ep->sending + (ep->posted - ep->consumed) < ep->bound[BOUND_CQ]->capacity);
  memset(context, SCRIBBLE, sizeof(struct fi_context2));
  return 0;
}

static void make_ready(struct object *ep, struct pending *completion) {
  struct pending **link = &ep->ready;
  while (*link) link = &(*link)->next;
  completion->delay = delay && chance(30) ? draw(delay) : 0;
  completion->next = NULL;
  *link = completion;
}

static ssize_t transmit(struct object *ep, uint64_t kind, const struct fi_msg_rma *request,
                        uint64_t flags) {
  LOCKED;
  size_t length = 0;
  struct iovec ranges[RANGES];
  size_t most = flags & FI_INJECT ? 1 : !ep->direct ? RANGES : kind == FI_SEND ? 2 : 1;
  DEMAND(request->iov_count >= 1 && request->iov_count <= most);
  for (size_t i = 0; i < request->iov_count; i++) {
    length += request->msg_iov[i].iov_len;
    DEMAND((flags & FI_INJECT) || describes(request->desc[i], ep, request->msg_iov + i, kind));
    ranges[i] = request->msg_iov[i];
    if (!(flags & FI_INJECT)) {
      struct object *region = request->desc[i];
      if (region->on_gpu && gpu_declined) return -FI_EINVAL;
      ranges[i].iov_base = region->bytes + ((char *)ranges[i].iov_base - region->base);
    }
  }
  DEMAND(length <= (flags & FI_INJECT ? INLINE : kind == FI_SEND ? longest_message(ep) : MAX_RMA));
  struct fi_rma_iov remote = {0};
  if (kind != FI_SEND) {
    DEMAND((ep->caps & kind) && request->rma_iov_count == 1);
    remote = *request->rma_iov;
    DEMAND(remote.len == length && remote.key >> 32 == 0);
    remote.addr = offset_in(remote.key, remote.addr);
    DEMAND(kind == FI_READ || (flags & (FI_DELIVERY_COMPLETE | FI_REMOTE_CQ_DATA)));
    unconfirmed_writes += kind == FI_WRITE && !(flags & FI_DELIVERY_COMPLETE);
    DEMAND(!(flags & FI_REMOTE_CQ_DATA) || request->data >> 32 == 0);
  }
  if (ep->sending == DEPTH || chance(eagain_percent)) return -FI_EAGAIN;
  TRY(take_context(ep, request->context));

  struct pending *operation = calloc(1, sizeof *operation);
  operation->entry.op_context = request->context;
  operation->entry.flags = kind | (kind == FI_SEND ? FI_MSG : FI_RMA);
  operation->entry.err = chance(error_percent) ? error_code : 0;
  if (!operation->entry.err) {
    struct fi_msg message = {ranges, NULL, request->iov_count, request->addr, operation};
    struct fi_msg_rma access = *request;
    access.msg_iov = ranges;
    access.desc = NULL;
    access.rma_iov = &remote;
    access.context = operation;
    ssize_t status = kind == FI_SEND   ? fi_sendmsg(ep->real, &message, flags)
                     : kind == FI_READ ? fi_readmsg(ep->real, &access, flags)
                                       : fi_writemsg(ep->real, &access, flags);
    if (status) {
      free(operation);
      return status;
    }
    operation->next = ep->flying;
    ep->flying = operation;
  } else {
    make_ready(ep, operation);
  }
  for (size_t i = 0; i < request->iov_count && !(flags & FI_INJECT); i++)
    (operation->regions[i] = request->desc[i])->users++;
  ep->sending++;
  return 0;
}

static ssize_t send_message(struct fid_ep *ep, const struct fi_msg *m, uint64_t flags) {
  struct fi_msg_rma request = {m->msg_iov, m->desc, m->iov_count, m->addr, NULL, 0, m->context};
  return transmit(SELF(ep), FI_SEND, &request, flags);
}

static ssize_t send_buffer(struct fid_ep *ep, const void *buffer, size_t length, void *descriptor,
                           fi_addr_t peer, void *context) {
  struct iovec range = {(void *)buffer, length};
  return send_message(ep, &(struct fi_msg){&range, &descriptor, 1, peer, context}, 0);
}

static ssize_t inject(struct fid_ep *ep, const void *buffer, size_t length, fi_addr_t peer) {
  LOCKED;
  DEMAND(length <= INLINE);
  return chance(eagain_percent) ? -FI_EAGAIN : fi_inject(SELF(ep)->real, buffer, length, peer);
}

static ssize_t read_remote(struct fid_ep *ep, const struct fi_msg_rma *request, uint64_t flags) {
  return transmit(SELF(ep), FI_READ, request, flags);
}

static ssize_t write_remote(struct fid_ep *ep, const struct fi_msg_rma *request, uint64_t flags) {
  return transmit(SELF(ep), FI_WRITE, request, flags);
}

static ssize_t compare_atomic(struct fid_ep *fid, const struct fi_msg_atomic *request,
                              const struct fi_ioc *expected, void **expected_descriptor, size_t compares,
                              struct fi_ioc *result, void **result_descriptor, size_t results,
                              uint64_t flags) {
  LOCKED;
  struct object *ep = SELF(fid);
  size_t width = request->datatype == FI_UINT64 ? 8 : 4;
  DEMAND(request->iov_count == 1 && request->rma_iov_count == 1 && results == 1);
  DEMAND(compares == (request->op == FI_CSWAP));
  DEMAND(describes(*request->desc, ep, &(struct iovec){request->msg_iov->addr, width}, FI_WRITE));
  DEMAND(describes(*result_descriptor, ep, &(struct iovec){result->addr, width}, FI_READ));
  DEMAND(!compares || describes(*expected_descriptor, ep, &(struct iovec){expected->addr, width}, FI_WRITE));
  if (ep->sending == DEPTH || chance(eagain_percent)) return -FI_EAGAIN;
  TRY(take_context(ep, request->context));
  struct pending *operation = calloc(1, sizeof *operation);
  operation->entry = (struct fi_cq_err_entry){request->context, FI_ATOMIC | FI_READ};
  struct fi_rma_ioc remote = *request->rma_iov;
  remote.addr = offset_in(remote.key, remote.addr);
  struct fi_msg_atomic real = *request;
  real.desc = NULL;
  real.rma_iov = &remote;
  real.context = operation;
  ssize_t status = compares ? fi_compare_atomicmsg(ep->real, &real, expected, NULL, 1, result, NULL, 1, flags)
                            : fi_fetch_atomicmsg(ep->real, &real, result, NULL, 1, flags);
  if (status) return free(operation), status;
  operation->next = ep->flying;
  ep->flying = operation;
  ep->sending++;
  return 0;
}

static ssize_t fetch_atomic(struct fid_ep *ep, const struct fi_msg_atomic *request, struct fi_ioc *result,
                            void **descriptor, size_t results, uint64_t flags) {
  return compare_atomic(ep, request, NULL, NULL, 0, result, descriptor, results, flags);
}

static ssize_t receive(struct fid_ep *fid, void *buffer, size_t length, void *descriptor,
                       fi_addr_t peer, void *context) {
  LOCKED;
  struct object *ep = SELF(fid);
  if (ep->posted == 0) STEP;
  DEMAND(describes(descriptor, ep, &(struct iovec){buffer, length}, FI_RECV));
  if (ep->posted - ep->consumed == DEPTH || chance(eagain_percent)) return -FI_EAGAIN;
  TRY(take_context(ep, context));
  ep->receives[ep->posted++ % DEPTH] = (struct receive){buffer, context, length, descriptor};
  SELF(descriptor)->users++;
  return 0;
}

/* Completions. Messages land in buffers of our own, so that they can overtake each other. */

static int post_bounce(struct object *ep, struct bounce *bounce) {
  return fi_recv(ep->real, bounce, sizeof *bounce, NULL, FI_ADDR_UNSPEC, bounce);
}

static void harvest(struct object *ep, struct fi_cq_err_entry *entry) {
  struct bounce *bounce = entry->op_context;
  struct pending **link = &ep->flying;
  while (*link && *link != entry->op_context) link = &(*link)->next;
  if (*link) {
    struct pending *operation = *link;
    *link = operation->next;
    operation->entry.err = entry->err ? FI_ECONNABORTED : 0;
    make_ready(ep, operation);
    return;
  }
  int is_message = bounce >= ep->bounces && bounce < ep->bounces + BOUNCES;
  if (!entry->err) {
    size_t length = is_message ? entry->len : 0;
    struct pending *arrival = calloc(1, sizeof *arrival + length);
    arrival->entry.flags =
        is_message ? FI_MSG | FI_RECV : FI_RMA | FI_REMOTE_WRITE | FI_REMOTE_CQ_DATA;
    arrival->entry.len = length;
    arrival->entry.data = entry->data | 0xDEADull << 32;
    if (is_message) memcpy(arrival->message, bounce, length);
    make_ready(ep, arrival);
  }
  if (is_message && post_bounce(ep, bounce)) abort();
}

/* Returns whether the completion can be reported now. */
static int settle(struct object *ep, struct pending *completion) {
  struct fi_cq_err_entry *entry = &completion->entry;
  if (completion->delay) return completion->delay--, 0;
  if (entry->op_context) {
    ep->sending--;
  } else if (!ep->direct && (entry->flags & FI_REMOTE_WRITE)) {
    return 1;
  } else if (ep->consumed == ep->posted) {
    return 0;
  } else {
    struct receive *into = &ep->receives[ep->consumed++ % DEPTH];
    into->region->users--;
    entry->op_context = into->context;
    if (entry->len > into->length) entry->err = FI_ETRUNC;
    else memcpy(into->buffer, completion->message, entry->len);
  }
  for (size_t i = 0; i < sizeof(struct fi_context2); i++)
    if (((unsigned char *)entry->op_context)[i] != SCRIBBLE) {
      violation("a context stays untouched until its completion");
      break;
    }
  return 1;
}

static ssize_t read_completions(struct fid_cq *fid, void *buffer, size_t room) {
  LOCKED;
  struct object *cq = SELF(fid), *ep = cq->owner;
  for (int i = 0; i < BOUNCES; i++) {
    struct fi_cq_err_entry entry = {0};
    ssize_t status = fi_cq_read(cq->real, &entry, 1);
    if (status == -FI_EAVAIL) status = fi_cq_readerr(cq->real, &entry, 0);
    if (status != 1) break;
    harvest(ep, &entry);
  }
  size_t count = 0;
  for (struct pending **link = &ep->ready; *link && count < room && !cq->error.err;) {
    struct pending *completion = *link;
    if (!settle(ep, completion)) {
      link = &completion->next;
      continue;
    }
    if (completion->entry.err) cq->error = completion->entry;
    else memcpy((struct fi_cq_data_entry *)buffer + count++, &completion->entry,
                sizeof(struct fi_cq_data_entry));
    *link = completion->next;
    release(completion);
  }
  return count ? (ssize_t)count : cq->error.err ? -FI_EAVAIL : -FI_EAGAIN;
}

static ssize_t read_error(struct fid_cq *fid, struct fi_cq_err_entry *entry, uint64_t flags) {
  LOCKED;
  DEMAND(entry->err_data == NULL && entry->err_data_size == 0);
  if (!SELF(fid)->error.err) return -FI_EAGAIN;
  *entry = SELF(fid)->error;
  entry->prov_errno = 15;
  entry->err_data = "the remote is unresponsive";
  SELF(fid)->error.err = 0;
  return 1;
}

static const char *explain(void *queue, int number, const void *data, char *text, size_t length) {
  snprintf(text, length, "%s", data ? (const char *)data : "unknown");
  return text;
}

static ssize_t read_event(struct fid_eq *eq, uint32_t *event, void *buffer, size_t length,
                          uint64_t flags) {
  return strict_get("event_error") ? -FI_EAVAIL : -FI_EAGAIN;
}

static ssize_t read_event_error(struct fid_eq *eq, struct fi_eq_err_entry *entry, uint64_t flags) {
  LOCKED;
  entry->err = event_error;
  event_error = 0;
  return entry->err ? (ssize_t)sizeof *entry : -FI_EAGAIN;
}

/* Opening. */

static int bind_object(struct fid *fid, struct fid *other, uint64_t flags) {
  LOCKED;
  if (fid->fclass == FI_CLASS_MR) {
    DEMAND(mr_endpoint && other->fclass == FI_CLASS_EP && SELF(other)->parent == SELF(fid)->parent);
    (SELF(fid)->bound[0] = SELF(other))->users++;
    return 0;
  }
  int role = other->fclass == FI_CLASS_AV   ? BOUND_AV
             : other->fclass == FI_CLASS_CQ ? BOUND_CQ
                                            : BOUND_EQ;
  if (role != BOUND_AV) STEP;
  if (role != BOUND_EQ) TRY(fi_ep_bind(SELF(fid)->real, SELF(other)->real, flags));
  if (role == BOUND_AV) STEP; /* ofi_rxm 1.17 crashes in closing an endpoint that has none */
  SELF(fid)->bound[role] = SELF(other);
  SELF(other)->owner = SELF(fid);
  SELF(other)->users++;
  return 0;
}

static int control_object(struct fid *fid, int command, void *argument) {
  LOCKED;
  if (fid->fclass == FI_CLASS_MR) {
    DEMAND(command == FI_ENABLE && SELF(fid)->bound[0]);
    SELF(fid)->mr.key = SELF(fid)->key;
    return SELF(fid)->enabled = 1, 0;
  }
  STEP;
  struct object *ep = SELF(fid);
  DEMAND(command == FI_ENABLE && ep->bound[BOUND_AV] && ep->bound[BOUND_CQ] && ep->bound[BOUND_EQ]);
  TRY(fi_enable(ep->real));
  ep->bounces = calloc(BOUNCES, sizeof *ep->bounces);
  for (int i = 0; i < BOUNCES; i++) TRY(post_bounce(ep, ep->bounces + i));
  return 0;
}

static int get_name(fid_t fid, void *name, size_t *length) {
  LOCKED;
  STEP;
  DEMAND(*length >= NAME);
  TRY(fi_getname(SELF(fid)->real, memset(name, 0, NAME), length));
  *length = NAME;
  return 0;
}

static int get_option(fid_t fid, int level, int option, void *value, size_t *length) {
  DEMAND(level == FI_OPT_ENDPOINT && *length == sizeof(size_t));
  if (option == OPT_MAX_MSG) *(size_t *)value = longest_message(SELF(fid));
  else if (option == OPT_MAX_RMA) *(size_t *)value = MAX_RMA;
  else if (option == OPT_INJECT_MSG || option == OPT_INJECT_RMA) *(size_t *)value = INLINE;
  else return -FI_ENOPROTOOPT;
  return 0;
}

static int insert(struct fid_av *av, const void *name, size_t count, fi_addr_t *out, uint64_t flags,
                  void *context) {
  LOCKED;
  DEMAND(count == 1);
  return fi_av_insert(SELF(av)->real, name, 1, out, flags, context);
}

static int open_av(struct fid_domain *domain, struct fi_av_attr *attr, struct fid_av **out,
                   void *context) {
  static struct fi_ops_av ops = {sizeof ops, .insert = insert};
  LOCKED;
  STEP;
  DEMAND(attr->type == FI_AV_TABLE);
  struct fid_av *real;
  TRY(fi_av_open(SELF(domain)->real, attr, &real, NULL));
  create(FI_CLASS_AV, domain, real, out)->av.ops = &ops;
  return 0;
}

static int open_cq(struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **out,
                   void *context) {
  static struct fi_ops_cq ops = {sizeof ops, .read = read_completions, .readerr = read_error,
                                 .strerror = (void *)explain};
  LOCKED;
  STEP;
  DEMAND(attr->format == FI_CQ_FORMAT_DATA && attr->wait_obj == FI_WAIT_NONE);
  struct fid_cq *real;
  TRY(fi_cq_open(SELF(domain)->real, attr, &real, NULL));
  struct object *cq = create(FI_CLASS_CQ, domain, real, out);
  cq->cq.ops = &ops;
  cq->capacity = attr->size;
  return 0;
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **out,
                         void *context) {
  static struct fi_ops_ep ops = {sizeof ops, .getopt = get_option};
  static struct fi_ops_cm cm = {sizeof cm, .getname = get_name};
  static struct fi_ops_msg msg = {sizeof msg, .recv = receive, .send = send_buffer,
                                  .sendmsg = send_message, .inject = inject};
  static struct fi_ops_rma access = {sizeof access, .readmsg = read_remote,
                                     .writemsg = write_remote};
  static struct fi_ops_atomic atomic = {sizeof atomic, .readwritemsg = fetch_atomic,
                                        .compwritemsg = compare_atomic};
  LOCKED;
  STEP;
  struct fid_ep *real;
  TRY(fi_endpoint(SELF(domain)->real, carrier(), &real, NULL));
  struct object *ep = create(FI_CLASS_EP, domain, real, out);
  ep->ep = (struct fid_ep){ep->fid, &ops, &cm, &msg, info->caps & FI_RMA ? &access : NULL};
  ep->ep.atomic = info->caps & FI_ATOMIC ? &atomic : NULL;
  ep->caps = info->caps;
  ep->direct = !strcmp(info->fabric_attr->name, "efa-direct");
  return 0;
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **out,
                       void *context) {
  static struct fi_ops_domain ops = {sizeof ops, open_av, open_cq, open_endpoint};
  static struct fi_ops_mr mr = {sizeof mr, .regattr = register_memory};
  LOCKED;
  STEP;
  struct fid_domain *real;
  TRY(fi_domain(SELF(fabric)->real, carrier(), &real, NULL));
  struct object *domain = create(FI_CLASS_DOMAIN, fabric, real, out);
  domain->domain = (struct fid_domain){domain->fid, &ops, &mr};
  domain->caps = info->caps;
  domains++;
  return 0;
}

static int open_eq(struct fid_fabric *fabric, struct fi_eq_attr *attr, struct fid_eq **out,
                   void *context) {
  static struct fi_ops_eq ops = {sizeof ops, read_event, read_event_error, .strerror = (void *)explain};
  LOCKED;
  STEP;
  create(FI_CLASS_EQ, fabric, NULL, out)->eq.ops = &ops;
  return 0;
}

int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **out, void *context) {
  static struct fi_ops_fabric ops = {sizeof ops, .domain = open_domain, .eq_open = open_eq};
  LOCKED;
  STEP;
  struct fid_fabric *real;
  TRY(REAL(fi_fabric)(carrier()->fabric_attr, &real, NULL));
  create(FI_CLASS_FABRIC, NULL, real, out)->fabric.ops = &ops;
  return 0;
}

static int rules_for(const struct fi_info *hints) {
  return RULES | (hints->caps & FI_HMEM ? FI_MR_HMEM : 0) | (mr_endpoint ? FI_MR_ENDPOINT : 0);
}

static struct fi_info *offer(const struct fi_info *hints, const char *fabric, const char *domain,
                             struct fi_info *next) {
  int direct = !strcmp(fabric, "efa-direct");
  if (direct && (hints->caps & FI_ATOMIC)) return next;
  struct fi_info *info = REAL(fi_dupinfo)(NULL);
  info->next = next;
  info->caps = hints->caps;
  info->mode = direct ? FI_CONTEXT2 | FI_RX_CQ_DATA : 0;
  info->addr_format = FI_ADDR_EFA;
  *info->tx_attr = (struct fi_tx_attr){.inject_size = INLINE, .size = DEPTH,
                                       .iov_limit = direct ? 2 : RANGES, .rma_iov_limit = 1};
  info->rx_attr->size = DEPTH;
  info->ep_attr->type = FI_EP_RDM;
  info->ep_attr->max_msg_size = MAX_RMA;
  *info->domain_attr = (struct fi_domain_attr){
      .name = strdup(domain), .mr_mode = rules_for(hints),
      .mr_key_size = 8, .cq_data_size = 4, .mr_cnt = mr_count};
  info->fabric_attr->name = strdup(fabric);
  info->fabric_attr->prov_name = strdup("efa");
  return info;
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
               const struct fi_info *hints, struct fi_info **out) {
  LOCKED;
  uint64_t lacking = (rma < 1 ? FI_RMA : 0) | (rma < 2 ? FI_WRITE : 0) | (hmem ? 0 : FI_HMEM);
  uint64_t modes = FI_CONTEXT2 | FI_RX_CQ_DATA;
  int rules = rules_for(hints);
  if (strcmp(hints->fabric_attr->prov_name, "efa") || (hints->caps & lacking) ||
      (hints->mode & modes) != modes || (hints->domain_attr->mr_mode & rules) != rules ||
      hints->ep_attr->type != FI_EP_RDM || hints->tx_attr->msg_order)
    return -FI_ENODATA;
  *out = offer(hints, "efa", "efa_10-rdm", offer(hints, "efa", "efa_1-rdm", NULL));
  *out = offer(hints, "efa-direct", "efa_10-rdm", offer(hints, "efa-direct", "efa_1-rdm", *out));
  return 0;
}

uint32_t fi_version(void) { return FI_VERSION(2, 6); }
struct fi_info *fi_dupinfo(const struct fi_info *info) { return REAL(fi_dupinfo)(info); }
void fi_freeinfo(struct fi_info *info) { REAL(fi_freeinfo)(info); }
const char *fi_strerror(int error) { return REAL(fi_strerror)(error); }
