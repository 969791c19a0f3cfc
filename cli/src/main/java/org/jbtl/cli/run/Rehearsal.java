package org.jbtl.cli.run;

import org.jbtl.btl.Btl;

/** The job from which the start-up cache is recorded: what most programs do first. */
public final class Rehearsal {
  private Rehearsal() {}

  public static void main(String[] args) {
    try (Btl btl = Btl.open()) {
      System.out.println("rank " + btl.rank());
    }
  }
}
