package org.jbtl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class JbtlTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  private int run(String line) {
    CommandLine command = Jbtl.commandLine();
    command.setOut(new PrintWriter(out, true)).setErr(new PrintWriter(err, true));
    return command.execute(line.split(" ", -1));
  }

  @Test
  void helpCoversTheCommandsOfTheScript() {
    assertThat(run("--help")).isZero();
    assertThat(out.toString()).contains("run ", "java ", "classpath ", "info ", "completion ");
    assertThat(run("help run")).isZero();
    assertThat(out.toString()).contains("jbtl run -np N", "--mca NAME VALUE", "--keep-going");
  }

  @Test
  void versionIsAnOptionAndACommand() {
    assertThat(run("--version") + run("version")).isZero();
    assertThat(out.toString()).matches("(jbtl \\S+\nJava .*\n)\\1");
  }

  @Test
  void completionKnowsCommandsAndOptions() {
    assertThat(run("completion")).isZero();
    assertThat(out.toString()).contains("complete -F _complete_jbtl", "--keep-going", "--json");
  }

  @Test
  void aMisspeltCommandSuggestsTheNearest() {
    assertThat(run("infp")).isEqualTo(2);
    assertThat(err.toString()).contains("Did you mean: jbtl info");
  }

  @Test
  void infoShowsValuesWithTheirSources() {
    assertThat(run("info self base --mca btl_self_eager_limit 2k -Djbtl.mca.btl=tcp")).isZero();
    assertThat(out.toString())
        .contains("BTL self: available", "eager 2k", "btl = \"tcp\" (from -Djbtl.mca.btl; default")
        .contains("btl_self_eager_limit = \"2k\" (from --mca btl_self_eager_limit; default")
        .doesNotContain("BTL tcp");
  }

  @Test
  void infoSaysWhyAComponentIsUnavailable() {
    assertThat(run("info tcp --json --mca btl_tcp_if_include absent0 --mca btl ^tcp")).isZero();
    assertThat(out.toString())
        .contains("\"name\": \"tcp\"", "\"selected\": false", "\"available\": false")
        .containsPattern("\"reason\": \".*absent0");
  }

  @Test
  void infoExplainsMistakesInOneLine() {
    assertThat(run("info xpmen")).isEqualTo(2);
    assertThat(run("info --mca btl_base_verbose loud")).isEqualTo(2);
    assertThat(err.toString()).hasLineCount(2).contains("did you mean 'xpmem'?", "'loud'");
  }
}
