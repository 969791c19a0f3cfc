package mpi;

import static mpi.Errors.raises;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(RankProcesses.TAG)
class PointToPointTest {
  private static final int LONG = 100_000;

  @Test
  void wildcardsMatchInTheOrderOfEachSender() {
    MpiJob.run(
        3,
        () -> {
          Comm world = MPI.COMM_WORLD;
          int[] data = new int[LONG];
          if (world.getRank() > 0) {
            for (int i = 0; i < 30; i++) {
              data[0] = i;
              world.send(data, i % 3 == 0 ? LONG : 1 + i * 100, MPI.INT, 0, 100 - i);
            }
            return;
          }
          int[] next = new int[3];
          for (int i = 0; i < 60; i++) {
            Status status = world.recv(data, LONG, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
            assertThat(data[0]).isEqualTo(next[status.getSource()]++);
            assertThat(status.getTag()).isEqualTo(100 - data[0]);
          }
        });
  }

  @Test
  void aSynchronousSendWaitsForItsReceiveAndABufferedOneDoesNot() {
    MpiJob.run(
        1,
        () -> {
          Comm self = MPI.COMM_SELF;
          int[] data = new int[LONG];
          Request synchronous = self.isSend(IntBuffer.wrap(new int[] {3}), 1, MPI.INT, 0, 1);
          self.probe(0, 1);
          assertThat(synchronous.test()).isFalse();
          self.recv(data, 1, MPI.INT, 0, 1);
          synchronous.waitFor();
          assertThat(data[0]).isEqualTo(3);

          assertThat(raises(MPI.ERR_BUFFER, () -> self.bSend(data, LONG, MPI.INT, 0, 2)))
              .contains("no attached buffer");
          byte[] attached = new byte[2 * (4 * LONG + MPI.BSEND_OVERHEAD)];
          MPI.attachBuffer(attached);
          raises(MPI.ERR_BUFFER, () -> MPI.attachBuffer(attached));
          for (int round = 0; round < 3; round++) {
            data[LONG - 1] = 10;
            self.bSend(data, LONG, MPI.INT, 0, 2);
            data[LONG - 1] = 11;
            assertThat(self.ibSend(IntBuffer.wrap(data), LONG, MPI.INT, 0, 2).test()).isTrue();
            raises(MPI.ERR_BUFFER, () -> self.bSend(data, LONG, MPI.INT, 0, 2));
            for (int expected = 10; expected < 12; expected++) {
              self.recv(data, LONG, MPI.INT, 0, 2);
              assertThat(data[LONG - 1]).isEqualTo(expected);
            }
          }
          assertThat(MPI.detachBuffer()).isSameAs(attached);
          assertThat(MPI.detachBuffer()).isNull();
        });
  }

  @Test
  void everyModeDeliversToAPostedReceive() {
    MpiJob.run(
        1,
        () -> {
          Comm self = MPI.COMM_SELF;
          IntBuffer out = MPI.newIntBuffer(1);
          int[] array = {0};
          IntBuffer in = MPI.newIntBuffer(1);
          Prequest[] persistent = {
            self.sendInit(out, 1, MPI.INT, 0, 0), self.sendInit(array, 1, MPI.INT, 0, 0),
            self.bSendInit(out, 1, MPI.INT, 0, 0), self.bSendInit(array, 1, MPI.INT, 0, 0),
            self.sSendInit(out, 1, MPI.INT, 0, 0), self.sSendInit(array, 1, MPI.INT, 0, 0),
            self.rSendInit(out, 1, MPI.INT, 0, 0), self.rSendInit(array, 1, MPI.INT, 0, 0)
          };
          Prequest receive = self.recvInit(in, 1, MPI.INT, 0, 0);
          for (int i = 0; i < 2 * persistent.length; i++) {
            out.put(0, i + 1);
            array[0] = i + 1;
            Prequest[] both = {receive, persistent[i / 2]};
            Prequest.startAll(both);
            raises(MPI.ERR_REQUEST, receive::start);
            Request.waitAll(both);
            assertThat(in.get(0)).isEqualTo(i + 1);
            assertThat(receive.isNull()).isFalse();
          }
          MpiJob.Program[] sends = {
            () -> self.sSend(array, 1, MPI.INT, 0, 0),
            () -> self.rSend(array, 1, MPI.INT, 0, 0),
            () -> self.send(array, 1L, MPI.INT, 0, 0),
            () -> self.irSend(array, 1, MPI.INT, 0, 0).waitFor(),
            () -> self.irSend(IntBuffer.wrap(array), 1, MPI.INT, 0, 0).waitFor(),
            () -> self.ibSend(array, 1, MPI.INT, 0, 0).waitFor()
          };
          int[] got = {0};
          Prequest intoArray = self.recvInit(got, 1, MPI.INT, 0, 0);
          for (MpiJob.Program send : sends) {
            array[0]++;
            intoArray.start();
            send.run();
            intoArray.waitFor();
            assertThat(got).isEqualTo(array);
          }
          assertThat(receive.waitStatus().getSource()).isEqualTo(MPI.ANY_SOURCE);
          receive.free();
          assertThat(receive.isNull()).isTrue();
          raises(MPI.ERR_REQUEST, receive::start);
        });
  }

  @Test
  void ringsOfSendReceivesDoNotDeadlock() {
    MpiJob.run(
        3,
        () -> {
          Comm world = MPI.COMM_WORLD;
          int next = (world.getRank() + 1) % 3;
          int previous = (world.getRank() + 2) % 3;
          for (int count : new int[] {1, LONG}) {
            int[] mine = new int[count];
            int[] theirs = new int[count];
            Arrays.fill(mine, world.getRank());
            Status status =
                world.sendRecv(mine, count, MPI.INT, next, 1, theirs, count, MPI.INT, previous, 1);
            assertThat(status.getSource()).isEqualTo(previous);
            world.sendRecvReplace(mine, count, MPI.INT, next, 2, previous, 2);
            assertThat(mine).isEqualTo(theirs).endsWith(previous);
          }
        });
  }

  @Test
  void nobodyAnswersAtOnce() {
    MpiJob.run(
        1,
        () -> {
          Comm world = MPI.COMM_WORLD;
          int[] data = {9};
          world.sSend(data, 1, MPI.INT, MPI.PROC_NULL, 0);
          Message message = new Message();
          Status probed = message.mProbe(MPI.PROC_NULL, 0, world);
          assertThat(message.isNoProc()).isTrue();
          for (Status status :
              new Status[] {
                probed,
                message.mRecv(data, 1, MPI.INT),
                world.recv(data, 1, MPI.INT, MPI.PROC_NULL, 3),
                world.iRecv(data, 1, MPI.INT, MPI.PROC_NULL, 3).testStatus(),
                world.iProbe(MPI.PROC_NULL, 3)
              }) {
            assertThat(status.getSource()).isEqualTo(MPI.PROC_NULL);
            assertThat(status.getTag()).isEqualTo(MPI.ANY_TAG);
            assertThat(status.getCount(MPI.INT)).isZero();
          }
          assertThat(data).containsExactly(9);
          assertThat(message.isNull()).isTrue();
        });
  }

  @Test
  void aMatchedProbeHidesItsMessage() {
    MpiJob.run(
        1,
        () -> {
          Comm self = MPI.COMM_SELF;
          Message message = new Message();
          assertThat(message.imProbe(0, 4, self)).isNull();
          raises(MPI.ERR_REQUEST, () -> message.mRecv(new int[1], 1, MPI.INT));
          int[] first = new int[LONG];
          first[LONG - 1] = 1;
          Request send = self.iSend(first, LONG, MPI.INT, 0, 4);
          self.send(new int[] {2}, 1, MPI.INT, 0, 4);
          assertThat(message.mProbe(MPI.ANY_SOURCE, 4, self).getCount(MPI.INT)).isEqualTo(LONG);
          IntBuffer got = MPI.newIntBuffer(LONG);
          self.recv(got, LONG, MPI.INT, 0, 4);
          assertThat(got.get(0)).isEqualTo(2);
          message.imRecv(got, LONG, MPI.INT).waitFor();
          assertThat(got.get(LONG - 1)).isEqualTo(1);
          send.waitFor();
        });
  }

  @Test
  void whatIsUnmatchedCanBeCancelled() {
    MpiJob.run(
        2,
        () -> {
          Comm world = MPI.COMM_WORLD;
          int peer = 1 - world.getRank();
          int[] data = new int[1 << 20]; // beyond the eager limit of every transport
          for (Request request :
              new Request[] {
                world.iRecv(data, 1, MPI.INT, peer, 1),
                world.iSend(data, data.length, MPI.INT, peer, 2),
                world.isSend(data, 1, MPI.INT, peer, 2)
              }) {
            request.cancel();
            assertThat(request.waitStatus().isCancelled()).isTrue();
          }
          world.barrier();
          assertThat(world.iProbe(peer, 2)).isNull();
          world.barrier();
          Request gone = world.iSend(new int[] {5}, 1, MPI.INT, peer, 3);
          gone.cancel();
          assertThat(gone.waitStatus().isCancelled()).isFalse();
          world.recv(data, 1, MPI.INT, peer, 3);
          assertThat(data[0]).isEqualTo(5);
          raises(MPI.ERR_REQUEST, MPI.REQUEST_NULL::cancel);
        });
  }

  @Test
  void badArgumentsNameTheirClassAndSendNothing() {
    MpiJob.run(
        1,
        () -> {
          Comm world = MPI.COMM_WORLD;
          int[] data = new int[4];
          raises(MPI.ERR_RANK, () -> world.send(data, 1, MPI.INT, 1, 0));
          raises(MPI.ERR_RANK, () -> world.send(data, 1, MPI.INT, MPI.ANY_SOURCE, 0));
          raises(MPI.ERR_TAG, () -> world.send(data, 1, MPI.INT, 0, MPI.ANY_TAG));
          raises(MPI.ERR_TAG, () -> world.iProbe(0, -5));
          raises(MPI.ERR_COUNT, () -> world.recv(data, -1, MPI.INT, 0, 0));
          raises(MPI.ERR_TYPE, () -> world.send(data, 1, MPI.DATATYPE_NULL, 0, 0));
          raises(MPI.ERR_BUFFER, () -> world.send(null, 1, MPI.INT, 0, 0));
          raises(
              MPI.ERR_BUFFER, () -> world.sendRecv(data, 1, MPI.INT, 0, 0, data, 5, MPI.INT, 0, 0));
          assertThat(
                  raises(MPI.ERR_BUFFER, () -> world.send(MPI.newIntBuffer(4), 64, MPI.INT, 0, 0)))
              .contains("64", "4");
          assertThat(world.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG)).isNull();
        });
  }

