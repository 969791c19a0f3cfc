package mpi;

import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.rma.Window;
import org.jspecify.annotations.Nullable;

/** What every call on a {@link Win} goes through. */
abstract class WindowBase {
  interface Query<T extends @Nullable Object> {
    T on(Window window);
  }

  interface Command {
    void on(Window window);
  }

  final ErrorPolicy policy = new ErrorPolicy(Errhandler.FATAL);

  /** Null once freed. */
  @Nullable Window window;

  final <T extends @Nullable Object> T ask(Query<T> query) throws MPIException {
    Engine engine = Library.enter();
    try {
      if (window == null) {
        throw Library.raise(ErrorClass.WIN.error("the window has been freed"));
      }
      return query.on(window);
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      engine.leave();
    }
  }

  final void run(Command command) throws MPIException {
    ask(
        open -> {
          command.on(open);
          return true;
        });
  }
}
