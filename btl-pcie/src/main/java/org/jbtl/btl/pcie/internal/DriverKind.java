package org.jbtl.btl.pcie.internal;

import java.util.List;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Identity;
import org.jbtl.mca.Parameters;

/** The values of {@code btl_pcie_driver}. A new {@link Driver} is listed here and nowhere else. */
enum DriverKind {
  AUTO,
  APERTURE,
  AXON;

  /** Returns the driver that was asked for, or else the one that was given a device. */
  static DriverKind chosenBy(Parameters values) {
    DriverKind asked = values.get(PcieParameters.DRIVER);
    if (asked != AUTO) {
      return asked;
    }
    if (!values.get(PcieParameters.APERTURE).isEmpty()) {
      return APERTURE;
    }
    boolean paired =
        !values.get(PcieParameters.LOCAL_RESOURCES).isEmpty()
            || !values.get(PcieParameters.REMOTE_RESOURCES).isEmpty();
    return paired ? AXON : AUTO;
  }

  List<String> probe(Parameters values) throws UnavailableException {
    return switch (this) {
      case AUTO -> throw nothingNamed();
      case APERTURE -> ApertureDriver.probe(values);
      case AXON -> AxonDriver.probe(values, Identity.hostName());
    };
  }

  Driver open(Job job) throws UnavailableException {
    return switch (this) {
      case AUTO -> throw nothingNamed();
      case APERTURE -> ApertureDriver.open(job);
      case AXON -> AxonDriver.open(job.parameters(), job.self().host());
    };
  }

  private static UnavailableException nothingNamed() {
    return new UnavailableException(
        "no device is named: set btl_pcie_aperture, or for Axon btl_pcie_local_resources and"
            + " btl_pcie_remote_resources");
  }
}
