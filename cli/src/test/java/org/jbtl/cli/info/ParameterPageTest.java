package org.jbtl.cli.info;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ParameterPageTest {
  @Test
  void theManualListsTheParametersAsTheyAreDeclared() throws IOException {
    String page = Files.readString(Path.of(System.getProperty("jbtl.root"), "docs/parameters.md"));
    assertThat(page)
        .contains("| `btl_tcp_if_include` |", "| `btl_NAME_eager_limit` |")
        .as("run scripts/update-parameters")
        .isEqualTo(ParameterPage.refresh(page));
  }
}
