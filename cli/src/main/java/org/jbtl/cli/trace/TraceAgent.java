package org.jbtl.cli.trace;

import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.LocalVariable;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.AccessFlag;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes the classes of package {@code mpi}, and the transports' endpoints, call the {@link Tracer}
 * as they are loaded. A job that is not traced therefore pays nothing.
 */
public final class TraceAgent implements ClassFileTransformer {
  private static final Pattern TRACED =
      Pattern.compile(
          "mpi/(MPI|Comm|Int(ra|er)comm|(Cart|Graph)[Cc]omm|Request|Prequest|ObjectRequest|Message|Win|File)");

  /** Calls that only ask this process, and would crowd out the others. */
  private static final Pattern LOCAL =
      Pattern.compile("get(Rank|Size)|Rank|Size|[Ww]time|isNull|Is_null|slice|new.*Buffer|<.*");

  private static final Set<String> SHOWN =
      Set.of("count", "dest", "source", "tag", "root", "rank", "targetRank");
  private static final ClassDesc TRACER = ClassDesc.of(Tracer.class.getName());
  private static final ClassDesc ENDPOINT = ClassDesc.of("org.jbtl.btl.Endpoint");
  private static final ClassDesc BTL = ClassDesc.of("org.jbtl.btl.Btl");

  private TraceAgent() {}

  /** Takes the name of the file. */
  public static void premain(String file, Instrumentation instrumentation) throws IOException {
    Tracer.open(Path.of(file));
    Runtime.getRuntime().addShutdownHook(new Thread(Tracer::flush));
    instrumentation.addTransformer(new TraceAgent());
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    if (name == null
        || !(name.equals("org/jbtl/btl/Endpoint")
            || name.equals("org/jbtl/btl/Btl")
            || (name.startsWith("mpi/") && TRACED.matcher(name).matches()))) {
      return null;
    }
    ClassFile files =
        ClassFile.of(
            ClassFile.ClassHierarchyResolverOption.of(
                ClassHierarchyResolver.ofResourceParsing(ClassLoader.getSystemClassLoader())));
    return files.transformClass(
        files.parse(bytes),
        (builder, element) -> {
          if (element instanceof MethodModel method && method.code().isPresent()) {
            builder.transformMethod(
                method, MethodTransform.transformingCode(transformOf(name, method)));
          } else {
            builder.with(element);
          }
        });
  }

  private static CodeTransform transformOf(String type, MethodModel method) {
    String name = method.methodName().stringValue();
    if (type.startsWith("mpi/")) {
      return method.flags().has(AccessFlag.PUBLIC)
              && !method.flags().has(AccessFlag.BRIDGE)
              && !LOCAL.matcher(name).matches()
          ? new Bracketing(name, method.code().orElseThrow())
          : CodeTransform.ACCEPT_ALL;
    }
    return switch (name) {
      case "countSent" ->
          new Prefixing(
              code ->
                  code.aload(0)
                      .iload(1)
                      .i2l()
                      .invokestatic(TRACER, "sent", MethodTypeDesc.of(CD_void, ENDPOINT, CD_long)));
      case "countReceived" ->
          new Prefixing(
              code ->
                  code.aload(0)
                      .lload(1)
                      .invokestatic(
                          TRACER, "received", MethodTypeDesc.of(CD_void, ENDPOINT, CD_long)));
      case "modules" ->
          new Prefixing(
              code ->
                  code.aload(0).invokestatic(TRACER, "joined", MethodTypeDesc.of(CD_void, BTL)));
      default -> CodeTransform.ACCEPT_ALL;
    };
  }

  private record Prefixing(Consumer<CodeBuilder> prefix) implements CodeTransform {
    @Override
    public void atStart(CodeBuilder code) {
      prefix.accept(code);
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
      code.with(element);
    }
  }

  /** Records a method's entry, and its exit by any way. */
  private static final class Bracketing implements CodeTransform {
    private final String name;
    private final List<LocalVariable> shown = new ArrayList<>();
    private @Nullable Label start;

    Bracketing(String name, CodeModel body) {
      this.name = name;
      MethodModel method = body.parent().orElseThrow();
      int slots =
          method.methodTypeSymbol().parameterList().stream()
                  .mapToInt(type -> TypeKind.from(type).slotSize())
                  .sum()
              + (method.flags().has(AccessFlag.STATIC) ? 0 : 1);
      for (CodeElement element : body) {
        if (element instanceof LocalVariable variable
            && variable.slot() < slots
            && variable.typeSymbol().equals(CD_int)
            && SHOWN.contains(variable.name().stringValue())) {
          shown.add(variable);
        }
      }
    }

    @Override
    public void atStart(CodeBuilder code) {
      code.loadConstant(name).loadConstant(shown.size()).anewarray(CD_String);
      for (int i = 0; i < shown.size(); i++) {
        code.dup().loadConstant(i).loadConstant(shown.get(i).name().stringValue()).aastore();
      }
      code.loadConstant(shown.size()).newarray(TypeKind.INT);
      for (int i = 0; i < shown.size(); i++) {
        code.dup().loadConstant(i).iload(shown.get(i).slot()).iastore();
      }
      code.invokestatic(
          TRACER,
          "enter",
          MethodTypeDesc.of(CD_void, CD_String, CD_String.arrayType(), CD_int.arrayType()));
      start = code.newBoundLabel();
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
      if (element instanceof ReturnInstruction) {
        code.invokestatic(TRACER, "exit", MTD_void);
      }
      code.with(element);
    }

    @Override
    public void atEnd(CodeBuilder code) {
      Label handler = code.newBoundLabel();
      code.invokestatic(TRACER, "exit", MTD_void)
          .athrow()
          .exceptionCatchAll(Objects.requireNonNull(start), handler, handler);
    }
  }
}