  @Test
  void aFreedSendKeepsItsBufferAlive() {
    MpiJob.run(
        1,
        () -> {
          MPI.COMM_SELF.iSend(MPI.newIntBuffer(LONG).put(LONG - 1, 77), LONG, MPI.INT, 0, 0).free();
          System.gc();
          MPI.newIntBuffer(LONG).put(LONG - 1, 78);
          int[] got = new int[LONG];
          MPI.COMM_SELF.recv(got, LONG, MPI.INT, 0, 0);
          assertThat(got[LONG - 1]).isEqualTo(77);
        });
  }

  @Test
  void aSenderThatRunsOutOfCreditWaitsAndStaysInOrder() {
    MpiJob.run(
        1,
        Map.of("mpi_flow_window", "256k"),
        () -> {
          Comm self = MPI.COMM_SELF;
          for (int round = 0; round < 3; round++) {
            int sent = 0;
            Request last;
            do {
              last = self.iSend(new int[] {sent++}, 1, MPI.INT, 0, 0);
              self.iProbe(0, 1);
            } while (last.test());
            assertThat(sent).isBetween(500, 1500);
            int[] got = {0};
            for (int i = 0; i < sent; i++) {
              self.recv(got, 1, MPI.INT, 0, 0);
              assertThat(got[0]).isEqualTo(i);
            }
            last.waitFor();
          }
        });
  }

