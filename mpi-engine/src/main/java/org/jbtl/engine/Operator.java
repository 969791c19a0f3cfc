package org.jbtl.engine;

/** The predefined operations. Their order is part of the signatures of collectives. */
public enum Operator {
  MAX,
  MIN,
  SUM,
  PROD,
  LAND,
  BAND,
  LOR,
  BOR,
  LXOR,
  BXOR,
  MINLOC,
  MAXLOC,
  REPLACE,
  NO_OP;

  /** Returns whether this picks one whole operand, which only one-sided calls may ask for. */
  public boolean isSelection() {
    return this == REPLACE || this == NO_OP;
  }

  @SuppressWarnings("EnumOrdinal") // the order is fixed, as the class says
  public int code() {
    return ordinal();
  }

  /** Returns whether a number's low bits in the result depend on its high bits in the operands. */
  public boolean readsHighBits() {
    return this == MAX || this == MIN || this == LAND || this == LOR || this == LXOR;
  }

  public boolean isDefinedFor(Element element) {
    if (isSelection()) {
      return true;
    }
    if (this == MINLOC || this == MAXLOC) {
      return element.isPair();
    }
    if (element.isComplex()) {
      return this == SUM || this == PROD;
    }
    if (element == Element.FLOAT || element == Element.DOUBLE) {
      return compareTo(PROD) <= 0;
    }
    return !element.isPair() && element != Element.PACKED;
  }
}
