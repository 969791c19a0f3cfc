package org.jbtl.launch.internal.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The client against recorded answers; system tests run it under a real server. */
class Pmi1BootstrapTest {
  private static final String GREETING =
      """
      cmd=initack
      cmd=set size=2
      cmd=set rank=1
      cmd=set debug=0
      cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0
      cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=16
      cmd=appnum appnum=3
      cmd=my_kvsname kvsname=store
      """;
  private static final String SESSION =
      GREETING
          + """
          cmd=put_result rc=0 msg=success
          cmd=put_result rc=0 msg=success
          cmd=barrier_out
          cmd=get_result rc=0 msg=success value=maGVsbG8gZnJvbS
          cmd=get_result rc=0 msg=all is well value=lB6ZXJv
          cmd=finalize_ack
          """;
  private static final List<String> SPLICES =
      List.of("\n", " ", "=", "-1", "0", "2147483647", "99999999999", "rc=1", "value=", "\0", "ÿ");

  private final ByteArrayOutputStream requests = new ByteArrayOutputStream();
  private final CompletableFuture<Integer> loss = new CompletableFuture<>();

  private Pmi1Bootstrap join(String answers) throws IOException {
    var in = new ByteArrayInputStream(answers.getBytes(ISO_8859_1));
    return new Pmi1Bootstrap(in, requests, loss::complete).joinById(5);
  }

  private List<byte[]> converse(String answers) throws IOException {
    try (Pmi1Bootstrap bootstrap = join(answers)) {
      return bootstrap.allGather("hello from one".getBytes(ISO_8859_1));
    }
  }

  @Test
  void longValuesTravelInPiecesThatFitTheServer() throws IOException {
    assertThat(converse(SESSION))
        .map(part -> new String(part, ISO_8859_1))
        .containsExactly("hello from zero", "hello from one");
    assertThat(requests.toString(ISO_8859_1).lines())
        .containsSubsequence(
            "cmd=initack pmiid=5",
            "cmd=put kvsname=store key=jbtl1-1-1-0 value=maGVsbG8gZnJvbS",
            "cmd=put kvsname=store key=jbtl1-1-1-1 value=lBvbmU",
            "cmd=barrier_in",
            "cmd=get kvsname=store key=jbtl1-1-0-1",
            "cmd=finalize");
    assertThat(loss).isNotDone();
  }

  @Test
  void aRefusalIsQuoted() {
    assertThatThrownBy(() -> converse(GREETING + "cmd=put_result rc=-1 msg=store_is_full\n"))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("store_is_full");
  }

  @Test
  void aServerThatGoesAwayIsNoticedWithoutACall() throws Exception {
    assertThat(join(GREETING).applicationNumber()).isEqualTo(3);
    assertThat(loss.get()).isBetween(0, 1);
  }

  @Test
  void anEndlessLineIsRefused() {
    assertThatThrownBy(() -> join("x".repeat(Pmi1Reply.MAX_LINE + 1)))
        .hasMessageContaining("a line of over 65536 bytes");
  }

  @Test
  void mangledAnswersEndInAResultOrAnInputError() {
    Random random = new Random(6);
    int refused = 0;
    int rounds = 2000;
    for (int i = 0; i < rounds; i++) {
      StringBuilder answers = new StringBuilder(SESSION);
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(answers.length());
        answers.replace(at, at + random.nextInt(4), SPLICES.get(random.nextInt(SPLICES.size())));
      }
      try {
        assertThat(converse(answers.toString())).as("%s", answers).doesNotContainNull();
      } catch (IOException | UncheckedIOException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(rounds / 2, rounds - 1);
  }
}