  @Test
  void aSenderThatFreesItsRequestsIsSlowedToo() {
    MpiJob.run(
        2,
        Map.of("mpi_flow_window", "256k", "mpi_flow_limit", "1"),
        () -> {
          Comm world = MPI.COMM_WORLD;
          int total = 40_000;
          if (world.getRank() == 0) {
            for (int i = 0; i < total; i++) {
              world.iSend(new int[] {i}, 1, MPI.INT, 1, i).free();
            }
            return;
          }
          world.probe(0, 16_000);
          for (double start = MPI.wtime(); MPI.wtime() - start < 0.3; ) {
            assertThat(world.iProbe(0, 20_000)).isNull();
          }
          int[] got = {0};
          for (int i = 0; i < total; i++) {
            world.recv(got, 1, MPI.INT, 0, MPI.ANY_TAG);
            assertThat(got[0]).isEqualTo(i);
          }
        });
  }

  @Test
  void packedDataUnpacks() {
    MpiJob.run(
        1,
        () -> {
          Comm self = MPI.COMM_SELF;
          byte[] packed = new byte[self.packSize(2, MPI.INT) + self.packSize(1, MPI.DOUBLE)];
          int end =
              self.pack(
                  new double[] {0.5},
                  1,
                  MPI.DOUBLE,
                  packed,
                  self.pack(new int[] {1, 2}, 2, MPI.INT, packed, 0));
          assertThat(end).isEqualTo(16);
          raises(MPI.ERR_TRUNCATE, () -> self.pack(new int[1], 1, MPI.INT, packed, end));
          self.sendRecvReplace(packed, end, MPI.PACKED, 0, 0, 0, 0);
          int[] ints = new int[2];
          double[] half = {0};
          assertThat(
                  self.unpack(
                      packed, self.unpack(packed, 0, ints, 2, MPI.INT), half, 1, MPI.DOUBLE))
              .isEqualTo(end);
          assertThat(ints).containsExactly(1, 2);
          assertThat(half).containsExactly(0.5);
        });
  }
}
