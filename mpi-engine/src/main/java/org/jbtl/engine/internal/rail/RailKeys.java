package org.jbtl.engine.internal.rail;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Rail;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;

/**
 * One piece of memory, opened on each rail to a peer. In a message, each key follows its rail's
 * number (8).
 */
public final class RailKeys {
  public static final int BYTES_EACH = Long.BYTES + RemoteKey.BYTES;

  /** A key, and the endpoint through which it is good. */
  public record Path(Endpoint endpoint, RemoteKey key) {}

  private final List<Rail> rails;
  private final List<Registration> registrations = new ArrayList<>();

  /**
   * Opens memory on as many rails as have keys that fit {@code room} bytes, until {@link #close}.
   */
  public RailKeys(List<Rail> all, long room, Span memory, Access access) {
    rails = all.subList(0, (int) Math.min(all.size(), room / BYTES_EACH));
    for (Rail rail : rails) {
      registrations.add(rail.endpoint().module().register(memory, access));
    }
  }

  public static void write(Rail rail, RemoteKey key, Span message, long at) {
    key.writeTo(message.putLong(at, rail.number()), at + Long.BYTES);
  }

  /**
   * Reads the keys from {@code at} to the end of a message, and returns those of rails that this
   * side has too.
   */
  public static List<Path> read(List<Rail> rails, Span message, long at) {
    List<Path> paths = new ArrayList<>();
    for (long next = at; next + BYTES_EACH <= message.size(); next += BYTES_EACH) {
      for (Rail rail : rails) {
        if (rail.number() == message.getLong(next)) {
          paths.add(
              new Path(rail.endpoint(), new RemoteKey().readFrom(message, next + Long.BYTES)));
        }
      }
    }
    return paths;
  }

  public int bytes() {
    return rails.size() * BYTES_EACH;
  }

  public void writeTo(Span message, long at) {
    for (int i = 0; i < rails.size(); i++) {
      write(rails.get(i), registrations.get(i).key(), message, at + (long) i * BYTES_EACH);
    }
  }

  public void close() {
    registrations.forEach(Registration::close);
  }
}
