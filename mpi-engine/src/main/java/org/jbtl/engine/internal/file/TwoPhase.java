package org.jbtl.engine.internal.file;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.Direction;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Staging;
import org.jbtl.engine.internal.coll.Blocks;
import org.jbtl.engine.internal.datatype.RunList;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * A collective access whose ranks' runs interleave. The file's range is dealt out in blocks, and
 * each rank makes the system calls for its blocks, on behalf of all. In each round a rank sends
 * each other one
 *
 * <pre>
 * entries 8 | run list | data, if it writes
 * </pre>
 */
final class TwoPhase {
  /** Stays in a core's cache while it is put together. */
  private static final long BLOCK = 512 * 1024;

  private static final int PAGE = 4096;

  /** A longer run is worth a system call of its own. */
  private static final long LONG_RUN = 32 * 1024;

  /**
   * A rank that wants this share of a range reads it all sooner than others could send its part.
   */
  private static final int SPARSE = 4;

  // What each rank tells the others.
  private static final int FIRST = 0;
  private static final int END = 1;
  private static final int WISH = 2;
  private static final int FIELDS = 3;
  private static final long INDIFFERENT = 0;
  private static final long WANTED = 1;
  private static final long IMPOSSIBLE = 2;

  private final FileGroup members;
  private final Storage storage;
  private final RunList runs = new RunList();
  private final Staging outgoing = new Staging();
  private final Staging incoming = new Staging();
  private final Staging answers = new Staging();
  private final Staging block = new Staging();
  private final Staging mask = new Staging();
  private final Span ones = new Span();
  private long low;
  private long high;
  private long blockBytes;
  private @Nullable MpiError problem;

  TwoPhase(FileGroup members, Storage storage) {
    this.members = members;
    this.storage = storage;
  }

  /**
   * Returns whether the ranks are to call {@link #move}; collective.
   *
   * @param possible false if this rank must move its own data
   */
  boolean agree(Direction direction, View view, long position, long bytes, boolean possible) {
    long first = bytes == 0 ? 0 : view.byteAt(position);
    long end = bytes == 0 ? 0 : view.byteAt(position + bytes - 1) + 1;
    boolean wanted =
        bytes > 0
            && view.meanRun() < LONG_RUN
            && end - first > (direction == Direction.READ ? SPARSE * bytes : bytes);
    boolean able = possible && (bytes == 0 || view.isAscending());
    long[] all = members.allGather(first, end, !able ? IMPOSSIBLE : wanted ? WANTED : INDIFFERENT);
    long wish = INDIFFERENT;
    long spans = 0;
    low = Long.MAX_VALUE;
    high = 0;
    for (int at = 0; at < all.length; at += FIELDS) {
      wish = Math.max(wish, all[at + WISH]);
      if (all[at + END] > 0) {
        low = Math.min(low, all[at + FIRST]);
        high = Math.max(high, all[at + END]);
        spans += all[at + END] - all[at + FIRST];
      }
    }
    return wish == WANTED && spans > high - low;
  }

  /**
   * Moves {@code bytes} of {@code data}, which the file holds if they are read. Fails on all ranks
   * or none.
   */
  void move(Direction direction, View view, long position, long bytes, Convertor data) {
    int ranks = members.size();
    blockBytes = Math.min(BLOCK, Math.ceilDiv(high - low, (long) ranks * PAGE) * PAGE);
    problem = null;
    long end = position + bytes;
    if (ones.size() == 0) {
      ones.wrap(Arena.ofAuto().allocate(BLOCK).fill((byte) -1));
    }
    long[] cuts = new long[ranks + 1];
    cuts[ranks] = position;
    for (long base = low;
        base < high;
        base = members.least(cuts[ranks] < end ? view.byteAt(cuts[ranks]) : high)) {
      cuts[0] = cuts[ranks];
      for (int rank = 1; rank <= ranks; rank++) {
        cuts[rank] = view.positionAt(base + rank * blockBytes, cuts[rank - 1], end);
      }
      round(direction, view, cuts, data, base + members.rank() * blockBytes);
    }
    outgoing.trim();
    incoming.trim();
    answers.trim();
    members.together(
        () -> {
          if (problem != null) {
            throw problem;
          }
        });
  }

