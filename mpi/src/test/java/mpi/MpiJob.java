package mpi;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jbtl.launch.InProcessJob;

/**
 * Runs an MPI program on ranks that are threads of this JVM. Each rank gets its own copy of package
 * {@code mpi}, tests included, so the program may capture only serialisable values.
 */
public final class MpiJob {
  private static final Duration DEADLINE =
      Duration.ofSeconds(Long.getLong("jbtl.test.jobSeconds", 150));

  /** What each rank does between Init and Finalize, with {@code ERRORS_RETURN} set. */
  public interface Program extends Serializable {
    void run() throws Exception;
  }

  /** Stands for whichever transport {@link RankProcesses} has chosen. */
  private static final String GIVEN = "given";

  private MpiJob() {}

  /** Returns the parameters for a job on one transport, with more as names and values in turn. */
  public static Map<String, String> over(String transport, String... more) {
    Map<String, String> parameters =
        new HashMap<>(Map.of("btl", "self," + transport, "btl_tcp_if_include", "lo"));
    if (transport.equals(GIVEN)) {
      parameters.clear();
    }
    for (int i = 0; i < more.length; i += 2) {
      parameters.put(more[i], more[i + 1]);
    }
    return parameters;
  }

  static Stream<String> transports() {
    return RankProcesses.current() == null ? Stream.of("xpmem", "tcp") : Stream.of(GIVEN);
  }

  public static void run(int ranks, Program program) {
    run(ranks, Map.of(), program);
  }

  /** Runs with MCA parameters. */
  public static void run(int ranks, Map<String, String> parameters, Program program) {
    run(ranks, MPI.THREAD_SINGLE, parameters, program);
  }

  public static void run(
      int ranks, int threadLevel, Map<String, String> parameters, Program program) {
    runBare(ranks, parameters, new Rank(threadLevel, program));
  }

  /** Runs a program that calls Init and Finalize itself. */
  public static void runBare(int ranks, Map<String, String> parameters, Program program) {
    byte[] frozen = freeze(program);
    if (RankProcesses.current() != null) {
      RankProcesses.current().run(ranks, DEADLINE, parameters, frozen);
      return;
    }
    try {
      withParameters(parameters, () -> InProcessJob.run(ranks, DEADLINE, _ -> runFrozen(frozen)));
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  static void withParameters(Map<String, String> parameters, Program body) throws Exception {
    parameters.forEach((name, value) -> System.setProperty("jbtl.mca." + name, value));
    try {
      body.run();
    } finally {
      parameters.keySet().forEach(name -> System.clearProperty("jbtl.mca." + name));
    }
  }

  static void runFrozen(byte[] program) throws Exception {
    thaw(program, new RankLoader()).run();
  }

  private static byte[] freeze(Program program) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(program);
    } catch (IOException e) {
      throw new IllegalArgumentException("the program captures something unserialisable", e);
    }
    return bytes.toByteArray();
  }

  private static Program thaw(byte[] frozen, ClassLoader loader) throws Exception {
    Thread.currentThread().setContextClassLoader(loader);
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(frozen)) {
          @Override
          protected Class<?> resolveClass(ObjectStreamClass type) throws ClassNotFoundException {
            return Class.forName(type.getName(), false, loader);
          }
        }) {
      return (Program) in.readObject();
    }
  }

  private static final class RankLoader extends ClassLoader {
    RankLoader() {
      super(MpiJob.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("mpi.") || name.startsWith(MpiJob.class.getName())) {
        return super.loadClass(name, resolve);
      }
      synchronized (getClassLoadingLock(name)) {
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : define(name);
      }
    }

    private Class<?> define(String name) throws ClassNotFoundException {
      try (InputStream in = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
        if (in == null) {
          throw new ClassNotFoundException(name);
        }
        byte[] bytes = in.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }
}
