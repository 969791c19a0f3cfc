package mpi;

import static mpi.Datatype.typeOf;
import static mpi.Datatype.typesOf;
import static org.jbtl.engine.Collectives.IN_PLACE;

import java.nio.Buffer;
import java.util.Objects;
import org.jbtl.engine.AttributeKeys;
import org.jbtl.engine.Communicator;
import org.jbtl.engine.ErrorPolicy;
import org.jbtl.engine.Messaging;
import org.jbtl.engine.SendMode;
import org.jspecify.annotations.Nullable;

/**
 * A communicator: some processes, and a space for their messages that is apart from all others.
 *
 * <p>A buffer argument is a primitive array, a {@link java.nio.Buffer} or a {@link
 * java.lang.foreign.MemorySegment}, addressed from index 0. It belongs to the call until that
 * returns or its request completes. Arrays of counts, displacements and types are read before the
 * call returns. An argument that the standard does not use on a rank is not looked at there.
 *
 * <p>All ranks make a communicator's collective calls in the same order. Under {@link
 * MPI#THREAD_MULTIPLE} any thread may make any call, but only one at a time a collective one.
 */
public class Comm implements Freeable, Cloneable {
  /** Null for the null communicator, after {@code free}, and before Init. */
  private @Nullable Communicator handle;

  /** The handle's own, one load nearer. */
  private @Nullable Messaging messaging;

  private @Nullable Request duplication;

  Comm(@Nullable Communicator handle) {
    bind(handle);
  }

  /** For {@link Intracomm#splitType}: the ranks that can share memory. */
  public static final int TYPE_SHARED = 0;

  /** Returns the number of ranks; on an intercommunicator, in the local group. */
  public final int getSize() throws MPIException {
    return handle().group().size();
  }

  /** Returns this process's rank. */
  public final int getRank() throws MPIException {
    return handle().rank();
  }

  /** Returns the group; on an intercommunicator, the local one. */
  public final Group getGroup() throws MPIException {
    return new Group(handle().group());
  }

  /** Returns whether this is an intercommunicator. */
  public final boolean isInter() throws MPIException {
    return handle().isInter();
  }

  /** Returns whether this is the null communicator, as it is once freed. */
  public final boolean isNull() {
    return handle == null;
  }

  /** Returns {@link MPI#CART}, {@link MPI#GRAPH}, {@link MPI#DIST_GRAPH} or UNDEFINED. */
  public final int getTopology() throws MPIException {
    return handle().topologies().kind();
  }

  /**
   * Returns {@link MPI#IDENT} for the same communicator, {@link MPI#CONGRUENT} for the same ranks
   * in the same order, {@link MPI#SIMILAR} for another order, and otherwise {@link MPI#UNEQUAL}.
   */
  public static int compare(Comm comm1, Comm comm2) throws MPIException {
    return handleOf(comm1).compareWith(handleOf(comm2));
  }

  /** Returns a communicator with the same ranks, topology, attributes and hints. Collective. */
  public Comm dup() throws MPIException {
    return sameKind(handle().duplicate(handle().hints()));
  }

  /** Like {@link #dup}, but with other hints. */
  public Comm dupWithInfo(Info info) throws MPIException {
    return sameKind(handle().duplicate(Info.hintsOf(info)));
  }

  /** Starts {@link #dup}. The result can communicate once its {@link #getRequest} is complete. */
  public Comm iDup() throws MPIException {
    Request request = new Request();
    Comm twin = sameKind(handle().startDuplicate(request));
    twin.duplication = request;
    return twin;
  }

  /** Returns the request of the {@link #iDup} that made this communicator, or null if none did. */
  public final @Nullable Request getRequest() {
    return duplication;
  }

