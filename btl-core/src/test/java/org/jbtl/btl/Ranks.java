package org.jbtl.btl;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jbtl.bootstrap.Bootstrap;

/** Ranks as threads, for a module that the launcher depends on and so cannot use. */
final class Ranks {
  private Ranks() {}

  static Bootstrap alone() {
    return bootstrap(0, new byte[1][], new Phaser(1));
  }

  static <T> List<T> run(int size, Function<Bootstrap, T> body) {
    byte[][] cards = new byte[size][];
    Phaser phaser = new Phaser(size);
    List<CompletableFuture<T>> results = new ArrayList<>();
    for (int rank = 0; rank < size; rank++) {
      Bootstrap bootstrap = bootstrap(rank, cards, phaser);
      results.add(
          CompletableFuture.supplyAsync(
                  () -> body.apply(bootstrap), task -> Thread.ofPlatform().daemon().start(task))
              .orTimeout(60, TimeUnit.SECONDS));
    }
    return results.stream().map(CompletableFuture::join).toList();
  }

  private static Bootstrap bootstrap(int rank, byte[][] cards, Phaser phaser) {
    return new Bootstrap() {
      @Override
      public int rank() {
        return rank;
      }

      @Override
      public int size() {
        return cards.length;
      }

      @Override
      public List<byte[]> allGather(byte[] mine) {
        cards[rank] = mine;
        phaser.arriveAndAwaitAdvance();
        List<byte[]> all = List.of(cards);
        phaser.arriveAndAwaitAdvance();
        return all;
      }

      @Override
      public void abort(int status, String reason) {
        throw new AssertionError(reason);
      }

      @Override
      public void close() {}
    };
  }
}
