package org.jbtl.btl.efa.internal;

import org.jbtl.btl.testkit.BtlContract;
import org.jbtl.btl.testkit.Subject;
import org.junit.jupiter.api.Nested;

/** The contract suite on each provider. Ranks are processes: two libfabrics cannot share one. */
class ContractTest {
  private static Subject withNativeRma(Provider provider) {
    return provider.subject().expectCounters("native_put", "native_get");
  }

  @Nested
  class Libfabric1Rxm extends BtlContract {
    @Override
    protected Subject subject() {
      return withNativeRma(Provider.RXM_1);
    }
  }

  @Nested
  class Libfabric1Shm extends BtlContract {
    @Override
    protected Subject subject() {
      return withNativeRma(Provider.SHM_1);
    }
  }

  @Nested
  class Libfabric2Tcp extends BtlContract {
    @Override
    protected Subject subject() {
      return withNativeRma(Provider.TCP_2);
    }
  }

  @Nested
  class Libfabric2Shm extends BtlContract {
    @Override
    protected Subject subject() {
      return withNativeRma(Provider.SHM_2);
    }
  }

  @Nested
  class Strict extends BtlContract {
    @Override
    protected Subject subject() {
      return withNativeRma(Provider.STRICT)
          .environment("STRICT_fatal", "1")
          .withoutFailures()
          .environment("STRICT_refuse_percent", "20")
          // The suite insists that its longest transfers are native.
          .environment("STRICT_refuse_below", Integer.toString(128 << 10))
          .environment(1, "STRICT_seed", "2");
    }
  }

  @Nested
  class StrictWithAtomicsAndBoundRegions extends BtlContract {
    @Override
    protected Subject subject() {
      return withNativeRma(Provider.STRICT_FULL)
          .environment("STRICT_fatal", "1")
          .environment("STRICT_mr_endpoint", "1")
          .withoutFailures();
    }
  }
}
