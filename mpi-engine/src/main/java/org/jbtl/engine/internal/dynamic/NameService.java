package org.jbtl.engine.internal.dynamic;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jbtl.btl.internal.Blobs;
import org.jbtl.btl.internal.Log;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.MpiParameters;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.p2p.ControlMessages;
import org.jspecify.annotations.Nullable;

/**
 * Published names. Rank 0 keeps those of its job, which so need no shared file system; other jobs
 * find them in a {@link NameDirectory}. Thread-safe.
 */
public final class NameService implements ControlMessages.Handler {
  // A message: kind (1) | ticket (8) | service | publisher (8) | port. An answer holds the entry as
  // it was.
  private static final byte PUBLISH = 0;
  private static final byte WITHDRAW = 1;
  private static final byte FIND = 2;
  private static final byte ANSWER = 3;

  /** The port is empty if there is no entry. */
  private record Entry(long publisher, String port) {}

  private record Message(byte kind, long ticket, String service, Entry entry) {}

  private final Worker worker;
  private final long keeper;
  private final Map<String, Entry> entries = new HashMap<>();
  private final Map<Long, Entry> answers = new HashMap<>();
  private @Nullable NameDirectory directory;
  private long tickets;

  @SuppressWarnings("this-escape") // the layer only keeps the reference
  public NameService(Worker worker) {
    this.worker = worker;
    keeper = worker.peers().members().processAt(0);
    worker.layer().control().listen(ControlMessages.Topic.NAME, this);
  }

  public void publish(String service, String port) {
    String earlier = ask(PUBLISH, service, PortName.parse(port).text()).port;
    if (!earlier.isEmpty() && !earlier.equals(port.strip())) {
      throw ErrorClass.SERVICE.error(
          "this job has already published another port as '" + service + "'");
    }
    try {
      directory().publish(service, port.strip());
    } catch (IOException e) {
      Log.warn(
          "only this job can look up '"
              + service
              + "', since mpi_name_directory cannot be written: "
              + e);
    }
  }

  public void withdraw(String service, String port) {
    Entry earlier = ask(WITHDRAW, service, port.strip());
    if (earlier.port.isEmpty() || !earlier.port.equals(port.strip())) {
      throw ErrorClass.SERVICE.error("this job has not published that port as '" + service + "'");
    }
    try {
      directory().withdraw(service, earlier.publisher);
    } catch (IOException e) {
      Log.debug("cannot withdraw a name: " + e);
    }
  }

  public String find(String service) {
    String port = ask(FIND, service, "").port;
    try {
      port =
          port.isEmpty()
              ? directory()
                  .find(
                      service,
                      Arrays.stream(worker.family().all())
                          .map(each -> each.peers().members())
                          .toList())
              : port;
    } catch (IOException e) {
      throw new MpiError(ErrorClass.NAME, "cannot read mpi_name_directory: " + e, e);
    }
    if (port == null) {
      throw ErrorClass.NAME.error("no port is published as '" + service + "'");
    }
    return port;
  }

  /** Withdraws this process's names from other jobs. */
  public synchronized void close() {
    try {
      if (directory != null) {
        directory.withdrawAll();
      }
    } catch (IOException e) {
      Log.debug("cannot withdraw a name: " + e);
    }
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // a body is a whole array
  public void onControl(ControlMessages.Topic topic, long process, ByteBuffer body) {
    Message message =
        Blobs.read(
            body.array(),
            0,
            in ->
                new Message(
                    in.readByte(),
                    in.readLong(),
                    in.readUTF(),
                    new Entry(in.readLong(), in.readUTF())));
    if (message.kind == ANSWER) {
      answers.put(message.ticket, message.entry);
      return;
    }
    Entry earlier = entries.getOrDefault(message.service, new Entry(0, ""));
    if (message.kind == PUBLISH) {
      entries.putIfAbsent(message.service, message.entry);
    } else if (message.kind == WITHDRAW && earlier.port.equals(message.entry.port)) {
      entries.remove(message.service);
    }
    send(process, new Message(ANSWER, message.ticket, "", earlier));
  }

  /**
   * Once the keeper is lost, the directory alone serves, and only a withdrawal counts on an entry.
   */
  private Entry ask(byte kind, String service, String port) {
    worker.enter();
    try {
      long ticket = tickets++;
      Entry own = new Entry(worker.peers().self(), port);
      send(keeper, new Message(kind, ticket, service, own));
      worker.awaitUntil(
          () -> answers.containsKey(ticket) || worker.layer().isLost(keeper),
          () -> "rank 0's list of published names");
      return Objects.requireNonNullElse(answers.remove(ticket), own);
    } finally {
      worker.leave();
    }
  }

  private void send(long process, Message message) {
    worker
        .layer()
        .control()
        .send(
            process,
            ControlMessages.Topic.NAME,
            Blobs.write(
                out -> {
                  out.writeByte(message.kind);
                  out.writeLong(message.ticket);
                  out.writeUTF(message.service);
                  out.writeLong(message.entry.publisher);
                  out.writeUTF(message.entry.port);
                }));
  }

  private synchronized NameDirectory directory() {
    if (directory == null) {
      directory =
          new NameDirectory(
              worker.peers().btl().job().parameters().get(MpiParameters.NAME_DIRECTORY),
              worker.peers().self());
    }
    return directory;
  }
}
