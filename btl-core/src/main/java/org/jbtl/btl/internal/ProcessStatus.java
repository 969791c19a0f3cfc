package org.jbtl.btl.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;

/** A reading of {@code /proc/self/status}. Without that file, every field is missing. */
public final class ProcessStatus {
  /** Room for the most groups that a user can have, which come before the fields of interest. */
  private static final int MOST_BYTES = 1 << 20;

  private final String text;

  ProcessStatus(String file) {
    text = "\n" + readOr(file, "") + "\n";
  }

  public static ProcessStatus ofThisProcess() {
    return new ProcessStatus("/proc/self/status");
  }

  public String field(String name, String otherwise) {
    int at = text.indexOf("\n" + name + ":");
    return at < 0
        ? otherwise
        : text.substring(at + name.length() + 2, text.indexOf('\n', at + 1)).strip();
  }

  /** Returns the processors that the process may run on; the first, if that is not known. */
  public BitSet processors() {
    return parseProcessors(field("Cpus_allowed_list", "0"));
  }

  /** Reads a list of the kernel's, such as "0-3,8". */
  public static BitSet parseProcessors(String list) {
    BitSet set = new BitSet();
    for (String range : list.isEmpty() ? new String[0] : list.split(",", -1)) {
      int dash = range.indexOf('-');
      int last = Integer.parseInt(range.substring(dash + 1));
      set.set(dash < 0 ? last : Integer.parseInt(range.substring(0, dash)), last + 1);
    }
    return set;
  }

  public static String readOr(String file, String otherwise) {
    try (InputStream in = new FileInputStream(file)) {
      // Some files under /proc/sys give their text only to a first read that has room for it all.
      return new String(in.readNBytes(MOST_BYTES), UTF_8).strip();
    } catch (IOException e) {
      return otherwise;
    }
  }
}
