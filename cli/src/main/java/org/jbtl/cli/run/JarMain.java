package org.jbtl.cli.run;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for {@code java -jar FILE}, which would ignore the class path that holds jbtl. Its
 * arguments are the file, which is on the class path, and then the program's.
 */
public final class JarMain {
  private JarMain() {}

  public static void main(String[] args) throws Throwable {
    Method main;
    Object receiver = null;
    try {
      Class<?> type = Class.forName(mainClassOf(args[0]));
      main = mainMethodOf(type);
      if (!Modifier.isStatic(main.getModifiers())) {
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        receiver = constructor.newInstance();
      }
    } catch (IOException | ClassNotFoundException | NoSuchMethodException e) {
      System.err.println("jbtl: cannot run " + args[0] + ": " + e);
      System.exit(1);
      return;
    }
    Object[] arguments = {Arrays.copyOfRange(args, 1, args.length)};
    main.setAccessible(true);
    try {
      main.invoke(receiver, Arrays.copyOf(arguments, main.getParameterCount()));
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  static String mainClassOf(String file) throws IOException {
    try (JarFile jar = new JarFile(file)) {
      Manifest manifest = jar.getManifest();
      String name =
          manifest == null
              ? null
              : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
      if (name == null) {
        throw new IOException("its manifest has no Main-Class");
      }
      return name.strip().replace('/', '.');
    }
  }

  private static Method mainMethodOf(Class<?> type) throws NoSuchMethodException {
    Method main = inherited(type, String[].class);
    main = main != null ? main : inherited(type);
    if (main == null) {
      throw new NoSuchMethodException(type.getName() + ".main");
    }
    return main;
  }

  private static @Nullable Method inherited(@Nullable Class<?> type, Class<?>... parameters) {
    try {
      return type == null ? null : type.getDeclaredMethod("main", parameters);
    } catch (NoSuchMethodException e) {
      return type == null ? null : inherited(type.getSuperclass(), parameters);
    }
  }
}
