package org.jbtl.btl.xpmem.internal.copy;

import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Counter;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.internal.Pieces;
import org.jbtl.btl.internal.ProcessWatch;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/**
 * This rank's transfers with one peer. Short ones are copied at once. Long ones take turns, piece
 * by contiguous piece; the peer is invited to copy chunks of each, and whatever it has not claimed
 * is copied here, so a transfer never depends on the peer calling the library.
 */
final class Initiator {
  private static final Counter FALLBACKS = Counter.named("single_copy_fallbacks");

  /** Requests would otherwise fill the ring of a peer that is busy elsewhere. */
  private static final int MOST_UNANSWERED = 4;

  /**
   * A half that is warm in this core is copied sooner than a request crosses to the other. Taking
   * the peer's half too would pull it out of the peer's cache, which costs more than this wait.
   */
  private static final long PATIENCE_NANOS = 2_000;

  /** How many requests in a row a peer may leave unanswered before it is no longer waited for. */
  private static final int GOODWILL = 3;

  private static final long SETTLE_NANOS = 2_000_000_000L;
  private static final long SETTLE_POLL_NANOS = 50_000;
  private static final long LEAST_STEP_COST = 4096;
  private static final long WAITING = -1;

  private final SingleCopy home;
  private final CopyEndpoint copies;
  private final Directory theirs;
  private final PeerMemory memory;
  private final long longestPiece;
  private final ArrayDeque<Transfer> queue = new ArrayDeque<>();
  private final Pieces pieces = new Pieces();
  private final Chunks chunks;
  private final Region checked = new Region();
  private final Region region = new Region();
  private @Nullable Transfer current;
  private Outcome outcome = Outcome.DONE;
  private boolean shared;
  private long claims;
  private long ticket;
  private int goodwill = GOODWILL;
  private boolean waiting;
  private long waitingSince;

  Initiator(
      SingleCopy home,
      CopyEndpoint copies,
      Directory theirs,
      PeerMemory memory,
      boolean fromFront) {
    this.home = home;
    this.copies = copies;
    this.theirs = theirs;
    this.memory = memory;
    this.chunks = new Chunks(fromFront);
    this.longestPiece =
        Math.min(
            copies.endpoint().module().limits().maxRma(),
            home.chunkBytes * (Claims.MOST_CHUNKS / 2));
  }

  /** Takes a transfer, or returns false if it needs messages. */
  boolean start(Transfer transfer) {
    Outcome verdict = check(transfer);
    if (verdict != Outcome.DONE) {
      return conclude(transfer, verdict);
    }
    if (transfer.kind() == Transfer.Kind.ATOMIC) {
      return conclude(
          transfer, access(transfer, transfer.key(0), checked, transfer.local(0), 0, 0, 0));
    }
    long length = transfer.length();
    if (transfer.localCount() == 1
        && transfer.remoteCount() == 1
        && length <= home.chunkBytes
        && (isOneOfMany(length) || !deservesHelp(transfer.local(0), checked, length))) {
      return conclude(
          transfer,
          access(
              transfer,
              transfer.key(0),
              checked,
              transfer.local(0),
              0,
              transfer.remoteOffset(0),
              length));
    }
    if (current == null) {
      begin(transfer);
    } else {
      queue.addLast(transfer);
    }
    return true;
  }

  boolean hasWork() {
    return current != null;
  }

  /** Copies about one chunk's worth, and returns the number of steps that it took. */
  int advance() {
    int steps = 0;
    for (long budget = home.chunkBytes; budget > 0 && current != null; steps++) {
      long copied = step(current);
      if (copied == WAITING) {
        break;
      }
      budget -= Math.max(copied, LEAST_STEP_COST);
    }
    return steps;
  }

  /** Drops all transfers, once a helper that is still running has left their memory. */
  void abandon(boolean peerMayRun) {
    long deadline = System.nanoTime() + SETTLE_NANOS;
    while (current != null && shared) {
      chunks.skip(Claims.takeAll(claims, ticket));
      if (isPieceOver() || !peerMayRun || System.nanoTime() - deadline > 0) {
        break;
      }
      Uninterruptible.pause(SETTLE_POLL_NANOS);
    }
    current = null;
    queue.clear();
  }

