package io.weft.core.message;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.Printable;
import java.io.Serializable;
import java.util.List;

/** Names a destination. A queue and a topic of the same name are different destinations. */
public record Address(Kind kind, String name) implements Serializable {
  /** The most characters in a name. */
  public static final int LONGEST_NAME = 1024;

  private static final List<Kind> KINDS = List.of(Kind.values());

  /** The sort of destination. Journals hold the codes, which follow the order of declaration. */
  public enum Kind {
    QUEUE(0),
    TOPIC(1),
    TEMPORARY_QUEUE(2),
    TEMPORARY_TOPIC(3);

    private final int code;

    Kind(int code) {
      this.code = code;
    }
  }

  public static Address read(Decoder in) {
    Kind kind = in.getChoice(KINDS);
    String name = in.getText();
    if (name.isEmpty() || name.length() > LONGEST_NAME) {
      throw new MalformedException("a destination name of " + name.length() + " characters");
    }
    return new Address(kind, name);
  }

  static void skip(Decoder in) {
    in.skip(1);
    in.skipString();
  }

  public void write(Encoder out) {
    out.putByte(kind.code).putString(name);
  }

  public boolean isTopic() {
    return kind == Kind.TOPIC || kind == Kind.TEMPORARY_TOPIC;
  }

  public boolean isTemporary() {
    return kind == Kind.TEMPORARY_QUEUE || kind == Kind.TEMPORARY_TOPIC;
  }

  @Override
  public String toString() {
    return (isTemporary() ? "temporary " : "")
        + (isTopic() ? "topic " : "queue ")
        + Printable.quote(name);
  }
}
