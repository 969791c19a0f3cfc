package org.jbtl.btl.efa.internal.fabric;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.SymbolProvider;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * A C function, known by its address, whose arguments are integers or pointers. Calls are
 * direct-mapped and allocate nothing. One that takes fewer arguments than a method here ignores the
 * rest, which travel in registers; one that returns {@code int} needs its result cast. Thread-safe.
 *
 * <p>JNA binds a class, not an object, so each address gets its own copy of {@link BoundFunction}.
 */
abstract class NativeFunction {
  private record FixedSymbol(long address) implements SymbolProvider {
    @Override
    public long getSymbolAddress(long handle, String name, SymbolProvider parent) {
      return address;
    }

    /** JNA tells libraries apart by the text of their options. */
    @Override
    public String toString() {
      return "function@" + Long.toHexString(address);
    }
  }

  private static final Map<Long, NativeFunction> BOUND = new HashMap<>();
  private static final byte[] TEMPLATE = readTemplate();

  /** Returns the function at {@code address}, in a library that is never unloaded. */
  static synchronized NativeFunction at(long address) {
    NativeFunction function = BOUND.get(address);
    if (function == null) {
      function = bind(address);
      BOUND.put(address, function);
    }
    return function;
  }

  abstract long call(long a, long b, long c);

  abstract long call(long a, long b, long c, long d);

  abstract long call(long a, long b, long c, long d, long e, long f);

  abstract long call(long a, long b, long c, long d, long e, long f, long g, long h, long i);

  private static NativeFunction bind(long address) {
    try {
      Class<?> copy = MethodHandles.lookup().defineHiddenClass(TEMPLATE, true).lookupClass();
      Native.register(
          copy,
          NativeLibrary.getProcess(
              Map.of(Library.OPTION_SYMBOL_PROVIDER, new FixedSymbol(address))));
      return copy.asSubclass(NativeFunction.class).getDeclaredConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot bind a libfabric function", e);
    }
  }

  private static byte[] readTemplate() {
    try (InputStream bytes = NativeFunction.class.getResourceAsStream("BoundFunction.class")) {
      return Objects.requireNonNull(bytes, "BoundFunction.class").readAllBytes();
    } catch (IOException e) {
      throw new LinkageError("cannot read the template for libfabric functions", e);
    }
  }
}
