package org.jbtl.system.install;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which of our modules each may use, and which packages later releases must keep. */
class ModuleBoundariesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mpool       | '' | 'org.jbtl.mpool'
          btl-core    | 'org.jbtl.mpool' | 'org.jbtl.bootstrap org.jbtl.btl org.jbtl.mca'
          launch      | 'org.jbtl.btl' | 'org.jbtl.launch'
          btl-xpmem   | 'org.jbtl.btl' | ''
          btl-tcp     | 'org.jbtl.btl' | ''
          btl-efa     | 'org.jbtl.btl' | ''
          btl-pcie    | 'org.jbtl.btl' | ''
          btl-testkit | 'org.jbtl.btl' | 'org.jbtl.btl.testkit'
          mpi-engine  | 'org.jbtl.btl org.jbtl.launch' | ''
          mpi         | 'org.jbtl.btl org.jbtl.engine' | 'mpi'
          mpi-mpj     | 'org.jbtl.engine' | 'mpi mpjbuf'
          cli         | 'org.jbtl.btl org.jbtl.launch org.jbtl.mpi' | ''
          """)
  void eachModuleRequiresAndExportsOnlyThese(String module, String requires, String exports)
      throws IOException {
    Path jar = Artifacts.file(module, module, ".jar");
    ModuleDescriptor descriptor = ModuleFinder.of(jar).findAll().iterator().next().descriptor();
    Stream<String> required = descriptor.requires().stream().map(ModuleDescriptor.Requires::name);
    assertThat(sorted(required.filter(name -> name.startsWith("org.jbtl")))).isEqualTo(requires);
    Stream<ModuleDescriptor.Exports> toAll =
        descriptor.exports().stream().filter(export -> !export.isQualified());
    assertThat(sorted(toAll.map(ModuleDescriptor.Exports::source))).isEqualTo(exports);
  }

  @ParameterizedTest
  @ValueSource(strings = {"btl-core", "mpi-engine", "mpi"})
  void noClassNamesOneOfATransport(String module) throws IOException {
    try (JarFile jar = new JarFile(Artifacts.file(module, module, ".jar").toFile())) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().matches("(org|mpi)/.*\\.class")) {
          assertThat(new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1))
              .withFailMessage("%s names a transport's package", entry)
              .doesNotContainPattern("org.jbtl.btl.(xpmem|tcp|efa|pcie)");
        }
      }
    }
  }

  private static String sorted(Stream<String> names) {
    return names.sorted().collect(joining(" "));
  }
}
