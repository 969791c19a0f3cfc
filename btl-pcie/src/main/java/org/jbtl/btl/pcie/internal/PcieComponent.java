package org.jbtl.btl.pcie.internal;

import java.util.List;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.internal.Memmove;

/** The transport over PCIe memory windows. It touches only devices that the user has named. */
public final class PcieComponent implements BtlComponent {
  /** Creates the component, for {@link java.util.ServiceLoader}. */
  public PcieComponent() {}

  @Override
  public CommonParameters common() {
    return PcieParameters.COMMON;
  }

  @Override
  public String description() {
    return "FIFOs and puts through a PCIe memory window: a BAR, a DAX device, a file or Axon";
  }

  @Override
  public List<Parameter<?>> parameters() {
    return PcieParameters.all();
  }

  @Override
  public List<String> probe(Parameters parameters) throws UnavailableException {
    return DriverKind.chosenBy(parameters).probe(parameters);
  }

  @Override
  public List<BtlModule> open(Job job) throws UnavailableException {
    BtlModule module = PcieModule.over(DriverKind.chosenBy(job.parameters()).open(job), job);
    Memmove.forgo();
    return List.of(module);
  }
}
