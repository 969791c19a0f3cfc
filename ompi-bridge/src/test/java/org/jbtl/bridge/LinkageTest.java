package org.jbtl.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reads the class files that go into the jar, which must link against Open MPI's own. */
class LinkageTest {
  /** Each is a public member of Open MPI's {@code mpi.jar}. Check there before adding one. */
  private static final Set<String> ALLOWED =
      Set.of(
          "mpi/Comm",
          "mpi/Comm.abort:(I)V",
          "mpi/Comm.allGather:(Ljava/lang/Object;ILmpi/Datatype;Ljava/lang/Object;ILmpi/Datatype;)V",
          "mpi/Comm.allGatherv:(Ljava/lang/Object;ILmpi/Datatype;Ljava/lang/Object;[I[ILmpi/Datatype;)V",
          "mpi/Comm.getRank:()I",
          "mpi/Comm.getSize:()I",
          "mpi/Comm.isInter:()Z",
          "mpi/Comm.isNull:()Z",
          "mpi/MPI",
          "mpi/MPI.BYTE:Lmpi/Datatype;",
          "mpi/MPI.INT:Lmpi/Datatype;",
          "mpi/MPIException",
          "mpi/MPIException.getMessage:()Ljava/lang/String;");

  @Test
  void holdsNoClassOfPackageMpi() throws IOException {
    assertThat(classes())
        .extracting(model -> model.thisClass().asInternalName())
        .isNotEmpty()
        .allMatch(name -> name.startsWith("org/jbtl/bridge/"));
  }

  @Test
  void usesOnlyWhatOpenMpiHas() throws IOException {
    Set<String> used = new TreeSet<>();
    for (ClassModel model : classes()) {
      for (PoolEntry entry : model.constantPool()) {
        if (entry instanceof ClassEntry type) {
          used.add(type.asInternalName());
        } else if (entry instanceof MemberRefEntry member) {
          used.add(member.owner().asInternalName() + "." + member.name() + ":" + member.type());
        }
      }
    }
    assertThat(used)
        .noneMatch(
            name -> name.startsWith("org/jbtl/engine/") || name.startsWith("org/jbtl/launch/"));
    assertThat(used)
        .filteredOn(name -> name.startsWith("mpi/"))
        .containsExactlyInAnyOrderElementsOf(ALLOWED);
  }

  private static List<ClassModel> classes() throws IOException {
    List<ClassModel> classes = new ArrayList<>();
    try (Stream<Path> files = Files.walk(MpiRun.locationOf(OmpiBridge.class))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        classes.add(ClassFile.of().parse(file));
      }
    }
    return classes;
  }
}
