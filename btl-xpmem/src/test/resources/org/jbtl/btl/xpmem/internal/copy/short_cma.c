/* CMA as it may behave at its worst: every call is cut short, and every seventh is interrupted. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MOST_BYTES = 4999 };

static _Atomic long calls, ptracer;

long short_cma_calls(void) { return calls; }
long short_cma_ptracer(void) { return ptracer; }

int prctl(int option, long value) {
  if (option == PR_SET_PTRACER) ptracer = value;
  return 0;
}

static ssize_t move(long call, pid_t pid, struct iovec local, struct iovec remote) {
  if (++calls % 7 == 0) {
    errno = EINTR;
    return -1;
  }
  if (local.iov_len > MOST_BYTES) local.iov_len = MOST_BYTES;
  return syscall(call, pid, &local, 1L, &remote, 1L, 0L);
}

ssize_t process_vm_readv(pid_t pid, const struct iovec *local, unsigned long local_count,
                         const struct iovec *remote, unsigned long remote_count, unsigned long flags) {
  return move(SYS_process_vm_readv, pid, *local, *remote);
}

ssize_t process_vm_writev(pid_t pid, const struct iovec *local, unsigned long local_count,
                          const struct iovec *remote, unsigned long remote_count, unsigned long flags) {
  return move(SYS_process_vm_writev, pid, *local, *remote);
}
