package org.example.btl.unix;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Job;
import org.jbtl.btl.Limits;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;

/** The transport's name and parameters, and the way to open it. */
public final class UnixComponent implements BtlComponent {
  private static final int KIB = 1024;
  private static final Parameter<String> DIRECTORY =
      Parameter.text("btl_unix_directory", "/tmp", "Where sockets wait for their peers.");
  private static final Parameter<Long> BUFFER =
      Parameter.size(
          "btl_unix_buffer_size",
          128 * KIB,
          KIB,
          16 * KIB * KIB,
          "Bytes that are buffered for each peer, each way; no message is longer.");
  private static final CommonParameters COMMON =
      new CommonParameters(
          "unix",
          new Limits(
              /* inline= */ 8 * KIB,
              /* eager= */ 32 * KIB,
              /* rendezvous= */ 0,
              /* maxSend= */ 64 * KIB,
              /* pipelineFragment= */ 64 * KIB,
              /* rmaThreshold= */ 64 * KIB,
              /* maxRma= */ 1L << 30,
              /* exclusivity= */ 1000,
              /* latency= */ 5000,
              /* bandwidth= */ 20_000));

  /** Every rank constructs every component, so this does nothing. */
  public UnixComponent() {}

  @Override
  public CommonParameters common() {
    return COMMON;
  }

  @Override
  public String description() {
    return "Unix domain sockets between the ranks of one host";
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(DIRECTORY, BUFFER);
  }

  @Override
  public List<String> probe(Parameters parameters) throws UnavailableException {
    listen(parameters, 1).close();
    return List.of("sockets can be made in " + parameters.get(DIRECTORY));
  }

  @Override
  public List<BtlModule> open(Job job) throws UnavailableException {
    Parameters values = job.parameters();
    int buffer = values.get(BUFFER).intValue();
    Limits limits = COMMON.limits(values).cappedAt(buffer - UnixEndpoint.HEADER, Long.MAX_VALUE);
    return List.of(new UnixModule(job, COMMON, limits, listen(values, job.peers().size()), buffer));
  }

  private static Listener listen(Parameters values, int peers) throws UnavailableException {
    String directory = values.get(DIRECTORY);
    try {
      return new Listener(Path.of(directory), peers);
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot listen in " + directory + " (" + e + "); set " + DIRECTORY + " to another");
    }
  }
}
