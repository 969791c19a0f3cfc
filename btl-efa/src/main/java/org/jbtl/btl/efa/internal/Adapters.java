package org.jbtl.btl.efa.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.jbtl.btl.internal.ProcessStatus;

/** What the kernel says of the host's RDMA adapters. */
record Adapters(Path sysfs) {
  static final Adapters HOST = new Adapters(Path.of("/sys"));

  Path efaDriver() {
    return sysfs.resolve("bus/pci/drivers/efa");
  }

  boolean hasEfa() {
    String[] entries = efaDriver().toFile().list();
    for (String entry : entries == null ? new String[0] : entries) {
      if (entry.indexOf(':') >= 0) { // a PCI address
        return true;
      }
    }
    return false;
  }

  /**
   * Returns domains in the order in which a rank should try them: first those beside its
   * processors, from a different one for each of the host's ranks.
   */
  List<String> rank(List<String> domains, BitSet processors, int localIndex) {
    List<String> near = new ArrayList<>();
    List<String> far = new ArrayList<>();
    for (String domain : domains) {
      Path list =
          sysfs.resolve(
              "class/infiniband/" + domain.replaceFirst("-rdm$", "") + "/device/local_cpulist");
      (ProcessStatus.parseProcessors(ProcessStatus.readOr(list.toString(), ""))
                  .intersects(processors)
              ? near
              : far)
          .add(domain);
    }
    Collections.rotate(near, -localIndex);
    Collections.rotate(far, -localIndex);
    near.addAll(far);
    return near;
  }
}
