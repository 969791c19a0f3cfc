package org.jbtl.launch.internal.pmi;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jbtl.bootstrap.Bootstrap;

/**
 * PMI-1's account of where ranks run, such as {@code (vector,(0,4,2))}: blocks of a first host, a
 * count of hosts and the ranks on each. The pattern repeats until every rank has a place.
 */
final class ProcessMapping {
  private static final Pattern BLOCK = Pattern.compile("\\((\\d{1,5}),(\\d{1,5}),(\\d{1,5})\\)");

  private record Block(int firstHost, int hosts, int ranksOnEach) {
    long ranks() {
      return (long) hosts * ranksOnEach;
    }
  }

  private final List<Block> blocks = new ArrayList<>();
  private long period;

  ProcessMapping(String text) {
    for (Matcher found = BLOCK.matcher(text); found.find(); ) {
      blocks.add(
          new Block(
              Integer.parseInt(found.group(1)),
              Integer.parseInt(found.group(2)),
              Integer.parseInt(found.group(3))));
      period += blocks.getLast().ranks();
    }
  }

  int hostOf(int rank) {
    long place = period == 0 ? 0 : rank % period;
    for (Block block : blocks) {
      if (place < block.ranks()) {
        return block.firstHost + (int) (place / block.ranksOnEach);
      }
      place -= block.ranks();
    }
    return Bootstrap.UNKNOWN_HOST;
  }
}
