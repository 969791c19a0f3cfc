package org.example.btl.unix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import org.jbtl.btl.Btl;
import org.jbtl.launch.InProcessJob;
import org.jbtl.mca.Parameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnixComponentTest {
  private static final Duration DEADLINE = Duration.ofSeconds(60);

  @TempDir Path directory;

  @Test
  void itIsFoundUnaskedObeysItsParametersAndLeavesNoFile() {
    Parameters values =
        Parameters.defaults()
            .with("btl_unix_directory", directory.toString())
            .with("btl_unix_buffer_size", "4k");
    InProcessJob.run(
        2,
        DEADLINE,
        bootstrap -> {
          try (Btl btl = Btl.open(bootstrap, values)) {
            assertThat(directory).isNotEmptyDirectory();
            assertThat(btl.endpoint(1 - btl.rank()).module().limits().maxSend()).isEqualTo(4088);
          }
        });
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aBadDirectoryAndAMisspeltParameterAreExplained() {
    assertThatThrownBy(() -> open("btl_unix_directory", directory.resolve("missing").toString()))
        .hasMessageContaining("unix: unavailable on rank")
        .hasMessageContaining("set btl_unix_directory to another");
    assertThatThrownBy(() -> open("btl_unix_bufer_size", "4k"))
        .hasMessageContaining("did you mean btl_unix_buffer_size?");
  }

  private static void open(String name, String value) {
    InProcessJob.run(
        2, DEADLINE, bootstrap -> Btl.open(bootstrap, Parameters.defaults().with(name, value)));
  }
}
