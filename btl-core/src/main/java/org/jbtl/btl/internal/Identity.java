package org.jbtl.btl.internal;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Peer;
import org.jbtl.mpool.internal.Entropy;

/** Where one rank runs: the first thing that ranks tell each other. */
public final class Identity {
  /** Covers everything that the core and the message layer send. */
  private static final int PROTOCOL_VERSION = 6;

  private static final int SECRET_BYTES = 32;

  private final String host;
  private final String boot;
  private final String processSpace;
  private final long pid;
  private final ProcessorShare processors;

  private final int application;
  private final byte[] secret;
  private final long jobId;

  /** A class, since method references would lengthen every rank's start. */
  private record Format(int application) implements Blobs.Writer, Blobs.Reader<Identity> {
    @Override
    public void write(DataOutputStream out) throws IOException {
      describeThisProcess(out, application);
    }

    @Override
    public Identity read(DataInputStream in) throws IOException {
      return new Identity(in);
    }
  }

  private Identity(DataInputStream in) throws IOException {
    host = in.readUTF();
    boot = in.readUTF();
    processSpace = in.readUTF();
    pid = in.readLong();
    processors =
        new ProcessorShare(
            boot, host + in.readUTF(), BitSet.valueOf(Blobs.readBytes(in)), in.readInt());
    application = in.readInt();
    secret = in.readNBytes(SECRET_BYTES);
    jobId = in.readLong();
  }

  /** Returns what a rank tells the others of itself. Rank 0's secret and id become the job's. */
  public static byte[] ofThisProcess(int application) {
    return Blobs.write(new Format(application));
  }

  /** Reads what {@code rank} has told {@code reader}. */
  public static Identity read(byte[] blob, int rank, int reader) {
    int version = blob.length < Integer.BYTES ? -1 : ByteBuffer.wrap(blob).getInt();
    if (version != PROTOCOL_VERSION) {
      throw new BtlException(
          BtlException.Reason.PROTOCOL,
          "rank "
              + rank
              + " speaks protocol version "
              + version
              + " and rank "
              + reader
              + " version "
              + PROTOCOL_VERSION
              + ": run the same release of jbtl on every rank");
    }
    return Blobs.read(blob, Integer.BYTES, new Format(0));
  }

  /** Returns this host's name, without asking a name server. */
  public static String hostName() {
    return ProcessStatus.readOr("/proc/sys/kernel/hostname", "localhost");
  }

  public Peer seenFrom(Identity observer, int rank, boolean mayBeLocal) {
    boolean local = mayBeLocal && host.equals(observer.host) && boot.equals(observer.boot);
    return new Peer(rank, host, pid, local, local && processSpace.equals(observer.processSpace));
  }

  public byte[] secret() {
    return secret.clone();
  }

  public int application() {
    return application;
  }

  public long jobId() {
    return jobId;
  }

  /** Returns whether this rank is among more ranks than there are processors for. */
  public boolean competesForProcessors(List<Identity> all) {
    List<ProcessorShare> shares = new ArrayList<>();
    for (Identity other : all) {
      shares.add(other.processors);
    }
    return processors.isOversubscribedAmong(shares);
  }

  private static void describeThisProcess(DataOutputStream out, int application)
      throws IOException {
    ProcessStatus status = ProcessStatus.ofThisProcess();
    out.writeInt(PROTOCOL_VERSION);
    out.writeUTF(hostName());
    out.writeUTF(ProcessStatus.readOr("/proc/sys/kernel/random/boot_id", ""));
    out.writeUTF(namespace("pid") + namespace("user") + status.field("Uid", ""));
    out.writeLong(Long.parseLong(status.field("Tgid", "0")));
    out.writeUTF(namespace("cgroup"));
    Blobs.writeBytes(out, status.processors().toByteArray());
    out.writeInt(Runtime.getRuntime().availableProcessors());
    out.writeInt(application);
    out.write(Entropy.bytes(SECRET_BYTES + Long.BYTES));
  }

  private static String namespace(String kind) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/ns", kind)).toString();
    } catch (IOException e) {
      return ""; // a kernel without such namespaces
    }
  }
}
