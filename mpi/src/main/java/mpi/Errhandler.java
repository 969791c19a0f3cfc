package mpi;

import org.jbtl.engine.ErrorPolicy;
import org.jbtl.engine.ErrorPolicy.Handler;
import org.jspecify.annotations.Nullable;

/** What happens when a call fails. There are only the predefined handlers, in {@link MPI}. */
public final class Errhandler {
  static final Errhandler FATAL = new Errhandler(Handler.FATAL);
  static final Errhandler ABORT = new Errhandler(Handler.ABORT);
  static final Errhandler RETURN = new Errhandler(Handler.RETURN);

  private final Handler handler;

  private Errhandler(Handler handler) {
    this.handler = handler;
  }

  static Errhandler of(ErrorPolicy policy) {
    return switch (policy.handler()) {
      case FATAL -> FATAL;
      case ABORT -> ABORT;
      case RETURN -> RETURN;
    };
  }

  static @Nullable Handler handlerOf(@Nullable Errhandler errhandler) {
    return errhandler == null ? null : errhandler.handler;
  }
}
