package org.jbtl.btl.internal.self;

import java.lang.foreign.Arena;
import java.util.Objects;
import java.util.Set;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Capability;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.Peer;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.WakeUp;
import org.jbtl.btl.internal.Pieces;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Appends messages to a buffer that {@code poll} replays, and turns put and get into one copy.
 * There are two buffers, so that handlers can send while the other is being read.
 */
final class SelfModule extends BtlModule {
  private static final int HEADER = 8;

  private final int capacity;
  private @Nullable Loop loop;

  SelfModule(Job job, CommonParameters common) {
    super(
        job,
        common,
        common.limits(job.parameters()),
        Set.of(Capability.PUT, Capability.GET, Capability.LATE_PEERS));
    capacity = (int) (2 * recordLength(limits().maxSend()));
  }

  @Override
  public byte[] address() {
    return new byte[0];
  }

  @Override
  protected Endpoint connect(Peer peer, byte[] address) throws UnavailableException {
    if (peer.rank() != job().self().rank()) {
      throw new UnavailableException("it only reaches the rank itself");
    }
    loop = new Loop(peer);
    return loop;
  }

  @Override
  protected int poll() {
    return loop == null ? 0 : loop.replay();
  }

  @Override
  protected boolean watch(WakeUp wakeUp) {
    return loop == null || (loop.written == 0 && loop.readAt == loop.readEnd);
  }

  @Override
  protected void expose(Registration registration) {
    registration.expose(0, 0, 1, null);
  }

  @Override
  protected void release() {}

  private static long recordLength(int messageLength) {
    return (HEADER + messageLength + 15L) & -16;
  }

  private final class Loop extends Endpoint {
    private final Span buffers = Span.of(Arena.ofAuto().allocate(2L * capacity, 16));
    private final Span room = new Span();
    private final Span message = new Span();
    private final Pieces pieces = new Pieces();
    private long writeBase;
    private long written;
    private long readAt;
    private long readEnd;

    Loop(Peer peer) {
      super(SelfModule.this, peer);
    }

    @Override
    public long rmaThreshold(Span memory) {
      return limits().rmaThreshold();
    }

    @Override
    public long mappedAddress(RemoteKey key) {
      Registration opened = verify(key.slot(), key.secret(), 0, key.length(), Access.READ_WRITE);
      return opened != null && opened.memory().isNative() ? opened.memory().address() : 0;
    }

    @Override
    protected @Nullable Span tryClaim(int tag, int length) {
      if (written + recordLength(length) > capacity) {
        return null;
      }
      long at = writeBase + written;
      buffers.putInt(at, length).putInt(at + 4, tag);
      return room.wrap(buffers, at + HEADER, length);
    }

    @Override
    protected void publish() {
      written += recordLength(buffers.getInt(writeBase + written));
    }

    int replay() {
      if (readAt == readEnd) {
        if (written == 0) {
          return 0;
        }
        readAt = writeBase;
        readEnd = writeBase + written;
        writeBase = capacity - writeBase;
        written = 0;
      }
      int count = 0;
      for (; readAt < readEnd; count++) {
        long at = readAt;
        int length = buffers.getInt(at);
        readAt += recordLength(length);
        deliver(buffers.getInt(at + 4), message.wrap(buffers, at + HEADER, length));
      }
      return count;
    }

    @Override
    protected boolean startNative(Transfer transfer) {
      if (transfer.kind() == Transfer.Kind.ATOMIC) {
        return false;
      }
      for (int i = 0; i < transfer.remoteCount(); i++) {
        if (target(transfer, i) == null) {
          transfer.complete(error(BtlException.Reason.ACCESS, "the key was refused", null));
          return true;
        }
      }
      try {
        copy(transfer);
      } catch (IllegalStateException e) { // a device that refused
        transfer.complete(error(BtlException.Reason.ACCESS, "cannot copy: " + e.getMessage(), e));
        return true;
      }
      transfer.complete(null);
      return true;
    }

    @Override
    protected void disconnect() {
      loop = null;
    }

    private void copy(Transfer transfer) {
      for (pieces.start(transfer); pieces.next(Long.MAX_VALUE); ) {
        Span remote = Objects.requireNonNull(target(transfer, pieces.remoteIndex())).memory();
        if (transfer.kind() == Transfer.Kind.PUT) {
          Span.copy(
              pieces.local(), pieces.localOffset(), remote, pieces.remoteOffset(), pieces.length());
        } else {
          Span.copy(
              remote, pieces.remoteOffset(), pieces.local(), pieces.localOffset(), pieces.length());
        }
      }
    }

    private @Nullable Registration target(Transfer transfer, int index) {
      RemoteKey key = transfer.key(index);
      return verify(
          key.slot(),
          key.secret(),
          transfer.remoteOffset(index),
          transfer.remoteLength(index),
          transfer.kind().access());
    }
  }
}
