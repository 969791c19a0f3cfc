package org.jbtl.btl.xpmem.internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Job;
import org.jbtl.btl.Limits;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.xpmem.internal.copy.CopyParameters;
import org.jbtl.btl.xpmem.internal.copy.Probes;
import org.jbtl.btl.xpmem.internal.copy.SingleCopy;
import org.jbtl.btl.xpmem.internal.ring.Mailbox;
import org.jbtl.btl.xpmem.internal.ring.SharedFile;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;

/** The transport between the ranks of one host. */
public final class XpmemComponent implements BtlComponent {
  private static final int KIB = 1024;
  private static final int SMALLEST_RING = KIB;
  private static final int RING_BUDGET = 2048 * KIB;

  static final CommonParameters COMMON =
      new CommonParameters(
          "xpmem",
          new Limits(
              /* inline= */ 64 * KIB,
              /* eager= */ 64 * KIB,
              /* rendezvous= */ 0,
              /* maxSend= */ 64 * KIB,
              /* pipelineFragment= */ 8 * KIB,
              /* rmaThreshold= */ 64 * KIB,
              /* maxRma= */ 1L << 30,
              /* exclusivity= */ Limits.HIGH_EXCLUSIVITY,
              /* latency= */ 200,
              /* bandwidth= */ 80_000));

  private static final Parameter<Long> RING_SIZE =
      Parameter.size(
          "btl_xpmem_ring_size",
          0,
          0,
          32 * KIB * KIB,
          "Bytes in the ring to each peer in use: a power of two from 1k. With 0, it falls from"
              + " 1m to 32k as the ranks on the host grow in number.");
  static final Parameter<String> DIRECTORY =
      Parameter.text(
          "btl_xpmem_backing_directory",
          "/dev/shm",
          "A tmpfs for the rings' files. If it is missing or could fill up, memfd" + " serves.");

  @Override
  public CommonParameters common() {
    return COMMON;
  }

  @Override
  public List<String> aliases() {
    return List.of("sm", "vader");
  }

  @Override
  public String description() {
    return "Ranks on one host: shared-memory rings and single copy";
  }

  @Override
  public boolean isReopenable() {
    return true;
  }

  @Override
  public List<Parameter<?>> parameters() {
    List<Parameter<?>> all = new ArrayList<>(List.of(RING_SIZE, DIRECTORY));
    all.addAll(CopyParameters.all());
    return all;
  }

  @Override
  public List<String> probe(Parameters parameters) throws UnavailableException {
    int capacity = ringCapacity(parameters, 2);
    try (SharedFile _ =
        createMailbox(parameters, ProcessHandle.current().pid(), 2, capacity, false)) {
      List<String> lines = new ArrayList<>();
      lines.add("rings: " + capacity / KIB + " KiB to each peer in use, on two ranks");
      lines.addAll(Probes.describe(parameters));
      return lines;
    } catch (IOException e) {
      throw noSharedMemory(e);
    }
  }

  @Override
  public List<BtlModule> open(Job job) throws UnavailableException {
    int[] localRanks = new int[job.neighbours().size()];
    int count = 0;
    int hidden = 0;
    for (Peer peer : job.neighbours()) {
      localRanks[count++] = peer.rank();
      hidden += peer.visible() ? 0 : 1;
    }
    if (count == 1) {
      throw new UnavailableException("no other rank shares this host");
    }
    int capacity = ringCapacity(job.parameters(), count);
    try {
      SharedFile file =
          createMailbox(job.parameters(), job.self().pid(), count, capacity, hidden > 0);
      try {
        return List.of(new XpmemModule(job, file, localRanks, hidden, capacity));
      } catch (IOException | RuntimeException e) {
        file.close();
        throw e;
      }
    } catch (IOException e) {
      throw noSharedMemory(e);
    }
  }

  private static SharedFile createMailbox(
      Parameters parameters, long pid, int ranks, int capacity, boolean named) throws IOException {
    long bytes = Mailbox.bytes(ranks, capacity) + SingleCopy.bytes(ranks);
    return SharedFile.create(pid, bytes, parameters.get(DIRECTORY), 2 * bytes * ranks, named);
  }

  private static int ringCapacity(Parameters parameters, int ranks) {
    long wanted = parameters.get(RING_SIZE);
    if (wanted == 0) {
      // On AMD Zen 4, a long stream takes twice as long through a ring that fits the second cache.
      return Math.clamp(Integer.highestOneBit(RING_BUDGET / ranks), 32 * KIB, 1024 * KIB);
    }
    if (wanted < SMALLEST_RING || Long.bitCount(wanted) != 1) {
      throw parameters.refuse(RING_SIZE, "expected 0, or a power of two from 1k to 32m");
    }
    return (int) wanted;
  }

  private static UnavailableException noSharedMemory(IOException cause) {
    return new UnavailableException(
        "cannot create shared memory ("
            + cause.getMessage()
            + "); it needs /proc, and memfd or a tmpfs in "
            + DIRECTORY);
  }
}
