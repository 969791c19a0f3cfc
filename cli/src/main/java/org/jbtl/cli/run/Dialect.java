package org.jbtl.cli.run;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.MethodRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Prints which API a compiled program uses. Its arguments are the class path, and the main class or
 * a jar.
 */
public final class Dialect {
  private static final int MOST_CLASSES = 5000;

  /** The methods whose first letter does not tell the two APIs apart. */
  private static final Set<String> COMMON =
      Set.of(
          "Init",
          "InitThread",
          "Finalize",
          "<init>",
          "clone",
          "free",
          "finalize",
          "initThread",
          "isMainThread",
          "queryThread",
          "getType",
          "getByteSize",
          "getMessage",
          "getCause",
          "printStackTrace",
          "toString",
          "equals",
          "hashCode",
          "getClass");

  private Dialect() {}

  public static void main(String[] args) throws IOException {
    try (UserClassPath path = new UserClassPath(args[0])) {
      System.out.println(
          of(args[1].endsWith(".jar") ? JarMain.mainClassOf(args[1]) : args[1], path));
    }
  }

  /** Follows the classes that each names, up to the first MPI call that only one API has. */
  private static String of(String mainClass, UserClassPath path) throws IOException {
    List<String> names = new ArrayList<>(List.of(mainClass.replace('.', '/')));
    Set<String> seen = new HashSet<>(names);
    for (int i = 0; i < Math.min(names.size(), MOST_CLASSES); i++) {
      byte[] bytes = path.read(names.get(i) + ".class");
      if (bytes == null) {
        continue;
      }
      for (PoolEntry entry : ClassFile.of().parse(bytes).constantPool()) {
        if (entry instanceof MethodRefEntry call
            && call.owner().asInternalName().startsWith("mpi/")
            && !COMMON.contains(call.name().stringValue())) {
          return Character.isUpperCase(call.name().charAt(0)) ? "mpj" : "ompi";
        }
        if (entry instanceof ClassEntry type
            && !type.asInternalName().startsWith("mpi/")
            && seen.add(type.asInternalName())) {
          names.add(type.asInternalName());
        }
      }
    }
    return "ompi";
  }
}
