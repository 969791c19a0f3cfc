/*
 * A model of the CUDA driver library with one device. Device addresses are inaccessible mappings,
 * so the host faults if it touches one; their bytes live in a shadow. Like the driver, it refuses
 * calls before cuInit, copies without a current context, ranges outside an allocation, and the
 * streams of a context that has been destroyed. It also refuses the default stream, whose work would
 * wait for the program's kernels.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  SUCCESS = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  NOT_INITIALIZED = 3,
  INVALID_DEVICE = 101,
  INVALID_CONTEXT = 201,
  INVALID_HANDLE = 400,
  ILLEGAL_ADDRESS = 700
};
enum { POINTER_CONTEXT = 1, POINTER_MEMORY_TYPE = 2, POINTER_BUFFER_ID = 7 };
enum { POINTER_DEVICE_ORDINAL = 9, POINTER_RANGE_START = 11, POINTER_RANGE_SIZE = 12 };
enum { STREAM_NON_BLOCKING = 1, FIRST_STREAM = 16 };
enum { MEMORY_TYPE_DEVICE = 2, MOST_ALLOCATIONS = 1024, DEVICE_BYTES = 1 << 30 };

static struct allocation {
  uintptr_t address;
  size_t size;
  char *shadow;
  int has_context;
  long id;
} allocations[MOST_ALLOCATIONS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char primary_context;
static __thread int contexts_pushed;
static _Atomic long inits, retains, live, unsynchronized, longest_copy, copies_until_failure = -1;

static _Atomic long context_id, last_buffer_id, streams_created;

long cuda_model_streams_created(void) { return streams_created; }
long cuda_model_inits(void) { return inits; }
long cuda_model_retains(void) { return retains; }
long cuda_model_allocations(void) { return live; }
long cuda_model_contexts_pushed(void) { return contexts_pushed; }
long cuda_model_unsynchronized(void) { return unsynchronized; }
long cuda_model_longest_copy(void) { return longest_copy; }
void cuda_model_forget_copies(void) { longest_copy = 0; }
void cuda_model_fail_after(long copies) { copies_until_failure = copies; }

static int usable(void) {
  return !inits ? NOT_INITIALIZED : contexts_pushed && retains ? SUCCESS : INVALID_CONTEXT;
}

static struct allocation *find(uintptr_t address, size_t size) {
  struct allocation *found = NULL;
  pthread_mutex_lock(&lock);
  for (struct allocation *a = allocations; a < allocations + MOST_ALLOCATIONS && !found; a++)
    if (address - a->address < a->size && size <= a->size - (address - a->address)) found = a;
  pthread_mutex_unlock(&lock);
  return found;
}

int cuInit(unsigned flags) {
  if (flags) return INVALID_VALUE;
  inits++;
  return SUCCESS;
}

int cuGetErrorName(int status, const char **name) {
  switch (status) {
    case INVALID_VALUE: *name = "CUDA_ERROR_INVALID_VALUE"; return SUCCESS;
    case OUT_OF_MEMORY: *name = "CUDA_ERROR_OUT_OF_MEMORY"; return SUCCESS;
    case INVALID_CONTEXT: *name = "CUDA_ERROR_INVALID_CONTEXT"; return SUCCESS;
    case ILLEGAL_ADDRESS: *name = "CUDA_ERROR_ILLEGAL_ADDRESS"; return SUCCESS;
    default: *name = NULL; return INVALID_VALUE;
  }
}

int cuDeviceGet(int *device, int ordinal) {
  *device = 0;
  return !inits ? NOT_INITIALIZED : ordinal ? INVALID_DEVICE : SUCCESS;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  if (!inits || device) return inits ? INVALID_DEVICE : NOT_INITIALIZED;
  if (!retains++) context_id++;
  *context = &primary_context;
  return SUCCESS;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  if (device || !retains) return INVALID_CONTEXT;
  retains--;
  return SUCCESS;
}

int cuCtxGetDevice(int *device) {
  if (!usable()) *device = 0;
  return usable();
}

int cuCtxPushCurrent_v2(void *context) {
  if (context != &primary_context || !retains) return INVALID_CONTEXT;
  contexts_pushed++;
  return SUCCESS;
}

int cuCtxPopCurrent_v2(void **context) {
  if (!contexts_pushed) return INVALID_CONTEXT;
  contexts_pushed--;
  if (context) *context = &primary_context;
  return SUCCESS;
}

int cuPointerGetAttribute(void *value, int attribute, uintptr_t pointer) {
  if (!inits) return NOT_INITIALIZED;
  struct allocation *a = find(pointer, 1);
  if (!a) return INVALID_VALUE;
  switch (attribute) {
    case POINTER_CONTEXT: *(void **)value = a->has_context ? &primary_context : NULL; break;
    case POINTER_MEMORY_TYPE: *(unsigned *)value = MEMORY_TYPE_DEVICE; break;
    case POINTER_DEVICE_ORDINAL: *(int *)value = 0; break;
    case POINTER_BUFFER_ID: *(long *)value = a->id; break;
    case POINTER_RANGE_START: *(uintptr_t *)value = a->address; break;
    case POINTER_RANGE_SIZE: *(size_t *)value = a->size; break;
    default: return INVALID_VALUE;
  }
  return SUCCESS;
}

static int allocate(uintptr_t *pointer, size_t size, int has_context) {
  if (!size) return INVALID_VALUE;
  if (size > DEVICE_BYTES) return OUT_OF_MEMORY;
  int status = OUT_OF_MEMORY;
  pthread_mutex_lock(&lock);
  for (struct allocation *a = allocations; a < allocations + MOST_ALLOCATIONS && status; a++) {
    if (a->size) continue;
    *pointer = (uintptr_t)mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *a = (struct allocation){*pointer, size, memset(malloc(size), 0xDB, size), has_context};
    a->id = ++last_buffer_id;
    live++;
    status = SUCCESS;
  }
  pthread_mutex_unlock(&lock);
  return status;
}

int cuMemAlloc_v2(uintptr_t *pointer, size_t size) {
  return usable() ? usable() : allocate(pointer, size, 1);
}

/* Memory that belongs to no context, as cuMemAllocAsync gives. */
uintptr_t cuda_model_allocate_from_pool(size_t size) {
  uintptr_t pointer = 0;
  allocate(&pointer, size, 0);
  return pointer;
}

