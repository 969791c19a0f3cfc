package org.jbtl.packaging;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.io.IOException;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Superclass;
import java.lang.classfile.attribute.NestHostAttribute;
import java.lang.classfile.attribute.NestMembersAttribute;
import java.lang.classfile.attribute.PermittedSubclassesAttribute;
import java.lang.classfile.attribute.RecordAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Makes the self-contained jar tell an older JVM which version it needs, where the JVM would speak
 * only of class file versions. Our classes move to their release's part of the multi-release jar,
 * and each leaves behind a Java 8 outline of itself that refuses to initialise.
 */
public final class VersionGate {
  private static final ClassDesc ERROR = ClassDesc.of("java.lang.UnsupportedClassVersionError");

  private final String release;

  private VersionGate(String release) {
    this.release = release;
  }

  /** Rewrites the jar {@code args[0]}, whose classes need Java {@code args[1]}. */
  public static void main(String[] args) throws IOException {
    VersionGate gate = new VersionGate(args[1]);
    try (FileSystem jar = FileSystems.newFileSystem(Path.of(args[0]))) {
      for (String tree : List.of("mpi", "org/jbtl")) {
        try (Stream<Path> files = Files.walk(jar.getPath(tree))) {
          for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
            gate.move(file, jar.getPath("META-INF/versions", args[1]));
          }
        }
      }
    }
  }

  private void move(Path file, Path versioned) throws IOException {
    byte[] real = Files.readAllBytes(file);
    Path target = versioned.resolve(file);
    Files.createDirectories(target.getParent());
    Files.write(target, real);
    ClassFile format = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL);
    var model = format.parse(real);
    Files.write(
        file,
        format.build(
            model.thisClass().asSymbol(),
            outline -> {
              model.forEach(element -> copy(element, outline));
              outline.withMethodBody(CLASS_INIT_NAME, MTD_void, ClassFile.ACC_STATIC, this::refuse);
            }));
  }

  private static void copy(ClassElement element, ClassBuilder outline) {
    switch (element) {
      case ClassFileVersion _ -> outline.withVersion(ClassFile.JAVA_8_VERSION, 0);
      case Superclass parent
          when parent.superclassEntry().name().equalsString("java/lang/Record") ->
          outline.withSuperclass(CD_Object);
      case MethodModel method -> {
        if (!method.flags().has(AccessFlag.PRIVATE)
            && !method.methodName().equalsString(CLASS_INIT_NAME)) {
          outline.transformMethod(
              method,
              (builder, part) -> {
                if (part instanceof CodeModel) {
                  builder.withCode(unreachable -> unreachable.aconst_null().athrow());
                } else {
                  builder.with(part);
                }
              });
        }
      }
      case RecordAttribute _,
          NestHostAttribute _,
          NestMembersAttribute _,
          PermittedSubclassesAttribute _ -> {}
      default -> outline.with(element);
    }
  }

  private void refuse(CodeBuilder code) {
    MethodTypeDesc onString = MethodTypeDesc.of(CD_String, CD_String);
    code.new_(ERROR)
        .dup()
        .ldc(
            "jbtl needs Java "
                + release
                + " or later (and 'Multi-Release: true' in any jar that it is merged into)."
                + " This is Java ")
        .ldc("java.version")
        .invokestatic(ClassDesc.of("java.lang.System"), "getProperty", onString)
        .invokevirtual(CD_String, "concat", onString)
        .invokespecial(ERROR, INIT_NAME, MethodTypeDesc.of(CD_void, CD_String))
        .athrow();
  }
}
