package org.jbtl.btl.pcie.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mpool.internal.Raw;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Finding windows by name, in a made-up sysfs. */
class WindowTest {
  private Path sysfs;
  private Path device;

  @BeforeEach
  void makeDevice(@TempDir Path directory) throws IOException {
    sysfs = directory.toRealPath();
    device = Files.createDirectories(sysfs.resolve("bus/pci/devices/0000:0a:04.0"));
    Rig.window(device.resolve("resource0"), 256);
    Rig.window(device.resolve("resource2"), 1 << 20);
    Rig.window(device.resolve("resource2_wc"), 1 << 20);
    Rig.window(device.resolve("config"), 4096);
  }

  @Test
  void aPciAddressMeansTheLargestBar() throws Exception {
    for (String name : new String[] {"0000:0a:04.0", "0A:04.0"}) {
      WindowFile file = WindowFile.find(name, sysfs);
      assertThat(file.path()).isEqualTo(device.resolve("resource2"));
      assertThat(file.kind()).isEqualTo(WindowFile.Kind.BAR);
    }
    assertThat(WindowFile.find(device + "/resource2_wc", sysfs).kind())
        .isEqualTo(WindowFile.Kind.WRITE_COMBINING_BAR);
  }

  @Test
  void aDeviceThatTheKernelDrivesIsRefused() throws Exception {
    Files.createSymbolicLink(device.resolve("driver"), Path.of("../../drivers/nvme"));
    assertRefused("0a:04.0", "the kernel driver nvme has the device");
  }

  @Test
  void whatIsNoWindowIsRefused() {
    assertRefused("0b:00.0", "there is no PCI device");
    assertRefused(device + "/config", "only a PCI device's resourceN");
    assertRefused(device.toString(), "it is not a PCI address");
    assertRefused("/dev/zero", "it is not a PCI address");
    assertRefused(sysfs + "/absent", "does not exist");
    assertThat(sysfs.resolve("absent")).doesNotExist();
  }

  /** {@code /dev/zero} stands in: it too is a character device that maps shared memory. */
  @Test
  void aDaxDeviceTakesItsSizeFromSysfs() throws Exception {
    Path entry = Files.createDirectories(sysfs.resolve("dev/char/1:5"));
    Files.createSymbolicLink(entry.resolve("subsystem"), Path.of("../../bus/dax"));
    Files.writeString(entry.resolve("size"), "2097152\n");
    try (Window window = Window.map("/dev/zero", sysfs)) {
      assertThat(window.file().kind()).isEqualTo(WindowFile.Kind.DAX);
      assertThat(window.size()).isEqualTo(2 << 20);
      Raw.putLong(window.address() + window.size() - 8, 42);
      assertThat(Raw.getLong(window.address() + window.size() - 8)).isEqualTo(42);
    }
  }

  private void assertRefused(String name, String why) {
    assertThatThrownBy(() -> Window.map(name, sysfs))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContainingAll(name, why);
  }
}
