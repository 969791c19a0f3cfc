package org.jbtl.engine.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class BiasedLockTest {
  private final BiasedLock lock = new BiasedLock(3);
  private long guarded;

  @Test
  void aHelperWaitsForTheOwnerToLeaveAndEndsItsBias() throws Exception {
    for (int i = 0; i < 3; i++) {
      assertThat(lock.acquireByBias()).isFalse();
      lock.acquireByMutex();
      lock.release();
    }
    assertThat(lock.acquireByBias()).isTrue();
    assertThat(CompletableFuture.supplyAsync(this::help).get()).isFalse();
    lock.release();
    assertThat(CompletableFuture.supplyAsync(this::help).get()).isTrue();
    assertThat(lock.acquireByBias()).isFalse();
  }

  @Test
  void aLaterOwnerGetsABiasOfItsOwnAndTheFirstGetsItsBack() throws Exception {
    assertThat(earnBias()).isEqualTo("first");
    assertThat(CompletableFuture.supplyAsync(this::earnBias).get()).isEqualTo("later");
    assertThat(lock.acquireByFirstBias()).isFalse();
    assertThat(lock.acquireByBias()).isFalse();
    assertThat(earnBias()).isEqualTo("first");
  }

  @Test
  void noUpdateIsLostAsTheBiasMoves() throws Exception {
    List<Thread> threads = new ArrayList<>();
    for (int t = 0; t < 4; t++) {
      threads.add(
          (t % 2 == 0 ? Thread.ofPlatform() : Thread.ofVirtual())
              .start(
                  () -> {
                    for (int i = 0; i < 200_000; i++) {
                      if (!lock.acquireByFirstBias() && !lock.acquireByBias()) {
                        lock.acquireByMutex();
                      }
                      guarded++;
                      lock.release();
                    }
                  }));
    }
    for (Thread thread : threads) {
      thread.join();
    }
    assertThat(guarded).isEqualTo(800_000);
  }

  private String earnBias() {
    for (int i = 0; i < 3; i++) {
      lock.acquireByMutex();
      lock.release();
    }
    boolean first = lock.acquireByFirstBias();
    assertThat(first || lock.acquireByBias()).isTrue();
    lock.release();
    return first ? "first" : "later";
  }

  private boolean help() {
    boolean taken = lock.tryAcquireAsHelper();
    if (taken) {
      lock.release();
    }
    return taken;
  }
}
