package org.jbtl.btl.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jbtl.btl.testkit.ControlMessage.Verb;

/** A rank's main loop: it runs the cases that the test orders until it is dismissed. */
final class RankMain {
  private RankMain() {}

  public static void main(String[] arguments) {
    BlockingQueue<ControlMessage> inbox = new LinkedBlockingQueue<>();
    Thread.ofPlatform().daemon().start(() -> readOrders(inbox));
    serve(new Control(inbox, line -> System.out.print(line.format())));
    System.exit(0);
  }

  static void serve(Control control) {
    Map<String, Case> cases = new HashMap<>();
    Case.all().forEach(each -> cases.put(each.name(), each));
    Session session = new Session(control);
    try {
      while (true) {
        CaseSetup order = CaseSetup.from(control.take());
        Case what = Objects.requireNonNull(cases.get(order.caseName()));
        Rank rank = new Rank(control, session, order);
        what.body().run(rank);
        rank.finish(what.keepsJob());
        control.say(new ControlMessage(Verb.PASSED));
      }
    } catch (FailureCases.Uncaught e) {
      throw e;
    } catch (Control.Dismissed e) {
      session.discard();
    } catch (Exception | Error e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      control.say(new ControlMessage(Verb.FAILED, trace + session.describe()));
      // Closing at once would make the peer fail too, and its report might come first.
      awaitDismissal(control);
      session.discard();
    }
  }

  private static void awaitDismissal(Control control) {
    try {
      while (true) {
        control.take();
      }
    } catch (Control.Dismissed expected) {
      // the only way out
    }
  }

  private static void readOrders(BlockingQueue<ControlMessage> inbox) {
    try (BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      for (String text = lines.readLine(); text != null; text = lines.readLine()) {
        inbox.add(Objects.requireNonNull(ControlMessage.parse(text)));
      }
    } catch (IOException e) {
      System.err.println("cannot read the test's orders: " + e);
    }
    Runtime.getRuntime().halt(1); // the test's JVM has gone
  }
}
