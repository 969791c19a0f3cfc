package mpi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EngineBoundaryTest {
  @Test
  void packageMpiUsesOnlyTheEnginesInterface() throws Exception {
    Path classes = Path.of(MPI.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Pattern ours = Pattern.compile("org/jbtl/[\\w/]+");
    Set<String> used = new TreeSet<>();
    try (Stream<Path> files = Files.list(classes.resolve("mpi"))) {
      for (Path file : files.toList()) {
        ours.matcher(Files.readString(file, ISO_8859_1))
            .results()
            .forEach(name -> used.add(name.group()));
      }
    }
    // MPI.btl() returns the transports.
    assertThat(used)
        .contains("org/jbtl/engine/Engine")
        .allMatch(name -> name.matches("org/jbtl/(engine/[A-Z]\\w+|btl/Btl)"));
  }
}
