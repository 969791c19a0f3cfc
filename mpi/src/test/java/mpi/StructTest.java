package mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import org.junit.jupiter.api.Test;

class StructTest {
  private static final class Point extends Struct {
    final int tag = addByte();
    final int x = addDouble();
    final int y = addShort();

    @Override
    protected Fields newData() {
      return new Fields();
    }

    final class Fields extends Struct.Data {}
  }

  private static final class Everything extends Struct {
    final Point point = new Point();
    final int[] scalars = {
      addByte(), addChar(), addShort(), addInt(), addLong(), addFloat(), addDouble()
    };
    final int[] arrays = {
      setOffset(32).addByte(2),
      addChar(2),
      addShort(2),
      addInt(2),
      addLong(2),
      addFloat(2),
      addDouble(2)
    };
    final int[] nested;

    Everything() throws MPIException {
      nested =
          new int[] {
            addStruct(point), addStruct(point, 2), addData(MPI.INT), addData(MPI.FLOAT_COMPLEX, 2)
          };
    }

    @Override
    protected View newData() {
      return new View();
    }

    final class View extends Struct.Data {}
  }

  @Test
  void recordsTravelFieldByField() {
    MpiJob.run(
        1,
        () -> {
          fieldsLieBackToBackAndTheExtentIsPadded();
          everyKindOfFieldArrives();
          pairsHaveTheirLayoutInC();
        });
  }

  @Test
  void floatComplexNumbersViewTheirMemory() {
    float[] array = {1, 2, 3, 4};
    ByteBuffer bytes = ByteBuffer.allocate(16).order(ByteOrder.nativeOrder());
    FloatComplex.get(bytes).putReal(5);
    FloatComplex.get(bytes, 1).putImag(6);
    assertThat(new float[] {bytes.getFloat(0), bytes.getFloat(12)}).containsExactly(5, 6);
    assertThat(FloatComplex.get(array).getImag()).isEqualTo(2);
    assertThat(FloatComplex.get(array, 1).getReal()).isEqualTo(3);
    assertThat(FloatComplex.get(FloatBuffer.wrap(array)).getBuffer().get(0)).isEqualTo(1);
    assertThat(FloatComplex.get(FloatBuffer.wrap(array), 1).getBuffer().get(1)).isEqualTo(4);
  }

  @Test
  void doubleComplexNumbersViewTheirMemory() {
    double[] array = {1, 2, 3, 4};
    ByteBuffer bytes = ByteBuffer.allocate(32).order(ByteOrder.nativeOrder());
    DoubleComplex.get(bytes).putReal(5);
    DoubleComplex.get(bytes, 1).putImag(6);
    assertThat(new double[] {bytes.getDouble(0), bytes.getDouble(24)}).containsExactly(5, 6);
    assertThat(DoubleComplex.get(array).getImag()).isEqualTo(2);
    assertThat(DoubleComplex.get(array, 1).getReal()).isEqualTo(3);
    assertThat(DoubleComplex.get(DoubleBuffer.wrap(array)).getBuffer().get(0)).isEqualTo(1);
    assertThat(DoubleComplex.get(DoubleBuffer.wrap(array), 1).getBuffer().get(1)).isEqualTo(4);
  }

  private static void fieldsLieBackToBackAndTheExtentIsPadded() throws MPIException {
    Point point = new Point();
    assertThat(new int[] {point.tag, point.x, point.y}).containsExactly(0, 1, 9);
    assertThatThrownBy(() -> point.setOffset(10)).isInstanceOf(IllegalArgumentException.class);
    assertThat(point.getExtent()).isEqualTo(16);
    assertThat(point.getType().getSize()).isEqualTo(11);
    assertThatThrownBy(point::addInt).hasMessageContaining("cannot change");
  }

