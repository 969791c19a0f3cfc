package mpi;

import static mpi.Errors.raises;
import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Serializable;
import org.junit.jupiter.api.Test;

/** Info objects, and the names, hints and attributes of communicators. */
class AnnotationTest {
  private static final class Box implements Serializable {
    int value;
  }

  @Test
  void infoKeepsItsKeysInOrder() {
    MpiJob.run(
        1,
        () -> {
          Info info = new Info();
          info.set("b", "1");
          info.set("a", "2");
          info.set("b", "3");
          Info copy = info.dup();
          Info clone = info.clone();
          info.delete("b");
          assertThat(new String[] {copy.getKey(0), copy.getKey(1), clone.get("b"), info.get("b")})
              .containsExactly("b", "a", "3", null);
          assertThat(info.size()).isEqualTo(1);

          info.set("k".repeat(MPI.MAX_INFO_KEY - 1), "v".repeat(MPI.MAX_INFO_VAL - 1));
          raises(MPI.ERR_INFO_KEY, () -> info.set("k".repeat(MPI.MAX_INFO_KEY), "v"));
          raises(MPI.ERR_INFO_KEY, () -> info.get(""));
          raises(MPI.ERR_INFO_KEY, () -> info.getKey(2));
          raises(MPI.ERR_ARG, () -> info.getKey(-1));
          raises(MPI.ERR_INFO_VALUE, () -> info.set("k", "v".repeat(MPI.MAX_INFO_VAL)));
          raises(MPI.ERR_INFO_NOKEY, () -> info.delete("b"));

          assertThat(info.isNull()).isFalse();
          info.free();
          assertThat(info.isNull()).isTrue();
          raises(MPI.ERR_INFO, info::size);
          raises(MPI.ERR_INFO, () -> MPI.INFO_NULL.set("k", "v"));
          raises(MPI.ERR_INFO, () -> COMM_WORLD.dupWithInfo(info));
          assertThatThrownBy(info::clone).hasMessageContaining("MPI_ERR_INFO");
          assertThat(MPI.INFO_ENV.get("maxprocs")).isEqualTo("1");
        });
  }

  @Test
  void duplicatesTakeHintsButNotTheName() {
    MpiJob.run(
        1,
        () -> {
          assertThat(COMM_WORLD.getName() + " " + COMM_SELF.getName())
              .isEqualTo("MPI_COMM_WORLD MPI_COMM_SELF");
          Info hints = new Info();
          hints.set("colour", "red");
          Intracomm red = COMM_WORLD.dupWithInfo(hints);
          red.setName("n".repeat(100));
          Intracomm copy = red.dup();
          hints.set("colour", "blue");
          red.setInfo(hints);
          assertThat(red.getName()).hasSize(MPI.MAX_OBJECT_NAME - 1);
          assertThat(copy.getName()).isEmpty();
          assertThat(red.getInfo().get("colour") + copy.getInfo().get("colour"))
              .isEqualTo("bluered");
          assertThat(red.dupWithInfo(MPI.INFO_NULL).getInfo().size()).isZero();
          raises(MPI.ERR_INFO, () -> red.setInfo(MPI.INFO_NULL));
          raises(MPI.ERR_ARG, () -> red.setName(null));
        });
  }

  @Test
  void attributesAreCopiesThatOnlyDupPassesOn() {
    MpiJob.run(
        1,
        () -> {
          int key = Comm.createKeyval();
          assertThat(COMM_WORLD.getAttr(key)).isNull();
          Box box = new Box();
          box.value = 1;
          COMM_WORLD.setAttr(key, box);
          box.value = 2;
          Intracomm copy = COMM_WORLD.dup();
          assertThat(COMM_WORLD.split(0, 0).getAttr(key)).isNull();
          raises(MPI.ERR_ARG, () -> copy.setAttr(key, new Object()));
          COMM_WORLD.deleteAttr(key);
          assertThat(COMM_WORLD.getAttr(key)).isNull();

          Comm.freeKeyval(key);
          assertThat(((Box) copy.getAttr(key)).value).isEqualTo(1);
          raises(MPI.ERR_KEYVAL, () -> COMM_WORLD.setAttr(key, 1));
          raises(MPI.ERR_KEYVAL, () -> Comm.freeKeyval(key));
          raises(MPI.ERR_KEYVAL, () -> copy.getAttr(MPI.KEYVAL_INVALID));
          raises(MPI.ERR_KEYVAL, () -> copy.setAttr(MPI.TAG_UB, 1));
          raises(MPI.ERR_KEYVAL, () -> copy.setAttr(Datatype.createKeyval(), 1));

          Object[] predefined = new Object[MPI.UNIVERSE_SIZE + 1];
          for (int i = 0; i < predefined.length; i++) {
            predefined[i] = copy.getAttr(i);
          }
          assertThat(predefined)
              .containsExactly(
                  Integer.MAX_VALUE, MPI.PROC_NULL, MPI.ANY_SOURCE, false, 0, MPI.ERR_LASTCODE, 1);
        });
  }
}
