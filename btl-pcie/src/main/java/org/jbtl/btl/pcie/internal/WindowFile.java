package org.jbtl.btl.pcie.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Locale;

/**
 * The file behind a window's name, found without opening it.
 *
 * @param identity equal for all names of one file on this host
 */
record WindowFile(Path path, Kind kind, long size, String identity) {
  enum Kind {
    FILE("an ordinary file"),
    BAR("a PCI BAR"),
    WRITE_COMBINING_BAR("a write-combining PCI BAR"),
    DAX("a DAX device");

    final String description;

    Kind(String description) {
      this.description = description;
    }
  }

  static final Path SYSFS = Path.of("/sys");

  private static final String PCI_ADDRESS =
      "(\\p{XDigit}{4,8}:)?\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]";
  private static final int BARS = 6;
  private static final int FILE_TYPE = 0xF000;
  private static final int CHARACTER_DEVICE = 0x2000;

  /** Kernel drivers that leave a device to programs. */
  private static final List<String> PASSIVE_DRIVERS =
      List.of("uio_pci_generic", "uio_ivshmem", "vfio-pci", "pci-stub");

  static WindowFile find(String name, Path sysfs) throws IOException {
    boolean pci = name.indexOf(':') > 0 && name.matches(PCI_ADDRESS);
    Path path = (pci ? largestBar(name, sysfs) : Path.of(name)).toRealPath();
    BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
    String identity = String.valueOf(attributes.fileKey());
    if (!attributes.isRegularFile()) {
      return new WindowFile(path, Kind.DAX, daxSize(path, sysfs), identity);
    }
    Kind kind = path.startsWith(sysfs) ? barKind(path) : Kind.FILE;
    return new WindowFile(path, kind, attributes.size(), identity);
  }

  private static Path largestBar(String address, Path sysfs) throws IOException {
    String full = address.indexOf(':') == address.lastIndexOf(':') ? "0000:" + address : address;
    Path device = sysfs.resolve("bus/pci/devices").resolve(full.toLowerCase(Locale.ROOT));
    if (!Files.isDirectory(device)) {
      throw new IOException("there is no PCI device " + device);
    }
    // A slip of one digit must not put messages into the registers of a disk controller.
    String driver = linkName(device.resolve("driver"));
    if (!driver.isEmpty() && !PASSIVE_DRIVERS.contains(driver)) {
      throw new IOException(
          "the kernel driver " + driver + " has the device; unbind it, or name a resourceN file");
    }
    Path largest = null;
    for (int bar = 0; bar < BARS; bar++) {
      Path file = device.resolve("resource" + bar);
      if (Files.exists(file) && (largest == null || Files.size(file) > Files.size(largest))) {
        largest = file;
      }
    }
    if (largest == null) {
      throw new IOException("the device has no BAR");
    }
    return largest;
  }

  private static Kind barKind(Path path) throws IOException {
    String name = String.valueOf(path.getFileName());
    if (!name.matches("resource\\d+(_wc)?")) {
      throw new IOException("of the files in sysfs, only a PCI device's resourceN is a window");
    }
    return name.endsWith("_wc") ? Kind.WRITE_COMBINING_BAR : Kind.BAR;
  }

  private static long daxSize(Path path, Path sysfs) throws IOException {
    int mode = (Integer) Files.getAttribute(path, "unix:mode");
    long number = (Long) Files.getAttribute(path, "unix:rdev");
    long major = ((number >>> 8) & 0xFFF) | ((number >>> 32) & ~0xFFFL);
    long minor = (number & 0xFF) | ((number >>> 12) & 0xFFFF_FF00L);
    Path device = sysfs.resolve("dev/char/" + major + ":" + minor);
    if ((mode & FILE_TYPE) != CHARACTER_DEVICE
        || !linkName(device.resolve("subsystem")).equals("dax")) {
      throw new IOException("it is not a PCI address, a resourceN file, a DAX device or a file");
    }
    try {
      return Long.parseLong(Files.readString(device.resolve("size")).strip());
    } catch (NumberFormatException e) {
      throw new IOException(device + " gives no size", e);
    }
  }

  private static String linkName(Path path) throws IOException {
    return Files.isSymbolicLink(path)
        ? String.valueOf(Files.readSymbolicLink(path).getFileName())
        : "";
  }
}
