package org.jbtl.btl.testkit;

import java.util.List;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Job;
import org.jbtl.btl.Limits;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;

/** A transport between threads of one JVM that can lack or fail what real ones do. */
public final class QueueComponent implements BtlComponent {
  enum Mode {
    MESSAGES,
    /** Sends in place and places bodies, each over two polls, as a socket would. */
    STREAM,
    GET,
    /** Offers get, but no registration succeeds. */
    UNREGISTERED,
    /** Takes each get, and hands it back to the core at the next poll. */
    HANDBACK,
    /** Broken: it damages the last byte of messages of the greatest length. */
    CORRUPTING,
    /** Broken: it makes garbage for each message. */
    LITTERING
  }

  private static final Parameter<Mode> MODE =
      Parameter.choice("btl_queue_mode", Mode.MESSAGES, "What the transport can do.");
  private static final CommonParameters COMMON =
      new CommonParameters(
          "queue", new Limits(4096, 4096, 0, 65536, 65536, 8192, 1 << 30, 100, 100, 100));

  @Override
  public CommonParameters common() {
    return COMMON;
  }

  @Override
  public String description() {
    return "Queues between threads";
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(MODE);
  }

  @Override
  public List<String> probe(Parameters parameters) {
    return List.of();
  }

  @Override
  public List<BtlModule> open(Job job) {
    return List.of(new QueueModule(job, COMMON, job.parameters().get(MODE)));
  }
}
