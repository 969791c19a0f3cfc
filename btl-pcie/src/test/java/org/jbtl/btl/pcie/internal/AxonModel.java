package org.jbtl.btl.pcie.internal;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.internal.Libc;

/** Hosts named host0, host1 and so on, with a cable of {@code axon_model.c} between every two. */
public final class AxonModel {
  /** A device's switches and counts, in the order of {@code struct side}. */
  enum Word {
    REFUSE_REGISTER,
    REFUSE_ISSUE,
    ENGINE_FULL,
    NEXT_STATUS,
    HOLD,
    HANDLES,
    REGISTRATIONS,
    IN_FLIGHT,
    REQUESTS,
    OVERTAKES,
    MOST_DESCRIPTORS,
    VIOLATIONS,
    DESCRIPTORS_OPEN,
    MAPPINGS
  }

  private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();
  private static final int CABLE_BYTES = 3 << 20;
  private static final int SIDE_BYTES = 4096;
  private static Path library;
  private static boolean installed;

  private final Path directory;
  private final MemorySegment firstCable;

  public AxonModel(Path directory, int hosts) throws IOException {
    this.directory = directory;
    List<String> local = new ArrayList<>();
    List<String> remote = new ArrayList<>();
    for (int a = 0; a < hosts; a++) {
      for (int b = a + 1; b < hosts; b++) {
        Path cable = cable(a, b);
        Rig.window(cable, CABLE_BYTES);
        remote.add(plug(a, b, cable, local) + " " + plug(b, a, cable, local));
      }
    }
    Files.write(directory.resolve("local.cfg"), local);
    Files.write(directory.resolve("remote.cfg"), remote);
    firstCable = Rig.map(cable(0, 1), Arena.ofAuto());
  }

  /** Compiles the model, once. */
  public static synchronized Path library() {
    if (library == null) {
      library = Prerequisites.sharedLibrary(AxonModel.class, "axon_model.c", Path.of("target"));
    }
    return library;
  }

  /** Puts the model between this JVM's libc binding and the kernel, as preloading it would. */
  static synchronized void install() {
    if (!installed) {
      String model = library().toString();
      installed = true;
      Libc.errno(); // binds the class, which would otherwise happen later and undo this
      Native.register(Libc.class, NativeLibrary.getInstance(model));
    }
  }

  static Driver openDriver(Job job) throws UnavailableException {
    String host = Rig.elsewhere(job.self().rank()).host();
    return new RelocatedDriver(AxonDriver.open(job.parameters(), host));
  }

  public Map<String, String> settings() {
    return Map.of(
        "btl_pcie_local_resources", directory.resolve("local.cfg").toString(),
        "btl_pcie_remote_resources", directory.resolve("remote.cfg").toString());
  }

  Parameters parameters() {
    Parameters values = Parameters.defaults();
    for (Map.Entry<String, String> setting : settings().entrySet()) {
      values = values.with(setting.getKey(), setting.getValue());
    }
    return values;
  }

  /** Returns a file with a host's name, for {@code AXON_MODEL_HOSTNAME}. */
  public Path hostName(int host) throws IOException {
    return Files.writeString(directory.resolve("name" + host), Rig.elsewhere(host).host());
  }

  Path cable(int lower, int higher) {
    return directory.resolve("cable" + lower + higher);
  }

  Path device(int host, int towards) {
    return directory.resolve("axon" + host + towards);
  }

  /** Reads a word of the device by which host 0 or 1 reaches the other. */
  long get(int host, Word word) {
    return (long) LONG.getVolatile(firstCable, offset(host, word));
  }

  void set(int host, Word word, long value) {
    LONG.setVolatile(firstCable, offset(host, word), value);
  }

  @SuppressWarnings("EnumOrdinal") // the order is that of the C structure
  private static long offset(int host, Word word) {
    return (long) host * SIDE_BYTES + (long) word.ordinal() * Long.BYTES;
  }

  private String plug(int host, int towards, Path cable, List<String> local) throws IOException {
    Path device = device(host, towards);
    Files.writeString(device, "axon-model " + (host < towards ? 0 : 1) + " " + cable + "\n");
    local.add("host" + host + ":" + AxonPairing.affinity().nextSetBit(0) + " " + device);
    return "host" + host + ":" + device;
  }
}