  private void round(Direction direction, View view, long[] cuts, Convertor data, long start) {
    int ranks = members.size();
    boolean writing = direction == Direction.WRITE;
    int[] sent = new int[ranks];
    int[] shares = new int[ranks];
    for (int rank = 0; rank < ranks; rank++) {
      shares[rank] = (int) (cuts[rank + 1] - cuts[rank]);
      view.forEachRun(cuts[rank], shares[rank], runs.clear());
      sent[rank] = shares[rank] == 0 ? 0 : headerBytes() + (writing ? shares[rank] : 0);
    }
    Span requests = outgoing.take(sum(sent));
    for (int rank = 0, at = 0; rank < ranks; at += sent[rank++]) {
      if (sent[rank] > 0) {
        view.forEachRun(cuts[rank], shares[rank], runs.clear());
        runs.writeTo(requests.putLong(at, runs.entries()), at + Long.BYTES);
        int from = at + headerBytes();
        int length = writing ? shares[rank] : 0;
        attempt(() -> data.pack(requests, from, length));
      }
    }
    // Nothing may be written in the place of data that could not be read.
    int[] received = members.allToAll(problem != null && writing ? new int[ranks] : sent);
    Span arrived = incoming.take(sum(received));
    members.allToAll(
        requests, problem != null && writing ? new int[ranks] : sent, arrived, received);
    if (writing) {
      attempt(() -> write(arrived, received, start));
    } else {
      int[] answered = new int[ranks];
      Span fetched = read(arrived, received, start, answered);
      Span mine = outgoing.take(sum(shares));
      members.allToAll(fetched, answered, mine, shares);
      attempt(() -> data.unpack(mine, 0, mine.size()));
    }
  }

  /**
   * Writes only the bytes that some rank has given, so that the gaps between them stay as they are.
   */
  private void write(Span requests, int[] lengths, long start) {
    if (requests.size() == 0) {
      return;
    }
    Span bytes = block.take(blockBytes);
    Span given = mask.take(blockBytes);
    MemorySegment marks = given.segment().fill((byte) 0);
    for (int rank = 0, at = 0; rank < lengths.length; at += lengths[rank++]) {
      if (lengths[rank] > 0) {
        var _ = readRuns(requests, at, start);
        runs.copy(false, bytes, -start, requests, at + headerBytes());
        runs.copy(false, given, -start, ones, 0);
      }
    }
    ByteBuffer buffer = bytes.segment().asByteBuffer();
    for (long from = skipGap(given, 0); from < blockBytes; ) {
      long length =
          MemorySegment.mismatch(marks, from, blockBytes, ones.segment(), 0, blockBytes - from);
      long to = length < 0 ? blockBytes : from + length;
      storage.write(buffer.limit((int) to).position((int) from), start + from);
      from = skipGap(given, to);
    }
  }

  private long skipGap(Span given, long from) {
    long at = from;
    while (at + Long.BYTES <= blockBytes && given.getLong(at) == 0) {
      at += Long.BYTES;
    }
    while (at < blockBytes && given.getByte(at) == 0) {
      at++;
    }
    return at;
  }

  private Span read(Span requests, int[] lengths, long start, int[] answered) {
    for (int rank = 0, at = 0; rank < lengths.length; at += lengths[rank++]) {
      answered[rank] = lengths[rank] == 0 ? 0 : readRuns(requests, at, start);
    }
    Span bytes = block.take(blockBytes);
    Span fetched = answers.take(sum(answered));
    if (fetched.size() > 0) {
      attempt(() -> storage.read(bytes.segment().asByteBuffer(), start));
    }
    for (int rank = 0, at = 0, to = 0;
        rank < lengths.length;
        to += answered[rank], at += lengths[rank++]) {
      if (lengths[rank] > 0) {
        var _ = readRuns(requests, at, start);
        runs.copy(true, bytes, -start, fetched, to);
      }
    }
    return fetched;
  }

  private int readRuns(Span requests, int at, long start) {
    long bytes =
        runs.readFrom(
            requests, at + Long.BYTES, (int) requests.getLong(at), start, start + blockBytes);
    if (bytes < 0) {
      throw ErrorClass.INTERN.error("a rank named bytes outside this rank's block of the file");
    }
    return (int) bytes;
  }

  private int headerBytes() {
    return Long.BYTES + runs.entries() * RunList.ENTRY_BYTES;
  }

  /** The rounds go on after a failure, since the other ranks count on them. */
  private void attempt(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      problem = problem == null ? MpiError.from(e) : problem;
    }
  }

  private static long sum(int[] lengths) {
    return Blocks.sum(lengths, lengths.length);
  }
}