int cuMemFree_v2(uintptr_t pointer) {
  struct allocation *a = find(pointer, 1);
  if (usable() || !a || a->address != pointer) return usable() ? usable() : INVALID_VALUE;
  pthread_mutex_lock(&lock);
  munmap((void *)a->address, a->size);
  free(a->shadow);
  a->size = 0;
  live--;
  pthread_mutex_unlock(&lock);
  return SUCCESS;
}

static int locate(uintptr_t pointer, size_t size, char **bytes) {
  struct allocation *a = find(pointer, size);
  if (usable() || !a) return usable() ? usable() : INVALID_VALUE;
  *bytes = a->shadow + (pointer - a->address);
  return SUCCESS;
}

static int begin_copy(uintptr_t pointer, size_t size, char **bytes) {
  if (copies_until_failure >= 0 && copies_until_failure-- == 0) return ILLEGAL_ADDRESS;
  if ((long)size > longest_copy) longest_copy = size;
  return locate(pointer, size, bytes);
}

#ifndef BEFORE_CUDA_12
int cuCtxGetId(void *context, long *id) {
  *id = context_id;
  return context ? INVALID_VALUE : usable();
}
#endif

int cuStreamCreate(long *stream, unsigned flags) {
  *stream = FIRST_STREAM + context_id;
  streams_created++;
  return flags == STREAM_NON_BLOCKING ? usable() : INVALID_VALUE;
}

static int check_stream(long stream) {
  return usable() ? usable() : stream == FIRST_STREAM + context_id ? SUCCESS : INVALID_HANDLE;
}

static int enqueue(long stream, int status) {
  if (!status) status = check_stream(stream);
  if (!status) unsynchronized++;
  return status;
}

int cuStreamDestroy_v2(long stream) { return check_stream(stream); }

int cuMemsetD8Async(uintptr_t pointer, unsigned char value, size_t count, long stream) {
  char *bytes;
  int status = enqueue(stream, locate(pointer, count, &bytes));
  if (!status) memset(bytes, value, count);
  return status;
}

int cuMemcpyDtoHAsync_v2(void *to, uintptr_t from, size_t size, long stream) {
  char *bytes;
  int status = enqueue(stream, begin_copy(from, size, &bytes));
  if (!status) memcpy(to, bytes, size);
  return status;
}

int cuMemcpyHtoDAsync_v2(uintptr_t to, const void *from, size_t size, long stream) {
  char *bytes;
  int status = enqueue(stream, begin_copy(to, size, &bytes));
  if (!status) memcpy(bytes, from, size);
  return status;
}

int cuStreamSynchronize(long stream) {
  if (!check_stream(stream)) unsynchronized = 0;
  return check_stream(stream);
}
