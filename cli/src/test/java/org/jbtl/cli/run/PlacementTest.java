package org.jbtl.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
  /**
   * Two sockets of two cores; processors 4 to 7 are the second threads of 0 to 3. Processor 5 is
   * not allowed.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      '' | core | 0,4 1 2,6 3,7 0,4
      socket | core | 0,4 2,6 1 3,7 0,4
      ppr:2:package | hwthread | 0 1 2 3 4
      '' | SOCKET | 0,1,4 0,1,4 2,3,6,7 2,3,6,7 0,1,4
      slot:PE=2 | '' | 0,1,4 2,3,6,7 0,1,4 2,3,6,7 0,1,4
      node | '' | - - - - -
      """)
  void ranksGoRoundTheObjects(String mapBy, String bindTo, String expected, @TempDir Path sysfs)
      throws IOException {
    for (int processor = 0; processor < 8; processor++) {
      Path topology = Files.createDirectories(sysfs.resolve("cpu" + processor + "/topology"));
      Files.writeString(
          topology.resolve("thread_siblings_list"),
          processor % 4 + "," + (processor % 4 + 4) + "\n");
      Files.writeString(
          topology.resolve("core_siblings_list"), processor % 4 < 2 ? "0-1,4-5\n" : "2-3,6-7\n");
    }
    Placement placement =
        new Placement(mapBy, bindTo, sysfs, BitSet.valueOf(new long[] {0b1101_1111}));
    assertThat(
            IntStream.range(0, 5)
                .mapToObj(placement::prefixOf)
                .map(words -> words.isEmpty() ? "-" : words.getLast()))
        .containsExactly(expected.split(" ", -1));
  }
}
