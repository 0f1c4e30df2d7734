package io.weft.core.message;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;

/**
 * Puts a user's name into encoded messages as their {@code JMSXUserID}. It goes before all other
 * properties. Every reader takes the first property of a name, so the stamp hides whatever the
 * sender has set, and the sender's properties need not be searched. Immutable.
 */
public final class UserStamp {
  /** For a node without users. It adds nothing. */
  public static final UserStamp NONE = new UserStamp(new byte[0]);

  /** The most characters in a user's name, which are 128 code points. */
  private static final int LONGEST_NAME = 256;

  /** No user's stamp is larger, so a message passes the node's size limits by no more than this. */
  public static final int LARGEST = 2 * LONGEST_NAME + 16;

  private final byte[] properties;

  private UserStamp(byte[] properties) {
    this.properties = properties;
  }

  /** The stamp of a user, or {@link #NONE} for the empty name. */
  public static UserStamp of(String user) {
    return user.isEmpty() ? NONE : NONE.and(PropertyNames.USER_ID, user);
  }

  /** Also adds a property that holds a user's name, unless the text is too long to be one. */
  public UserStamp and(String property, String user) {
    if (user.length() > LONGEST_NAME) {
      return this;
    }
    Encoder out = new Encoder(0).putRaw(properties, 0, properties.length);
    Values.write(out.putString(property), user);
    return new UserStamp(out.toArray());
  }

  /** By how many bytes it makes each message longer. */
  public int size() {
    return properties.length;
  }

  /**
   * Whether a message can be stamped: there is nothing to add, or its headers can be read up to its
   * properties. It must have passed {@link Envelope#check}.
   */
  public boolean fits(byte[] bytes, int offset) {
    try {
      return properties.length == 0 || propertiesAt(bytes, offset) > 0;
    } catch (MalformedException e) {
      return false;
    }
  }

  /**
   * Writes a message that {@link #fits}, with the stamp, to the start of an array that has room for
   * {@link #size} more bytes. That may be the same array, if the offset is 0 or {@link #size}; in
   * the latter case only the headers move.
   */
  public void copy(byte[] source, int offset, int length, byte[] target) {
    int head = properties.length == 0 ? length : propertiesAt(source, offset);
    int body = Envelope.bodyOffset(source, offset);
    if (source != target || offset != properties.length) {
      System.arraycopy(source, offset + head, target, head + properties.length, length - head);
    }
    if (source != target || offset != 0) {
      System.arraycopy(source, offset, target, 0, head);
    }
    System.arraycopy(properties, 0, target, head, properties.length);
    Bytes.putInt(target, Envelope.BODY_OFFSET, body + properties.length);
  }

  private static int propertiesAt(byte[] bytes, int offset) {
    return Sections.atProperties(new Decoder(bytes), bytes, offset).position() - offset;
  }
}
