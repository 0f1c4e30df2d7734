package io.weft.core.message;

import io.weft.core.codec.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * A mutable holder for a header's or property's value, or for a selector's intermediate result,
 * that avoids boxing and strings. It is reused, and its text may point into a message's own bytes.
 * Not thread-safe, unless nobody sets it.
 */
public final class Scalar {
  /** The types of value. The numbers come in the order in which Java promotes them. */
  public enum Kind {
    NULL,
    BOOLEAN,
    TEXT,
    INT,
    LONG,
    FLOAT,
    DOUBLE
  }

  private Kind kind = Kind.NULL;
  private long exact;
  private double approximate;
  private CharSequence text = "";
  private @Nullable TextInPlace inPlace;

  public Kind kind() {
    return kind;
  }

  public boolean isNull() {
    return kind == Kind.NULL;
  }

  public boolean isNumber() {
    return kind.compareTo(Kind.INT) >= 0;
  }

  public boolean is(boolean truth) {
    return kind == Kind.BOOLEAN && (exact != 0) == truth;
  }

  /** The value of an int or a long; 1 or 0 for a boolean. */
  public long asLong() {
    return exact;
  }

  public float asFloat() {
    return kind == Kind.INT || kind == Kind.LONG ? (float) exact : (float) approximate;
  }

  public double asDouble() {
    return kind == Kind.INT || kind == Kind.LONG ? (double) exact : approximate;
  }

  public CharSequence text() {
    return text;
  }

  public Scalar setNull() {
    kind = Kind.NULL;
    return this;
  }

  public Scalar setBoolean(boolean value) {
    return setExact(Kind.BOOLEAN, value ? 1 : 0);
  }

  public Scalar setInt(int value) {
    return setExact(Kind.INT, value);
  }

  public Scalar setLong(long value) {
    return setExact(Kind.LONG, value);
  }

  private Scalar setExact(Kind type, long value) {
    kind = type;
    exact = value;
    return this;
  }

  public Scalar setFloat(float value) {
    kind = Kind.FLOAT;
    approximate = value;
    return this;
  }

  public Scalar setDouble(double value) {
    kind = Kind.DOUBLE;
    approximate = value;
    return this;
  }

  public Scalar setText(CharSequence value) {
    kind = Kind.TEXT;
    text = value;
    return this;
  }

  /** Reads a string, which may be null. */
  Scalar readString(Decoder in) {
    long size = in.getVarint() - 1;
    return size < 0 ? setNull() : setText(inPlace().string(in, size));
  }

  /** Reads bytes, which may be null, as UTF-8. */
  Scalar readUtf8(Decoder in) {
    long size = in.getVarint() - 1;
    return size < 0 ? setNull() : setText(inPlace().utf8(in, size));
  }

  Scalar setMessageId(long session, long sequence) {
    return setText(Envelope.appendMessageId(inPlace().emptyBuilder(), session, sequence));
  }

  private TextInPlace inPlace() {
    if (inPlace == null) {
      inPlace = new TextInPlace();
    }
    return inPlace;
  }
}
