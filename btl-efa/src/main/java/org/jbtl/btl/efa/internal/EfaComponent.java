package org.jbtl.btl.efa.internal;

import java.util.List;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;

/** The transport for libfabric RDM endpoints: EFA by default, and any other provider by name. */
public final class EfaComponent implements BtlComponent {

  @Override
  public CommonParameters common() {
    return EfaParameters.COMMON;
  }

  @Override
  public List<String> aliases() {
    return List.of("ofi");
  }

  @Override
  public String description() {
    return "AWS Elastic Fabric Adapter, or any libfabric provider with RDM endpoints";
  }

  @Override
  public boolean isReopenable() {
    return true;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return EfaParameters.ALL;
  }

  @Override
  public List<String> probe(Parameters parameters) throws UnavailableException {
    requireAdapter(parameters);
    return Devices.describe(parameters);
  }

  @Override
  public List<BtlModule> open(Job job) throws UnavailableException {
    requireAdapter(job.parameters());
    return Devices.open(job);
  }

  /** Most hosts have no adapter, and their jobs should not pay for loading JNA and libfabric. */
  private static void requireAdapter(Parameters values) throws UnavailableException {
    if (!values.get(EfaParameters.PROVIDER).equals(EfaParameters.EFA)
        || values.isSet(EfaParameters.LIBRARY)) {
      return;
    }
    if (Adapters.HOST.hasEfa()) {
      return;
    }
    throw new UnavailableException(
        "no EFA device is listed in "
            + Adapters.HOST.efaDriver()
            + "; to use another libfabric provider, name it in btl_efa_provider");
  }
}
