package mpi;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.launch.InProcessJob;

/**
 * While this is open, the ranks of every {@link MpiJob} are JVMs of their own, which one job leaves
 * to the next. Their environment chooses the transport.
 */
public final class RankProcesses implements AutoCloseable {
  /** Marks the tests that are also run in this way. */
  public static final String TAG = "everywhere";

  private static volatile RankProcesses open;

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Order(int rank, int size, Map<String, String> parameters, byte[] program)
      implements Serializable {}

  /** The trace of a program's failure, or null. */
  private record Outcome(String failure) implements Serializable {}

  private record Child(Process process, ObjectOutputStream to, ObjectInputStream from) {}

  private final IntFunction<List<String>> prefix;
  private final Map<Integer, Child> children = new ConcurrentHashMap<>();

  /** Takes the words that precede each rank's {@code java}, such as {@code env NAME=VALUE}. */
  public RankProcesses(IntFunction<List<String>> prefix) {
    this.prefix = prefix;
    open = this;
  }

  static RankProcesses current() {
    return open;
  }

  void run(int size, Duration deadline, Map<String, String> parameters, byte[] program) {
    boolean passed = false;
    try {
      InProcessJob.run(
          size,
          deadline,
          bootstrap ->
              relay(bootstrap, new Order(bootstrap.rank(), size, Map.copyOf(parameters), program)));
      passed = true;
    } finally {
      if (!passed) {
        endChildren();
      }
    }
  }

  @Override
  public void close() {
    open = null;
    endChildren();
  }

  private void relay(Bootstrap job, Order order) throws IOException, ClassNotFoundException {
    if (!children.containsKey(order.rank)) {
      children.put(order.rank, start(order.rank));
    }
    Child child = children.get(order.rank);
    send(child.to, order);
    Object request = child.from.readObject();
    for (; request instanceof byte[] contribution; request = child.from.readObject()) {
      send(child.to, job.allGather(contribution).toArray(byte[][]::new));
    }
    if (request instanceof Outcome(String failure) && failure != null) {
      throw new AssertionError("rank " + order.rank + " failed: " + failure);
    }
  }

  private Child start(int rank) throws IOException {
    List<String> command = new ArrayList<>(prefix.apply(rank));
    command.addAll(
        List.of(
            System.getProperty("java.home") + "/bin/java",
            "-ea",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-XX:+DisplayVMOutputToStderr",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName()));
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    ObjectOutputStream to = new ObjectOutputStream(process.getOutputStream());
    to.flush();
    return new Child(process, to, new ObjectInputStream(process.getInputStream()));
  }

  private void endChildren() {
    children.values().forEach(child -> child.process.destroyForcibly().onExit().join());
    children.clear();
  }

  private static void send(ObjectOutputStream to, Object message) throws IOException {
    to.writeObject(message);
    to.reset();
    to.flush();
  }

  /** A rank's process, which takes orders on its standard input until that ends. */
  record Main(Order order, ObjectInputStream from, ObjectOutputStream to) implements Bootstrap {
    public static void main(String[] args) throws Exception {
      ObjectOutputStream to = new ObjectOutputStream(System.out);
      to.flush();
      System.setOut(System.err);
      ObjectInputStream from = new ObjectInputStream(System.in);
      while (true) {
        Order order = (Order) from.readObject();
        StringWriter trace = new StringWriter();
        try {
          MpiJob.withParameters(
              order.parameters,
              () ->
                  InProcessJob.runAs(
                      new Main(order, from, to), _ -> MpiJob.runFrozen(order.program)));
        } catch (Exception | Error e) {
          e.printStackTrace(new PrintWriter(trace));
        }
        send(to, new Outcome(trace.getBuffer().isEmpty() ? null : trace.toString()));
      }
    }

    @Override
    public int rank() {
      return order.rank;
    }

    @Override
    public int size() {
      return order.size;
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
      try {
        send(to, mine);
        return List.of((byte[][]) from.readObject());
      } catch (IOException | ClassNotFoundException e) {
        throw new IllegalStateException("the test has gone", e);
      }
    }

    @Override
    public void abort(int status, String reason) {
      throw new AssertionError("the job was aborted: " + reason);
    }

    @Override
    public void close() {}
  }
}
