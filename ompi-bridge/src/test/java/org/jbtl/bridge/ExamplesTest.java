package org.jbtl.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.jbtl.examples.Hello;
import org.jbtl.examples.Jacobi;
import org.jbtl.examples.KMeans;
import org.jbtl.examples.Ring;
import org.junit.jupiter.api.Test;

/** The MPI examples, whose class files must run unchanged on Open MPI's own jar. */
class ExamplesTest {
  private static final int SIZE = 3;

  @Test
  void hello() throws Exception {
    assertThat(results(MpiRun.onOpenMpi(SIZE, Hello.class)))
        .filteredOn(line -> line.startsWith("Hello from rank"))
        .hasSize(SIZE);
  }

  @Test
  void ring() throws Exception {
    assertThat(results(MpiRun.onOpenMpi(SIZE, Ring.class, "5")))
        .contains("The counter made 15 hops in 5 laps");
  }

  @Test
  void jacobi() throws Exception {
    assertAgreesWithJbtl(Jacobi.class, "40", "50");
  }

  @Test
  void kMeans() throws Exception {
    assertAgreesWithJbtl(
        KMeans.class,
        Path.of(System.getProperty("jbtl.root"), "examples/data/points.csv").toString(),
        "3");
  }

  private static void assertAgreesWithJbtl(Class<?> example, String... arguments) throws Exception {
    List<String> expected = results(MpiRun.onJbtl(SIZE, example, arguments));
    assertThat(expected).isNotEmpty();
    assertThat(results(MpiRun.onOpenMpi(SIZE, example, arguments))).containsAll(expected);
  }

  private static List<String> results(MpiRun run) {
    assertThat(run.status()).as(run.output()).isZero();
    return run.output().lines().filter(line -> !line.startsWith("time:")).toList();
  }
}
