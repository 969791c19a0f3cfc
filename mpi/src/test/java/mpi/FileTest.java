package mpi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static mpi.Errors.raises;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opening, sizing, pointers, views and errors. */
@Tag(RankProcesses.TAG)
class FileTest {
  private static final int NEW = MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE;

  @Test
  void filesBehaveAndLeaveNothingBehind(@TempDir Path directory) {
    String name = directory.resolve("data").toString();
    MpiJob.run(
        3,
        () -> {
          describesItself(name);
          changesSize(name);
          seeksWithinTheView(name);
          appendsAndContinuesASequentialFile(name);
          aShortReadChangesNothingMore(name);
          segmentsReachBeyondFourGigabytes(name);
          external32IsBigEndian(name);
          openingFailsOnEveryRank(name);
          refusesBadCalls(name);
        });
    assertThat(directory).isEmptyDirectory();
  }

  private static void describesItself(String name) throws MPIException {
    Info hints = new Info();
    hints.set("a", "1");
    File file = new File(MPI.COMM_WORLD, name, NEW, hints);
    hints.set("b", "2");
    file.setInfo(hints);
    hints.set("c", "3");
    assertThat(file.getInfo().size()).isEqualTo(2);
    assertThat(file.getAMode()).isEqualTo(NEW);
    assertThat(Group.compare(file.getGroup(), MPI.COMM_WORLD.getGroup())).isEqualTo(MPI.IDENT);
    assertThat(file.getTypeExtent(MPI.DOUBLE_COMPLEX)).isEqualTo(2);
    assertView(file, 0, MPI.BYTE, MPI.BYTE, "native");

    Datatype pair = committed(Datatype.createContiguous(2, MPI.INT));
    file.setView(8, MPI.INT, pair, "internal", hints);
    assertView(file, 8, MPI.INT, pair, "internal");
    assertThat(file.getInfo().get("c")).isEqualTo("3");
    pair.free();
    assertThat(file.getView().getFileType().getSize()).isEqualTo(2);

    assertThat(file.getErrhandler()).isSameAs(MPI.ERRORS_RETURN);
    file.callErrhandler(MPI.ERR_OTHER);
    file.setErrhandler(MPI.ERRORS_ARE_FATAL);
    assertThat(file.getErrhandler()).isSameAs(MPI.ERRORS_ARE_FATAL);
    file.close();
    raises(MPI.ERR_FILE, file::getSize);
    raises(MPI.ERR_FILE, file::close);
  }

  private static void changesSize(String name) throws MPIException {
    File file = new File(MPI.COMM_WORLD, name, NEW);
    file.writeAtAll(0, new byte[] {1, 2, 3}, 3, MPI.BYTE);
    file.preallocate(2);
    assertThat(file.getSize()).isEqualTo(3);
    file.preallocate(1_500_000);
    assertThat(file.getSize()).isEqualTo(1_500_000);
    file.setSize(2);
    file.setSize(4);
    file.sync();
    byte[] content = {9, 9, 9, 9, 9};
    file.readAt(0, content, 5, MPI.BYTE);
    assertThat(content).containsExactly(1, 2, 0, 0, 9);
    file.close();
  }

  private static void seeksWithinTheView(String name) throws MPIException {
    File file = new File(MPI.COMM_WORLD, name, NEW);
    file.setSize(130);
    Datatype tile = Datatype.createResized(Datatype.createContiguous(2, MPI.INT), 0, 20);
    file.setView(100, MPI.INT, committed(tile), "native");
    assertThat(file.getByteOffset(3)).isEqualTo(124);
    assertThat(file.getByteOffset(1L << 32)).isEqualTo(100 + (10L << 32));
    file.seek(-1, MPI.SEEK_END);
    assertThat(file.getPosition()).isEqualTo(3);
    file.seek(4, MPI.SEEK_CUR);
    assertThat(file.getPosition()).isEqualTo(7);
    file.seekShared(1, MPI.SEEK_END);
    file.seekShared(-2, MPI.SEEK_CUR);
    assertThat(file.getPositionShared()).isEqualTo(3);
    file.setView(0, MPI.BYTE, MPI.BYTE, "native");
    assertThat(new long[] {file.getPosition(), file.getPositionShared()}).containsOnly(0);
    file.close();
  }

