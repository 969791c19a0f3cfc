package mpi;

import org.jbtl.engine.DataType;
import org.jbtl.engine.Element;

/** The class of every datatype. */
public class BasicType extends Datatype {
  BasicType(DataType handle, int code, Element base) {
    super(handle, code, base);
  }

  static Datatype of(Element element, int code) {
    return new BasicType(DataType.of(element), code, element);
  }

  static Datatype marker() {
    return new BasicType(
        DataType.of(Element.BYTE).vector(0, 0, 0, DataType.Unit.ITEMS), MARKER, Element.BYTE);
  }
}
