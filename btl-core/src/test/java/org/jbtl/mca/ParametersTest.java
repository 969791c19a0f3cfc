package org.jbtl.mca;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParametersTest {
  private static final Parameter<Long> SIZE = Parameter.size("size", 4096, 0, 1L << 50, "");
  private static final Parameter<String> TEXT = Parameter.text("text", "default", "");

  @TempDir Path home;

  private static <T> T parse(Parameter<T> parameter, String text) {
    return Parameters.defaults().with(parameter.name(), text).get(parameter);
  }

  private Parameters fromFile(byte[] content) throws IOException {
    return fromFiles(Files.write(home.resolve("named.conf"), content).toString());
  }

  private Parameters fromFile(String content) throws IOException {
    return fromFile(content.getBytes(UTF_8));
  }

  private Parameters fromFiles(String list) {
    return Parameters.load(
        new Properties(), Map.of("JBTL_MCA_mca_base_param_files", list, "HOME", home.toString()));
  }

  @Test
  void eachSourceOverridesTheOnesBelowAndIsRemembered() throws IOException {
    Properties properties = new Properties();
    Map<String, String> environment = new HashMap<>(Map.of("HOME", home.toString()));
    assertSetting(Parameters.load(properties, environment), "default", "default");
    Path file = Files.createDirectory(home.resolve(".jbtl")).resolve("mca-params.conf");
    Files.writeString(file, "\ntext = file");
    assertSetting(Parameters.load(properties, environment), "file", file + ", line 2");
    environment.put("OMPI_MCA_text", "ompi");
    assertSetting(Parameters.load(properties, environment), "ompi", "OMPI_MCA_text");
    environment.put("JBTL_MCA_text", "jbtl");
    assertSetting(Parameters.load(properties, environment), "jbtl", "JBTL_MCA_text");
    properties.put("jbtl.mca.text", "property");
    assertSetting(Parameters.load(properties, environment), "property", "-Djbtl.mca.text");
    properties.put(Parameters.COMMAND_LINE_PREFIX + "text", "option");
    assertSetting(Parameters.load(properties, environment), "option", "--mca text");
    assertSetting(Parameters.load(properties, environment).with("text", "api"), "api", "the API");
  }

  private static void assertSetting(Parameters values, String value, String source) {
    assertThat(values.get(TEXT)).isEqualTo(value);
    assertThat(values.source("text")).isEqualTo(source);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0",
    "4097, 4097",
    "4k, 4096",
    "'  4 K ', 4096",
    "2m, 2097152",
    "2MB, 2097152",
    "3GiB, 3221225472",
    "1t, 1099511627776",
    "12b, 12"
  })
  void sizesTakeSuffixes(String text, long bytes) {
    assertThat(parse(SIZE, text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "k", "-1", "4x", "1,024", "1.5k", "1025t", "99999999999999t", "4kk"})
  void aBadValueNamesTheParameterItsSourceAndWhatIsAllowed(String text) {
    assertThatThrownBy(() -> parse(SIZE, text))
        .isInstanceOf(ParameterException.class)
        .hasMessage(
            "bad value '%s' for size (from the API): expected a size from 0 to 1024t", text);
  }

  @Test
  void sizesReadBackAsTheyAreWritten() {
    Random random = new Random(2);
    for (int i = 0; i < 1000; i++) {
      long size = (long) random.nextInt(1024) << random.nextInt(41);
      assertThat(parse(SIZE, SIZE.format(size))).isEqualTo(size);
    }
  }

  @Test
  void theOtherTypes() {
    Parameter<Boolean> flag = Parameter.flag("flag", false, "");
    assertThat(List.of("1", "TRUE", "yes", "On", "enabled")).allMatch(text -> parse(flag, text));
    assertThat(List.of("0", "False", "no", "OFF", "disabled")).noneMatch(text -> parse(flag, text));
    assertThatThrownBy(() -> parse(flag, "maybe")).hasMessageContaining("true or false");

    Parameter<Integer> count = Parameter.integer("count", 1, 1, 9, "");
    assertThat(parse(count, "9")).isEqualTo(9);
    assertThatThrownBy(() -> parse(count, "10")).hasMessageContaining("from 1 to 9");

    Parameter<Duration> wait = Parameter.seconds("wait", Duration.ZERO, "");
    assertThat(parse(wait, "0.25")).hasMillis(250);
    assertThat(parse(wait, "2.007")).hasMillis(2007);
    assertThat(parse(wait, "0.0001")).hasMillis(1);
    assertThatThrownBy(() -> parse(wait, "-1")).hasMessageContaining("seconds");

    Parameter<Thread.State> state = Parameter.choice("state", Thread.State.NEW, "");
    assertThat(parse(state, "Blocked")).isEqualTo(Thread.State.BLOCKED);
    assertThatThrownBy(() -> parse(state, "old")).hasMessageContaining("one of new, runnable");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "text=a b",
        "\t text \t=  a b  \n",
        "# comment\r\n\r\ntext = a b\r\n",
        "size = 1\rtext = a b\r",
        "\ufefftext = a b",
        "text = \"a b\"  # comment",
        "text = 'a b'",
        "text = “a b”",
        "text\u00a0=\u00a0a b",
        "text = a b # comment",
        "text = earlier\ntext = a b",
        "text = a b\n\u001a"
      })
  void filesMayBeWrittenInManyWays(String content) throws IOException {
    assertThat(fromFile(content).get(TEXT)).isEqualTo("a b");
  }

  @Test
  void anotherEncodingIsNamedUnlessOnlyCommentsShowIt() throws IOException {
    assertThatThrownBy(() -> fromFile("\ufeff# a\r\ntext = a".getBytes(UTF_16LE)))
        .hasMessageContaining("line 1: this is not UTF-8");
    assertThatThrownBy(() -> fromFile("text = é".getBytes(ISO_8859_1)))
        .hasMessageContaining("not UTF-8");
    assertThat(fromFile("# é\ntext = a".getBytes(ISO_8859_1)).get(TEXT)).isEqualTo("a");
  }

  @Test
  void valuesMayHoldMarks() throws IOException {
    assertThat(fromFile("text = \"a # b\"").get(TEXT)).isEqualTo("a # b");
    assertThat(fromFile("text = a#b=c").get(TEXT)).isEqualTo("a#b=c");
  }

  @Test
  void theFirstFileHasTheLastWord() throws IOException {
    Files.writeString(home.resolve("one"), "text = one");
    Files.writeString(home.resolve("two"), "text = two\nsize = 2");
    Parameters values = fromFiles("~/one,~/two");
    assertThat(values.get(TEXT)).isEqualTo("one");
    assertThat(values.get(SIZE)).isEqualTo(2);
  }

  @Test
  void badFilesAreExplained() {
    assertThatThrownBy(() -> fromFile("\ntext: a"))
        .hasMessageEndingWith("named.conf, line 2: expected NAME = VALUE, found 'text: a'");
    assertThatThrownBy(() -> fromFile("text = \"a")).hasMessageContaining("quotes");
    assertThatThrownBy(() -> fromFile("x".repeat(100_000)))
        .satisfies(refusal -> assertThat(refusal.getMessage()).hasSizeLessThan(1000));
    assertThatThrownBy(() -> fromFile(new byte[(1 << 20) + 1])).hasMessageContaining("1 MiB");
    assertThatThrownBy(() -> fromFiles("~/absent")).hasMessageContaining("does not exist");
    assertThatThrownBy(() -> fromFiles(home.toString())).hasMessageContaining("cannot read");
  }

  @Test
  void filesThatOpenMpiListsNeedNotExist() {
    Map<String, String> mpirun = Map.of("OMPI_MCA_mca_base_param_files", home + "/absent");
    assertThat(Parameters.load(new Properties(), mpirun).get(TEXT)).isEqualTo("default");
  }
}