  private static void everyKindOfFieldArrives() throws MPIException {
    Everything all = new Everything();
    assertThat(all.scalars).containsExactly(0, 1, 3, 5, 9, 17, 21);
    assertThat(all.arrays).containsExactly(32, 34, 38, 42, 50, 66, 74);
    assertThat(all.nested).containsExactly(90, 106, 138, 142);
    ByteBuffer source = MPI.newByteBuffer(2 * all.getExtent());
    Everything.View out = all.getData(source, 1);
    fill(all, out);
    source.put(all.getExtent() + 30, (byte) 99); // in the gap
    byte[] target = new byte[all.getExtent()];

    MPI.COMM_SELF.sendRecv(out.getBuffer(), 1, all.getType(), 0, 0, target, 1, all.getType(), 0, 0);

    assertThat(read(all, all.getData(target)))
        .containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18);
    assertThat(read(all, all.getData(source))).containsOnly(0);
    assertThat(target[30]).isZero();
    assertThat(ByteBuffer.wrap(target).order(ByteOrder.nativeOrder()).getLong(58)).isEqualTo(12);
  }

  private static void fill(Everything all, Everything.View view) throws MPIException {
    view.putByte(all.scalars[0], (byte) 1);
    view.putChar(all.scalars[1], (char) 2);
    view.putShort(all.scalars[2], (short) 3);
    view.putInt(all.scalars[3], 4);
    view.putLong(all.scalars[4], 5);
    view.putFloat(all.scalars[5], 6);
    view.putDouble(all.scalars[6], 7);
    view.putByte(all.arrays[0], 1, (byte) 8);
    view.putChar(all.arrays[1], 1, (char) 9);
    view.putShort(all.arrays[2], 1, (short) 10);
    view.putInt(all.arrays[3], 1, 11);
    view.putLong(all.arrays[4], 1, 12);
    view.putFloat(all.arrays[5], 1, 13);
    view.putDouble(all.arrays[6], 1, 14);
    view.getData(all.point, all.nested[0]).putDouble(all.point.x, 15);
    view.getData(all.point, all.nested[1], 1).putShort(all.point.y, (short) 16);
    view.getBuffer(MPI.INT, all.nested[2]).putInt(0, 17);
    FloatComplex.get(view.getBuffer(MPI.FLOAT_COMPLEX, all.nested[3], 1)).putImag(18);
  }

  private static double[] read(Everything all, Everything.View view) {
    return new double[] {
      view.getByte(all.scalars[0]),
      view.getChar(all.scalars[1]),
      view.getShort(all.scalars[2]),
      view.getInt(all.scalars[3]),
      (double) view.getLong(all.scalars[4]),
      view.getFloat(all.scalars[5]),
      view.getDouble(all.scalars[6]),
      view.getByte(all.arrays[0], 1),
      view.getChar(all.arrays[1], 1),
      view.getShort(all.arrays[2], 1),
      view.getInt(all.arrays[3], 1),
      (double) view.getLong(all.arrays[4], 1),
      view.getFloat(all.arrays[5], 1),
      view.getDouble(all.arrays[6], 1),
      view.getDouble(all.nested[0] + all.point.x),
      view.getShort(all.nested[1] + 16 + all.point.y),
      view.getInt(all.nested[2]),
      view.getFloat(all.nested[3], 3)
    };
  }

  /** Fills the second pair of each kind, and keeps it against zeros with MAXLOC. */
  private static void pairsHaveTheirLayoutInC() throws MPIException {
    byte[] in = new byte[32];
    Int2.Data ints = MPI.int2.getData(in, 1);
    ints.putValue(1);
    ints.putIndex(2);
    ints = MPI.int2.getData(maxLoc(in, MPI.INT2, 12, 2), 1);
    assertThat(new int[] {ints.getValue(), ints.getIndex()}).containsExactly(1, 2);

    ShortInt.Data shorts = MPI.shortInt.getData(in, 1);
    shorts.putValue((short) 3);
    shorts.putIndex(4);
    shorts = MPI.shortInt.getData(maxLoc(in, MPI.SHORT_INT, 12, 4), 1);
    assertThat(new int[] {shorts.getValue(), shorts.getIndex()}).containsExactly(3, 4);

    FloatInt.Data floats = MPI.floatInt.getData(in, 1);
    floats.putValue(5);
    floats.putIndex(6);
    floats = MPI.floatInt.getData(maxLoc(in, MPI.FLOAT_INT, 12, 6), 1);
    assertThat(new float[] {floats.getValue(), (float) floats.getIndex()}).containsExactly(5, 6);

    LongInt.Data longs = MPI.longInt.getData(in, 1);
    longs.putValue(7);
    longs.putIndex(8);
    longs = MPI.longInt.getData(maxLoc(in, MPI.LONG_INT, 24, 8), 1);
    assertThat(new long[] {longs.getValue(), longs.getIndex()}).containsExactly(7, 8);

    DoubleInt.Data doubles = MPI.doubleInt.getData(in, 1);
    doubles.putValue(9);
    doubles.putIndex(10);
    doubles = MPI.doubleInt.getData(maxLoc(in, MPI.DOUBLE_INT, 24, 10), 1);
    assertThat(new double[] {doubles.getValue(), doubles.getIndex()}).containsExactly(9, 10);
  }

  private static byte[] maxLoc(byte[] in, Datatype pair, int indexAt, int index)
      throws MPIException {
    byte[] out = new byte[in.length];
    Intracomm.reduceLocal(in, out, 2, pair, MPI.MAXLOC);
    assertThat(ByteBuffer.wrap(out).order(ByteOrder.nativeOrder()).getInt(indexAt))
        .isEqualTo(index);
    return out;
  }
}
