package org.jbtl.mpool.internal;

import com.sun.jna.Function;
import com.sun.jna.JNIEnv;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.lang.foreign.MemorySegment.Scope;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.Map;

/**
 * The lock with which the JDK keeps an arena open during its own I/O and native calls.
 *
 * <p>No public API holds it beyond one call, and nothing else can stop a confined arena from
 * freeing memory that another thread, a peer or a device is using. Its package is exported to this
 * module through JNI, which is open to code with native access, unless the command line has done
 * so.
 */
final class ScopeLock {
  private static final String PACKAGE = "jdk.internal.foreign";

  // Places in the function tables of the JNI specification.
  private static final int GET_ENV = 6;
  private static final int GET_FIELD_ID = 94;
  private static final int SET_BOOLEAN_FIELD = 105;
  private static final int JNI_VERSION = 0x10008;

  private static final MethodHandle ACQUIRE = find("acquire0");
  private static final MethodHandle RELEASE = find("release0");

  private ScopeLock() {}

  /** Throws as an access would if the scope is closed, or confined to another thread. */
  static void acquire(Scope scope) {
    invoke(ACQUIRE, scope);
  }

  /** Any thread may call this. */
  static void release(Scope scope) {
    invoke(RELEASE, scope);
  }

  private static void invoke(MethodHandle method, Scope scope) {
    try {
      method.invokeExact(scope);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError("neither method has a checked exception", e);
    }
  }

  private static MethodHandle find(String name) {
    try {
      if (!Object.class.getModule().isExported(PACKAGE, ScopeLock.class.getModule())) {
        export();
      }
      Class<?> session = Class.forName(PACKAGE + ".MemorySessionImpl");
      return MethodHandles.lookup()
          .findVirtual(session, name, MethodType.methodType(void.class))
          .asType(MethodType.methodType(void.class, Scope.class));
    } catch (ReflectiveOperationException | LinkageError e) {
      String remedy = "--add-exports=java.base/" + PACKAGE + "=ALL-UNNAMED";
      String what = "cannot keep an arena open (" + e + "); run java with " + remedy;
      return MethodHandles.dropArguments(
          MethodHandles.throwException(void.class, IllegalStateException.class)
              .bindTo(new IllegalStateException(what, e)),
          0,
          Scope.class);
    }
  }

  private static void export() throws ReflectiveOperationException {
    Method addExports =
        Module.class.getDeclaredMethod("implAddExports", String.class, Module.class);
    PointerByReference machine = new PointerByReference();
    PointerByReference environment = new PointerByReference();
    NativeLibrary.getProcess()
        .getFunction("JNI_GetCreatedJavaVMs")
        .invokeInt(new Object[] {machine, 1, new int[1]});
    function(machine.getValue(), GET_ENV)
        .invokeInt(new Object[] {machine.getValue(), environment, JNI_VERSION});
    // JNA cannot pass a String as an object, so the method is made accessible and called from here.
    Map<String, Object> withObjects = Map.of(Library.OPTION_ALLOW_OBJECTS, true);
    Object[] lookUp = {JNIEnv.CURRENT, AccessibleObject.class, "override", "Z"};
    Object field =
        function(environment.getValue(), GET_FIELD_ID).invoke(Pointer.class, lookUp, withObjects);
    Object[] set = {JNIEnv.CURRENT, addExports, field, (byte) 1};
    function(environment.getValue(), SET_BOOLEAN_FIELD).invoke(void.class, set, withObjects);
    addExports.invoke(Object.class.getModule(), PACKAGE, ScopeLock.class.getModule());
  }

  private static Function function(Pointer owner, int place) {
    return Function.getFunction(owner.getPointer(0).getPointer((long) place * Native.POINTER_SIZE));
  }
}