  /** Checks every range before any is touched, leaving the last one's memory in {@code checked}. */
  private Outcome check(Transfer transfer) {
    Outcome verdict = Outcome.DONE;
    for (int i = 0; i < transfer.remoteCount(); i++) {
      if (!open(transfer, i, checked)) {
        return Outcome.REFUSED;
      }
      for (int k = 0; k < transfer.localCount(); k++) {
        if (!memory.reaches(checked.pooled, transfer.local(k))) {
          verdict = Outcome.UNREACHABLE;
        }
      }
    }
    return verdict;
  }

  private boolean open(Transfer transfer, int index, Region opened) {
    RemoteKey key = transfer.key(index);
    return theirs.open(
        key.slot(),
        key.secret(),
        transfer.remoteOffset(index),
        transfer.remoteLength(index),
        transfer.kind().access(),
        opened);
  }

  private void begin(Transfer transfer) {
    current = transfer;
    pieces.start(transfer);
    pieces.next(longestPiece);
    beginPiece(transfer, Outcome.REFUSED);
  }

  /** Invites the peer, and copies the first chunk while the request is on its way. */
  private long beginPiece(Transfer transfer, Outcome ifRefused) {
    shared = false;
    waiting = false;
    if (!open(transfer, pieces.remoteIndex(), region)) {
      outcome = ifRefused;
      return 0;
    }
    long length = pieces.length();
    if (!deservesHelp(pieces.local(), region, length) || !invite(transfer, length)) {
      chunks.cut(length, home.chunkBytes);
    }
    return copyChunk(transfer);
  }

  /** Among many short transfers, each wait for the helper costs more than its half saves. */
  private boolean isOneOfMany(long length) {
    return current != null && length < home.helpThreshold;
  }

  private boolean deservesHelp(Span local, Region remote, long length) {
    return home.asksForHelp
        && local.isNative()
        && length
            >= (remote.pooled && home.isMapped(local)
                ? home.mappedHelpThreshold
                : home.helpThreshold);
  }

  private boolean invite(Transfer transfer, long length) {
    Span local = pieces.local();
    boolean pooled = home.isMapped(local);
    if (!home.offer(pooled) || home.directory().isUnreachable(copies.place(), pooled)) {
      return false;
    }
    if (claims == 0) {
      claims = home.directory().claims(copies.place());
      ticket = Claims.lastTicket(claims); // an earlier endpoint may have served this peer
    }
    long request =
        ticket - Claims.lastAnswered(claims) < MOST_UNANSWERED ? copies.claimRequest() : 0;
    if (request == 0) {
      return false;
    }
    long size = Chunks.evenSize(length, home.chunkBytes);
    chunks.cut(length, size);
    Claims.offer(claims, ++ticket, chunks.count() - 1);
    Raw.putLong(request + HelpRequest.TICKET, ticket);
    Raw.putLong(request + HelpRequest.SECRET, pieces.key().secret());
    Raw.putLong(request + HelpRequest.OFFSET, pieces.remoteOffset());
    Raw.putLong(request + HelpRequest.LENGTH, length);
    Raw.putLong(request + HelpRequest.ADDRESS, local.address() + pieces.localOffset());
    Raw.putInt(request + HelpRequest.SLOT, pieces.key().slot());
    Raw.putInt(request + HelpRequest.CHUNK, (int) size);
    Raw.putInt(
        request + HelpRequest.FLAGS,
        (isPut(transfer) ? HelpRequest.IS_PUT : 0) | (pooled ? HelpRequest.IS_POOLED : 0));
    copies.publishRequest();
    shared = true;
    return true;
  }

  /** Returns the bytes that it copied, or WAITING if the next move is the helper's. */
  private long step(Transfer transfer) {
    if (outcome == Outcome.DONE && takeChunk()) {
      if (theirs.isGranted(pieces.key().slot(), pieces.key().secret())) {
        return copyChunk(transfer);
      }
      chunks.skip(1);
      outcome = Outcome.REVOKED;
    }
    if (shared) {
      if (outcome != Outcome.DONE) {
        chunks.skip(Claims.takeAll(claims, ticket));
      }
      if (!isPieceOver()) {
        return WAITING;
      }
      goodwill = chunks.taken() < chunks.count() ? GOODWILL : Math.max(0, goodwill - 1);
    }
    if (outcome == Outcome.DONE && pieces.next(longestPiece)) {
      return beginPiece(transfer, Outcome.REVOKED);
    }
    return finish(transfer);
  }

