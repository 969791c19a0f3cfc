package org.jbtl.btl.testkit;

class SelfContractTest extends BtlContract {
  @Override
  protected Subject subject() {
    return Subject.named("self").loopback().expectCounters("native_put", "native_get");
  }
}
