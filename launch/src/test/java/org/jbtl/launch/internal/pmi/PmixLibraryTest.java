package org.jbtl.launch.internal.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PmixLibraryTest {
  @ParameterizedTest
  @ValueSource(strings = {"amazon/pmix/lib", "amazon/pmix/lib64"})
  void theInstallationOfAwsComesBeforeTheSystems(String folder, @TempDir Path opt)
      throws IOException {
    Path library =
        Files.createFile(Files.createDirectories(opt.resolve(folder)).resolve("libpmix.so.2"));
    assertThat(PmixLibrary.candidates(opt)).endsWith(library.toString(), "libpmix.so.2");
  }
}
