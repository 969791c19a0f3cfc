package org.jbtl.system.guest;

import org.jbtl.btl.testkit.BtlContract;
import org.jbtl.btl.testkit.Subject;

/** The contract on a real driver. */
class ContractCheck extends BtlContract {
  @Override
  protected Subject subject() {
    Driver driver = Driver.chosen();
    Subject subject =
        Subject.named(driver.transport)
            .processesOnly()
            .expectCounters(driver == Driver.XPMEM ? "xpmem_bytes" : "native_put");
    driver.settings.stream()
        .map(setting -> setting.split("=", 2))
        .filter(pair -> !pair[0].equals("btl"))
        .forEach(pair -> subject.parameter(pair[0], pair[1]));
    return subject;
  }
}
