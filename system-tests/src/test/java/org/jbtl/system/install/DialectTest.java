package org.jbtl.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.system.install.Shell.Result;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Programs of MPJ Express, beside MPJ Express itself. {@code -Djbtl.seeds=N} generates more steps.
 */
class DialectTest {
  private static final Path MPJ = Path.of("/usr/share/mpj");
  private static final List<String> USER_LEVEL =
      List.of(
          "MPI Comm Intracomm Intercomm Cartcomm Graphcomm CartParms GraphParms ShiftParms Datatype Errhandler Group MPIException Op Prequest Request Status User_function"
              .split(" ", -1));

  /** Its debugging switches, and what only its own devices use. */
  private static final Pattern INTERNAL =
      Pattern.compile(
          ".*(mpjdev\\.|UUID|mpjbuf\\.Type|DEBUG|isOldSelected|Group\\.(EMPTY|code)|Datatype\\.<init>).*");

  @TempDir static Path home;
  private static Path installed;
  private static Path jbtl;
  private static Shell user;

  @BeforeAll
  static void install() throws Exception {
    installed = Artifacts.unpack(home);
    jbtl = installed.resolve("bin/jbtl");
    user = new Shell(home);
    user.succeed(
        Shell.JAVA.resolveSibling("javac"),
        "-cp",
        Prerequisites.file(MPJ.resolve("lib/mpj.jar")),
        "-d",
        "classes",
        user.addSource("Generated.java"));
  }

  @Test
  void everyUserLevelMemberIsThere() throws Exception {
    Path own = installed.resolve("lib/mpj/mpi-mpj-" + Artifacts.version() + ".jar");
    Path engine = installed.resolve("lib/mpi-engine-" + Artifacts.version() + ".jar");
    assertThat(membersIn(own, engine))
        .containsAll(
            membersIn(MPJ.resolve("lib/mpj.jar")).stream()
                .filter(member -> !INTERNAL.matcher(member).matches())
                .toList());
  }

  @Test
  void generatedProgramsGiveTheSameOnBothLibraries() throws Exception {
    int steps = Integer.getInteger("jbtl.seeds", 400);
    // Debian's launcher lacks Log4j.
    user.succeed(
        "sh",
        "-c",
        "mkdir -p mpj/logs && cp -rL $0/lib $0/conf mpj && cp /usr/share/java/log4j-1.2.jar mpj/lib",
        MPJ);
    Result oracle =
        user.run(
            "env",
            "MPJ_HOME=" + home.resolve("mpj"),
            "PATH=" + Shell.JAVA.getParent() + ":/usr/bin",
            Shell.JAVA,
            "-jar",
            "mpj/lib/starter.jar",
            "-np",
            4,
            "-dev",
            "multicore",
            "-cp",
            "classes",
            "Generated",
            steps);
    List<String> expected = outcomesIn(oracle.out());
    assertThat(expected).as(oracle.err()).hasSizeGreaterThan(4 * steps);
    List<String> actual =
        outcomesIn(
            user.succeed(
                jbtl,
                "run",
                "-np",
                4,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                "classes",
                "Generated",
                steps));
    assertThat(
            IntStream.range(0, expected.size())
                .filter(i -> !expected.get(i).equals(actual.get(i)))
                .limit(8)
                .mapToObj(i -> "\n" + expected.get(i) + "\n" + actual.get(i)))
        .isEmpty();
    assertThat(actual).hasSameSizeAs(expected);
  }

  @Test
  void aSourceFileRunsAndFollowsTheStandardWhereMpjExpressDoesNot() throws Exception {
    assertThat(
            user.succeed(jbtl, "run", "-np", 2, user.addSource("standard/Standard.java")).lines())
        .hasSize(2)
        .allMatch(line -> line.contains("made of MPI.INT, but the buffer is a long[]"));
  }

  @Test
  void aJarIsRecognisedAndTheWrongDialectNamesTheRightOne() throws Exception {
    user.succeed(
        Shell.JAVA.resolveSibling("jar"), "-cfe", "old.jar", "Generated", "-C", "classes", ".");
    assertThat(user.succeed(jbtl, "java", "-jar", "old.jar", 0)).contains("arguments on 0: 010[0]");
    Files.writeString(
        home.resolve("Old.java"),
        "class Old { public static void main(String[] a) { mpi.MPI.Init(a); mpi.MPI.COMM_WORLD.Rank(); } }");
    user.succeed(jbtl.resolveSibling("mpijavac"), "Old.java");
    assertThat(user.run(jbtl, "java", "--dialect", "ompi", "Old").err())
        .contains("use --dialect mpj, or org.jbtl:mpi-mpj");
    user.succeed(jbtl.resolveSibling("mpijavac"), "-d", "new", user.addGreeting());
    assertThat(user.run(jbtl, "java", "--dialect", "mpj", "-cp", "new", "app.Greeting").err())
        .contains("use --dialect ompi");
  }

  private static List<String> outcomesIn(String output) {
    return output.lines().filter(line -> line.startsWith("> ")).sorted().toList();
  }

  /** Names each public member, also an inherited one, as a class file would. */
  private static Set<String> membersIn(Path... jars) throws Exception {
    List<URL> places =
        new ArrayList<>(List.of(Path.of("/usr/share/java/log4j-1.2.jar").toUri().toURL()));
    for (Path jar : jars) {
      places.add(jar.toUri().toURL());
    }
    Set<String> members = new TreeSet<>();
    try (URLClassLoader loader = new URLClassLoader(places.toArray(new URL[0]), null)) {
      for (String name : USER_LEVEL) {
        Class<?> type = Class.forName("mpi." + name, false, loader);
        Stream.of(type.getFields())
            .forEach(
                field ->
                    members.add(
                        name
                            + "."
                            + field.getName()
                            + " "
                            + Modifier.isStatic(field.getModifiers())
                            + " "
                            + field.getType().getTypeName()));
        Stream.of(type.getMethods())
            .forEach(
                method ->
                    members.add(
                        name
                            + "."
                            + method.getName()
                            + " "
                            + Modifier.isStatic(method.getModifiers())
                            + " "
                            + method.getReturnType().getTypeName()
                            + Arrays.toString(method.getParameterTypes())));
        Stream.of(type.getConstructors())
            .forEach(
                constructor ->
                    members.add(
                        name + ".<init>" + Arrays.toString(constructor.getParameterTypes())));
      }
    }
    return members;
  }
}
