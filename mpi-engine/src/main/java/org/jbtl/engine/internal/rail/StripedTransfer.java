package org.jbtl.engine.internal.rail;

import java.util.ArrayDeque;
import java.util.List;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Transfer;
import org.jbtl.engine.internal.PolledOperation;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * A long put or get, cut into stripes. A rail takes the next stripe whenever one of its own has
 * arrived, so each carries a share in step with its real bandwidth. The stripes of a rail that
 * fails go to the others.
 */
public final class StripedTransfer extends PolledOperation {
  private static final Counter STRIPED_BYTES = Counter.named("mpi_striped_bytes");
  private static final int STRIPES_PER_RAIL = 16;
  private static final long SHORTEST = 64 << 10;
  private static final long LONGEST = 1 << 20;

  /** One travels while the other's end is being reported. */
  private static final int IN_FLIGHT = 2;

  private final Transfer.Kind kind;
  private final Span local;
  private final long remoteOffset;
  private final long length;
  private final long stripe;
  private final Completion done;
  private final List<RailKeys.Path> paths;
  private final int[] inFlight;
  private final ArrayDeque<Long> toRepeat = new ArrayDeque<>();
  private @Nullable BtlException failure;
  private long next;
  private long moved;
  private boolean waitsForRoom = true;

  /**
   * Creates a transfer, which starts once a worker tracks it. The first path is the peer's main
   * one.
   */
  public StripedTransfer(
      Transfer.Kind kind,
      List<RailKeys.Path> paths,
      Span local,
      long remoteOffset,
      long length,
      Completion done) {
    this.kind = kind;
    this.paths = paths;
    this.local = local;
    this.remoteOffset = remoteOffset;
    this.length = length;
    this.done = done;
    stripe =
        Math.clamp(Long.highestOneBit(length / paths.size() / STRIPES_PER_RAIL), SHORTEST, LONGEST);
    inFlight = new int[paths.size()];
  }

  @Override
  public String describe() {
    return "a striped transfer of " + length + " bytes with " + paths.getFirst().endpoint();
  }

  @Override
  protected boolean isTimed() {
    return waitsForRoom;
  }

  @Override
  protected void advance() {
    failure = failure == null ? paths.getFirst().endpoint().failure() : failure;
    waitsForRoom = false;
    for (int depth = 1; depth <= IN_FLIGHT; depth++) {
      for (int rail = 0; rail < inFlight.length; rail++) {
        if (failure == null && inFlight[rail] < depth && (next < length || !toRepeat.isEmpty())) {
          startStripe(rail);
        }
      }
    }
    boolean quiet = true;
    for (int count : inFlight) {
      quiet &= count == 0;
    }
    if (quiet && (failure != null || moved == length)) {
      finish();
      done.onComplete(failure);
    }
  }

  private void startStripe(int rail) {
    RailKeys.Path path = paths.get(rail);
    Endpoint endpoint = path.endpoint();
    Transfer transfer = endpoint.failure() == null ? endpoint.newTransfer() : null;
    if (transfer == null) {
      waitsForRoom |= endpoint.failure() == null;
      return;
    }
    long start = toRepeat.isEmpty() ? next : toRepeat.removeFirst();
    long bytes = Math.min(stripe, length - start);
    next = Math.max(next, start + bytes);
    inFlight[rail]++;
    Completion arrived =
        problem -> {
          inFlight[rail]--;
          if (problem == null) {
            moved += bytes;
            endpoint.counters().add(STRIPED_BYTES, bytes);
          } else if (rail > 0 && endpoint.failure() != null) {
            toRepeat.addLast(start);
          } else {
            failure = problem;
          }
        };
    transfer.addLocal(local, start, bytes).addRemote(path.key(), remoteOffset + start, bytes);
    if (kind == Transfer.Kind.PUT) {
      transfer.put(arrived);
    } else {
      transfer.get(arrived);
    }
  }
}