  /** Like {@link #dup}, but fails with an unchecked exception. */
  @Override
  public Comm clone() {
    try {
      return dup();
    } catch (MPIException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /**
   * Joins two groups in an intercommunicator; collective over both. This communicator, {@code
   * remoteLeader} and {@code tag} matter only at the two leaders.
   *
   * @param localComm the communicator of this process's group
   * @param localLeader the rank in {@code localComm} of this group's leader
   * @param remoteLeader the rank in this communicator of the other group's leader
   */
  public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
      throws MPIException {
    return new Intercomm(handleOf(localComm).createInter(localLeader, handle, remoteLeader, tag));
  }

  /** Makes this the null communicator. Operations that are using it finish normally. */
  @Override
  public final void free() throws MPIException {
    handle().free();
    bind(null);
  }

  /** Waits until all ranks have called it, and frees the communicator. */
  public final void disconnect() throws MPIException {
    handle().disconnect();
    bind(null);
  }

  /**
   * Makes the communicator's operations, pending and later, fail with {@link MPI#ERR_REVOKED}: here
   * at once, and on every other rank soon. Only the calls for recovery, and {@link #free}, still
   * work. Not collective.
   */
  public final void revoke() throws MPIException {
    handle().revoke();
  }

  /** Returns whether this rank knows that the communicator has been revoked. */
  public final boolean isRevoked() throws MPIException {
    return handle().isRevoked();
  }

  /** Returns the processes that this rank knows to have failed. Later ones join at the end. */
  public final Group getFailed() throws MPIException {
    return new Group(handle().failed());
  }

  /**
   * Acknowledges up to the first {@code count} of {@link #getFailed}. Receives from {@link
   * MPI#ANY_SOURCE} then go on without them. Not collective.
   *
   * @return how many have been acknowledged so far
   */
  public final int ackFailed(int count) throws MPIException {
    return handle().acknowledgeFailed(count);
  }

  /**
   * Returns the bitwise and of the surviving ranks' flags; on an intercommunicator, of the remote
   * ones'. Collective over the survivors, which all get the same outcome whoever dies meanwhile.
   * That is {@link MPI#ERR_PROC_FAILED} if some rank has not acknowledged a failure; {@link
   * #getFailed} then includes it.
   */
  public final int agree(int flag) throws MPIException {
    return handle().agree(flag);
  }

  /**
   * Returns a communicator of the surviving ranks, in their order and with no topology. Collective
   * over the survivors, which all get the same group.
   */
  public Comm shrink() throws MPIException {
    Communicator survivors = handle().shrink();
    return survivors.isInter() ? new Intercomm(survivors) : new Intracomm(survivors);
  }

  /** Ends every process of the job, with {@code errorcode} as its exit status. */
  public final void abort(int errorcode) throws MPIException {
    Library.engine().abort(errorcode, "the program called abort with error code " + errorcode);
  }

  /** Sets what happens when a call fails. New communicators take over their parent's handler. */
  public final void setErrhandler(Errhandler errhandler) throws MPIException {
    handle().policy().set(Errhandler.handlerOf(errhandler));
  }

  /** Returns the error handler. */
  public final Errhandler getErrhandler() throws MPIException {
    return Errhandler.of(handle().policy());
  }

  /** Ends the job if the error handler is fatal, and otherwise returns. */
  public void callErrhandler(int errorCode) throws MPIException {
    handle().policy().call(errorCode);
  }

  /** Sets this process's name for the communicator, cut to fit {@link MPI#MAX_OBJECT_NAME}. */
  public final void setName(String name) throws MPIException {
    handle().setName(name);
  }

  /** Returns the name, which is empty until one is set. */
  public final String getName() throws MPIException {
    return handle().name();
  }

  /** Adds hints. They are kept for {@link #getInfo}; none changes what the library does. */
  public final void setInfo(Info info) throws MPIException {
    handle().addHints(Info.hintsOf(info));
  }

  /** Returns a new object with the communicator's hints. */
  public final Info getInfo() throws MPIException {
    return new Info(handle().hints());
  }

  /** Returns a new key for attributes of communicators. */
  public static int createKeyval() throws MPIException {
    return Library.engine().attributeKeys().create(AttributeKeys.Kind.COMM);
  }

  /** Frees a key. Attributes that were set with it can still be read and deleted. */
  public static void freeKeyval(int keyval) throws MPIException {
    Library.freeKey(AttributeKeys.Kind.COMM, keyval);
  }

  /** Stores a copy of a serialisable value, which {@link #dup} passes on. */
  public final void setAttr(int keyval, @Nullable Object value) throws MPIException {
    handle().setAttribute(keyval, value);
  }

  /** Returns a copy of an attribute, or null. The predefined ones are on every communicator. */
  public final @Nullable Object getAttr(int keyval) throws MPIException {
    return handle().attribute(keyval);
  }

  /** Removes an attribute, if it is set. */
  public final void deleteAttr(int keyval) throws MPIException {
    handle().deleteAttribute(keyval);
  }

  /** Computes {@code inOutBuf = inBuf op inOutBuf}, element by element, without communicating. */
  public static void reduceLocal(
      @Nullable Object inBuf, @Nullable Object inOutBuf, int count, Datatype type, Op op)
      throws MPIException {
    Library.engine()
        .world()
        .collectives()
        .reduceLocal(inBuf, 0, inOutBuf, 0, count, typeOf(type), Op.handleOf(op));
  }

  /** Sends, and returns when {@code buf} may be reused; that may be only once it is received. */
  public void send(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    messaging().send(SendMode.STANDARD, buf, 0, count, typeOf(type), dest, tag);
  }

  /** As {@link #send(Object, int, Datatype, int, int)}, for any count. */
  public void send(@Nullable Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    messaging().send(SendMode.STANDARD, buf, 0, count, typeOf(type), dest, tag);
  }

  /** Sends without waiting for the receiver, through the buffer of {@link MPI#attachBuffer}. */
  public void bSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    messaging().send(SendMode.BUFFERED, buf, 0, count, typeOf(type), dest, tag);
  }

  /** Sends, and returns only once a receive has matched the message. */
  public void sSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    messaging().send(SendMode.SYNCHRONOUS, buf, 0, count, typeOf(type), dest, tag);
  }

