package org.jbtl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The JVM ignores a hint that names no method, so a rename would drop it in silence. */
class JitHintsTest {
  private static final List<String> METHODS = new ArrayList<>();

  @BeforeAll
  static void listMethods() throws IOException {
    String path =
        System.getProperty("jdk.module.path", "")
            + File.pathSeparator
            + System.getProperty("java.class.path");
    for (String entry : path.split(File.pathSeparator, -1)) {
      if (entry.endsWith("classes")) {
        addMethods(Path.of(entry));
      } else if (entry.contains("/target/") && entry.endsWith(".jar")) {
        try (FileSystem jar = FileSystems.newFileSystem(Path.of(entry))) {
          addMethods(jar.getPath("/"));
        }
      }
    }
    addMethods(Path.of(URI.create("jrt:/java.base/jdk/internal/classfile")));
    addMethods(Path.of(URI.create("jrt:/java.base/java/nio")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"jit-commands", "jit-training"})
  void everyHintNamesAMethod(String file) throws IOException {
    List<String> patterns =
        Files.readAllLines(Path.of("../scripts/support", file)).stream()
            .filter(line -> line.contains("::") && !line.startsWith("#"))
            .map(line -> line.split(" ", -1)[1])
            .toList();
    assertThat(patterns).isNotEmpty().filteredOn(pattern -> !namesAMethod(pattern)).isEmpty();
  }

  private static boolean namesAMethod(String hint) {
    return METHODS.stream()
        .anyMatch(Pattern.compile(Pattern.quote(hint).replace("*", "\\E.*\\Q")).asMatchPredicate());
  }

  private static void addMethods(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        ClassModel model = ClassFile.of().parse(file);
        String name = model.thisClass().asInternalName().replace('/', '.');
        model.methods().forEach(method -> METHODS.add(name + "::" + method.methodName()));
      }
    }
  }
}
