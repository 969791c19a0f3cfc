package org.jbtl.btl.efa.internal;

import java.util.List;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;

/** Starts a test's program in a JVM of its own, for what would change this one for good. */
final class ChildJvm {
  private ChildJvm() {}

  static LocalJob start(Class<?> program, String... arguments) {
    List<String> options =
        List.of(
            "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--enable-native-access=ALL-UNNAMED");
    return LocalLauncher.java(
            1, options, System.getProperty("java.class.path"), program.getName(), arguments)
        .environment("FI_TCP_IFACE", "lo")
        .start();
  }
}
