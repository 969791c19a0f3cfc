import org.jspecify.annotations.NullMarked;

/** The contract suite that every BTL passes, and helpers for tests of transports. */
@NullMarked
module org.jbtl.btl.testkit {
  requires transitive org.jbtl.btl;
  requires transitive org.junit.jupiter.api;
  requires jdk.management;

  exports org.jbtl.btl.testkit;
}
