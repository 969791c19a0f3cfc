package org.jbtl.junit;

import java.io.File;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** Starts the ranks in place of a test; inside one of them, it does nothing. */
final class MpiExtension implements InvocationInterceptor {
  static final String IN_RANK = "jbtl.junit.rank";

  @Override
  public void interceptBeforeEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    proceedInRank(invocation);
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    proceedInRank(invocation);
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    proceedInRank(invocation);
    if (!Boolean.getBoolean(IN_RANK)) {
      try (FailureFile failures = FailureFile.create()) {
        runRanks(
            AnnotationSupport.findAnnotation(method.getExecutable(), MpiTest.class).orElseThrow(),
            context.getUniqueId(),
            failures);
      }
    }
  }

  private static void proceedInRank(Invocation<Void> invocation) throws Throwable {
    if (Boolean.getBoolean(IN_RANK)) {
      invocation.proceed();
    } else {
      invocation.skip();
    }
  }

  private static void runRanks(MpiTest test, String id, FailureFile failures) throws Throwable {
    List<String> options = new ArrayList<>(List.of("-ea", "-D" + IN_RANK + "=true"));
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("jbtl.mca."))
        .forEach(name -> options.add("-D" + name + "=" + System.getProperty(name)));
    options.addAll(List.of(test.jvmOptions()));
    try (LocalJob job =
        LocalLauncher.java(
                test.ranks(),
                options,
                classPath(),
                TestRank.class.getName(),
                id,
                failures.path().toString())
            .start()) {
      int status;
      try {
        status = job.await(Duration.ofSeconds(test.timeoutSeconds()));
      } catch (IllegalStateException late) {
        failures.throwFirst();
        throw new AssertionError(late.getMessage(), late);
      }
      System.out.print(job.output());
      failures.throwFirst();
      if (status != 0) {
        throw new AssertionError("the job ended with status " + status + ":\n" + job.output());
      }
    }
  }

  /** Build tools keep a project's classes on the module path, or in a loader of their own. */
  private static String classPath() throws URISyntaxException {
    Set<String> entries = new LinkedHashSet<>();
    for (ClassLoader loader = Thread.currentThread().getContextClassLoader();
        loader != null;
        loader = loader.getParent()) {
      for (URL place : loader instanceof URLClassLoader listed ? listed.getURLs() : new URL[0]) {
        entries.add(Path.of(place.toURI()).toString());
      }
    }
    entries.add(System.getProperty("java.class.path"));
    entries.add(System.getProperty("jdk.module.path", ""));
    entries.add(System.getProperty("jdk.module.patch.0", "").replaceFirst(".*?=", ""));
    entries.remove("");
    return String.join(File.pathSeparator, entries);
  }
}
