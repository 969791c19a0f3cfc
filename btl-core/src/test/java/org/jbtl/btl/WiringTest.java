package org.jbtl.btl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jbtl.btl.internal.self.SelfComponent;
import org.jbtl.btl.internal.wiring.Wiring;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

class WiringTest {
  /** A component that reaches whom it is told to, and carries nothing. */
  private static final class Fake implements BtlComponent {
    final AtomicInteger opened = new AtomicInteger();
    final AtomicInteger released = new AtomicInteger();
    final CommonParameters common;
    final BiPredicate<Integer, Integer> reaches;
    int missingOn = -1;

    Fake(
        String name,
        int exclusivity,
        int latency,
        int bandwidth,
        BiPredicate<Integer, Integer> reaches) {
      this.common =
          new CommonParameters(
              name, new Limits(256, 0, 0, 256, 256, 1, 4096, exclusivity, latency, bandwidth));
      this.reaches = reaches;
    }

    @Override
    public CommonParameters common() {
      return common;
    }

    @Override
    public String description() {
      return name();
    }

    @Override
    public List<String> probe(Parameters parameters) {
      return List.of();
    }

    @Override
    public List<BtlModule> open(Job job) throws UnavailableException {
      if (job.self().rank() == missingOn) {
        throw new UnavailableException("no card");
      }
      opened.incrementAndGet();
      return List.of(new FakeModule(job, this));
    }
  }

  private static final class FakeModule extends BtlModule {
    private final Fake owner;

    FakeModule(Job job, Fake owner) {
      super(job, owner.common, owner.common.limits(job.parameters()), Set.of());
      this.owner = owner;
    }

    @Override
    public byte[] address() {
      return new byte[] {(byte) job().self().rank()};
    }

    @Override
    protected Endpoint connect(Peer peer, byte[] address) throws UnavailableException {
      assertThat(address).containsExactly(peer.rank());
      if (!owner.reaches.test(job().self().rank(), peer.rank())) {
        throw new UnavailableException(
            "no cable from " + job().self().rank() + " to " + peer.rank());
      }
      return new Endpoint(this, peer) {
        @Override
        protected Span tryClaim(int tag, int length) {
          return null;
        }

        @Override
        protected void publish() {}
      };
    }

    @Override
    protected int poll() {
      return 0;
    }

    @Override
    protected void release() {
      owner.released.incrementAndGet();
    }
  }

  @Test
  void exclusivityComesBeforeLatencyAndLatencyBeforeBandwidth() {
    Fake exclusive = new Fake("exclusive", 2, 900, 1, (from, to) -> from + to == 1);
    Fake quick = new Fake("quick", 1, 10, 1, (from, to) -> from + to <= 2);
    Fake wide = new Fake("wide", 1, 20, 500, (from, to) -> true);
    Fake narrow = new Fake("narrow", 1, 20, 100, (from, to) -> true);
    assertThat(choices(3, rank -> Parameters.defaults(), narrow, wide, quick, exclusive))
        .containsExactly("self exclusive quick", "exclusive self wide", "quick wide self");
    assertThat(List.of(exclusive, quick, wide, narrow)).allMatch(each -> each.released.get() == 3);
  }

  @Test
  void bothRanksAgreeThoughTheirFiguresAndReachDiffer() {
    Fake oneWay = new Fake("oneway", 9, 1, 1, (from, to) -> from < to);
    IntFunction<Parameters> opinions =
        rank -> Parameters.defaults().with(rank == 0 ? "btl_a_latency" : "btl_b_latency", "1");
    assertThat(
            choices(
                2,
                opinions,
                oneWay,
                new Fake("b", 1, 5, 1, (from, to) -> true),
                new Fake("a", 1, 5, 1, (from, to) -> true)))
        .containsExactly("self a", "a self");
  }

  @Test
  void lessExclusiveComponentsAreOpenedOnlyIfSomePairNeedsThem() {
    Fake near = new Fake("near", Limits.HIGH_EXCLUSIVITY, 1, 1, (from, to) -> from + to == 1);
    Fake far = new Fake("far", 1, 1, 1, (from, to) -> true);
    assertThat(choices(2, rank -> Parameters.defaults(), near, far))
        .containsExactly("self near", "near self");
    assertThat(far.opened).hasValue(0);
    assertThat(choices(3, rank -> Parameters.defaults(), near, far))
        .containsExactly("self near far", "near self far", "far far self");
  }

