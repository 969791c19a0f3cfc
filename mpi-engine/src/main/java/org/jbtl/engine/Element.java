package org.jbtl.engine;

import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** The predefined datatypes. Their order is part of the wire format of windows. */
public enum Element {
  BYTE("MPI_UINT8_T", 1),
  CHAR("MPI_UINT16_T", 2),
  SHORT("MPI_INT16_T", 2),
  BOOLEAN("MPI_UINT8_T", 1),
  INT("MPI_INT32_T", 4),
  LONG("MPI_INT64_T", 8),
  FLOAT("MPI_FLOAT", 4),
  DOUBLE("MPI_DOUBLE", 8),
  PACKED("MPI_PACKED", 1),
  INT2("MPI_2INT", 8),
  SHORT_INT("MPI_SHORT_INT", 6),
  LONG_INT("MPI_LONG_INT", 12),
  FLOAT_INT("MPI_FLOAT_INT", 8),
  DOUBLE_INT("MPI_DOUBLE_INT", 12),
  FLOAT_COMPLEX("MPI_C_COMPLEX", 8),
  DOUBLE_COMPLEX("MPI_C_DOUBLE_COMPLEX", 16);

  private static final Element[] ALL = values();

  private final String nameInC;
  private final int size;

  Element(String nameInC, int size) {
    this.nameInC = nameInC;
    this.size = size;
  }

  /** Returns the type of an array's or a buffer's elements: {@link #BYTE} for raw memory. */
  public static Element heldBy(@Nullable Object memory) {
    if (memory instanceof double[] || memory instanceof DoubleBuffer) {
      return DOUBLE;
    }
    if (memory instanceof int[] || memory instanceof IntBuffer) {
      return INT;
    }
    if (memory instanceof long[] || memory instanceof LongBuffer) {
      return LONG;
    }
    if (memory instanceof float[] || memory instanceof FloatBuffer) {
      return FLOAT;
    }
    if (memory instanceof short[] || memory instanceof ShortBuffer) {
      return SHORT;
    }
    if (memory instanceof char[] || memory instanceof CharBuffer) {
      return CHAR;
    }
    return memory instanceof boolean[] ? BOOLEAN : BYTE;
  }

  /** Returns the element with this {@link #code}. */
  public static Element ofCode(int code) {
    return ALL[code];
  }

  /** Returns the name of the C datatype with the same representation. */
  public String nameInC() {
    return nameInC;
  }

  /** Returns a number below the count of elements, for tables and for the wire. */
  @SuppressWarnings("EnumOrdinal") // the order is fixed, as the class says
  public int code() {
    return ordinal();
  }

  /** Returns the bytes that one takes when packed. */
  public int size() {
    return size;
  }

  /** Returns a new array of this primitive type; of bytes for any other. */
  public Object newArray(int length) {
    return switch (this) {
      case BOOLEAN -> new boolean[length];
      case CHAR -> new char[length];
      case SHORT -> new short[length];
      case INT -> new int[length];
      case LONG -> new long[length];
      case FLOAT -> new float[length];
      case DOUBLE -> new double[length];
      default -> new byte[length];
    };
  }

  /** Returns whether this is a value followed by an {@code int} index. */
  public boolean isPair() {
    return compareTo(INT2) >= 0 && compareTo(DOUBLE_INT) <= 0;
  }

  public boolean isComplex() {
    return this == FLOAT_COMPLEX || this == DOUBLE_COMPLEX;
  }

  /** Returns the type of the Java array that holds such elements. */
  public Element base() {
    if (isComplex()) {
      return this == FLOAT_COMPLEX ? FLOAT : DOUBLE;
    }
    return isPair() || this == PACKED ? BYTE : this;
  }
}
