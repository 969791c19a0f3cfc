package org.jbtl.btl.efa.internal.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemoryLayout;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jbtl.btl.testkit.Prerequisites;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has the C compiler check every offset, width and constant against libfabric's own headers. */
class LayoutTest {
  /** The structures that lie in arrays, or in a {@link Request}, and so must be whole. */
  private static final List<Struct> WHOLE =
      List.of(
          Struct.FI_CQ_DATA_ENTRY,
          Struct.IOVEC,
          Struct.FI_RMA_IOV,
          Struct.FI_MSG,
          Struct.FI_MSG_RMA,
          Struct.FI_MSG_ATOMIC,
          Struct.FI_IOC,
          Struct.FI_RMA_IOC);

  @TempDir Path directory;

  @Test
  void matchesVersion1() throws Exception {
    assertThat(complaints(Path.of("/usr/include"), claims())).isEmpty();
  }

  @Test
  void matchesVersion2() throws Exception {
    Path headers = Prerequisites.condaEnvironment("libfabric2-headers").resolve("include");
    assertThat(complaints(headers, claims() + claim("FI_MAJOR_VERSION == 2"))).isEmpty();
  }

  @Test
  void aWrongOffsetIsCaught() throws Exception {
    String wrong = claim("offsetof(struct fi_info, caps) == 12");
    assertThat(complaints(Path.of("/usr/include"), wrong)).contains("static assertion failed");
  }

  private static String claims() throws IllegalAccessException {
    StringBuilder text = new StringBuilder();
    for (Struct struct : Struct.values()) {
      String type = "struct " + struct.layout().name().orElseThrow();
      for (MemoryLayout member : struct.layout().memberLayouts()) {
        String name = member.name().orElse("");
        if (!name.isEmpty()) {
          text.append(claim("offsetof(" + type + ", " + name + ") == " + struct.offsetOf(name)));
          text.append(claim("sizeof(((" + type + " *)0)->" + name + ") == " + member.byteSize()));
        }
      }
      String size =
          WHOLE.contains(struct) ? "== " + struct.layout().byteSize() : "<= " + Struct.ROOM / 2;
      text.append(claim("sizeof(" + type + ") " + size));
    }
    text.append(claim("sizeof(struct fi_context2) == 64"));
    for (Field constant : Fi.class.getFields()) {
      String check = claim("FI_" + constant.getName() + " == " + constant.get(null) + "L");
      boolean since2 = constant.getName().endsWith("_SIZE");
      text.append(since2 ? "#if FI_MAJOR_VERSION >= 2\n" + check + "#endif\n" : check);
    }
    return text.toString();
  }

  private static String claim(String condition) {
    return "_Static_assert(" + condition + ", \"" + condition + "\");\n";
  }

  private String complaints(Path headers, String claims) throws Exception {
    Prerequisites.file(headers.resolve("rdma/fabric.h"));
    StringBuilder source = new StringBuilder();
    for (String header :
        List.of("fabric", "fi_atomic", "fi_cm", "fi_domain", "fi_errno", "fi_rma")) {
      source.append("#include <rdma/").append(header).append(".h>\n");
    }
    Path file = Files.writeString(directory.resolve("layouts.c"), source + claims);
    Path log = directory.resolve("gcc.log");
    String gcc = Prerequisites.program("gcc").toString();
    ProcessBuilder command =
        new ProcessBuilder(gcc, "-fsyntax-only", "-w", "-I" + headers, file.toString());
    command.environment().put("LC_ALL", "C");
    Process compiler = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(compiler.waitFor(2, TimeUnit.MINUTES)).isTrue();
      return compiler.exitValue() == 0 ? "" : "gcc failed: " + Files.readString(log);
    } finally {
      compiler.destroyForcibly();
    }
  }
}