  private static void appendsAndContinuesASequentialFile(String name) throws Exception {
    int rank = MPI.COMM_WORLD.getRank();
    File file = new File(MPI.COMM_WORLD, name, MPI.MODE_CREATE | MPI.MODE_WRONLY);
    file.setSize(2);
    file.close();
    file = new File(MPI.COMM_WORLD, name, MPI.MODE_WRONLY | MPI.MODE_APPEND | MPI.MODE_SEQUENTIAL);
    assertThat(file.getPosition()).isEqualTo(2);
    file.writeOrdered(new byte[] {1}, rank % 2, MPI.BYTE);
    file.setView(MPI.DISPLACEMENT_CURRENT, MPI.BYTE, MPI.BYTE, "native");
    assertThat(file.getView().getDisp()).isEqualTo(3);
    file.writeOrdered(new byte[] {(byte) (5 + rank)}, 1, MPI.BYTE);
    file.close();
    assertThat(Files.readAllBytes(Path.of(name))).containsExactly(0, 0, 1, 5, 6, 7);
    MPI.COMM_WORLD.barrier();
    if (rank == 0) {
      File.delete(name, MPI.INFO_NULL);
      raises(MPI.ERR_NO_SUCH_FILE, () -> File.delete(name));
    }
  }

  private static void aShortReadChangesNothingMore(String name) throws MPIException {
    File file = new File(MPI.COMM_WORLD, name, NEW);
    file.writeAtAll(0, new int[] {1, 2, 3}, 3, MPI.INT);
    int[] array = {9, 9, 9, 9, 9};
    Thread.currentThread().interrupt();
    assertThat(file.read(array, 5, MPI.INT).getCount(MPI.INT)).isEqualTo(3);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(array).containsExactly(1, 2, 3, 9, 9);
    IntBuffer direct = MPI.newIntBuffer(3).put(new int[] {9, 9, 9});
    assertThat(file.readAt(8, direct, 3, MPI.INT).getCount(MPI.INT)).isEqualTo(1);
    assertThat(direct.flip()).isEqualTo(IntBuffer.wrap(new int[] {3, 9, 9}));
    assertThat(file.readAt(100, array, 1, MPI.INT).getCount(MPI.INT)).isZero();
    file.close();
  }

  private static void segmentsReachBeyondFourGigabytes(String name) throws MPIException {
    File file = new File(MPI.COMM_WORLD, name, NEW);
    long far = (5L << 30) + 8L * MPI.COMM_WORLD.getRank();
    try (Arena arena = Arena.ofConfined()) {
      file.writeAtAll(far, arena.allocateFrom(JAVA_LONG, far).asReadOnly(), 1, MPI.LONG);
      MemorySegment back = arena.allocate(JAVA_LONG);
      file.iReadAt(far, back, 1, MPI.LONG).waitFor();
      assertThat(back.get(JAVA_LONG, 0)).isEqualTo(far);
    }
    assertThat(file.getSize()).isEqualTo((5L << 30) + 24);
    file.close();
  }

  /** The records are many, so that numbers straddle the chunks that are converted. */
  private static void external32IsBigEndian(String name) throws MPIException, IOException {
    int count = 100_000;
    ByteBuffer pairs = MPI.newByteBuffer(16 * count);
    ByteBuffer expected = ByteBuffer.allocate(12 * count);
    for (int i = 0; i < count; i++) {
      pairs.putDouble(16 * i, i / 3.0).putInt(16 * i + 8, i);
      expected.putDouble(i / 3.0).putInt(i);
    }
    File file = new File(MPI.COMM_WORLD, name, NEW);
    file.setView(0, MPI.BYTE, MPI.BYTE, "external32");
    file.writeAll(pairs, MPI.COMM_WORLD.getRank() == 1 ? count : 0, MPI.DOUBLE_INT);
    assertThat(Arrays.mismatch(Files.readAllBytes(Path.of(name)), expected.array())).isEqualTo(-1);
    ByteBuffer back = MPI.newByteBuffer(16 * count);
    file.readAt(0, back, count, MPI.DOUBLE_INT);
    assertThat(back.mismatch(pairs)).isEqualTo(-1);
    file.close();
  }

