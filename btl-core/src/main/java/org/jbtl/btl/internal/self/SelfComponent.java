package org.jbtl.btl.internal.self;

import java.util.List;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Job;
import org.jbtl.btl.Limits;
import org.jbtl.mca.Parameters;

/** The transport from a rank to itself. */
public final class SelfComponent implements BtlComponent {
  private static final int KIB = 1024;
  private static final CommonParameters COMMON =
      new CommonParameters(
          "self",
          new Limits(
              /* inline= */ 4 * KIB,
              /* eager= */ 4 * KIB,
              /* rendezvous= */ 0,
              /* maxSend= */ 16 * KIB,
              /* pipelineFragment= */ 16 * KIB,
              /* rmaThreshold= */ 4 * KIB + 1,
              /* maxRma= */ 1L << 40,
              /* exclusivity= */ 2 * Limits.HIGH_EXCLUSIVITY,
              /* latency= */ 0,
              /* bandwidth= */ 400_000));

  @Override
  public CommonParameters common() {
    return COMMON;
  }

  @Override
  public String description() {
    return "A rank's messages to itself";
  }

  @Override
  public boolean isReopenable() {
    return true;
  }

  @Override
  public List<String> probe(Parameters parameters) {
    return List.of();
  }

  @Override
  public List<BtlModule> open(Job job) {
    return List.of(new SelfModule(job, COMMON));
  }
}
