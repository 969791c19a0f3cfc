package org.jbtl.btl.efa.internal;

import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.testkit.BtlContract;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.btl.testkit.Subject;
import org.jbtl.mca.Parameters;
import org.junit.jupiter.api.Nested;

/** The contract suite through a real adapter; scripts/test-efa runs it. */
class EfaInstanceTest {
  private static Subject onFabric(String fabric) {
    Parameters values = Parameters.defaults().with("btl_efa_fabric", fabric);
    Subject subject = Subject.named("efa").processesOnly().parameter("btl_efa_fabric", fabric);
    String library = System.getProperty("jbtl.efa.library", "");
    if (!library.isEmpty()) {
      values = values.with("btl_efa_library", library);
      subject.parameter("btl_efa_library", library);
    }
    try {
      new EfaComponent().probe(values).forEach(System.out::println);
    } catch (UnavailableException e) {
      // Only newer libraries have efa-direct, but a run that was asked for must test something.
      if (Boolean.getBoolean("jbtl.efa.required") && fabric.equals("efa")) {
        throw new AssertionError(e.getMessage(), e);
      }
      Prerequisites.requireHardware(false, e.getMessage());
    }
    return subject;
  }

  @Nested
  class Efa extends BtlContract {
    @Override
    protected Subject subject() {
      return onFabric("efa");
    }
  }

  @Nested
  class EfaDirect extends BtlContract {
    @Override
    protected Subject subject() {
      return onFabric("efa-direct");
    }
  }
}
