package org.jbtl.btl.xpmem.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import java.nio.file.Path;
import java.util.Map;
import org.jbtl.btl.testkit.Prerequisites;

/** The real libxpmem, loaded over a model of its device. */
final class XpmemModel {
  static final long MAKE = 0x7801;
  static final long GET = 0x7803;

  private static final int RTLD_NOW_DEEPBIND = 2 | 8;

  private static NativeLibrary model;

  private XpmemModel() {}

  /** Loads the model if need be, and returns the path of the real library. */
  static synchronized String library() {
    Path real =
        Prerequisites.file(Prerequisites.condaEnvironment("ompi5").resolve("lib/libxpmem.so.0"));
    if (model == null) {
      Path built =
          Pair.compile(
              "xpmem_model.c", "-Wl,--no-as-needed,-rpath," + real.getParent(), real.toString());
      model =
          NativeLibrary.getInstance(
              built.toString(), Map.of(Library.OPTION_OPEN_FLAGS, RTLD_NOW_DEEPBIND));
    }
    return real.toString();
  }

  static long call(String function, Object... arguments) {
    library();
    return model.getFunction("xpmem_model_" + function).invokeLong(arguments);
  }

  /** Checks that everything was released, and that the driver never had to refuse a request. */
  static void assertClean() {
    for (String count : new String[] {"segments", "permits", "attachments", "misuses"}) {
      assertThat(call(count)).as(count).isZero();
    }
  }
}
