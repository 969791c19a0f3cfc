package org.jbtl.system.install;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jbtl.btl.testkit.Prerequisites;

/** What this build has packaged. */
final class Artifacts {
  private Artifacts() {}

  static String version() throws IOException {
    return Pattern.compile("<version>(.*?)</version>")
        .matcher(Files.readString(Shell.CHECKOUT.resolve("pom.xml")))
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  static Path file(String module, String artifact, String ending) throws IOException {
    Path file = Shell.CHECKOUT.resolve(module + "/target/" + artifact + "-" + version() + ending);
    Prerequisites.require(Files.exists(file), file + " is missing: run mvn verify");
    return file;
  }

  /** Unpacks the archive, and returns its top directory. It has no start-up cache. */
  static Path unpack(Path directory) throws Exception {
    new Shell(directory).succeed("tar", "-xzf", file("packaging/archive", "jbtl", ".tar.gz"));
    return directory.resolve("jbtl-" + version());
  }
}
