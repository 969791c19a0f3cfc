package mpi;

import static mpi.Errors.raises;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DatatypeTest {
  @Test
  void describesItself() {
    MpiJob.run(
        1,
        () -> {
          measuresInElementsOfTheBaseType();
          keepsChosenBoundsAndPadsTheRest();
          hasANameAndAttributesThatDupCopies();
          outlivesTheTypesItWasBuiltFrom();
          refusesBadArguments();
        });
  }

  @Test
  void randomTypesMoveExactlyTheirElementsAroundARing() {
    MpiJob.run(
        8,
        () -> {
          int rank = MPI.COMM_WORLD.getRank();
          for (int first = 1; first <= 8; first++) {
            shiftRandomTypes(MPI.COMM_WORLD.split(rank < first ? 0 : 1, rank), new Random(first));
          }
        });
  }

  @Test
  void aCountIsAValue() {
    Count count = new Count(1L << 40);
    assertThat(count.getCount()).isEqualTo(1L << 40);
    assertThat(count.compareTo(new Count(0))).isPositive();
    assertThat(count.compareTo("other")).isNegative();
    assertThat(count.equals(new Count(0))).isFalse();
    count.setCount(3);
    assertThat((Object) count)
        .isEqualTo(new Count(3))
        .hasSameHashCodeAs(new Count(3))
        .hasToString("3");
  }

  private static void measuresInElementsOfTheBaseType() throws MPIException {
    assertShape(MPI.INT, 1, 0, 1, 0, 1);
    assertShape(MPI.DOUBLE_COMPLEX, 2, 0, 2, 0, 2);
    assertShape(MPI.SHORT_INT, 6, 0, 8, 0, 8);
    assertShape(MPI.DOUBLE_INT, 12, 0, 16, 0, 12);
    assertShape(Datatype.createContiguous(0, MPI.INT), 0, 0, 0, 0, 0);
    assertShape(Datatype.createContiguous(2, MPI.LONG_INT), 24, 0, 32, 0, 28);
    assertShape(Datatype.createVector(3, 2, 4, MPI.INT), 6, 0, 10, 0, 10);
    assertShape(Datatype.createVector(3, 1, -2, MPI.INT), 3, -4, 5, -4, 5);
    assertShape(Datatype.createHVector(3, 2, 16, MPI.INT), 6, 0, 10, 0, 10);
    assertShape(Datatype.createIndexed(of(1, 2), of(1, 5), MPI.INT), 3, 1, 6, 1, 6);
    assertShape(Datatype.createHIndexed(of(1, 2), of(4, 20), MPI.INT), 3, 1, 6, 1, 6);
    Datatype huge = Datatype.createVector(1 << 20, 1 << 20, 1 << 20, MPI.INT);
    assertThat(huge.getSize()).isEqualTo(MPI.UNDEFINED);
  }

  private static void keepsChosenBoundsAndPadsTheRest() throws MPIException {
    Datatype resized = Datatype.createResized(MPI.INT, 4, 12);
    Datatype[] plain = {MPI.DOUBLE, MPI.BYTE};
    Datatype[] sticky = {resized, MPI.DOUBLE};
    assertShape(resized, 1, 1, 3, 0, 1);
    assertShape(Datatype.createStruct(of(1, 1), of(0, 8), plain), 9, 0, 16, 0, 9);
    assertShape(Datatype.createStruct(of(1, 1), of(0, 40), sticky), 12, 4, 12, 0, 48);
  }

  private static void hasANameAndAttributesThatDupCopies() throws MPIException {
    Datatype type = Datatype.createVector(2, 1, 2, MPI.INT);
    assertThat(MPI.DOUBLE.getName()).isEqualTo("MPI_DOUBLE");
    assertThat(type.getName()).isEmpty();
    type.setName("x".repeat(100));
    assertThat(type.getName()).isEqualTo("x".repeat(MPI.MAX_OBJECT_NAME - 1));

    int key = Datatype.createKeyval();
    type.setAttr(key, "kept");
    type.commit();
    Datatype copy = type.dup();
    Datatype clone = type.clone();
    type.deleteAttr(key);
    assertThat(type.getAttr(key)).isNull();
    assertThat(copy.getAttr(key)).isEqualTo("kept");
    assertThat(clone.getAttr(key)).isEqualTo("kept");
    assertThat(gather(copy, of(1, 2, 3))).containsExactly(1, 3);
    Datatype.freeKeyval(key);
    raises(MPI.ERR_KEYVAL, () -> type.setAttr(key, 1));
    raises(MPI.ERR_KEYVAL, () -> Datatype.freeKeyval(key));
  }

  private static void outlivesTheTypesItWasBuiltFrom() throws MPIException {
    Datatype inner = Datatype.createVector(2, 1, 2, MPI.INT);
    Datatype outer = Datatype.createContiguous(2, inner);
    inner.free();
    outer.commit();
    assertThat(inner.isNull()).isTrue();
    assertThat(outer.isNull()).isFalse();
    assertThat(gather(outer, of(0, 1, 2, 3, 4, 5))).containsExactly(0, 2, 3, 5);
    raises(MPI.ERR_TYPE, inner::getSize);
    raises(MPI.ERR_TYPE, inner::free);
    assertThatThrownBy(inner::clone).hasCauseInstanceOf(MPIException.class);
  }

  private static void refusesBadArguments() throws MPIException {
    Datatype uncommitted = Datatype.createContiguous(2, MPI.INT);
    assertThat(MPI.DATATYPE_NULL.isNull()).isTrue();
    raises(MPI.ERR_TYPE, () -> gather(uncommitted, of(1, 2)));
    raises(MPI.ERR_TYPE, MPI.INT::free);
    raises(MPI.ERR_TYPE, MPI.DATATYPE_NULL::commit);
    raises(MPI.ERR_TYPE, () -> Datatype.createResized(MPI.DATATYPE_NULL, 0, 4));
    raises(MPI.ERR_COUNT, () -> Datatype.createContiguous(-1, MPI.INT));
    raises(MPI.ERR_ARG, () -> Datatype.createHVector(1, -1, 1, MPI.INT));
    raises(MPI.ERR_ARG, () -> Datatype.createIndexed(of(-1), of(0), MPI.INT));
    raises(MPI.ERR_ARG, () -> Datatype.createHIndexed(of(1, 1), of(0), MPI.INT));
    raises(MPI.ERR_ARG, () -> Datatype.createStruct(of(1), of(0), new Datatype[0]));
  }

  /** Every rank draws the same types: blocks in shuffled order, repeated with gaps. */
  private static void shiftRandomTypes(Intracomm ring, Random random) throws MPIException {
    int next = (ring.getRank() + 1) % ring.getSize();
    int previous = (ring.getRank() + ring.getSize() - 1) % ring.getSize();
    for (int round = 0; round < 8; round++) {
      int[] lengths = random.ints(3, 1, 5).toArray();
      int[] places = {10 + random.nextInt(2), 0, 5};
      int extent = places[0] + lengths[0];
      int count = 1 + random.nextInt(round % 8 == 0 ? 5000 : 6);
      int stride = 1 + random.nextInt(3);
      Datatype type =
          Datatype.createVector(count, 1, stride, Datatype.createIndexed(lengths, places, MPI.INT));
      type.commit();
      int[] sent = new int[count * stride * extent];
      Arrays.setAll(sent, i -> 8 * i + 8 + (next + 7) % 8);
      int[] received = new int[sent.length];
      ring.sendRecv(sent, 1, type, next, 0, received, 1, type, previous, 0);

      int[] expected = new int[sent.length];
      for (int item = 0; item < count; item++) {
        for (int block = 0; block < lengths.length; block++) {
          int start = item * stride * extent + places[block];
          for (int i = start; i < start + lengths[block]; i++) {
            expected[i] = 8 * i + 8 + (ring.getRank() + 7) % 8;
          }
        }
      }
      assertThat(Arrays.mismatch(received, expected)).as("round %d", round).isEqualTo(-1);
    }
  }

  private static int[] gather(Datatype type, int[] from) throws MPIException {
    int[] to = new int[type.getSize()];
    MPI.COMM_SELF.sendRecv(from, 1, type, 0, 0, to, to.length, MPI.INT, 0, 0);
    return to;
  }

  private static void assertShape(Datatype type, int... expected) throws MPIException {
    assertThat(
            of(
                type.getSize(),
                type.getLb(),
                type.getExtent(),
                type.getTrueLb(),
                type.getTrueExtent()))
        .containsExactly(expected);
  }

  private static int[] of(int... values) {
    return values;
  }
}
