package org.jbtl.engine.internal.object;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.internal.coll.InternalCollectives;
import org.jbtl.engine.internal.coll.Team;
import org.jspecify.annotations.Nullable;

/**
 * Moves parcels as phases of one collective call. Each begins with a header, so that ranks which
 * disagree on the call find out.
 */
public record ParcelExchange(Team team, int root) {
  public void send(Parcel parcel, int peer) {
    var _ = move(parcel, array -> InternalCollectives.transfer(team, array, peer, true));
  }

  public Parcel receive(int peer) {
    return move(null, array -> InternalCollectives.transfer(team, array, peer, false));
  }

  /** Only the root gives a parcel. */
  public Parcel broadcast(@Nullable Parcel parcel) {
    return move(parcel, array -> InternalCollectives.broadcast(team, array, root));
  }

  /** Returns every rank's parcel at the root, and none elsewhere. */
  public List<Parcel> gather(Parcel own) {
    if (team.rank() != root) {
      send(own, root);
      return List.of();
    }
    return IntStream.range(0, team.size())
        .mapToObj(rank -> rank == root ? own.copy() : receive(rank))
        .toList();
  }

  /**
   * Swaps parcels with a rank. Pairs that meet in ascending order cannot wait for each other in a
   * circle.
   */
  public Parcel swap(Parcel own, int peer) {
    if (team.rank() < peer) {
      send(own, peer);
    }
    Parcel theirs = peer == team.rank() ? own.copy() : receive(peer);
    if (team.rank() > peer) {
      send(own, peer);
    }
    return theirs;
  }

  private Parcel move(@Nullable Parcel given, Consumer<Object> mover) {
    int[] header = {root, given == null ? 0 : given.index().length};
    mover.accept(header);
    if (header[0] != root) {
      throw ErrorClass.NOT_SAME.error(
          "the ranks disagree on the root: " + root + " here, and " + header[0] + " elsewhere");
    }
    byte[] index = given == null ? new byte[header[1]] : given.index();
    mover.accept(index);
    Parcel parcel = given == null ? Parcel.roomFor(index) : given;
    parcel.arrays().forEach(mover);
    return parcel;
  }
}
