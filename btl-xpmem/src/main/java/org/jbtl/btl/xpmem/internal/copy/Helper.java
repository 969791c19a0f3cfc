package org.jbtl.btl.xpmem.internal.copy;

import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Registration;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.internal.Raw;

/**
 * Copies chunks of the transfer that one peer has begun on this rank's memory. Help is optional: at
 * any doubt it stops, and the peer copies the rest or finds the error for itself. A chunk is
 * claimed and copied within one call, so this rank may leave the library at any time.
 */
final class Helper {
  private static final Counter HELPED_BYTES = Counter.named("helped_bytes");

  private final CopyEndpoint copies;
  private final PeerMemory memory;
  private final long claims;
  private final Chunks chunks;
  private final Region region = new Region();
  private long ticket;
  private int slot;
  private long secret;
  private long offset;
  private boolean isPut;
  private int untaken;

  Helper(CopyEndpoint copies, PeerMemory memory, long claims, boolean fromFront) {
    this.copies = copies;
    this.memory = memory;
    this.claims = claims;
    this.chunks = new Chunks(fromFront);
  }

  /** Reads a {@link HelpRequest} and copies a first chunk. */
  void accept(long request, int requestBytes) {
    untaken = 0;
    if (requestBytes != HelpRequest.BYTES || !read(request)) {
      copies.endpoint().fail(Reason.PROTOCOL, "the peer sent a malformed request for help", null);
      return;
    }
    untaken = chunks.count() - 1;
    if (advance() == 0) {
      Claims.report(claims, ticket, 0);
    }
  }

  boolean hasWork() {
    return untaken > 0;
  }

  void abandon() {
    untaken = 0;
  }

  /** Copies one chunk if it can, and returns how many that was. */
  int advance() {
    int guess = Math.min(untaken, chunks.count() - chunks.taken());
    untaken = 0;
    Registration own =
        copies.verify(slot, secret, offset, region.length, isPut ? Access.WRITE : Access.READ);
    if (own == null || !memory.reaches(region.pooled, own.memory())) {
      return 0;
    }
    int before = Claims.take(claims, ticket, guess);
    if (before == 0) {
      return 0;
    }
    long at = chunks.next();
    long length = chunks.lengthAt(at);
    if (memory.copy(!isPut, own.memory(), offset + at, region, at, length) != Outcome.DONE) {
      Claims.giveBack(claims, ticket);
      return 0;
    }
    Claims.report(claims, ticket, chunks.taken());
    untaken = before - 1;
    copies.endpoint().counters().add(HELPED_BYTES, length);
    return 1;
  }

  private boolean read(long request) {
    int flags = Raw.getInt(request + HelpRequest.FLAGS);
    long chunkSize = Raw.getInt(request + HelpRequest.CHUNK);
    ticket = Raw.getLong(request + HelpRequest.TICKET);
    secret = Raw.getLong(request + HelpRequest.SECRET);
    offset = Raw.getLong(request + HelpRequest.OFFSET);
    slot = Raw.getInt(request + HelpRequest.SLOT);
    region.length = Raw.getLong(request + HelpRequest.LENGTH);
    region.address = Raw.getLong(request + HelpRequest.ADDRESS);
    region.pooled = (flags & HelpRequest.IS_POOLED) != 0;
    isPut = (flags & HelpRequest.IS_PUT) != 0;
    if (chunkSize <= 0
        || region.length <= 0
        || region.length > chunkSize * Claims.MOST_CHUNKS
        || !Directory.isAddressRange(region.address, region.length)) {
      return false;
    }
    chunks.cut(region.length, chunkSize);
    return true;
  }
}
