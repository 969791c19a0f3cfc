package mpi;

import java.nio.Buffer;
import org.jbtl.btl.Convertor;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.datatype.Element;
import org.jbtl.mpi.internal.op.Reduction;
import org.jbtl.mpi.internal.rma.Accesses.Range;
import org.jspecify.annotations.Nullable;

/**
 * The calls of {@link Win} that move data. Each comes in the form that old class files link to,
 * with {@link Buffer}s, and in one that takes any kind of buffer.
 */
abstract class WindowAccessCalls extends WindowBase {
  /**
   * Starts to write to a rank's memory. {@code origin} is in use until the epoch ends or a flush.
   */
  public void put(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    put((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** The same, for any kind of buffer. */
  public void put(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    rPut(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As {@code put}, with a request that completes when {@code origin} may be reused. */
  public Request rPut(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rPut(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** The same, for any kind of buffer. */
  public Request rPut(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return new Request(
        ask(
            open ->
                open.accesses()
                    .put(
                        bind(origin, orgCount, orgType, false),
                        range(targetRank, targetDisp, targetCount, targetType))),
        policy);
  }

  /** Starts to read a rank's memory. The data is there when the epoch ends, or after a flush. */
  public void get(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    get((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** The same, for any kind of buffer. */
  public void get(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    rGet(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** As {@code get}, with a request that completes when the data is there. */
  public Request rGet(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rGet(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** The same, for any kind of buffer. */
  public Request rGet(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return new Request(
        ask(
            open ->
                open.accesses()
                    .get(
                        bind(origin, orgCount, orgType, true),
                        range(targetRank, targetDisp, targetCount, targetType))),
        policy);
  }

  /** Combines data into a rank's memory with a predefined operation, atomically. */
  public void accumulate(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    accumulate(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  /** The same, for any kind of buffer. */
  public void accumulate(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    run(
        open ->
            open.accesses()
                .accumulate(
                    bindOperand(origin, orgCount, orgType, false),
                    null,
                    range(targetRank, targetDisp, targetCount, targetType),
                    reduction(op, orgType, targetType)));
  }

  /** As {@code accumulate}, with a request. */
  public Request rAccumulate(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rAccumulate(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  /** The same, for any kind of buffer. */
  public Request rAccumulate(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    accumulate(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
    return new Request(Operation.COMPLETED, policy);
  }

  /** As {@code accumulate}, and fetches what was there. {@link MPI#NO_OP} ignores the origin. */
  public void getAccumulate(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      @Nullable Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    getAccumulate(
        (Object) origin,
        orgCount,
        orgType,
        (Object) resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
  }

  /** The same, for any kind of buffer. */
  public void getAccumulate(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      @Nullable Object resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    boolean fetchOnly = Op.NO_OP.equals(op);
    run(
        open ->
            open.accesses()
                .accumulate(
                    fetchOnly ? null : bindOperand(origin, orgCount, orgType, false),
                    bindOperand(resultAddr, resultCount, resultType, true),
                    range(targetRank, targetDisp, targetCount, targetType),
                    reduction(op, fetchOnly ? null : orgType, targetType)));
  }

  /** As {@code getAccumulate}, with a request. */
  public Request rGetAccumulate(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      @Nullable Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rGetAccumulate(
        (Object) origin,
        orgCount,
        orgType,
        (Object) resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
  }

  /** The same, for any kind of buffer. */
  public Request rGetAccumulate(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      @Nullable Object resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    getAccumulate(
        origin,
        orgCount,
        orgType,
        resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
    return new Request(Operation.COMPLETED, policy);
  }

  /** As {@code getAccumulate}, for one element. */
  public void fetchAndOp(
      @Nullable Buffer origin,
      @Nullable Buffer resultAddr,
      Datatype dataType,
      int targetRank,
      int targetDisp,
      Op op)
      throws MPIException {
    fetchAndOp((Object) origin, (Object) resultAddr, dataType, targetRank, targetDisp, op);
  }

  /** The same, for any kind of buffer. */
  public void fetchAndOp(
      @Nullable Object origin,
      @Nullable Object resultAddr,
      Datatype dataType,
      int targetRank,
      int targetDisp,
      Op op)
      throws MPIException {
    getAccumulate(
        origin, 1, dataType, resultAddr, 1, dataType, targetRank, targetDisp, 1, dataType, op);
  }

  /**
   * Stores one element if the target's equals {@code compareAddr}'s, and fetches what was there.
   */
  public void compareAndSwap(
      @Nullable Buffer origin,
      @Nullable Buffer compareAddr,
      @Nullable Buffer resultAddr,
      Datatype targetType,
      int targetRank,
      int targetDisp)
      throws MPIException {
    compareAndSwap(
        (Object) origin,
        (Object) compareAddr,
        (Object) resultAddr,
        targetType,
        targetRank,
        targetDisp);
  }

  /** The same, for any kind of buffer. */
  public void compareAndSwap(
      @Nullable Object origin,
      @Nullable Object compareAddr,
      @Nullable Object resultAddr,
      Datatype targetType,
      int targetRank,
      int targetDisp)
      throws MPIException {
    run(
        open ->
            open.accesses()
                .compareAndSwap(
                    bindOperand(origin, 1, targetType, false),
                    bindOperand(compareAddr, 1, targetType, false),
                    bindOperand(resultAddr, 1, targetType, true),
                    range(targetRank, targetDisp, 1, targetType)));
  }

  private static Reduction reduction(Op op, @Nullable Datatype orgType, Datatype targetType) {
    int code = Op.accumulateCode(op, targetType);
    Element element = Datatype.committed(targetType).element();
    Element given = orgType == null ? element : Datatype.committed(orgType).element();
    if (element != null && given != null && given != element && !(isRaw(given) && isRaw(element))) {
      throw (given.size() == element.size() ? ErrorClass.TYPE : ErrorClass.ARG)
          .error("cannot accumulate " + given + " into " + element);
    }
    return Reduction.ofCode(code);
  }

  private static Convertor bind(
      @Nullable Object buffer, int count, Datatype type, boolean writable) {
    return Datatype.committed(type).bind(new Convertor(), buffer, 0, count, writable);
  }

  private static Convertor bindOperand(
      @Nullable Object buffer, int count, Datatype type, boolean writable) {
    if (count > 0) {
      Datatype.committed(type).checkComputableIn(Element.heldBy(buffer));
    }
    return bind(buffer, count, type, writable);
  }

  private static boolean isRaw(Element element) {
    return element == Element.BYTE || element == Element.PACKED;
  }

  private static Range range(int rank, int displacement, int count, Datatype type) {
    return new Range(rank, displacement, count, Datatype.committed(type));
  }
}
