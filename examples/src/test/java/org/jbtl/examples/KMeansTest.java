package org.jbtl.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KMeansTest {
  @TempDir Path directory;

  @Test
  void ranksFindWhatOneFinds() throws InterruptedException {
    List<String> serial = Jobs.run(0, 1, KMeans.class, "data/points.csv", "5");
    assertThat(serial).filteredOn(line -> line.contains("rows around")).hasSize(5);
    assertThat(Jobs.run(0, 3, KMeans.class, "data/points.csv", "5"))
        .containsExactlyInAnyOrderElementsOf(serial);
  }

  /** The first centres are 0 and 20; the row at 9 starts with the first and then changes sides. */
  @Test
  void centresAreTheMeansOfTheirRows() throws IOException, InterruptedException {
    Path file =
        Files.writeString(
            directory.resolve("line.csv"), "id;x\n1;0\n2;0\n3;1,5\n4;9\n5;11\n6;12\n7;20\n");
    assertThat(
            Jobs.run(
                0, 2, KMeans.class, file.toString(), "2", "--columns", "x", "--decimal", "comma"))
        .containsExactly(
            "7 rows, settled after 3 rounds", "3 rows around x = 0.5", "4 rows around x = 13");
  }

  @Test
  void aBadFileEndsEveryRankWithOneMessage() throws IOException, InterruptedException {
    Path file = Files.writeString(directory.resolve("short.csv"), "x,y\n1,2\n3,4\n");
    assertThat(Jobs.run(2, 2, KMeans.class, file.toString(), "3"))
        .containsOnlyOnce(file + ": 2 complete rows cannot make 3 clusters");
  }
}
