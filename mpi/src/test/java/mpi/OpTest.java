package mpi;

import static mpi.Errors.raises;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class OpTest {
  /** Appends digits, so that the result shows the order of the operands. */
  private static final class Append extends UserFunction {
    @Override
    public void call(Object inVec, Object inOutVec, int count, Datatype type) throws MPIException {
      int[] in = (int[]) inVec;
      int[] inOut = (int[]) inOutVec;
      for (int item = 0; item < count; item++) {
        int at = item * type.getExtent() + type.getTrueLb();
        inOut[at] = Integer.parseInt(in[at] + "" + inOut[at]);
      }
    }
  }

  @Test
  void localReductions() {
    MpiJob.run(
        1,
        () -> {
          predefinedOperationsTakeOnlyTheirOwnTypes();
          theArrayMethodGetsArraysOfTheBaseType();
          theBufferMethodSeesTheLayoutOfTheDatatype();
          aFailingFunctionFailsTheCall();
          aTypeThatIsFreedUnderAFunctionLastsUntilItReturns();
          onlyAProgramsOwnOperationCanBeFreed();
        });
  }

  @Test
  void aFunctionThatDoesNotCommuteSeesRankOrderAndOutlivesFree() {
    MpiJob.run(
        3,
        () -> {
          Datatype shifted = Datatype.createIndexed(new int[] {1}, new int[] {2}, MPI.INT);
          Datatype spaced = Datatype.createResized(shifted, 0, 8);
          spaced.commit();
          int count = 40_000;
          int[] mine = new int[2 * count + 1];
          Arrays.fill(mine, MPI.COMM_WORLD.getRank() + 1);
          int[] result = new int[mine.length];
          Op append = new Op(new Append(), false);
          Request request = MPI.COMM_WORLD.iAllReduce(mine, result, count, spaced, append);
          append.free();
          spaced.free();
          request.waitFor();
          Arrays.setAll(mine, i -> i > 0 && i % 2 == 0 ? 123 : 0);
          assertThat(Arrays.mismatch(result, mine)).isEqualTo(-1);
        });
  }

  /** A function on the progress thread can be running when the program frees its type. */
  private static void aTypeThatIsFreedUnderAFunctionLastsUntilItReturns() throws MPIException {
    Datatype pair = Datatype.createContiguous(2, MPI.INT);
    pair.commit();
    UserFunction freeing =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) throws MPIException {
            pair.free();
            ((int[]) inOut)[0] = type.getExtent();
          }
        };
    int[] result = new int[2];
    Intracomm.reduceLocal(new int[2], result, 1, pair, new Op(freeing, true));
    assertThat(result).containsExactly(2, 0);
    assertThat(pair.isNull()).isTrue();
  }

  private static void predefinedOperationsTakeOnlyTheirOwnTypes() throws MPIException {
    byte[] unsigned = {1};
    Intracomm.reduceLocal(new byte[] {-1}, unsigned, 1, MPI.BYTE, MPI.MAX);
    assertThat(unsigned).containsExactly(-1);
    boolean[] flags = {true, true, false};
    Intracomm.reduceLocal(new boolean[] {true, false, true}, flags, 3, MPI.BOOLEAN, MPI.LXOR);
    assertThat(flags).containsExactly(false, true, true);

    Datatype two = Datatype.createContiguous(2, MPI.INT);
    two.commit();
    assertRefused(MPI.ERR_OP, two, MPI.SUM);
    assertRefused(MPI.ERR_OP, MPI.DOUBLE, MPI.BAND);
    assertRefused(MPI.ERR_OP, MPI.FLOAT_COMPLEX, MPI.MAX);
    assertRefused(MPI.ERR_OP, MPI.INT, MPI.MINLOC);
    assertRefused(MPI.ERR_OP, MPI.INT2, MPI.SUM);
    assertRefused(MPI.ERR_OP, MPI.INT, MPI.REPLACE);
    assertRefused(MPI.ERR_TYPE, MPI.DATATYPE_NULL, MPI.SUM);
  }

  private static void theArrayMethodGetsArraysOfTheBaseType() throws MPIException {
    Object[][] cases = {
      {MPI.BOOLEAN, new boolean[] {true, false}},
      {MPI.BYTE, new byte[] {1, 2}},
      {MPI.CHAR, new char[] {1, 2}},
      {MPI.SHORT, new short[] {1, 2}},
      {MPI.INT, new int[] {1, 2}},
      {MPI.LONG, new long[] {1, 2}},
      {MPI.FLOAT, new float[] {1, 2}},
      {MPI.DOUBLE_COMPLEX, new double[] {1, 2, 3, 4}}
    };
    for (Object[] each : cases) {
      int length = Array.getLength(each[1]);
      UserFunction copy =
          new UserFunction() {
            @Override
            public void call(Object inVec, Object inOutVec, int count, Datatype type) {
              assertThat(new Object[] {inVec, count, type}).containsExactly(each[1], 2, each[0]);
              System.arraycopy(inVec, 0, inOutVec, 0, length);
            }
          };
      Object out = Array.newInstance(each[1].getClass().componentType(), length);
      Intracomm.reduceLocal(each[1], out, 2, (Datatype) each[0], new Op(copy, true));
      assertThat(out).isEqualTo(each[1]);
    }
  }

  private static void theBufferMethodSeesTheLayoutOfTheDatatype() throws MPIException {
    Datatype ends = Datatype.createVector(2, 1, 2, MPI.INT);
    ends.commit();
    UserFunction subtract =
        new UserFunction() {
          @Override
          public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
            assertThat(in.order()).isEqualTo(ByteOrder.nativeOrder());
            while (in.hasRemaining()) {
              inOut.putInt(in.getInt() - inOut.getInt(inOut.position()));
            }
          }
        };
    int[] out = {1, 2, 3, 4, 5, 6};
    Intracomm.reduceLocal(
        new int[] {10, 20, 30, 40, 50, 60}, out, 2, ends, new Op(subtract, false));
    assertThat(out).containsExactly(9, 2, 27, 36, 5, 54);
  }

  private static void aFailingFunctionFailsTheCall() {
    assertRefused(MPI.ERR_OTHER, MPI.INT, new Op(new UserFunction() {}, true));
  }

  private static void onlyAProgramsOwnOperationCanBeFreed() throws MPIException {
    Op op = new Op(new Append(), false);
    assertThat(op.isCommutative()).isFalse();
    assertThat(MPI.SUM.isCommutative()).isTrue();
    assertThat(op.isNull()).isFalse();
    op.free();
    assertThat(op.isNull()).isTrue();
    assertRefused(MPI.ERR_OP, MPI.INT, op);
    raises(MPI.ERR_OP, op::free);
    raises(MPI.ERR_OP, MPI.SUM::free);
  }

  private static void assertRefused(int errorClass, Datatype type, Op op) {
    raises(errorClass, () -> Intracomm.reduceLocal(new byte[16], new byte[16], 1, type, op));
  }
}
