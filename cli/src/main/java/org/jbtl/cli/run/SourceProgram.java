package org.jbtl.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import org.jbtl.launch.internal.local.Reaper;
import org.jspecify.annotations.Nullable;

/**
 * A program given as {@code File.java}. It is compiled once for all ranks, so that a large job
 * starts as quickly as a small one and each error is shown once. As under {@code java File.java},
 * it may use other source files in its tree.
 */
final class SourceProgram implements AutoCloseable {
  /** A file whose public class need not be named after it. */
  private static final class AnyName extends SimpleJavaFileObject {
    private final Path path;

    AnyName(Path path) {
      super(path.toUri(), Kind.SOURCE);
      this.path = path;
    }

    @Override
    public String getName() {
      return path.toString();
    }

    @Override
    public String getCharContent(boolean ignoreEncodingErrors) throws IOException {
      return new String(Files.readAllBytes(path), UTF_8).replaceFirst("^\ufeff", "");
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }
  }

  /** Hides the tree's module descriptor, since the ranks run on the class path. */
  private static final class NoModule extends ForwardingJavaFileManager<JavaFileManager> {
    NoModule(JavaFileManager files) {
      super(files);
    }

    @Override
    public @Nullable JavaFileObject getJavaFileForInput(
        Location location, String name, JavaFileObject.Kind kind) throws IOException {
      return location == StandardLocation.SOURCE_PATH && name.equals("module-info")
          ? null
          : super.getJavaFileForInput(location, name, kind);
    }
  }

  private final Path file;
  private final Reaper classes;
  private Path sourceRoot;
  private String mainClass = "";

  SourceProgram(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException("there is no file " + file);
    }
    this.file = file;
    sourceRoot = file.toAbsolutePath().resolveSibling("").normalize();
    classes = Reaper.start();
  }

  /** Drops the option that only {@code java File.java} understands. */
  static List<String> forJvm(List<String> options) {
    return options.stream().filter(option -> !option.startsWith("--source=")).toList();
  }

  /** Returns whether the program compiles; the compiler prints why not. */
  boolean compile(String classPath, List<String> jvmOptions) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    if (compiler == null) {
      throw new IOException("running " + file + " needs a JDK, and this Java has no compiler");
    }
    List<String> options = compilerOptions(jvmOptions);
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
      var source = List.of(new AnyName(file));
      // Errors of syntax are left for the compilation to report.
      JavacTask parser = (JavacTask) compiler.getTask(null, files, _ -> {}, options, null, source);
      inspect(parser.parse().iterator().next());
      files.setLocation(StandardLocation.CLASS_PATH, UserClassPath.entries(classPath));
      files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of(sourceRoot));
      files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(classes.directory()));
      return compiler.getTask(null, new NoModule(files), null, options, null, source).call();
    }
  }

  String mainClass() {
    if (mainClass.isEmpty()) {
      throw new IllegalArgumentException(file + " declares no class");
    }
    return mainClass;
  }

  /**
   * Adds the program to a class path: after this JVM's own jars, which the start-up cache needs
   * first, and before any stale class file of the user's. Its tree supplies resources.
   */
  String extend(String classPath) {
    String own = System.getProperty("java.class.path");
    int split = classPath.startsWith(own) ? own.length() : classPath.length();
    return classPath.substring(0, split)
        + File.pathSeparator
        + classes.directory()
        + classPath.substring(split)
        + File.pathSeparator
        + sourceRoot;
  }

  @Override
  public void close() {
    classes.close();
  }

  private static List<String> compilerOptions(List<String> jvmOptions) {
    List<String> options =
        new ArrayList<>(List.of("-proc:none", "-g", "-Xlint:-options,-preview", "-Xprefer:source"));
    for (String option : jvmOptions) {
      if (option.equals("--enable-preview")) {
        options.addAll(List.of(option, "--source", Integer.toString(Runtime.version().feature())));
      } else if (option.startsWith("--add-modules=")
          || option.startsWith("--add-exports=")
          || option.startsWith("--module-path=")) {
        options.add(option);
      }
    }
    return options;
  }

  /** Finds the root of the source tree, and the main class: the file's namesake, or its first. */
  private void inspect(CompilationUnitTree unit) {
    String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
    Path directories = Path.of(prefix.replace('.', File.separatorChar));
    if (!prefix.isEmpty() && sourceRoot.endsWith(directories)) {
      sourceRoot = sourceRoot.resolve("../".repeat(directories.getNameCount())).normalize();
    }
    for (Tree declaration : unit.getTypeDecls()) {
      if (declaration instanceof ClassTree type
          && (mainClass.isEmpty() || file.endsWith(type.getSimpleName() + ".java"))) {
        mainClass = prefix + type.getSimpleName();
      }
    }
  }
}
