package org.jbtl.engine;

import java.lang.invoke.MethodType;
import org.jbtl.engine.internal.object.ObjectReceive;
import org.jbtl.engine.internal.object.Parcel;
import org.jspecify.annotations.Nullable;

/**
 * What a receive of an object yields, once its request is complete. One thread uses it at a time.
 */
public final class ReceivedObject {
  private final ObjectReceive receive;
  private final ErrorPolicy policy;
  private @Nullable Object value;
  private boolean opened;

  ReceivedObject(ObjectReceive receive, ErrorPolicy policy) {
    this.receive = receive;
    this.policy = policy;
  }

  /**
   * Returns the object, the same on each call; null if the receive was cancelled, or from the null
   * process.
   */
  public @Nullable Object value(Class<?> type) {
    return policy.<@Nullable Object>ask(
        () -> {
          MpiError failure = receive.error();
          if (failure != null) {
            throw failure;
          }
          Parcel parcel = receive.parcel();
          if (!opened && parcel != null) {
            value = parcel.open();
            opened = true;
          }
          if (value != null
              && !MpiError.present(type, "type").isInstance(value)
              && !MethodType.methodType(type).wrap().returnType().isInstance(value)) {
            throw ErrorClass.TYPE.error(
                "rank "
                    + receive.source()
                    + " has sent a "
                    + value.getClass().getTypeName()
                    + ", not a "
                    + type.getTypeName());
          }
          return value;
        });
  }

  public int source() {
    return receive.source();
  }

  public int tag() {
    return receive.tag();
  }
}
