package mpi;

import java.util.Arrays;
import java.util.Objects;
import org.jbtl.engine.Communicator;
import org.jbtl.engine.ObjectMessaging;
import org.jbtl.engine.ObjectSequence;
import org.jbtl.engine.ReceivedObject;
import org.jbtl.engine.SendMode;
import org.jspecify.annotations.Nullable;

/**
 * A communicator: some processes, and a space for their messages that is apart from all others. A
 * receive of {@link MPI#OBJECT} replaces elements of its array, when its request is completed.
 */
public class Comm {
  /** The group; on an intercommunicator, the local one. */
  public Group group = new Group(null);

  private @Nullable Communicator handle;

  Comm(@Nullable Communicator handle) {
    bind(handle);
  }

  /**
   * Returns {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}.
   */
  public static int Compare(Comm comm1, Comm comm2) {
    return Numbers.comparisonFromEngine(comm1.handle().compareWith(comm2.handle()));
  }

  /** Returns the number of ranks. */
  public int Size() {
    return handle().group().size();
  }

  /** Returns this process's rank. */
  public int Rank() {
    return handle().rank();
  }

  /** Returns {@link #group}. */
  @SuppressWarnings("MissingReturnType")
  public Group Group() {
    return new Group(handle().group());
  }

  /** Makes this the null communicator. Operations that are using it finish normally. */
  public void Free() {
    handle().free();
    bind(null);
  }

  /** Returns whether it has been freed. */
  public boolean Is_null() {
    return handle == null;
  }

  /** Returns whether this is an intercommunicator. */
  public boolean Test_inter() {
    return handle().isInter();
  }

  /**
   * Joins two groups; collective over both. This communicator, {@code remoteLeader} and {@code tag}
   * matter only at the leaders.
   */
  public Intercomm Create_intercomm(Comm localComm, int localLeader, int remoteLeader, int tag) {
    return new Intercomm(localComm.handle().createInter(localLeader, handle, remoteLeader, tag));
  }

  /** Returns a predefined attribute, as an {@code Integer}. */
  public @Nullable Object Attr_get(int keyval) {
    Object value = handle().attribute(keyval);
    return keyval != MPI.TAG_UB && value instanceof Integer rank
        ? (Object) Numbers.rankFromEngine(rank)
        : value;
  }

  /**
   * Does nothing but check the key, as in MPJ Express: the dialect has only predefined attributes.
   */
  public void Attr_delete(int keyval) {
    var _ = Attr_get(keyval);
  }

  /** Returns {@link MPI#CART}, {@link MPI#GRAPH} or {@link MPI#UNDEFINED}. */
  public int Topo_test() {
    return MPI.UNDEFINED;
  }

  /** Ends every process of the job, with {@code errorcode} as its exit status. */
  public void Abort(int errorcode) {
    MPI.engine().abort(errorcode, "the program called Abort with error code " + errorcode);
  }

  /** Returns a communicator with the same ranks and topology. Collective. */
  @Override
  public Object clone() {
    return sameKind(handle().duplicate(null));
  }

  /** Sends, and returns when the buffer may be reused. */
  public void Send(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    send(SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  /** Starts {@link #Send}. */
  public Request Isend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return startSend(SendMode.NONBLOCKING, buf, offset, count, datatype, dest, tag, new Request());
  }

  /** Returns a persistent {@link #Send}. */
  public Prequest Send_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Prequest(
        request ->
            startSend(SendMode.NONBLOCKING, buf, offset, count, datatype, dest, tag, request));
  }