  private boolean takeChunk() {
    int left = chunks.count() - chunks.taken();
    if (!shared || left <= 0) {
      return left > 0;
    }
    int untaken = Claims.untaken(claims, ticket);
    boolean onlyTheirHalfIsLeft = untaken == left && left <= chunks.taken();
    return untaken > 0
        && !(onlyTheirHalfIsLeft && isPatient())
        && Claims.take(claims, ticket, untaken) > 0;
  }

  private boolean isPatient() {
    if (goodwill == 0) {
      return false;
    }
    long now = System.nanoTime();
    if (!waiting) {
      waiting = true;
      waitingSince = now;
    }
    return now - waitingSince < PATIENCE_NANOS;
  }

  private boolean isPieceOver() {
    return chunks.taken() + Claims.copiedByHelper(claims, ticket) >= chunks.count();
  }

  private long copyChunk(Transfer transfer) {
    long at = chunks.next();
    long length = chunks.lengthAt(at);
    outcome =
        access(
            transfer,
            pieces.key(),
            region,
            pieces.local(),
            pieces.localOffset() + at,
            pieces.remoteOffset() + at,
            length);
    return length;
  }

  /**
   * Makes one copy or atomic operation. The owner may revoke the key and free the memory meanwhile:
   * a read then fails, and a write to memory that can be closed keeps it open.
   */
  private Outcome access(
      Transfer transfer,
      RemoteKey key,
      Region remote,
      Span local,
      long localAt,
      long at,
      long length) {
    if (transfer.kind() == Transfer.Kind.GET) {
      Outcome read = memory.copy(false, local, localAt, remote, at, length);
      VarHandle.loadLoadFence();
      return read != Outcome.DONE || theirs.isGranted(key.slot(), key.secret())
          ? read
          : Outcome.REVOKED;
    }
    try {
      if (remote.closeable && !theirs.beginWrite(home.ownPlace, key.slot(), key.secret())) {
        return Outcome.REVOKED;
      }
      return isPut(transfer)
          ? memory.copy(true, local, localAt, remote, at, length)
          : memory.atomic(transfer, remote);
    } finally {
      if (remote.closeable) {
        theirs.endWrite(home.ownPlace);
      }
    }
  }

  private long finish(Transfer transfer) {
    Outcome last = outcome;
    outcome = Outcome.DONE;
    current = null;
    if (!conclude(transfer, last)) {
      copies.fallBack(transfer); // copying the same bytes again does no harm
    }
    if (queue.isEmpty()) {
      return 0;
    }
    begin(queue.removeFirst());
    return Math.min(pieces.length(), home.chunkBytes);
  }

  /** Completes a transfer, or returns false if it needs messages. */
  private boolean conclude(Transfer transfer, Outcome result) {
    if (result == Outcome.UNREACHABLE && (!home.isForced() || memory.failure() == null)) {
      copies.endpoint().counters().increment(FALLBACKS);
      return false;
    }
    transfer.complete(result == Outcome.DONE ? null : explain(result));
    return true;
  }

  private BtlException explain(Outcome result) {
    if (result != Outcome.DEVICE_REFUSED && theirs.isClosed()) {
      return error(Reason.CLOSED, "the peer has closed its transport");
    }
    return switch (result) {
      case REFUSED -> error(Reason.ACCESS, "the key is revoked, or does not allow this access");
      case REVOKED -> error(Reason.ACCESS, "the key was revoked in the middle of the transfer");
      case DEVICE_REFUSED ->
          error(Reason.ACCESS, "the driver of the local memory refused the copy");
      case FAULT, GONE ->
          result == Outcome.GONE || hasEnded()
              ? error(Reason.PEER_LOST, "process " + copies.endpoint().peer().pid() + " has ended")
              : error(Reason.ACCESS, "part of the transfer's memory is not mapped");
      case DONE, UNREACHABLE ->
          error(Reason.DRIVER, CopyParameters.SINGLE_COPY + " is forced: " + memory.failure());
    };
  }

  private boolean hasEnded() {
    try (ProcessWatch watch = new ProcessWatch(copies.endpoint().peer().pid())) {
      return !watch.isAlive();
    }
  }

  private BtlException error(Reason reason, String what) {
    return copies.endpoint().error(reason, what, null);
  }

  private static boolean isPut(Transfer transfer) {
    return transfer.kind() == Transfer.Kind.PUT;
  }
}
