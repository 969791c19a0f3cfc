package org.jbtl.engine.internal.op;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import org.jbtl.engine.Element;
import org.jbtl.engine.Operator;

/** Loads copies of {@link Loop} that the compiler specialises. */
final class Loops {
  private static final byte[] TEMPLATE = template();

  private Loops() {}

  static Kernel specialise(Loop.Shape shape) {
    if (TEMPLATE.length == 0) {
      return new Loop(shape.operator(), shape.lane(), shape.field());
    }
    try {
      return MethodHandles.lookup()
          .defineHiddenClassWithClassData(TEMPLATE, shape, true)
          .lookupClass()
          .asSubclass(Kernel.class)
          .getDeclaredConstructor(Operator.class, Element.class, Element.class)
          .newInstance(shape.operator(), shape.lane(), shape.field());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot load the loop for " + shape, e);
    }
  }

  /** Returns nothing under a class loader that hides class files; the plain loop serves there. */
  private static byte[] template() {
    try (InputStream file = Loop.class.getResourceAsStream("Loop.class")) {
      return file == null ? new byte[0] : file.readAllBytes();
    } catch (IOException e) {
      return new byte[0];
    }
  }
}