  /** Sends, and returns once a receive has matched the message. */
  public void Ssend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    send(SendMode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag);
  }

  /** Starts {@link #Ssend}. */
  public Request Issend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return startSend(SendMode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag, new Request());
  }

  /** Returns a persistent {@link #Ssend}. */
  public Prequest Ssend_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Prequest(
        request ->
            startSend(SendMode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag, request));
  }

  /** Sends without waiting for the receiver, through the buffer of {@link MPI#Buffer_attach}. */
  public void Bsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    send(SendMode.BUFFERED, buf, offset, count, datatype, dest, tag);
  }

  /** Starts {@link #Bsend}. */
  public Request Ibsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return startSend(SendMode.BUFFERED, buf, offset, count, datatype, dest, tag, new Request());
  }

  /** Returns a persistent {@link #Bsend}. */
  public Prequest Bsend_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Prequest(
        request -> startSend(SendMode.BUFFERED, buf, offset, count, datatype, dest, tag, request));
  }

  /** Sends to a rank that has already posted its receive. */
  public void Rsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    send(SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  /** Starts {@link #Rsend}. */
  public Request Irsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return startSend(SendMode.NONBLOCKING, buf, offset, count, datatype, dest, tag, new Request());
  }

  /** Returns a persistent {@link #Rsend}. */
  public Prequest Rsend_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Prequest(
        request ->
            startSend(SendMode.NONBLOCKING, buf, offset, count, datatype, dest, tag, request));
  }

  /** Receives at most {@code count} items. Only the elements that arrive change. */
  public Status Recv(
      @Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag) {
    if (datatype.isObjects()) {
      return Irecv(buf, offset, count, datatype, source, tag).Wait();
    }
    return handle()
        .messaging()
        .receive(
            datatype.memory(buf, offset, count),
            datatype.bytes(offset),
            count,
            datatype.handle,
            Numbers.rankToEngine(source),
            Numbers.swapTag(tag),
            Status.FACTORY)
        .received(datatype);
  }

  /** Starts {@link #Recv}. */
  public Request Irecv(
      @Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag) {
    return startReceive(buf, offset, count, datatype, source, tag, new Request());
  }

  /** Returns a persistent {@link #Recv}. */
  public Prequest Recv_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag) {
    return new Prequest(
        request -> startReceive(buf, offset, count, datatype, source, tag, request));
  }

  /**
   * Sends and receives at once, so that a cycle of such calls cannot deadlock. The buffers may
   * overlap.
   */
  public Status Sendrecv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag) {
    if (sendtype.isObjects() || recvtype.isObjects()) {
      Request sending = Isend(sendbuf, sendoffset, sendcount, sendtype, dest, sendtag);
      Status status = Recv(recvbuf, recvoffset, recvcount, recvtype, source, recvtag);
      var _ = sending.Wait();
      return status;
    }
    return handle()
        .messaging()
        .sendReceive(
            sendtype.memory(sendbuf, sendoffset, sendcount),
            sendtype.bytes(sendoffset),
            sendcount,
            sendtype.handle,
            Numbers.rankToEngine(dest),
            sendtag,
            recvtype.memory(recvbuf, recvoffset, recvcount),
            recvtype.bytes(recvoffset),
            recvcount,
            recvtype.handle,
            Numbers.rankToEngine(source),
            Numbers.swapTag(recvtag),
            Status.FACTORY)
        .received(recvtype);
  }

  /** As {@link #Sendrecv}, with the message received taking the place of the one sent. */
  public Status Sendrecv_replace(
      @Nullable Object buf,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int sendtag,
      int source,
      int recvtag) {
    return Sendrecv(
        buf, offset, count, datatype, dest, sendtag, buf, offset, count, datatype, source, recvtag);
  }

  /** Waits for a message that fits, and describes it without receiving it. */
  public Status Probe(int source, int tag) {
    return Objects.requireNonNull(probe(source, tag, true));
  }

  /** As {@link #Probe}, but returns null if there is none. */
  public @Nullable Status Iprobe(int source, int tag) {
    return probe(source, tag, false);
  }

  /**
   * Returns the bytes that {@link #Pack} needs. For objects that is not known, and only the
   * length's own are counted.
   */
  public int Pack_size(int incount, Datatype datatype) {
    return datatype.isObjects()
        ? Integer.BYTES
        : MPI.locally(() -> datatype.handle.packedSize(incount));
  }

  /**
   * Appends items at {@code position}, and returns the position after them. The buffer grows if it
   * must.
   */
  public int Pack(
      Object inbuf,
      int offset,
      int incount,
      Datatype datatype,
      mpjbuf.Buffer outbuf,
      int position) {
    if (!datatype.isObjects()) {
      return Pack(
          inbuf,
          offset,
          incount,
          datatype,
          outbuf.bytes(position + Pack_size(incount, datatype)),
          position);
    }
    byte[] stream =
        MPI.locally(
            () -> ObjectMessaging.pack(new ObjectItems(inbuf, offset, incount, datatype).read()));
    return Pack(
        stream,
        0,
        stream.length,
        MPI.BYTE,
        outbuf,
        Pack(new int[] {stream.length}, 0, 1, MPI.INT, outbuf, position));
  }

  /** The form of mpiJava 1.2, for primitive types. */
  public int Pack(
      Object inbuf, int offset, int incount, Datatype datatype, byte[] outbuf, int position) {
    return MPI.locally(
        () ->
            datatype.handle.pack(
                datatype.memory(inbuf, offset, incount),
                datatype.bytes(offset),
                incount,
                outbuf,
                position));
  }

  /** Takes items from {@code position}, and returns the position after them. */
  public int Unpack(
      mpjbuf.Buffer inbuf,
      int position,
      Object outbuf,
      int offset,
      int outcount,
      Datatype datatype) {
    return Unpack(inbuf.bytes(0), position, outbuf, offset, outcount, datatype);
  }

  /** The form of mpiJava 1.2. */
  public int Unpack(
      byte[] inbuf, int position, Object outbuf, int offset, int outcount, Datatype datatype) {
    if (!datatype.isObjects()) {
      return MPI.locally(
          () ->
              datatype.handle.unpack(
                  inbuf,
                  position,
                  datatype.memory(outbuf, offset, outcount),
                  datatype.bytes(offset),
                  outcount));
    }
    int[] length = new int[1];
    int start = Unpack(inbuf, position, length, 0, 1, MPI.INT);
    new ObjectItems(outbuf, offset, outcount, datatype)
        .write(
            MPI.locally(
                () ->
                    Objects.requireNonNull(
                        ObjectMessaging.unpack(
                            Arrays.copyOfRange(inbuf, start, start + length[0])))));
    return start + length[0];
  }

  final Communicator handle() {
    Communicator current = handle;
    var _ = MPI.engine();
    if (current == null) {
      throw new MPIException(Communicator.missing());
    }
    return current;
  }

  final void bind(@Nullable Communicator newHandle) {
    handle = newHandle;
    group = new Group(newHandle == null ? null : newHandle.group());
  }

  Comm sameKind(Communicator twin) {
    return new Comm(twin);
  }

  private void send(
      SendMode mode,
      @Nullable Object buf,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int tag) {
    if (!datatype.isObjects()) {
      handle()
          .messaging()
          .send(
              mode,
              datatype.memory(buf, offset, count),
              datatype.bytes(offset),
              count,
              datatype.handle,
              Numbers.rankToEngine(dest),
              tag);
    } else if (mode == SendMode.BUFFERED) {
      var _ = startSend(mode, buf, offset, count, datatype, dest, tag, new Request());
    } else {
      ObjectItems items = new ObjectItems(buf, offset, count, datatype);
      handle()
          .objects()
          .send(
              mode,
              new ObjectSequence(items.read()),
              items.length(),
              Numbers.rankToEngine(dest),
              tag);
    }
  }

  private Request startSend(
      SendMode mode,
      @Nullable Object buf,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int tag,
      Request request) {
    if (!datatype.isObjects()) {
      return handle()
          .messaging()
          .startSend(
              mode,
              datatype.memory(buf, offset, count),
              datatype.bytes(offset),
              count,
              datatype.handle,
              Numbers.rankToEngine(dest),
              tag,
              request);
    }
    ObjectItems items = new ObjectItems(buf, offset, count, datatype);
    // A buffered send is complete at once, and runs on under a request that nobody has.
    handle()
        .objects()
        .startSend(
            mode == SendMode.SYNCHRONOUS,
            new ObjectSequence(items.read()),
            items.length(),
            Numbers.rankToEngine(dest),
            tag,
            mode == SendMode.BUFFERED ? new Request() : request);
    return request;
  }

  private Request startReceive(
      @Nullable Object buf,
      int offset,
      int count,
      Datatype datatype,
      int source,
      int tag,
      Request request) {
    request.type = datatype;
    if (!datatype.isObjects()) {
      return handle()
          .messaging()
          .startReceive(
              datatype.memory(buf, offset, count),
              datatype.bytes(offset),
              count,
              datatype.handle,
              Numbers.rankToEngine(source),
              Numbers.swapTag(tag),
              request);
    }
    ReceivedObject received =
        handle()
            .objects()
            .startReceive(Numbers.rankToEngine(source), Numbers.swapTag(tag), request);
    request.onCompletion =
        () -> new ObjectItems(buf, offset, count, datatype).write(received.value(Object[].class));
    return request;
  }

  private @Nullable Status probe(int source, int tag, boolean wait) {
    Status status =
        handle()
            .messaging()
            .probe(Numbers.rankToEngine(source), Numbers.swapTag(tag), wait, null, Status.FACTORY);
    return status == null || status.source < 0
        ? status
        : status.probed(handle().objects().itemsOfProbed(status.source, status.tag));
  }
}
