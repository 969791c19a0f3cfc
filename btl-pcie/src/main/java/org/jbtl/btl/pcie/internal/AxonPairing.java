package org.jbtl.btl.pcie.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.ProcessStatus;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;

/** Reads the two files that say which Axon devices a core uses, and where their cables lead. */
final class AxonPairing {
  /** One end of a cable, or in the file of local resources a host and a core. */
  record End(String host, String device) {
    /** A host may be written without its domain, and a device without its directory. */
    boolean is(String otherHost, String path) {
      return isOn(otherHost) && (path.equals(device) || path.endsWith("/" + device));
    }

    boolean isOn(String other) {
      return (other + ".").startsWith(host + ".") || host.startsWith(other + ".");
    }

    @Override
    public String toString() {
      return host + ":" + device;
    }
  }

  private record Line(String place, String form, String first, String second) {
    End end(String word) throws UnavailableException {
      int colon = word.indexOf(':');
      if (colon < 1 || colon == word.length() - 1) {
        throw malformed();
      }
      return new End(word.substring(0, colon), word.substring(colon + 1));
    }

    UnavailableException malformed() {
      return new UnavailableException(place + " is not of the form '" + form + "'");
    }
  }

  private AxonPairing() {}

  /**
   * Returns the far end of each device that belongs to one of these cores; there is at least one.
   */
  static Map<String, End> cables(Parameters values, String host, BitSet cores)
      throws UnavailableException {
    List<Line> local = read(values, PcieParameters.LOCAL_RESOURCES, "host:core device");
    List<Line> remote = read(values, PcieParameters.REMOTE_RESOURCES, "host:device host:device");
    List<String> devices = devices(local, host, cores);
    if (devices.isEmpty()) {
      throw new UnavailableException(
          values.get(PcieParameters.LOCAL_RESOURCES)
              + " gives no device for cores "
              + cores
              + " of "
              + host);
    }
    Map<String, End> cables = new LinkedHashMap<>();
    for (Line line : remote) {
      End one = line.end(line.first);
      End other = line.end(line.second);
      for (String device : devices) {
        End far = one.is(host, device) ? other : other.is(host, device) ? one : null;
        End earlier = far == null ? null : cables.put(device, far);
        if (earlier != null && !earlier.equals(far)) {
          throw new UnavailableException(
              line.place + " pairs " + device + " a second time; one device serves one peer");
        }
      }
    }
    if (cables.isEmpty()) {
      throw new UnavailableException(
          values.get(PcieParameters.REMOTE_RESOURCES)
              + " pairs none of "
              + devices
              + " on "
              + host);
    }
    return cables;
  }

  /** Returns the cores that this process may run on. */
  static BitSet affinity() {
    return ProcessStatus.ofThisProcess().processors();
  }

  private static List<String> devices(List<Line> local, String host, BitSet cores)
      throws UnavailableException {
    List<String> devices = new ArrayList<>();
    for (Line line : local) {
      End core = line.end(line.first);
      if (!core.device.matches("\\d{1,6}")) {
        throw line.malformed();
      }
      if (core.isOn(host)
          && cores.get(Integer.parseInt(core.device))
          && !devices.contains(line.second)) {
        devices.add(line.second);
      }
    }
    return devices;
  }

  private static List<Line> read(Parameters values, Parameter<String> parameter, String form)
      throws UnavailableException {
    String file = values.get(parameter);
    if (file.isEmpty()) {
      throw new UnavailableException(
          "set " + parameter + " to a file with lines of the form '" + form + "'");
    }
    List<Line> parsed = new ArrayList<>();
    int number = 0;
    for (String raw : lines(file)) {
      number++;
      String text = raw.replace("\uFEFF", "").replaceFirst("#.*", "").strip();
      if (!text.isEmpty()) {
        String[] words = text.split("\\s+", -1);
        parsed.add(
            new Line("line " + number + " of " + file, form, words[0], words[words.length - 1]));
        if (words.length != 2) {
          throw parsed.getLast().malformed();
        }
      }
    }
    return parsed;
  }

  private static List<String> lines(String file) throws UnavailableException {
    try {
      return new String(Files.readAllBytes(Path.of(file)), UTF_8).lines().toList();
    } catch (IOException | InvalidPathException e) {
      throw new UnavailableException("cannot read " + file + ": " + e);
    }
  }
}
