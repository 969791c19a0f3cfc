package org.jbtl.engine.internal.dynamic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jbtl.btl.internal.Identity;
import org.jbtl.engine.ProcessGroup;
import org.jspecify.annotations.Nullable;

/**
 * Names that jobs publish for each other. Each is a file in a private directory, named after the
 * service and its publisher, with lines for host, process id and port. Thread-safe.
 */
final class NameDirectory {
  private final Path directory;
  private final long self;
  private final Set<Path> written = ConcurrentHashMap.newKeySet();

  NameDirectory(String path, long self) {
    directory =
        Path.of(
            path.startsWith("~/")
                ? System.getenv().getOrDefault("HOME", System.getProperty("user.home"))
                    + path.substring(1)
                : path);
    this.self = self;
  }

  void publish(String service, String port) throws IOException {
    Files.createDirectories(
        directory,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Path draft = Files.createTempFile(directory, "draft", "");
    Files.write(
        draft, List.of(Identity.hostName(), Long.toString(ProcessHandle.current().pid()), port));
    written.add(Files.move(draft, fileOf(service, self), StandardCopyOption.ATOMIC_MOVE));
  }

  void withdraw(String service, long publisher) throws IOException {
    written.remove(fileOf(service, publisher));
    Files.deleteIfExists(fileOf(service, publisher));
  }

  void withdrawAll() throws IOException {
    for (Path file : written) {
      Files.deleteIfExists(file);
    }
  }

  /**
   * Returns the port that a process in one of the {@code preferred} groups has published, or else
   * the newest, or null.
   */
  @Nullable String find(String service, List<ProcessGroup> preferred) throws IOException {
    String newest = null;
    long newestTime = Long.MIN_VALUE;
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, stemOf(service) + "*")) {
      for (Path file : files) {
        long publisher =
            Long.parseLong(file.getFileName().toString().substring(stemOf(service).length()));
        long time =
            preferred.stream().anyMatch(group -> group.rankOf(publisher) >= 0)
                ? Long.MAX_VALUE
                : file.toFile().lastModified();
        String port = read(file);
        if (port != null && time > newestTime) {
          newest = port;
          newestTime = time;
        }
      }
    } catch (NoSuchFileException nothingPublished) {
      return null;
    }
    return newest;
  }

  /** Returns null for a name that has just been withdrawn, or whose publisher has died. */
  private static @Nullable String read(Path file) throws IOException {
    try {
      List<String> lines = Files.readAllLines(file);
      if (lines.get(0).equals(Identity.hostName())
          && ProcessHandle.of(Long.parseLong(lines.get(1))).isEmpty()) {
        Files.delete(file);
        return null;
      }
      return lines.get(2);
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  private Path fileOf(String service, long publisher) {
    return directory.resolve(stemOf(service) + publisher);
  }

  private static String stemOf(String service) {
    return UUID.nameUUIDFromBytes(service.getBytes(UTF_8)) + ".";
  }
}
