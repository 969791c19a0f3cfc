package org.jbtl.launch.internal.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds and binds libpmix. A client must match its server, so the launcher's own comes first. */
final class PmixLibrary {
  private static final String NAME = "libpmix.so";
  private static final String SONAME = NAME + ".2";

  private PmixLibrary() {}

  /** Binds {@link Pmix} to the library at {@code chosen}, if not empty, and returns its path. */
  static String bind(String chosen) throws IOException {
    List<String> candidates = chosen.isEmpty() ? candidates(Path.of("/opt")) : List.of(chosen);
    StringBuilder refusals = new StringBuilder();
    for (String candidate : candidates) {
      try {
        Native.register(Pmix.class, NativeLibrary.getInstance(candidate));
        return candidate;
      } catch (UnsatisfiedLinkError e) {
        List<String> lines = String.valueOf(e.getMessage()).lines().toList();
        refusals.append("\n  ").append(lines.get(lines.size() > 1 ? 1 : 0));
      }
    }
    throw new IOException(
        "the launcher speaks PMIx, but no libpmix could be loaded. Install it (Debian: libpmix2)"
            + " or set launch_pmix_library to its path."
            + refusals);
  }

  static List<String> candidates(Path opt) {
    List<String> candidates = new ArrayList<>();
    Optional<ProcessHandle> ancestor = ProcessHandle.current().parent();
    for (; ancestor.isPresent() && candidates.isEmpty(); ancestor = ancestor.get().parent()) {
      addMapped(ancestor.get().pid(), candidates);
    }
    String openMpi = System.getenv("OMPI_LIBDIR_LOC");
    if (openMpi != null) {
      candidates.add(openMpi + "/" + SONAME);
    }
    // AWS builds its Slurm and Open MPI against these, which the dynamic linker does not search.
    for (String folder :
        List.of("amazon/pmix/lib64", "amazon/pmix/lib", "pmix/lib64", "pmix/lib")) {
      Path library = opt.resolve(folder).resolve(SONAME);
      if (Files.exists(library)) {
        candidates.add(library.toString());
      }
    }
    candidates.add(SONAME);
    return candidates;
  }

  private static void addMapped(long pid, List<String> candidates) {
    try {
      for (String line : Files.readAllLines(Path.of("/proc/" + pid + "/maps"), ISO_8859_1)) {
        if (line.contains("/" + NAME)) {
          candidates.add(line.substring(line.indexOf('/')));
          return;
        }
      }
    } catch (IOException e) {
      // Another user's process, such as Slurm's daemon.
    }
  }
}
