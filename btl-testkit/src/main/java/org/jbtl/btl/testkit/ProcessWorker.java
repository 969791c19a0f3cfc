package org.jbtl.btl.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A rank that is a JVM of its own, spoken to over its standard streams. */
final class ProcessWorker implements Worker {
  private static final int GRACE_SECONDS = 5;
  private static final int KEPT_CHARS = 16 * 1024;

  private final Process process;
  private final StringBuilder output = new StringBuilder();

  ProcessWorker(Subject subject, int rank, Listener listener) {
    List<String> command = new ArrayList<>(subject.prefixOf(rank));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-ea",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-XX:-UseDynamicNumberOfCompilerThreads"));
    command.addAll(subject.jvmOptions);
    command.addAll(List.of("-cp", classPath(), RankMain.class.getName()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(subject.environmentOf(rank));
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Thread.ofPlatform().daemon().name("rank-" + rank + "-output").start(() -> relay(listener));
  }

  @Override
  public void tell(ControlMessage line) {
    try {
      process.getOutputStream().write(line.format().getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      keep("(it could not be told " + line.verb() + ": " + e.getMessage() + ")");
    }
  }

  @Override
  public synchronized String evidence() {
    return output + (process.isAlive() ? "" : "(exit status " + process.exitValue() + ")");
  }

  @Override
  public void stop() {
    try {
      if (!process.waitFor(GRACE_SECONDS, TimeUnit.SECONDS)) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().waitFor(GRACE_SECONDS, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      process.destroyForcibly();
    }
  }

  private static String classPath() {
    String modules = System.getProperty("jdk.module.path", "");
    return System.getProperty("java.class.path")
        + (modules.isEmpty() ? "" : File.pathSeparator + modules);
  }

  private void relay(Listener listener) {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String text = lines.readLine(); text != null; text = lines.readLine()) {
        ControlMessage line = ControlMessage.parse(text);
        if (line == null) {
          keep(text);
        } else {
          listener.hear(this, line);
        }
      }
    } catch (IOException e) {
      keep("(its output broke off: " + e.getMessage() + ")");
    } finally {
      listener.hear(this, new ControlMessage(ControlMessage.Verb.ENDED));
    }
  }

  private synchronized void keep(String text) {
    output.append(text).append('\n');
    output.delete(0, Math.max(0, output.length() - KEPT_CHARS));
  }
}
