package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Collective accesses whose runs interleave, which ranks pass to each other. */
@Tag(RankProcesses.TAG)
class InterleavedFileTest {
  private static final int RANKS = 5;
  private static final int TILES = 150_000;

  @EveryTransport
  void gapsKeepTheirBytesAndEachRankReadsItsOwn(String transport, @TempDir Path directory)
      throws IOException {
    int tile = RANKS + 1; // the last int of each is nobody's
    Path path = directory.resolve("data");
    byte[] ones = new byte[4 * tile * TILES];
    Arrays.fill(ones, (byte) -1);
    Files.write(path, ones);
    String name = path.toString();
    MpiJob.run(
        RANKS,
        MpiJob.over(transport),
        () -> {
          int rank = MPI.COMM_WORLD.getRank();
          Datatype column = Datatype.createResized(MPI.INT, 0, 4 * tile);
          column.commit();
          File file = new File(MPI.COMM_WORLD, name, MPI.MODE_RDWR);
          file.setView(4L * rank, MPI.INT, column, "native");
          int[] mine = IntStream.range(0, written(rank)).map(i -> i * tile + rank).toArray();
          assertThat(file.writeAll(mine, mine.length, MPI.INT).getCount(MPI.INT))
              .isEqualTo(mine.length);
          file.sync();
          int[] back = new int[TILES + 10];
          assertThat(file.readAtAll(0, back, back.length, MPI.INT).getCount(MPI.INT))
              .isEqualTo(TILES);
          assertThat(Arrays.mismatch(back, mine)).isEqualTo(mine.length);
          assertThat(Arrays.stream(back, mine.length, TILES).allMatch(value -> value == -1))
              .isTrue();
          assertThat(Arrays.copyOfRange(back, TILES, back.length)).containsOnly(0);
          file.close();
        });
    IntBuffer expected =
        IntBuffer.wrap(
            IntStream.range(0, tile * TILES)
                .map(i -> i % tile < RANKS && i / tile < written(i % tile) ? i : -1)
                .toArray());
    assertThat(
            ByteBuffer.wrap(Files.readAllBytes(path))
                .order(ByteOrder.nativeOrder())
                .asIntBuffer()
                .mismatch(expected))
        .isEqualTo(-1);
  }

  private static int written(int rank) {
    return TILES / (RANKS - 1) * rank;
  }
}
