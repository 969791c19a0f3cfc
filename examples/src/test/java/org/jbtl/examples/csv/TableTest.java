package org.jbtl.examples.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x,y\n1.5,-2\n1200,0.25",
        "x,y\nmm,kg\n1.5,-2\n1200,0.25",
        "\uFEFF\"x\",\"y\"\r\n\"1.5\", \"-2\" \r\n\r\n\"1,200\",.25\r\n,\r\n",
        "sep=;\rx;y;\r1,5;−2;\r1.200;0,25;\r",
        """
        Survey, 2024

        name\tx\ty
        a, b\t1.5\t(2)
        c\t$1 200\t25%
        Total\t1201.5\t-1.75
        Source: us
        """,
        "# made by a script\nx|y\n1.5|-2\nx|y\nNA|3\n1.2e3|2.5E-1\n7\n",
        "x,note,y\n1.5,\"two\nlines; \"\"quoted\"\"\",-2\n1200,,0.25\n"
      })
  void readsTheSameTableHoweverItIsWritten(String text) throws IOException {
    Table table = read(text);
    assertThat(table.columns()).containsExactly("x", "y");
    assertThat(table.values()).containsExactly(1.5, -2, 1200, 0.25);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM"})
  void followsAByteOrderMark(String encoding) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("t.csv"), "Größe\n1 €\n2 €\n", Charset.forName(encoding));
    Table table = Table.read(file, List.of(), null);
    assertThat(table.columns()).containsExactly("Größe");
    assertThat(table.values()).containsExactly(1, 2);
  }

  @Test
  void saysWhatItLeftOut() throws IOException {
    Table table = read("a,1,2\nb,,3\nc,4,5\n");
    assertThat(table.columns()).containsExactly("column 2", "column 3");
    assertThat(table.rows()).isEqualTo(2);
    assertThat(table.notes())
        .containsExactly(
            "left out the column 'column 1', which does not hold numbers",
            "left out rows with a missing value: 1");
  }

  @Test
  void optionsSettleWhatTheFileCannot() throws IOException {
    Path file = Files.writeString(directory.resolve("t.csv"), "x;y\n1.234;1\n5.678;2\n");
    assertThatThrownBy(() -> Table.read(file, List.of(), null))
        .hasMessageContainingAll("line 2", "'1.234'", "--decimal");
    assertThat(Table.read(file, List.of("2", "X"), NumberStyle.COMMA).values())
        .containsExactly(1, 1234, 2, 5678);
    assertThatThrownBy(() -> Table.read(file, List.of("z"), null))
        .hasMessageContaining("no column 'z' among [x, y]");
  }

  @Test
  void refusesWhatItWouldMisread() {
    assertThatThrownBy(() -> read("x,y\n1,2\n3,4O\n5,6\n"))
        .hasMessageContaining("line 3: '4O' under 'y'");
    assertThatThrownBy(() -> read("x,y\n1,2O\n3,4\n5,6\n"))
        .hasMessageContaining("line 2: '2O' under 'y'");
    assertThatThrownBy(() -> read("x,y\n1,5,2,5\n3,5,4,5\n"))
        .hasMessageContaining("line 2 has 4 cells, not 2");
    assertThatThrownBy(() -> read("x;y\n1,5;2\n3.5;4\n")).hasMessageContaining("line 3: '3.5'");
    assertThatThrownBy(() -> read("")).hasMessageContaining("no column holds numbers");
    assertThatThrownBy(() -> read("PK\3\4\0\0")).hasMessageContaining("not text");
    assertThatThrownBy(() -> Table.read(directory, List.of(), null))
        .hasMessageContaining("no such readable file");
  }

  private Table read(String text) throws IOException {
    return Table.read(Files.writeString(directory.resolve("t.csv"), text), List.of(), null);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "windows-1252"})
  void namesAnEncodingThatWouldHideNumbers(String encoding) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("t.csv"), "Size\n1 €\n2 €\n", Charset.forName(encoding));
    assertThatThrownBy(() -> Table.read(file, List.of(), null))
        .hasMessageContaining("not text in UTF-8");
  }
}
