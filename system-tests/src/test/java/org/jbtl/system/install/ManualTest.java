package org.jbtl.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The code and the links in the README and in docs. */
class ManualTest {
  private static final Pattern CODE =
      Pattern.compile("(?s)(?:<!-- given: ([^\n]*) -->\n)?```java\n(.*?)```");
  private static final Pattern CLASS = Pattern.compile("(?m)^(?:public )?class (\\w+)");
  private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]*))?\\)");

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Shell.CHECKOUT.resolve("docs"))) {
      return Stream.concat(
              Stream.of(Shell.CHECKOUT.resolve("README.md")),
              docs.filter(page -> page.toString().endsWith(".md")))
          .toList();
    }
  }

  static List<Path> pagesWithCode() throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path page : pages()) {
      if (Files.readString(page).contains("```java")) {
        found.add(page);
      }
    }
    return found;
  }

  @ParameterizedTest
  @MethodSource("pagesWithCode")
  void theCodeCompiles(Path page, @TempDir Path directory) throws Exception {
    String path = System.getProperty("java.class.path");
    if (page.endsWith("mpj.md")) {
      path = Artifacts.file("mpi-mpj", "mpi-mpj", ".jar") + ":" + path;
    }
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-cp", path, "-d", directory.toString()));
    for (MatchResult block : CODE.matcher(Files.readString(page)).results().toList()) {
      Matcher declared = CLASS.matcher(block.group(2));
      boolean whole = declared.find();
      String name = whole ? declared.group(1) : "Fragment" + block.start();
      String source =
          whole
              ? block.group(2)
              : enclose(name, Objects.toString(block.group(1), ""), block.group(2));
      arguments.add(Files.writeString(directory.resolve(name + ".java"), source).toString());
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, arguments.toArray(String[]::new));
    assertThat(status).as(() -> page + ": " + errors.toString(StandardCharsets.UTF_8)).isZero();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void theLinksLeadSomewhere(Path page) throws IOException {
    for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).as("a link in %s", page).exists();
      if (link.group(2) != null) {
        assertThat(
                Files.readAllLines(target).stream()
                    .filter(line -> line.startsWith("#"))
                    .map(ManualTest::anchor))
            .as("a link from %s to %s", page, target)
            .contains(link.group(2));
      }
    }
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9 -]", "").strip().replace(' ', '-');
  }

  private static String enclose(String name, String variables, String statements) {
    return """
      import java.io.Serializable; import java.lang.foreign.*; import java.nio.*; import java.time.*; import java.util.*;
      import mpi.*; import org.jbtl.bridge.*; import org.jbtl.btl.*; import org.jbtl.launch.*; import org.jbtl.mca.*; import org.jbtl.mpool.*;
      class %s { void run(%s) throws Exception { %s } }
      """
        .formatted(name, variables, statements);
  }
}
