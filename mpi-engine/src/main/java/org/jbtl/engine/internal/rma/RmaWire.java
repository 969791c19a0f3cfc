package org.jbtl.engine.internal.rma;

import org.jbtl.btl.BtlException;
import org.jbtl.engine.Element;
import org.jbtl.engine.Operator;
import org.jbtl.engine.internal.op.Reduction;

/**
 * The messages of accesses that the target applies.
 *
 * <pre>
 * REQUEST  window 8 | access 8 | region 8 | position 8 | operation 4 | entries 4 | run list | operand
 * REPLY    access 8 | position 8 | error class 4 | unused 4 | what was fetched
 * </pre>
 *
 * <p>A request is answered only if it names an access. One with no runs is a flush. Requests are
 * applied in order, and a reply also reports the failure of any unanswered one before it.
 */
final class RmaWire {
  static final int REQUEST = 6;
  static final int REPLY = 7;

  static final int WINDOW = 0;
  static final int ACCESS = 8;
  static final int REGION = 16;
  static final int POSITION = 24;
  static final int OPERATION = 32;
  static final int ENTRIES = 36;
  static final int REQUEST_BYTES = 40;

  static final int REPLY_ACCESS = 0;
  static final int REPLY_POSITION = 8;
  static final int REPLY_ERROR = 16;
  static final int REPLY_BYTES = 24;

  static final long NO_ACCESS = -1;

  static final int PUT = Reduction.codeOf(Operator.REPLACE, Element.BYTE);
  static final int GET = Reduction.codeOf(Operator.NO_OP, Element.BYTE);

  private RmaWire() {}

  /** Throws what makes the transport give the peer up, unless {@code holds}. */
  static void expect(boolean holds, String what) {
    if (!holds) {
      throw new BtlException(BtlException.Reason.PROTOCOL, "the peer sent " + what);
    }
  }
}