  private static void openingFailsOnEveryRank(String name) throws MPIException {
    boolean last = MPI.COMM_WORLD.getRank() == 2;
    assertCannotOpen(MPI.ERR_NO_SUCH_FILE, name, MPI.MODE_RDONLY);
    assertCannotOpen(MPI.ERR_AMODE, name, MPI.MODE_CREATE);
    assertCannotOpen(MPI.ERR_AMODE, name, MPI.MODE_RDONLY | MPI.MODE_CREATE);
    assertCannotOpen(MPI.ERR_AMODE, name, MPI.MODE_RDWR | MPI.MODE_SEQUENTIAL);
    assertCannotOpen(MPI.ERR_NOT_SAME, name, last ? MPI.MODE_RDONLY : MPI.MODE_RDWR);
    assertCannotOpen(MPI.ERR_BAD_FILE, String.valueOf(Path.of(name).getParent()), MPI.MODE_RDONLY);
    assertCannotOpen(MPI.ERR_BAD_FILE, name + "x".repeat(300), NEW);
    File file = new File(MPI.COMM_WORLD, name, NEW | MPI.MODE_EXCL);
    assertCannotOpen(MPI.ERR_FILE_EXISTS, name, NEW | MPI.MODE_EXCL);
    assertCannotOpen(MPI.ERR_NO_SUCH_FILE, last ? name + "-not" : name, MPI.MODE_RDONLY);
    file.close();
    Intracomm none = MPI.COMM_WORLD.split(MPI.UNDEFINED, 0);
    raises(MPI.ERR_COMM, () -> new File(none, name, NEW));
  }

  private static void refusesBadCalls(String name) throws MPIException {
    int[] one = new int[1];
    int rank = MPI.COMM_WORLD.getRank();
    File file = new File(MPI.COMM_WORLD, name, (NEW ^ MPI.MODE_RDWR) | MPI.MODE_WRONLY);
    File reader = new File(MPI.COMM_WORLD, name, MPI.MODE_RDONLY);
    raises(MPI.ERR_ACCESS, () -> file.read(one, 1, MPI.INT));
    raises(MPI.ERR_READ_ONLY, () -> reader.writeAll(one, 1, MPI.INT));
    raises(MPI.ERR_READ_ONLY, () -> reader.setSize(1));
    raises(MPI.ERR_BUFFER, () -> reader.read(MPI.newIntBuffer(4), 64, MPI.INT));
    raises(MPI.ERR_BUFFER, () -> file.iWrite(MPI.newIntBuffer(4), 64, MPI.INT));
    raises(MPI.ERR_COUNT, () -> file.writeShared(one, -1, MPI.INT));
    raises(MPI.ERR_TYPE, () -> file.writeOrdered(one, 1, MPI.DATATYPE_NULL));
    raises(MPI.ERR_ARG, () -> file.writeAt(-1, one, 1, MPI.INT));
    raises(MPI.ERR_ARG, () -> file.writeAt(Long.MAX_VALUE, one, 1, MPI.INT));
    raises(MPI.ERR_ARG, () -> file.seek(-1, MPI.SEEK_CUR));
    raises(MPI.ERR_ARG, () -> file.seekShared(0, 7));
    raises(MPI.ERR_ARG, () -> file.preallocate(-1));
    raises(MPI.ERR_NOT_SAME, () -> file.setSize(rank));
    raises(MPI.ERR_UNSUPPORTED_DATAREP, () -> file.setView(0, MPI.INT, MPI.INT, "other"));
    raises(MPI.ERR_ARG, () -> file.setView(0, MPI.INT, rank == 1 ? MPI.SHORT : MPI.INT, "native"));
    raises(MPI.ERR_DISP, () -> file.setView(MPI.DISPLACEMENT_CURRENT, MPI.INT, MPI.INT, "native"));
    assertView(file, 0, MPI.BYTE, MPI.BYTE, "native");
    assertThat(new long[] {file.getSize(), file.getPosition(), file.getPositionShared()})
        .containsOnly(0);

    raises(MPI.ERR_OTHER, () -> file.writeAllEnd(one));
    file.writeAllBegin(one, 1, MPI.INT);
    raises(MPI.ERR_OTHER, () -> file.writeAllBegin(one, 1, MPI.INT));
    raises(MPI.ERR_OTHER, () -> file.writeOrderedEnd(one));
    assertThat(file.writeAllEnd(one).getCount(MPI.INT)).isEqualTo(1);

    file.setView(0, MPI.INT, committed(Datatype.createContiguous(0, MPI.INT)), "native");
    assertThat(file.writeAll(one, 0, MPI.INT).getCount(MPI.INT)).isZero();
    raises(MPI.ERR_IO, () -> file.write(one, 1, MPI.INT));
    reader.close();
    file.close();
  }

  private static void assertCannotOpen(int errorClass, String name, int mode) {
    raises(errorClass, () -> new File(MPI.COMM_WORLD, name, mode));
  }

  private static void assertView(File file, long disp, Datatype etype, Datatype type, String rep) {
    FileView view = file.getView();
    assertThat(
            new Object[] {view.getDisp(), view.getEType(), view.getFileType(), view.getDataRep()})
        .containsExactly(disp, etype, type, rep);
  }

  private static Datatype committed(Datatype type) throws MPIException {
    type.commit();
    return type;
  }
}