  /** Sends to a rank that has already posted its receive. */
  public void rSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    messaging().send(SendMode.STANDARD, buf, 0, count, typeOf(type), dest, tag);
  }

  /** Receives at most {@code count} items. Only the elements that arrive change. */
  public Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return messaging().receive(buf, 0, count, typeOf(type), source, tag, Status.FACTORY);
  }

  /** As {@link #recv(Object, int, Datatype, int, int)}, for any count. */
  public Status recv(@Nullable Object buf, long count, Datatype type, int source, int tag)
      throws MPIException {
    return messaging().receive(buf, 0, count, typeOf(type), source, tag, Status.FACTORY);
  }

  /** Sends and receives at once, so that a cycle of such calls cannot deadlock. */
  public Status sendRecv(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag)
      throws MPIException {
    return messaging()
        .sendReceive(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            dest,
            sendtag,
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            source,
            recvtag,
            Status.FACTORY);
  }

  /** As {@link #sendRecv}, with the message received taking the place of the one sent. */
  public Status sendRecvReplace(
      @Nullable Object buf,
      int count,
      Datatype type,
      int dest,
      int sendtag,
      int source,
      int recvtag)
      throws MPIException {
    return sendRecv(buf, count, type, dest, sendtag, buf, count, type, source, recvtag);
  }

  /**
   * Sends a copy of a serialisable object, or null, which {@link #recvObject} receives. Like {@link
   * #send}, it may wait for that. If the object cannot be serialised, both calls fail with {@link
   * MPI#ERR_TYPE}.
   */
  public final void sendObject(@Nullable Object value, int dest, int tag) throws MPIException {
    handle().objects().send(SendMode.STANDARD, value, 1, dest, tag);
  }

  /** Starts {@link #sendObject}. The program may change the object at once. */
  public final Request iSendObject(@Nullable Object value, int dest, int tag) throws MPIException {
    return handle().objects().startSend(false, value, 1, dest, tag, new Request());
  }

  /**
   * Receives an object, under the JVM's deserialisation filter. One of another class is {@link
   * MPI#ERR_TYPE}. To learn its source and tag, use {@link #iRecvObject}.
   */
  public final <T> T recvObject(Class<T> type, int source, int tag) throws MPIException {
    return iRecvObject(type, source, tag).get();
  }

  /** Starts {@link #recvObject}. */
  public final <T> ObjectRequest<T> iRecvObject(Class<T> type, int source, int tag)
      throws MPIException {
    return new ObjectRequest<>(handle(), type, source, tag);
  }

  /** Waits for a message that fits, and describes it without receiving it. */
  public Status probe(int source, int tag) throws MPIException {
    return Objects.requireNonNull(messaging().probe(source, tag, true, null, Status.FACTORY));
  }

  /** As {@link #probe}, but returns null if there is no such message yet. */
  public @Nullable Status iProbe(int source, int tag) throws MPIException {
    return messaging().probe(source, tag, false, null, Status.FACTORY);
  }

  /** Appends the data to {@code outbuf} at {@code position}, and returns the position after it. */
  public int pack(@Nullable Object inbuf, int incount, Datatype type, byte[] outbuf, int position)
      throws MPIException {
    return handle().policy().ask(() -> typeOf(type).pack(inbuf, 0, incount, outbuf, position));
  }

  /** Takes data from {@code inbuf} at {@code position}, and returns the position after it. */
  public int unpack(
      byte[] inbuf, int position, @Nullable Object outbuf, int outcount, Datatype type)
      throws MPIException {
    return handle().policy().ask(() -> typeOf(type).unpack(inbuf, position, outbuf, 0, outcount));
  }

  /** Returns the bytes that {@link #pack} takes for this data. */
  public int packSize(int incount, Datatype type) throws MPIException {
    return handle().policy().ask(() -> typeOf(type).packedSize(incount));
  }

  /** Starts a {@link #send}. */
  public Request iSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .startSend(SendMode.NONBLOCKING, buf, 0, count, typeOf(type), dest, tag, new Request());
  }

  /** Starts a {@link #send} on any kind of buffer. */
  public Request iSend(@Nullable Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .startSend(SendMode.NONBLOCKING, buf, 0, count, typeOf(type), dest, tag, new Request());
  }

  /** Starts a {@link #bSend}. */
  public Request ibSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .startSend(SendMode.BUFFERED, buf, 0, count, typeOf(type), dest, tag, new Request());
  }

  /** Starts a {@link #bSend} on any kind of buffer. */
  public Request ibSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .startSend(SendMode.BUFFERED, buf, 0, count, typeOf(type), dest, tag, new Request());
  }

  /** Starts an {@link #sSend}. */
  public Request isSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .startSend(SendMode.SYNCHRONOUS, buf, 0, count, typeOf(type), dest, tag, new Request());
  }

  /** Starts an {@link #sSend} on any kind of buffer. */
  public Request isSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .startSend(SendMode.SYNCHRONOUS, buf, 0, count, typeOf(type), dest, tag, new Request());
  }

  /** Starts an {@link #rSend}. */
  public Request irSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .startSend(SendMode.NONBLOCKING, buf, 0, count, typeOf(type), dest, tag, new Request());
  }

  /** Starts an {@link #rSend} on any kind of buffer. */
  public Request irSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .startSend(SendMode.NONBLOCKING, buf, 0, count, typeOf(type), dest, tag, new Request());
  }

  /** Starts a {@link #recv}. */
  public Request iRecv(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return messaging().startReceive(buf, 0, count, typeOf(type), source, tag, new Request());
  }

  /** Starts a {@link #recv} on any kind of buffer. */
  public Request iRecv(@Nullable Object buf, long count, Datatype type, int source, int tag)
      throws MPIException {
    return messaging().startReceive(buf, 0, count, typeOf(type), source, tag, new Request());
  }

  /** Prepares a persistent {@link #send}. */
  public Prequest sendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .prepareSend(SendMode.NONBLOCKING, buf, 0, count, typeOf(type), dest, tag, new Prequest());
  }

  /** Prepares a persistent {@link #send} on any kind of buffer. */
  public Prequest sendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .prepareSend(SendMode.NONBLOCKING, buf, 0, count, typeOf(type), dest, tag, new Prequest());
  }

  /** Prepares a persistent {@link #bSend}. */
  public Prequest bSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .prepareSend(SendMode.BUFFERED, buf, 0, count, typeOf(type), dest, tag, new Prequest());
  }

  /** Prepares a persistent {@link #bSend} on any kind of buffer. */
  public Prequest bSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .prepareSend(SendMode.BUFFERED, buf, 0, count, typeOf(type), dest, tag, new Prequest());
  }

  /** Prepares a persistent {@link #sSend}. */
  public Prequest sSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .prepareSend(SendMode.SYNCHRONOUS, buf, 0, count, typeOf(type), dest, tag, new Prequest());
  }

  /** Prepares a persistent {@link #sSend} on any kind of buffer. */
  public Prequest sSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .prepareSend(SendMode.SYNCHRONOUS, buf, 0, count, typeOf(type), dest, tag, new Prequest());
  }

  /** Prepares a persistent {@link #rSend}. */
  public Prequest rSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .prepareSend(SendMode.NONBLOCKING, buf, 0, count, typeOf(type), dest, tag, new Prequest());
  }

  /** Prepares a persistent {@link #rSend} on any kind of buffer. */
  public Prequest rSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return messaging()
        .prepareSend(SendMode.NONBLOCKING, buf, 0, count, typeOf(type), dest, tag, new Prequest());
  }

  /** Prepares a persistent {@link #recv}. */
  public Prequest recvInit(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return messaging().prepareReceive(buf, 0, count, typeOf(type), source, tag, new Prequest());
  }

  /** Prepares a persistent {@link #recv} on any kind of buffer. */
  public Prequest recvInit(@Nullable Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return messaging().prepareReceive(buf, 0, count, typeOf(type), source, tag, new Prequest());
  }

  /** Returns once every rank has called it; on an intercommunicator, every remote rank. */
  public void barrier() throws MPIException {
    handle().collectives().barrier(null);
  }

  /** Starts {@link #barrier}. */
  public Request iBarrier() throws MPIException {
    return handle().collectives().barrier(new Request());
  }

  /** Copies the root's {@code count} items into every other rank's {@code buf}. */
  public void bcast(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    handle().collectives().broadcast(buf, 0, count, typeOf(type), root, null);
  }

  /** Starts {@link #bcast(Object, int, Datatype, int)}. */
  public Request iBcast(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return handle().collectives().broadcast(buf, 0, count, typeOf(type), root, new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iBcast(@Nullable Buffer buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return handle().collectives().broadcast(buf, 0, count, typeOf(type), root, new Request());
  }

  /** Broadcasts more items than an {@code int} can count. */
  public void bcast(@Nullable Object buf, long count, @Nullable Datatype type, int root)
      throws MPIException {
    handle().collectives().broadcast(buf, 0, count, typeOf(type), root, null);
  }

  /** Starts {@link #bcast(Object, long, Datatype, int)}. */
  public Request iBcast(@Nullable Object buf, long count, @Nullable Datatype type, int root)
      throws MPIException {
    return handle().collectives().broadcast(buf, 0, count, typeOf(type), root, new Request());
  }

  /**
   * Collects a block from each rank, in rank order, in the root's {@code recvbuf}. The last three
   * arguments before {@code root} matter only there.
   */
  public void gather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    handle()
        .collectives()
        .gather(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            root,
            null);
  }

  /** Starts {@link #gather(Object, int, Datatype, Object, int, Datatype, int)}. */
  public Request iGather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .gather(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            root,
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iGather(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .gather(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            root,
            new Request());
  }

  /**
   * Gathers in place: the root's {@code buf} has room for all blocks and holds its own already, and
   * any other rank's is its block.
   */
  public void gather(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    handle()
        .collectives()
        .gather(IN_PLACE, 0, 0, typeOf(null), buf, 0, count, typeOf(type), root, null);
  }

  /** Starts {@link #gather(Object, int, Datatype, int)}. */
  public Request iGather(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return handle()
        .collectives()
        .gather(IN_PLACE, 0, 0, typeOf(null), buf, 0, count, typeOf(type), root, new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iGather(@Nullable Buffer buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return handle()
        .collectives()
        .gather(IN_PLACE, 0, 0, typeOf(null), buf, 0, count, typeOf(type), root, new Request());
  }

  /** Gathers blocks of any lengths, at displacements that count extents of {@code recvtype}. */
  public void gatherv(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    handle()
        .collectives()
        .gatherVarying(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            root,
            null);
  }

  /** Starts {@link #gatherv(Object, int, Datatype, Object, int[], int[], Datatype, int)}. */
  public Request iGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .gatherVarying(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            root,
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iGatherv(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .gatherVarying(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            root,
            new Request());
  }

  /** The root's part of an in-place gather of blocks of any lengths. */
  public void gatherv(
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    handle()
        .collectives()
        .gatherVarying(
            IN_PLACE,
            0,
            0,
            typeOf(null),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            root,
            null);
  }

  /** Starts {@link #gatherv(Object, int[], int[], Datatype, int)}. */
  public Request iGatherv(
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .gatherVarying(
            IN_PLACE,
            0,
            0,
            typeOf(null),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            root,
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iGatherv(
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .gatherVarying(
            IN_PLACE,
            0,
            0,
            typeOf(null),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            root,
            new Request());
  }

  /** The part of any rank but the root in a gather of blocks of any lengths. */
  public void gatherv(
      @Nullable Object sendbuf, int sendcount, @Nullable Datatype sendtype, int root)
      throws MPIException {
    handle()
        .collectives()
        .gatherVarying(
            sendbuf, 0, sendcount, typeOf(sendtype), null, 0, null, null, typeOf(null), root, null);
  }

  /** Starts {@link #gatherv(Object, int, Datatype, int)}. */
  public Request iGatherv(
      @Nullable Object sendbuf, int sendcount, @Nullable Datatype sendtype, int root)
      throws MPIException {
    return handle()
        .collectives()
        .gatherVarying(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            null,
            0,
            null,
            null,
            typeOf(null),
            root,
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iGatherv(
      @Nullable Buffer sendbuf, int sendcount, @Nullable Datatype sendtype, int root)
      throws MPIException {
    return handle()
        .collectives()
        .gatherVarying(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            null,
            0,
            null,
            null,
            typeOf(null),
            root,
            new Request());
  }

  /**
   * Hands each rank its block of the root's {@code sendbuf}. The first three arguments matter only
   * at the root.
   */
  public void scatter(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    handle()
        .collectives()
        .scatter(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            root,
            null);
  }

  /** Starts {@link #scatter(Object, int, Datatype, Object, int, Datatype, int)}. */
  public Request iScatter(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .scatter(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            root,
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iScatter(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .scatter(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            root,
            new Request());
  }

  /**
   * Scatters in place: the root's {@code buf} holds all blocks and keeps its own, and any other
   * rank's receives its block.
   */
  public void scatter(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    handle()
        .collectives()
        .scatter(buf, 0, count, typeOf(type), IN_PLACE, 0, 0, typeOf(null), root, null);
  }

  /** Starts {@link #scatter(Object, int, Datatype, int)}. */
  public Request iScatter(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return handle()
        .collectives()
        .scatter(buf, 0, count, typeOf(type), IN_PLACE, 0, 0, typeOf(null), root, new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iScatter(@Nullable Buffer buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return handle()
        .collectives()
        .scatter(buf, 0, count, typeOf(type), IN_PLACE, 0, 0, typeOf(null), root, new Request());
  }

  /** Scatters blocks of any lengths, from displacements that count extents of {@code sendtype}. */
  public void scatterv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    handle()
        .collectives()
        .scatterVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            root,
            null);
  }

  /** Starts {@link #scatterv(Object, int[], int[], Datatype, Object, int, Datatype, int)}. */
  public Request iScatterv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .scatterVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            root,
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iScatterv(
      @Nullable Buffer sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .scatterVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            root,
            new Request());
  }

  /** The root's part of an in-place scatter of blocks of any lengths. */
  public void scatterv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      int root)
      throws MPIException {
    handle()
        .collectives()
        .scatterVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            IN_PLACE,
            0,
            0,
            typeOf(null),
            root,
            null);
  }

  /** Starts {@link #scatterv(Object, int[], int[], Datatype, int)}. */
  public Request iScatterv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .scatterVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            IN_PLACE,
            0,
            0,
            typeOf(null),
            root,
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iScatterv(
      @Nullable Buffer sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .scatterVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            IN_PLACE,
            0,
            0,
            typeOf(null),
            root,
            new Request());
  }

  /** The part of any rank but the root in a scatter of blocks of any lengths. */
  public void scatterv(
      @Nullable Object recvbuf, int recvcount, @Nullable Datatype recvtype, int root)
      throws MPIException {
    handle()
        .collectives()
        .scatterVarying(
            null, 0, null, null, typeOf(null), recvbuf, 0, recvcount, typeOf(recvtype), root, null);
  }

  /** Starts {@link #scatterv(Object, int, Datatype, int)}. */
  public Request iScatterv(
      @Nullable Object recvbuf, int recvcount, @Nullable Datatype recvtype, int root)
      throws MPIException {
    return handle()
        .collectives()
        .scatterVarying(
            null,
            0,
            null,
            null,
            typeOf(null),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            root,
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iScatterv(
      @Nullable Buffer recvbuf, int recvcount, @Nullable Datatype recvtype, int root)
      throws MPIException {
    return handle()
        .collectives()
        .scatterVarying(
            null,
            0,
            null,
            null,
            typeOf(null),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            root,
            new Request());
  }

  /** Collects a block from each rank, in rank order, on every rank. */
  public void allGather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    handle()
        .collectives()
        .allGather(
            sendbuf, 0, sendcount, typeOf(sendtype), recvbuf, 0, recvcount, typeOf(recvtype), null);
  }

  /** Starts {@link #allGather(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iAllGather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .allGather(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllGather(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .allGather(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            new Request());
  }

  /** Allgathers in place: {@code buf} has room for all blocks and holds this rank's already. */
  public void allGather(@Nullable Object buf, int count, @Nullable Datatype type)
      throws MPIException {
    handle()
        .collectives()
        .allGather(IN_PLACE, 0, 0, typeOf(null), buf, 0, count, typeOf(type), null);
  }

  /** Starts {@link #allGather(Object, int, Datatype)}. */
  public Request iAllGather(@Nullable Object buf, int count, @Nullable Datatype type)
      throws MPIException {
    return handle()
        .collectives()
        .allGather(IN_PLACE, 0, 0, typeOf(null), buf, 0, count, typeOf(type), new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllGather(@Nullable Buffer buf, int count, @Nullable Datatype type)
      throws MPIException {
    return handle()
        .collectives()
        .allGather(IN_PLACE, 0, 0, typeOf(null), buf, 0, count, typeOf(type), new Request());
  }

  /** Allgathers blocks of any lengths, at displacements that count extents of the type. */
  public void allGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    handle()
        .collectives()
        .allGatherVarying(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            null);
  }

  /** Starts {@link #allGatherv(Object, int, Datatype, Object, int[], int[], Datatype)}. */
  public Request iAllGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .allGatherVarying(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllGatherv(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .allGatherVarying(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            new Request());
  }

  /** Allgathers blocks of any lengths in place. */
  public void allGatherv(
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    handle()
        .collectives()
        .allGatherVarying(
            IN_PLACE, 0, 0, typeOf(null), recvbuf, 0, recvcounts, rdispls, typeOf(recvtype), null);
  }

  /** Starts {@link #allGatherv(Object, int[], int[], Datatype)}. */
  public Request iAllGatherv(
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .allGatherVarying(
            IN_PLACE,
            0,
            0,
            typeOf(null),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllGatherv(
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .allGatherVarying(
            IN_PLACE,
            0,
            0,
            typeOf(null),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            new Request());
  }

  /** Sends block j to rank j, and receives block i from rank i. */
  public void allToAll(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    handle()
        .collectives()
        .allToAll(
            sendbuf, 0, sendcount, typeOf(sendtype), recvbuf, 0, recvcount, typeOf(recvtype), null);
  }

  /** Starts {@link #allToAll(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iAllToAll(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .allToAll(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllToAll(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .allToAll(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            new Request());
  }

  /** Exchanges blocks of any lengths, at displacements that count extents of the types. */
  public void allToAllv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    handle()
        .collectives()
        .allToAllVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            null);
  }

  /** Starts {@link #allToAllv(Object, int[], int[], Datatype, Object, int[], int[], Datatype)}. */
  public Request iAllToAllv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .allToAllVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllToAllv(
      @Nullable Buffer sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .allToAllVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            new Request());
  }

  /** Exchanges blocks of any lengths and types, at displacements in bytes. */
  public void allToAllw(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype @Nullable [] sendtypes,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype @Nullable [] recvtypes)
      throws MPIException {
    handle()
        .collectives()
        .allToAllMixed(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typesOf(sendtypes),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typesOf(recvtypes),
            null);
  }

  /** The form for buffers, which older class files link to. */
  public void allToAllw(
      @Nullable Buffer sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype @Nullable [] sendtypes,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype @Nullable [] recvtypes)
      throws MPIException {
    handle()
        .collectives()
        .allToAllMixed(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typesOf(sendtypes),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typesOf(recvtypes),
            null);
  }

  /**
   * Starts {@link #allToAllw(Object, int[], int[], Datatype[], Object, int[], int[], Datatype[])}.
   */
  public Request iAllToAllw(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype @Nullable [] sendtypes,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype @Nullable [] recvtypes)
      throws MPIException {
    return handle()
        .collectives()
        .allToAllMixed(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typesOf(sendtypes),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typesOf(recvtypes),
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllToAllw(
      @Nullable Buffer sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype @Nullable [] sendtypes,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype @Nullable [] recvtypes)
      throws MPIException {
    return handle()
        .collectives()
        .allToAllMixed(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typesOf(sendtypes),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typesOf(recvtypes),
            new Request());
  }

  /**
   * Sends one block to all neighbours, and receives a block from each. A grid's neighbours come by
   * dimension, the lower one first; the block of one that is missing stays as it is.
   */
  public void neighborAllGather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    handle()
        .collectives()
        .neighborAllGather(
            sendbuf, 0, sendcount, typeOf(sendtype), recvbuf, 0, recvcount, typeOf(recvtype), null);
  }

  /** Starts {@link #neighborAllGather(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iNeighborAllGather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .neighborAllGather(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iNeighborAllGather(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .neighborAllGather(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            new Request());
  }

  /** Sends one block to all neighbours, and receives a block of any length from each. */
  public void neighborAllGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    handle()
        .collectives()
        .neighborAllGatherVarying(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            null);
  }

  /** Starts {@link #neighborAllGatherv(Object, int, Datatype, Object, int[], int[], Datatype)}. */
  public Request iNeighborAllGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .neighborAllGatherVarying(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iNeighborAllGatherv(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .neighborAllGatherVarying(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            new Request());
  }

  /** Sends each neighbour its own block, and receives a block from each. */
  public void neighborAllToAll(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    handle()
        .collectives()
        .neighborAllToAll(
            sendbuf, 0, sendcount, typeOf(sendtype), recvbuf, 0, recvcount, typeOf(recvtype), null);
  }

  /** Starts {@link #neighborAllToAll(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iNeighborAllToAll(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .neighborAllToAll(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iNeighborAllToAll(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .neighborAllToAll(
            sendbuf,
            0,
            sendcount,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcount,
            typeOf(recvtype),
            new Request());
  }

  /** Exchanges blocks of any lengths with the neighbours. */
  public void neighborAllToAllv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    handle()
        .collectives()
        .neighborAllToAllVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            null);
  }

  /**
   * Starts {@link #neighborAllToAllv(Object, int[], int[], Datatype, Object, int[], int[],
   * Datatype)}.
   */
  public Request iNeighborAllToAllv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .neighborAllToAllVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iNeighborAllToAllv(
      @Nullable Buffer sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return handle()
        .collectives()
        .neighborAllToAllVarying(
            sendbuf,
            0,
            sendcounts,
            sdispls,
            typeOf(sendtype),
            recvbuf,
            0,
            recvcounts,
            rdispls,
            typeOf(recvtype),
            new Request());
  }

  /** Combines the ranks' items, element by element, in the root's {@code recvbuf}. */
  public void reduce(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op,
      int root)
      throws MPIException {
    handle()
        .collectives()
        .reduce(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), root, null);
  }

  /** Starts {@link #reduce(Object, Object, int, Datatype, Op, int)}. */
  public Request iReduce(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .reduce(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), root, new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduce(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op,
      int root)
      throws MPIException {
    return handle()
        .collectives()
        .reduce(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), root, new Request());
  }

  /** Reduces in place: the result replaces the root's items, and other ranks keep theirs. */
  public void reduce(
      @Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op, int root)
      throws MPIException {
    handle()
        .collectives()
        .reduce(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), root, null);
  }

  /** Starts {@link #reduce(Object, int, Datatype, Op, int)}. */
  public Request iReduce(
      @Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op, int root)
      throws MPIException {
    return handle()
        .collectives()
        .reduce(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), root, new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduce(
      @Nullable Buffer buf, int count, @Nullable Datatype type, @Nullable Op op, int root)
      throws MPIException {
    return handle()
        .collectives()
        .reduce(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), root, new Request());
  }

  /** Combines the ranks' items, element by element; every rank gets the same bits. */
  public void allReduce(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    handle()
        .collectives()
        .allReduce(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), null);
  }

  /** Starts {@link #allReduce(Object, Object, int, Datatype, Op)}. */
  public Request iAllReduce(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .allReduce(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllReduce(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .allReduce(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /** Allreduces in place: the result replaces every rank's items. */
  public void allReduce(@Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    handle()
        .collectives()
        .allReduce(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), null);
  }

  /** Starts {@link #allReduce(Object, int, Datatype, Op)}. */
  public Request iAllReduce(
      @Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .allReduce(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllReduce(
      @Nullable Buffer buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .allReduce(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /** Combines the ranks' items, and gives rank i the next {@code recvcounts[i]} of the result. */
  public void reduceScatter(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    handle()
        .collectives()
        .reduceScatter(sendbuf, 0, recvbuf, 0, recvcounts, typeOf(type), Op.handleOf(op), null);
  }

  /** Starts {@link #reduceScatter(Object, Object, int[], Datatype, Op)}. */
  public Request iReduceScatter(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .reduceScatter(
            sendbuf, 0, recvbuf, 0, recvcounts, typeOf(type), Op.handleOf(op), new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduceScatter(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .reduceScatter(
            sendbuf, 0, recvbuf, 0, recvcounts, typeOf(type), Op.handleOf(op), new Request());
  }

  /** Reduces and scatters in place: this rank's part replaces the start of {@code buf}. */
  public void reduceScatter(
      @Nullable Object buf, int @Nullable [] counts, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    handle()
        .collectives()
        .reduceScatter(IN_PLACE, 0, buf, 0, counts, typeOf(type), Op.handleOf(op), null);
  }

  /** Starts {@link #reduceScatter(Object, int[], Datatype, Op)}. */
  public Request iReduceScatter(
      @Nullable Object buf, int @Nullable [] counts, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .reduceScatter(IN_PLACE, 0, buf, 0, counts, typeOf(type), Op.handleOf(op), new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduceScatter(
      @Nullable Buffer buf, int @Nullable [] counts, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .reduceScatter(IN_PLACE, 0, buf, 0, counts, typeOf(type), Op.handleOf(op), new Request());
  }

  /** Combines the ranks' items, and gives each rank the next {@code recvcount} of the result. */
  public void reduceScatterBlock(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    handle()
        .collectives()
        .reduceScatterBlock(sendbuf, 0, recvbuf, 0, recvcount, typeOf(type), Op.handleOf(op), null);
  }

  /** Starts {@link #reduceScatterBlock(Object, Object, int, Datatype, Op)}. */
  public Request iReduceScatterBlock(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .reduceScatterBlock(
            sendbuf, 0, recvbuf, 0, recvcount, typeOf(type), Op.handleOf(op), new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduceScatterBlock(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .reduceScatterBlock(
            sendbuf, 0, recvbuf, 0, recvcount, typeOf(type), Op.handleOf(op), new Request());
  }

  /** Reduces and scatters equal parts in place, into the start of {@code buf}. */
  public void reduceScatterBlock(
      @Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    handle()
        .collectives()
        .reduceScatterBlock(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), null);
  }

  /** Starts {@link #reduceScatterBlock(Object, int, Datatype, Op)}. */
  public Request iReduceScatterBlock(
      @Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .reduceScatterBlock(
            IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduceScatterBlock(
      @Nullable Buffer buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .reduceScatterBlock(
            IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  static Communicator handleOf(@Nullable Comm comm) throws MPIException {
    ErrorPolicy local = Library.local();
    Communicator handle = comm == null ? null : comm.handle;
    if (handle == null) {
      throw local.raise(Communicator.missing());
    }
    return handle;
  }

  final Communicator handle() throws MPIException {
    Communicator current = handle;
    return current != null && Library.isRunning() ? current : handleOf(this);
  }

  final @Nullable Communicator handleOrNull() {
    return handle;
  }

  final Messaging messaging() throws MPIException {
    Messaging current = messaging;
    return current != null && Library.isRunning() ? current : handleOf(this).messaging();
  }

  final void bind(@Nullable Communicator newHandle) {
    handle = newHandle;
    messaging = newHandle == null ? null : newHandle.messaging();
  }

  /** Returns an object of this class for a duplicate. */
  Comm sameKind(Communicator twin) {
    return new Comm(twin);
  }
}
