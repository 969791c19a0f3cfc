package org.jbtl.engine.internal.match;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Holds both queues against lists that are searched from the front. */
class MatchingTest {
  private static final class Item {
    final Entry<Item> entry = new Entry<>(this);
    final long context;
    final int source;
    final int tag;

    Item(Random random, boolean wild, int tags) {
      context = random.nextInt(2) * (1L << 44);
      source = wild && random.nextInt(4) == 0 ? -1 : random.nextInt(3);
      tag = wild && random.nextInt(8) == 0 ? -1 : random.nextInt(tags);
    }

    boolean fits(Item message) {
      return context == message.context
          && (source < 0 || source == message.source)
          && (tag < 0 || tag == message.tag);
    }
  }

  @Test
  void aMessageTakesTheOldestReceiveThatFits() {
    for (int tags : new int[] {2, 700}) {
      Random random = new Random(tags);
      PostedQueue<Item> queue = new PostedQueue<>();
      List<Item> model = new ArrayList<>();
      for (int step = 0; step < 12_000; step++) {
        if (random.nextInt(10) < (step < 4000 ? 7 : 3)) {
          Item receive = new Item(random, true, tags);
          queue.add(receive.entry, receive.context, receive.source, receive.tag);
          model.add(receive);
        } else if (random.nextInt(10) == 0 && !model.isEmpty()) {
          queue.remove(model.remove(random.nextInt(model.size())).entry);
        } else {
          Item message = new Item(random, false, tags);
          Item expected =
              model.stream().filter(receive -> receive.fits(message)).findFirst().orElse(null);
          assertThat(queue.take(message.context, message.source, message.tag)).isSameAs(expected);
          model.remove(expected);
        }
      }
      assertThat(queue.all()).containsExactlyInAnyOrderElementsOf(model);
    }
  }

  @Test
  void aReceiveFindsTheOldestMessageThatFits() {
    for (int tags : new int[] {2, 700}) {
      Random random = new Random(tags);
      UnexpectedQueue<Item> queue = new UnexpectedQueue<>();
      List<Item> model = new ArrayList<>();
      for (int step = 0; step < 12_000; step++) {
        if (random.nextInt(10) < (step < 4000 ? 7 : 3)) {
          Item message = new Item(random, false, tags);
          queue.add(message.entry, message.context, message.source, message.tag);
          model.add(message);
          continue;
        }
        Item receive = new Item(random, step > 2000, tags);
        Item expected = model.stream().filter(receive::fits).findFirst().orElse(null);
        assertThat(queue.find(receive.context, receive.source, receive.tag)).isSameAs(expected);
        if (expected != null) {
          queue.remove(expected.entry);
          model.remove(expected);
        }
      }
      assertThat(queue.all()).isEqualTo(model);
    }
  }
}
