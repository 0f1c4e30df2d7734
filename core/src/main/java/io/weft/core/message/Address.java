package io.weft.core.message;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.Printable;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Names a destination. A queue and a topic of the same name are different destinations. A temporary
 * one's name is a prefix and a UUID, so that the name alone tells what it stands for.
 */
public record Address(Kind kind, String name) implements Serializable {
  /** The most characters in a name. */
  public static final int LONGEST_NAME = 1024;

  private static final List<Kind> KINDS = List.of(Kind.values());

  private static final String TEMPORARY_PREFIX = "weft-temp-";
  private static final String QUEUE_PREFIX = TEMPORARY_PREFIX + "queue-";
  private static final String TOPIC_PREFIX = TEMPORARY_PREFIX + "topic-";
  private static final int UUID_LENGTH = 36;
  private static final Pattern TEMPORARY_NAME =
      Pattern.compile(
          TEMPORARY_PREFIX + "(queue|topic)-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** A temporary destination may be given by its UUID alone, as stored messages may have it. */
  public Address {
    if (name.length() == UUID_LENGTH && kind == Kind.TEMPORARY_QUEUE) {
      name = QUEUE_PREFIX + name;
    } else if (name.length() == UUID_LENGTH && kind == Kind.TEMPORARY_TOPIC) {
      name = TOPIC_PREFIX + name;
    }
  }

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

    public boolean isTopic() {
      return this == TOPIC || this == TEMPORARY_TOPIC;
    }
  }

  /** Whether a name is that of a temporary queue or topic, which may be gone. */
  public static boolean isTemporaryName(String name) {
    return name.startsWith(TEMPORARY_PREFIX) && TEMPORARY_NAME.matcher(name).matches();
  }

  /**
   * Resolves a name: to a temporary destination if it has the form of one, and otherwise to one of
   * the given kind.
   */
  public static Address named(Kind kind, String name) {
    if (!isTemporaryName(name)) {
      return new Address(kind, name);
    }
    return new Address(
        name.startsWith(QUEUE_PREFIX) ? Kind.TEMPORARY_QUEUE : Kind.TEMPORARY_TOPIC, name);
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
    return kind.isTopic();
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
