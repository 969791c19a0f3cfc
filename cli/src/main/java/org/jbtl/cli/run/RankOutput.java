package org.jbtl.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * One output of one rank, with what {@code --tag-output} and {@code --output-filename} do to it.
 */
final class RankOutput extends InputStream {
  private final InputStream source;
  private final byte[] tag;
  private final OutputStream copy;
  private final byte[] chunk = new byte[8192];
  private InputStream ready = nullInputStream();
  private boolean midLine;

  /** Files and tags are named as Open MPI 4 names them. An empty directory keeps no copy. */
  RankOutput(InputStream source, int rank, boolean isError, boolean tagged, String directory)
      throws IOException {
    String name = isError ? "stderr" : "stdout";
    this.source = source;
    tag = (tagged ? "[1," + rank + "]<" + name + ">:" : "").getBytes(UTF_8);
    copy =
        directory.isEmpty()
            ? OutputStream.nullOutputStream()
            : Files.newOutputStream(
                Files.createDirectories(Path.of(directory, "1", "rank." + rank)).resolve(name));
  }

  @Override
  public int read() throws IOException {
    return fill() ? ready.read() : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    return fill() ? ready.read(into, offset, length) : -1;
  }

  @Override
  public int available() throws IOException {
    return ready.available() + source.available();
  }

  @Override
  public void close() throws IOException {
    try (copy) {
      source.close();
    }
  }

  private boolean fill() throws IOException {
    int count = ready.available() > 0 ? 0 : source.read(chunk);
    if (count > 0) {
      copy.write(chunk, 0, count);
      ByteArrayOutputStream tagged = new ByteArrayOutputStream();
      for (int i = 0; i < count; i++) {
        tagged.write(tag, 0, midLine ? 0 : tag.length);
        tagged.write(chunk[i]);
        midLine = chunk[i] != '\n';
      }
      ready = new ByteArrayInputStream(tagged.toByteArray());
    }
    return count >= 0;
  }
}
