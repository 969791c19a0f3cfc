package org.jbtl.btl.pcie.internal;

import static org.jbtl.btl.pcie.internal.AreaLayout.read;
import static org.jbtl.btl.pcie.internal.AreaLayout.write;

import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mpool.internal.Entropy;
import org.jspecify.annotations.Nullable;

/**
 * One rank's seat in the table at the start of a window, which says whose window it is. Guests
 * share no locks and bridges may lack atomics, so it works by plain stores. Every release must be
 * able to read this table: its layout does not change with {@link AreaLayout#VERSION}.
 *
 * <pre>
 *  0            header   0 magic   8 job   16 ranks
 *  64 + 64 r    seat     0 job, or 0 once vacated   8 nonce   16 heartbeat
 *                        24 place   32 process id   40 start time; see {@link ProcessStamp}
 * </pre>
 */
final class Lease {
  private static final long MAGIC = 0x6569_6370_6c74_626aL; // "jbtlpcie"
  private static final int HEADER_JOB = 8;
  private static final int HEADER_RANKS = 16;
  private static final int JOB = 0;
  private static final int NONCE = 8;
  private static final int BEAT = 16;
  private static final int PLACE = 24;
  private static final int PID = 32;
  private static final int STARTED = 40;
  private static final long NO_JOB = 0;
  private static final long LOOK_NANOS = 20_000_000;

  private final Window window;
  private final long job;
  private final long seat;
  private final long nonce = new Entropy().nextLong();
  private long beats;

  private Lease(Window window, long job, int rank) {
    this.window = window;
    this.job = job;
    this.seat = seat(window, rank);
  }

  /** Returns the size of the table for a job. */
  static long bytes(int ranks) {
    return (1L + ranks) * AreaLayout.LINE;
  }

  /** Takes this rank's seat in a window that has room for the table, or writes nothing. */
  static Lease take(Window window, Job job, Duration patience) throws UnavailableException {
    Lease lease = new Lease(window, job.id() | 1, job.self().rank());
    // These come first so that a rival has the least time between the look and the claim.
    long place = ProcessStamp.place(window.file().identity());
    long started = ProcessStamp.startTime(job.self().pid());
    requireVacant(window, lease.job, patience);
    if (tenant(window) == lease.job && read(lease.seat + JOB) == lease.job) {
      throw new UnavailableException("this rank already has " + window + " open");
    }
    lease.sitDown(job, place, started);
    if (read(lease.seat + NONCE) != lease.nonce) {
      throw new UnavailableException(
          window + " does not keep what is written: it is not memory, or its device is disabled");
    }
    return lease;
  }

  /** Throws if a live job has the window. Writes nothing. */
  static void requireVacant(Window window, Duration patience) throws UnavailableException {
    requireVacant(window, NO_JOB, patience);
  }

  private static void requireVacant(Window window, long job, Duration patience)
      throws UnavailableException {
    long tenant = tenant(window);
    String sign = tenant == NO_JOB || tenant == job ? null : signOfLife(window, tenant, patience);
    // A rank of this job that got there first has overwritten what was being looked at.
    if (sign != null && (job == NO_JOB || tenant(window) != job)) {
      throw new UnavailableException(
          window + " is in use by a live job (" + sign + "): wait for it, or name another window");
    }
  }

  long nonce() {
    return nonce;
  }

  /** Returns whether a rank of this job has left {@code expected} in this very window. */
  boolean shows(int rank, long expected) {
    return read(seat(window, rank) + NONCE) == expected;
  }

  /** Returns why the window is no longer this job's, or null if it is. */
  @Nullable String trouble() {
    return tenant(window) == job && read(seat + NONCE) == nonce
        ? null
        : window + " has been taken by another job, overwritten or removed";
  }

  void beat() {
    write(seat + BEAT, ++beats);
  }

  void vacate() {
    if (trouble() == null) {
      write(seat + JOB, NO_JOB);
      VarHandle.fullFence();
    }
  }

  private void sitDown(Job members, long place, long started) {
    write(window.address() + HEADER_JOB, job);
    write(window.address() + HEADER_RANKS, members.peers().size());
    write(window.address(), MAGIC);
    VarHandle.fullFence();
    write(seat + NONCE, nonce);
    write(seat + PLACE, place);
    write(seat + PID, members.self().pid());
    write(seat + STARTED, started);
    VarHandle.fullFence();
    write(seat + JOB, job);
    VarHandle.fullFence();
  }

  private static long tenant(Window window) {
    boolean marked = window.size() >= bytes(0) && read(window.address()) == MAGIC;
    return marked ? read(window.address() + HEADER_JOB) : NO_JOB;
  }

  private static long seat(Window window, int rank) {
    return window.address() + bytes(rank);
  }

  /** A process that is in sight answers at once, even if stopped; any other by its heartbeat. */
  private static @Nullable String signOfLife(Window window, long tenant, Duration patience) {
    long seats = Math.min(Job.MAX_RANKS, window.size() / AreaLayout.LINE - 1);
    int ranks = Math.clamp(read(window.address() + HEADER_RANKS), 0, (int) seats);
    long here = ProcessStamp.place(window.file().identity());
    Map<Integer, Long> unseen = new HashMap<>();
    for (int rank = 0; rank < ranks; rank++) {
      long seat = seat(window, rank);
      if (read(seat + JOB) != tenant) {
        continue;
      }
      if (read(seat + PLACE) != here) {
        unseen.put(rank, read(seat + BEAT));
        continue;
      }
      long pid = read(seat + PID);
      long started = ProcessStamp.startTime(pid);
      if (started != ProcessStamp.ENDED && started == read(seat + STARTED)) {
        return "its rank " + rank + " is process " + pid + " on this host";
      }
    }
    return listen(window, tenant, unseen, patience);
  }

  private static @Nullable String listen(
      Window window, long tenant, Map<Integer, Long> beats, Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    while (tenant(window) == tenant) {
      if (beats.isEmpty() || System.nanoTime() - deadline >= 0) {
        return null;
      }
      LockSupport.parkNanos(LOOK_NANOS);
      for (Map.Entry<Integer, Long> last : beats.entrySet()) {
        if (read(seat(window, last.getKey()) + BEAT) != last.getValue()) {
          return "its rank " + last.getKey() + " has a heartbeat";
        }
      }
    }
    return "it is just starting";
  }
}
