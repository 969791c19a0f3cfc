package mpi;

import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Errors name whoever is at fault. */
class MisuseTest {

  @Test
  void aFaultOfTheLibraryIsNotBlamedOnAnArgument() {
    assertThat(MpiError.from(new NullPointerException()).errorClass()).isEqualTo(ErrorClass.INTERN);
  }

  @Test
  void aNullArgumentIsNeverBlamedOnTheLibrary(@TempDir Path folder) {
    String name = folder.resolve("data").toString();
    MpiJob.run(
        1,
        () -> {
          Win win = new Win(new int[8], 8, 1, MPI.INFO_NULL, COMM_WORLD);
          win.setErrhandler(MPI.ERRORS_RETURN);
          win.fence(0);
          List<Object> objects =
              List.of(
                  COMM_WORLD.createCart(new int[] {1}, new boolean[1], false),
                  COMM_WORLD.createGraph(new int[] {1}, new int[] {0}, false),
                  COMM_WORLD.getGroup(),
                  new Info(),
                  MPI.INT.dup(),
                  new Message(),
                  win,
                  MPI.REQUEST_NULL,
                  COMM_WORLD.probe(MPI.PROC_NULL, 0),
                  new File(COMM_WORLD, name, MPI.MODE_CREATE | MPI.MODE_RDWR));
          List<String> blamed = new ArrayList<>();
          int calls = 0;
          for (Object object : objects) {
            for (Method method : object.getClass().getMethods()) {
              boolean takesObjects =
                  Arrays.stream(method.getParameterTypes()).anyMatch(type -> !type.isPrimitive());
              if (takesObjects
                  && List.of(method.getExceptionTypes()).contains(MPIException.class)) {
                calls++;
                if (blamesTheLibrary(object, method)) {
                  blamed.add(method.toString());
                }
              }
            }
          }
          assertThat(blamed).isEmpty();
          assertThat(calls).isGreaterThan(300);
        });
  }

  private static boolean blamesTheLibrary(Object object, Method method)
      throws IllegalAccessException {
    Object[] zeros =
        Arrays.stream(method.getParameterTypes())
            .map(type -> Array.get(Array.newInstance(type, 1), 0))
            .toArray();
    try {
      method.invoke(object, zeros);
      return false;
    } catch (InvocationTargetException e) {
      return !(e.getCause() instanceof MPIException error)
          || error.getErrorClass() == MPI.ERR_INTERN;
    }
  }
}