  @Test
  void everyRankLearnsWhyEachTransportLeftAPairApart() {
    Fake oneWay = new Fake("oneway", 1, 1, 1, (from, to) -> from != 2 || to != 1);
    Fake missing = new Fake("missing", 1, 1, 1, (from, to) -> true);
    missing.missingOn = 2;
    Fake uneven = new Fake("uneven", 1, 1, 1, (from, to) -> true);
    Fake barred = new Fake("barred", 1, 1, 1, (from, to) -> true);
    List<BtlComponent> selected = List.of(new SelfComponent(), oneWay, missing, uneven);
    List<BtlComponent> known = new ArrayList<>(selected);
    known.add(barred);
    List<BtlException> failures =
        Ranks.run(
            3,
            bootstrap -> {
              Parameters values =
                  Parameters.defaults()
                      .with("btl", "^barred")
                      .with("btl_uneven_max_send_size", bootstrap.rank() + 1 + "k");
              Wiring wiring = new Wiring(bootstrap, Job.join(bootstrap, values));
              return catchThrowableOfType(
                  BtlException.class, () -> wiring.connect(selected, known));
            });
    assertThat(failures)
        .extracting(BtlException::reason)
        .containsOnly(BtlException.Reason.UNREACHABLE);
    assertThat(failures.get(1).getMessage())
        .isEqualTo(failures.get(0).getMessage())
        .containsPattern("^rank 1 on \\S+ cannot reach rank 2 on \\S+")
        .contains(
            "barred: excluded by btl=^barred (from the API)\n",
            "missing: unavailable on rank 2: no card\n",
            "oneway: declined by rank 2; rank 2 says: no cable from 2 to 1\n",
            "self: it only reaches the rank itself\n",
            "uneven: max_send_size is 2048 on rank 1 and 3072 on rank 2");
    assertThat(failures.get(2))
        .hasMessageStartingWith("rank 2")
        .hasMessageContaining("oneway: no cable from 2 to 1");
    assertThat(oneWay.released).hasValue(3);
  }

  @Test
  void verboseSaysWhichTransportReachesWhomAndWhy() {
    PrintStream original = System.err;
    ByteArrayOutputStream captured = new ByteArrayOutputStream();
    System.setErr(new PrintStream(captured, true, UTF_8));
    try {
      choices(
          2,
          rank -> Parameters.defaults().with("btl_base_verbose", rank == 0 ? "1" : "0"),
          new Fake("good", 5, 1, 1, (from, to) -> true),
          new Fake("poor", 4, 2, 3, (from, to) -> true));
    } finally {
      System.setErr(original);
    }
    assertThat(captured.toString(UTF_8).lines())
        .hasSize(2)
        .last()
        .asString()
        .containsPattern("rank 0 on \\S+ reaches rank 1 on \\S+ over good \\(exclusivity 5,")
        .contains("not poor: ranks lower, with exclusivity 4, latency 2 ns, bandwidth 3 Mbit/s");
  }

  @Test
  void awaitPassesOnALossButNotAStrangersEnd() {
    Fake all = new Fake("all", 1, 1, 1, (from, to) -> true);
    List<Btl> job =
        Ranks.run(
            3,
            bootstrap ->
                Btl.open(bootstrap, Parameters.defaults(), List.of(new SelfComponent(), all)));
    Btl btl = job.getFirst();
    btl.endpoint(1).fail(BtlException.Reason.PEER_LOST, "gone", null);
    AtomicInteger polls = new AtomicInteger();
    btl.await(() -> polls.incrementAndGet() > 10);
    btl.endpoint(2).fail(BtlException.Reason.PEER_LOST, "gone too", null);
    assertThat(catchThrowableOfType(BtlException.class, () -> btl.await(() -> false)))
        .hasMessageContaining("gone too");
    job.forEach(Btl::close);
  }

  private static List<String> choices(int size, IntFunction<Parameters> values, Fake... fakes) {
    List<BtlComponent> components = new ArrayList<>(List.of(fakes));
    components.add(new SelfComponent());
    return Ranks.run(
        size,
        bootstrap -> {
          try (Btl btl = Btl.open(bootstrap, values.apply(bootstrap.rank()), components)) {
            return String.join(
                " ",
                IntStream.range(0, size)
                    .mapToObj(rank -> btl.endpoint(rank).module().name())
                    .toList());
          }
        });
  }
}
