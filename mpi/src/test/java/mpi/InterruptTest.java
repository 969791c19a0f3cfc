package mpi;

import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class InterruptTest {
  @EveryTransport
  void aPendingInterruptHarmsNothingAndIsKept(String transport, @TempDir Path folder) {
    String name = folder.resolve("data").toString();
    MpiJob.runBare(
        2,
        MpiJob.over(transport),
        () -> {
          Thread.currentThread().interrupt();
          MPI.Init(null);
          int rank = COMM_WORLD.getRank();
          int count = 500_000;
          IntBuffer data = MPI.newIntBuffer(count).put(count - 1, 21);
          COMM_WORLD.allReduce(data, count, MPI.INT, MPI.SUM);
          File file = new File(COMM_WORLD, name, MPI.MODE_CREATE | MPI.MODE_RDWR);
          file.setAtomicity(true);
          file.writeAtAll(4L * count * rank, data, count, MPI.INT);
          file.sync();
          int[] read = new int[count];
          file.readAtAll(4L * count * (1 - rank), read, count, MPI.INT);
          file.close();
          MPI.Finalize();
          assertThat(read[count - 1]).isEqualTo(42);
          assertThat(Thread.interrupted()).isTrue();
        });
  }
}
