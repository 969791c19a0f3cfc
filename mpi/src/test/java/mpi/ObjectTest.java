package mpi;

import static mpi.Errors.raises;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectTest {
  @SuppressWarnings("ArrayRecordComponent") // compared recursively
  record Sample(String name, List<Integer> numbers, double[][] grid, double[] sameAsFirstRow)
      implements Serializable {}

  /** Writes an array, and then wipes it. */
  static final class Secret implements Serializable {
    transient byte[] key = new byte[50_000];

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      Arrays.fill(key, (byte) 7);
      out.writeObject(key);
      Arrays.fill(key, (byte) 0);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      key = (byte[]) in.readObject();
    }
  }

  static final class NeverRead implements Serializable {
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      throw new IOException("never");
    }
  }

  record Unreadable(int onRank) implements Serializable {
    Unreadable {
      if (onRank == rank()) {
        throw new IllegalArgumentException("not here");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"xpmem", "tcp"})
  void objectsArriveWholeAndInOrderAmongOtherMessages(String transport) {
    MpiJob.run(
        2,
        MpiJob.over(transport),
        () -> {
          int peer = 1 - rank();
          List<Object> values =
              Arrays.asList(
                  "text",
                  null,
                  sample(3, 4),
                  sample(40, 20_000),
                  "x".repeat(100_000),
                  new long[] {0x6a62_746c_5f6f_6f62L, 5},
                  new boolean[5000],
                  new byte[0]);
          List<ObjectRequest<Object>> receives = new ArrayList<>();
          for (int i = 0; i < values.size(); i++) {
            receives.add(COMM_WORLD.iRecvObject(Object.class, MPI.ANY_SOURCE, MPI.ANY_TAG));
          }
          for (int i = 0; i < values.size(); i++) {
            COMM_WORLD.sendObject(values.get(i), peer, i);
          }
          Request.waitAll(receives.toArray(new Request[0]));
          for (int i = 0; i < values.size(); i++) {
            assertThat(receives.get(i).get()).usingRecursiveComparison().isEqualTo(values.get(i));
            assertThat(List.of(receives.get(i).getSource(), receives.get(i).getTag()))
                .containsExactly(peer, i);
          }
          Sample large = (Sample) receives.get(3).get();
          assertThat(large.sameAsFirstRow).isSameAs(large.grid[0]);

          int[] changing = new int[300_000];
          Request[] sends = {
            COMM_WORLD.iSendObject(changing, peer, 0),
            COMM_WORLD.iSend(new int[] {9}, 1, MPI.INT, peer, 0),
            COMM_WORLD.iSendObject(new Secret(), peer, 0)
          };
          Arrays.fill(changing, 1);
          COMM_WORLD.barrier();
          assertThat(COMM_WORLD.recvObject(int[].class, peer, 0)).isEqualTo(new int[300_000]);
          assertThat(COMM_WORLD.recv(changing, 9, MPI.INT, peer, 0).getCount(MPI.INT)).isOne();
          assertThat(COMM_WORLD.recvObject(Secret.class, peer, 0).key[49_999]).isEqualTo((byte) 7);
          Request.waitAll(sends);

          ObjectRequest<String> unwanted = COMM_WORLD.iRecvObject(String.class, peer, 77);
          unwanted.cancel();
          assertThat(unwanted.waitStatus().isCancelled()).isTrue();
          assertThat(COMM_WORLD.recvObject(String.class, MPI.PROC_NULL, 0)).isNull();
          if (rank() == 0) {
            COMM_WORLD.sendObject(new Secret(), 1, 0);
          } else {
            assertThat(COMM_WORLD.recvObject(Secret.class, 0, 0).key[49_999]).isEqualTo((byte) 7);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5})
  void collectivesGiveCopiesInRankOrder(int size) {
    MpiJob.run(
        size,
        () -> {
          List<String> names = IntStream.range(0, size).mapToObj(rank -> "r" + rank).toList();
          for (int root = 0; root < size; root++) {
            boolean isRoot = rank() == root;
            assertThat(COMM_WORLD.bcastObject(isRoot ? sample(3, 30_000) : null, root))
                .usingRecursiveComparison()
                .isEqualTo(sample(3, 30_000));
            assertThat(COMM_WORLD.<String>scatterObjects(isRoot ? names : null, root))
                .isEqualTo("r" + rank());
            assertThat(COMM_WORLD.gatherObjects("r" + rank(), root))
                .isEqualTo(isRoot ? names : null);
            assertThat(COMM_WORLD.reduceObjects("r" + rank(), String::concat, root))
                .isEqualTo(isRoot ? String.join("", names) : null);
          }
          long[] own = new long[20_000];
          Arrays.fill(own, rank());
          assertThat(COMM_WORLD.allGatherObjects(own).get(rank())).isNotSameAs(own).isEqualTo(own);
          long[] sum =
              COMM_WORLD.allReduceObjects(
                  own,
                  (left, right) -> {
                    Arrays.setAll(left, i -> left[i] + right[i]);
                    return left;
                  });
          assertThat(new long[] {sum[19_999], own[19_999]})
              .containsExactly(size * (size - 1L) / 2, rank());
        });
  }

  @Test
  void aFailureOnOneRankIsAnErrorThereAndNoHangElsewhere() {
    MpiJob.run(
        4,
        () -> {
          Object faulty = rank() == 1 ? new Object() : "fine";
          if (rank() == 1) {
            assertThat(raises(MPI.ERR_TYPE, () -> COMM_WORLD.sendObject(faulty, 0, 0)))
                .contains("NotSerializableException");
            COMM_WORLD.sendObject(new int[100_000], 0, 0);
            COMM_WORLD.send(new int[4], 4, MPI.INT, 0, 0);
          } else if (rank() == 0) {
            assertThat(raises(MPI.ERR_TYPE, () -> COMM_WORLD.recvObject(Object.class, 1, 0)))
                .contains("at its sender");
            assertThat(raises(MPI.ERR_TYPE, () -> COMM_WORLD.recvObject(String.class, 1, 0)))
                .contains("int[], not a java.lang.String");
            assertThat(raises(MPI.ERR_TYPE, () -> COMM_WORLD.recvObject(String.class, 1, 0)))
                .contains("is no object");
          }
          raises(MPI.ERR_TYPE, () -> COMM_WORLD.bcastObject(faulty, 1));
          raises(MPI.ERR_TYPE, () -> COMM_WORLD.allGatherObjects(faulty));
          raises(MPI.ERR_TYPE, () -> COMM_WORLD.allReduceObjects(faulty, (left, _) -> left));
          raises(
              MPI.ERR_OP,
              () -> COMM_WORLD.allReduceObjects(rank(), (left, right) -> left / (right - 3)));
          raises(MPI.ERR_COUNT, () -> COMM_WORLD.scatterObjects(List.of(1), 2));
          if (rank() == 2) {
            assertThat(raises(MPI.ERR_TYPE, () -> COMM_WORLD.bcastObject(null, 0)))
                .contains("not here");
          } else {
            assertThat(COMM_WORLD.bcastObject(new Unreadable(2), 0).onRank).isEqualTo(2);
          }
          assertThat(COMM_WORLD.allReduceObjects(1, Integer::sum)).isEqualTo(4);
        });
  }

  @Test
  void nothingOfOneObjectLastsIntoTheNext() {
    MpiJob.run(
        1,
        MpiJob.over("xpmem"),
        () -> {
          COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
          int[] counter = {0};
          for (int i = 0; i < 3; i++) {
            counter[0] = i;
            assertThat(echo(counter)).isEqualTo(new int[] {i});
            assertThat(echo(counter)).isEqualTo(new int[] {i});
            raises(MPI.ERR_TYPE, () -> echo(List.of(counter, new Object())));
            raises(MPI.ERR_TYPE, () -> echo(List.of(counter, new NeverRead())));
          }
          List<WeakReference<Object>> both = echoWeakly(new int[] {7});
          for (int i = 0; i < 20 && both.stream().anyMatch(one -> !one.refersTo(null)); i++) {
            System.gc();
          }
          assertThat(both).allMatch(one -> one.refersTo(null));
        });
  }

  private static Object echo(Object value) throws MPIException {
    return COMM_WORLD.allGatherObjects(value).getFirst();
  }

  private static List<WeakReference<Object>> echoWeakly(Object value) throws MPIException {
    return List.of(new WeakReference<>(value), new WeakReference<>(echo(value)));
  }

  @Test
  void theJvmsFilterSeesClassesAndDetachedArrays() throws InterruptedException {
    List<String> options =
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-Djdk.serialFilter=maxarray=5000;maxrefs=20;java.lang.*;!*");
    try (LocalJob job =
        LocalLauncher.java(
                1, options, System.getProperty("java.class.path"), Filtered.class.getName())
            .start()) {
      assertThat(job.await(Duration.ofMinutes(2))).as(job::output).isZero();
      assertThat(job.output().lines()).containsExactly("passed", "refused", "refused");
    }
  }

  static final class Filtered {
    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
      for (int i = 0; i < 50; i++) {
        var _ = COMM_WORLD.allGatherObjects(i); // each counts against the limits alone
      }
      for (Object value : List.of(new int[4000], new int[6000], new BitSet())) {
        try {
          var _ = COMM_WORLD.allGatherObjects(value);
          System.out.println("passed");
        } catch (MPIException e) {
          System.out.println(e.getMessage().contains("REJECTED") ? "refused" : e.getMessage());
        }
      }
      MPI.Finalize();
    }
  }

  private static Sample sample(int rows, int columns) {
    double[][] grid = new double[rows][columns];
    for (int row = 0; row < rows; row++) {
      grid[row][columns - 1] = row + 0.5;
    }
    return new Sample("sample", List.of(rows, columns), grid, grid[0]);
  }

  private static int rank() {
    try {
      return COMM_WORLD.getRank();
    } catch (MPIException e) {
      throw new AssertionError(e);
    }
  }
}
