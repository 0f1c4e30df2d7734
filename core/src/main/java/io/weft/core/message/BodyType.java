package io.weft.core.message;

import java.util.List;

/** What a message's body holds. Journals hold the codes, which follow the order of declaration. */
public enum BodyType {
  /** Nothing. */
  NONE(0),
  /** One string, which may be null. */
  TEXT(1),
  /** The application's bytes, as they are. */
  BYTES(2),
  /** Pairs of a string and one of {@link Values}. */
  MAP(3),
  /** A run of {@link Values}. */
  STREAM(4),
  /** A Java serialization stream, or nothing for null. */
  OBJECT(5);

  static final List<BodyType> BY_CODE = List.of(values());

  final byte code;

  BodyType(int code) {
    this.code = (byte) code;
  }
}
