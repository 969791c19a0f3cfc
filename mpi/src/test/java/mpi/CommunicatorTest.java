package mpi;

import static mpi.Errors.raises;
import static mpi.GroupTest.members;
import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(RankProcesses.TAG)
class CommunicatorTest {
  @Test
  void communicatorsAreDerivedAsTheStandardSays() {
    MpiJob.run(
        5,
        () -> {
          duplicatesKeepMessagesApart();
          nonblockingDuplicatesOverlap();
          splitsOrderByKeyThenRank();
          groupsBecomeCommunicators();
          intercommunicatorsJoinAndMerge();
          aLeadersErrorFailsItsGroup();
          freedCommunicatorsAreNull();
        });
  }

  @Test
  void threadsCreateAndUseCommunicatorsAtOnce() {
    MpiJob.run(
        3,
        MPI.THREAD_MULTIPLE,
        Map.of(),
        () -> {
          List<Callable<Integer>> tasks = new ArrayList<>();
          for (int i = 0; i < 4; i++) {
            int tag = i;
            tasks.add(() -> sumOverNewCommunicators(tag));
          }
          try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Integer>> sums = threads.invokeAll(tasks);
            for (int tag = 0; tag < sums.size(); tag++) {
              assertThat(sums.get(tag).get()).isEqualTo(tag * 243);
            }
          }
        });
  }

  private static int sumOverNewCommunicators(int tag) throws MPIException {
    Intracomm comm = COMM_WORLD.createGroup(COMM_WORLD.getGroup(), tag);
    int[] value = {tag};
    for (int i = 0; i < 5; i++) {
      comm = i % 2 == 0 ? comm.dup() : comm.split(0, -comm.getRank());
      comm.allReduce(value, 1, INT, MPI.SUM);
    }
    return value[0];
  }

  /** Checks that a new communicator has these world ranks, by asking and by communicating. */
  static void assertMembers(Intracomm comm, int... expected) throws MPIException {
    assertThat(members(comm.getGroup())).containsExactly(expected);
    assertThat(expected[comm.getRank()]).isEqualTo(COMM_WORLD.getRank());
    int[] gathered = new int[comm.getSize()];
    comm.allGather(new int[] {COMM_WORLD.getRank()}, 1, INT, gathered, 1, INT);
    assertThat(gathered).containsExactly(expected);
  }

  /** Returns a duplicate from each of the four methods, which keep the class. */
  static <C extends Comm> List<Comm> duplicates(C comm) throws MPIException {
    Comm started = comm.iDup();
    started.getRequest().waitFor();
    List<Comm> all = List.of(comm.dup(), comm.clone(), comm.dupWithInfo(new Info()), started);
    for (Comm twin : all) {
      assertThat(twin).hasSameClassAs(comm);
      assertThat(Comm.compare(comm, twin)).isEqualTo(MPI.CONGRUENT);
      assertThat(twin.getTopology()).isEqualTo(comm.getTopology());
    }
    return all;
  }

  private static void duplicatesKeepMessagesApart() throws MPIException {
    List<Comm> comms = duplicates(COMM_WORLD);
    int me = COMM_WORLD.getRank();
    for (int i = 0; i < comms.size(); i++) {
      comms.get(i).iSend(new int[] {i}, 1, INT, (me + 1) % 5, 0).free();
    }
    for (int i = comms.size() - 1; i >= 0; i--) {
      int[] got = new int[1];
      comms.get(i).barrier();
      comms.get(i).recv(got, 1, INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
      assertThat(got).containsExactly(i);
    }
    Comm copy = comms.getFirst();
    assertThat(copy.getErrhandler()).isSameAs(MPI.ERRORS_RETURN);
    copy.callErrhandler(MPI.ERR_OTHER);
    copy.setErrhandler(MPI.ERRORS_ARE_FATAL);
    assertThat(copy.dup().getErrhandler()).isSameAs(MPI.ERRORS_ARE_FATAL);
    assertThat(COMM_WORLD.getErrhandler()).isSameAs(MPI.ERRORS_RETURN);
    assertThat(copy.getRequest()).isNull();
    assertThat(copy.getTopology()).isEqualTo(MPI.UNDEFINED);
    assertThat(Comm.compare(copy, copy)).isEqualTo(MPI.IDENT);
    assertThat(Comm.compare(copy, COMM_SELF)).isEqualTo(MPI.UNEQUAL);
  }

  private static void nonblockingDuplicatesOverlap() throws MPIException {
    int me = COMM_WORLD.getRank();
    if (me == 0) {
      COMM_WORLD.recv(null, 0, INT, 1, 0);
    }
    Intracomm first = COMM_WORLD.iDup();
    Intracomm second = COMM_WORLD.iDup();
    if (me == 1) {
      assertThat(raises(MPI.ERR_COMM, first::barrier)).contains("iDup");
      COMM_WORLD.send(null, 0, INT, 0, 0);
    }
    second.getRequest().waitFor();
    assertMembers(second, 0, 1, 2, 3, 4);
    first.getRequest().waitFor();
    assertMembers(first, 0, 1, 2, 3, 4);
  }

  private static void splitsOrderByKeyThenRank() throws MPIException {
    int me = COMM_WORLD.getRank();
    int[] keys = {Integer.MAX_VALUE, 0, Integer.MIN_VALUE, 0, Integer.MIN_VALUE};
    assertMembers(
        COMM_WORLD.split(me % 2, keys[me]), me % 2 == 0 ? new int[] {2, 4, 0} : new int[] {1, 3});
    Intracomm host = COMM_WORLD.splitType(Comm.TYPE_SHARED, -me, MPI.INFO_NULL);
    int[] hosts = new int[5];
    hosts[me] = MPI.getProcessorName().hashCode();
    COMM_WORLD.allGather(hosts, 1, MPI.INT);
    int[] neighbours =
        IntStream.of(4, 3, 2, 1, 0).filter(rank -> hosts[rank] == hosts[me]).toArray();
    assertMembers(host, neighbours);
    assertThat(Comm.compare(host, COMM_WORLD))
        .isEqualTo(neighbours.length == 5 ? MPI.SIMILAR : MPI.UNEQUAL);
    Intracomm most = host.splitType(me == 4 ? MPI.UNDEFINED : Comm.TYPE_SHARED, 0, null);
    assertThat(most.isNull()).isEqualTo(me == 4);
    if (me != 4) {
      assertMembers(most, IntStream.of(neighbours).filter(rank -> rank != 4).toArray());
    }
    raises(MPI.ERR_ARG, () -> COMM_WORLD.split(-5, 0));
    raises(MPI.ERR_ARG, () -> COMM_WORLD.splitType(99, 0, MPI.INFO_NULL));
  }

  private static void groupsBecomeCommunicators() throws MPIException {
    int me = COMM_WORLD.getRank();
    Group world = COMM_WORLD.getGroup();
    int[] mine = me == 1 ? new int[] {1} : new int[] {4, 0, 3, 2};
    assertMembers(COMM_WORLD.create(world.incl(mine)), mine);
    assertThat(COMM_WORLD.create(world.incl(new int[] {2})).isNull()).isEqualTo(me != 2);
    assertThat(COMM_WORLD.create(MPI.GROUP_EMPTY).isNull()).isTrue();

    Request unrelated = COMM_WORLD.iRecv(new long[1], 1, MPI.LONG, MPI.ANY_SOURCE, MPI.ANY_TAG);
    if (me == 1) {
      assertThat(COMM_WORLD.createGroup(MPI.GROUP_EMPTY, 7).isNull()).isTrue();
    } else {
      assertMembers(COMM_WORLD.createGroup(world.incl(mine), 7), mine);
    }
    unrelated.cancel();
    assertThat(unrelated.waitStatus().isCancelled()).isTrue();
    raises(MPI.ERR_GROUP, () -> COMM_SELF.create(world));
    raises(MPI.ERR_TAG, () -> COMM_WORLD.createGroup(world, -1));
  }

  private static void intercommunicatorsJoinAndMerge() throws MPIException {
    int me = COMM_WORLD.getRank();
    boolean odd = me % 2 == 1;
    int[] remote = odd ? new int[] {0, 2, 4} : new int[] {1, 3};
    Intracomm part = COMM_WORLD.split(me % 2, 0);
    boolean leads = part.getRank() == 1;
    Comm bridge = leads ? COMM_WORLD : Intercomm.getParent();
    Intercomm inter = bridge.createIntercomm(part, 1, leads ? (odd ? 2 : 3) : -9, leads ? 5 : -9);

    assertThat(new boolean[] {inter.isInter(), part.isInter()}).containsExactly(true, false);
    assertThat(new int[] {inter.getRank(), inter.getSize(), inter.getRemoteSize()})
        .containsExactly(me / 2, part.getSize(), remote.length);
    assertThat(members(inter.getRemoteGroup())).containsExactly(remote);
    assertThat(Comm.compare(inter, part)).isEqualTo(MPI.UNEQUAL);
    for (Comm twin : duplicates(inter)) {
      if (me < 4) {
        int[] value = {me};
        Status status = twin.sendRecvReplace(value, 1, INT, me / 2, 0, MPI.ANY_SOURCE, 0);
        assertThat(new int[] {value[0], status.getSource()}).containsExactly(me ^ 1, me / 2);
      }
      int[] sum = new int[1];
      twin.allReduce(new int[] {me}, sum, 1, INT, MPI.SUM);
      assertThat(sum).containsExactly(Arrays.stream(remote).sum());
    }
    assertMembers(inter.merge(odd), 0, 2, 4, 1, 3);
    assertMembers(inter.merge(!odd), 1, 3, 0, 2, 4);
    assertMembers(inter.merge(true), 0, 2, 4, 1, 3);
    raises(MPI.ERR_COMM, () -> COMM_WORLD.createIntercomm(inter, 0, 0, 0));
  }

  private static void aLeadersErrorFailsItsGroup() {
    raises(MPI.ERR_ARG, () -> COMM_WORLD.createIntercomm(COMM_WORLD, 5, 0, 0));
    raises(MPI.ERR_ARG, () -> COMM_WORLD.createIntercomm(COMM_WORLD, 0, 5, 0));
    raises(MPI.ERR_TAG, () -> COMM_WORLD.createIntercomm(COMM_WORLD, 0, 1, -1));
    raises(MPI.ERR_COMM, () -> COMM_WORLD.createIntercomm(COMM_WORLD, 0, 0, 0));
    raises(MPI.ERR_COMM, () -> COMM_WORLD.createIntercomm(null, 0, 0, 0));
  }

  private static void freedCommunicatorsAreNull() throws MPIException {
    Intracomm freed = COMM_WORLD.dup();
    Intracomm disconnected = COMM_WORLD.dup();
    freed.free();
    disconnected.disconnect();
    for (Comm comm : List.of(freed, disconnected, Intercomm.getParent())) {
      assertThat(comm.isNull()).isTrue();
      raises(MPI.ERR_COMM, comm::getRank);
      raises(MPI.ERR_COMM, comm::barrier);
      raises(MPI.ERR_COMM, comm::free);
      raises(MPI.ERR_COMM, () -> Comm.compare(COMM_WORLD, comm));
    }
    raises(MPI.ERR_COMM, COMM_WORLD::free);
    raises(MPI.ERR_COMM, COMM_SELF::disconnect);
  }
}
