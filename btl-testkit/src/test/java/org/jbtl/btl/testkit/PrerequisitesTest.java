package org.jbtl.btl.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

class PrerequisitesTest {
  @Test
  void aMissingProgramSkipsExceptInCi() {
    boolean inCi = "true".equalsIgnoreCase(System.getenv("CI"));
    assertThatThrownBy(() -> Prerequisites.program("no-such-program"))
        .isInstanceOf(inCi ? AssertionFailedError.class : TestAbortedException.class)
        .hasMessageContaining("no-such-program is not installed");
  }

  @Test
  void aResourceIsCompiledOrGccsComplaintIsShown(@TempDir Path directory) throws Exception {
    Path program = Prerequisites.executable(getClass(), "status.c", directory, "-DSTATUS=7");
    assertThat(new ProcessBuilder(program.toString()).start().waitFor()).isEqualTo(7);
    assertThatThrownBy(() -> Prerequisites.sharedLibrary(getClass(), "status.c", directory))
        .hasMessageContaining("STATUS");
  }
}
