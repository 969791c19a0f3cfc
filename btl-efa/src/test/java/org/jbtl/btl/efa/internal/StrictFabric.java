package org.jbtl.btl.efa.internal;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import java.nio.file.Path;
import java.util.Map;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.efa.internal.fabric.Libfabric;
import org.jbtl.btl.testkit.Prerequisites;

/** The strict wrapper of strict_fabric.c, and its knobs in this process. */
final class StrictFabric {
  private static Path library;

  private StrictFabric() {}

  static synchronized Path library() {
    if (library == null) {
      Prerequisites.file(Path.of("/usr/include/rdma/fabric.h"));
      library =
          Prerequisites.sharedLibrary(
              StrictFabric.class, "strict_fabric.c", Path.of("target/strict"), "-ldl");
    }
    return library;
  }

  /** Takes a library that another process has built, and may be using. */
  static synchronized void use(Path built) {
    library = built;
  }

  static void set(String knob, long value) {
    loaded().getFunction("strict_set").invokeVoid(new Object[] {knob, value});
  }

  static long get(String knob) {
    return loaded().getFunction("strict_get").invokeLong(new Object[] {knob});
  }

  static void reset() {
    loaded().getFunction("strict_reset").invokeVoid(new Object[0]);
  }

  private static NativeLibrary loaded() {
    try {
      Libfabric.load(library().toString(), "efa"); // first, so that the JVM keeps its signals
    } catch (UnavailableException e) {
      throw new AssertionError(e);
    }
    return NativeLibrary.getInstance(library().toString(), Map.of(Library.OPTION_OPEN_FLAGS, 1));
  }
}
