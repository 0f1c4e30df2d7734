package io.weft.core.message;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads headers and properties from an encoded message, in place. It can be pointed at one message
 * after another. What is malformed reads as null, since a bad message must not stop whoever routes
 * it. Not thread-safe.
 */
public final class MessageView {
  private static final int ROOM_FOR_PROPERTIES = 256;

  private byte[] bytes = new byte[0];
  private final Decoder in = new Decoder(bytes);
  private Scalar[] scalars = {};
  private int offset;
  private int length;

  /** Points this view at a message that has passed {@link Envelope#check}. */
  public MessageView wrap(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.offset = offset;
    this.length = length;
    return this;
  }

  public boolean isPersistent() {
    return Envelope.isPersistent(bytes, offset);
  }

  public int priority() {
    return Envelope.priority(bytes, offset);
  }

  public long timestamp() {
    return Envelope.timestamp(bytes, offset);
  }

  public long expiration() {
    return Envelope.expiration(bytes, offset);
  }

  /** A scratch scalar for evaluating a selector. More are allocated as needed. */
  public Scalar scalar(int index) {
    while (scalars.length <= index) {
      scalars = Arrays.copyOf(scalars, scalars.length + 1);
      scalars[scalars.length - 1] = new Scalar();
    }
    return scalars[index];
  }

  public Scalar messageId(Scalar into) {
    return into.setMessageId(Envelope.session(bytes, offset), Envelope.sequence(bytes, offset));
  }

  public @Nullable Address destination() {
    try {
      return Address.read(Sections.atDestination(in, bytes, offset));
    } catch (MalformedException e) {
      return null;
    }
  }

  public @Nullable Address replyTo() {
    try {
      Address.skip(Sections.atDestination(in, bytes, offset));
      return in.getBoolean() ? Address.read(in) : null;
    } catch (MalformedException e) {
      return null;
    }
  }

  public Scalar correlationId(Scalar into) {
    try {
      return Values.readCorrelationText(Sections.atCorrelationId(in, bytes, offset), into);
    } catch (MalformedException e) {
      return into.setNull();
    }
  }

  public Scalar type(Scalar into) {
    try {
      return into.readString(Sections.atType(in, bytes, offset));
    } catch (MalformedException e) {
      return into.setNull();
    }
  }

  /** Like {@link #property(String)}, but allocates nothing. */
  public Scalar property(String name, Scalar into) {
    try {
      boolean found = Sections.findProperty(Sections.atProperties(in, bytes, offset), name);
      return found ? Values.readProperty(in, into) : into.setNull();
    } catch (MalformedException e) {
      return into.setNull();
    }
  }

  /** A string or a boxed primitive, or null if there is no such property. */
  public @Nullable Object property(String name) {
    try {
      boolean found = Sections.findProperty(Sections.atProperties(in, bytes, offset), name);
      return found ? Values.readProperty(in) : null;
    } catch (MalformedException e) {
      return null;
    }
  }

  /** Whether all of the properties can be read, so that {@link #rerouted} can have changed them. */
  public boolean hasSoundProperties() {
    try {
      for (Sections.atProperties(in, bytes, offset); in.remaining() > 0; Values.skip(in)) {
        in.getText();
      }
      return true;
    } catch (MalformedException e) {
      return false;
    }
  }

  /**
   * A copy for one of the node's own queues: it has these properties removed and set, never
   * expires, and has its hints flag cleared. Its JMSDestination stays. A message whose properties
   * are malformed gains none.
   */
  public byte[] rerouted(Set<String> removed, Map<String, Object> added) {
    byte[] copy;
    try {
      copy = copyWith(removed, added);
    } catch (MalformedException e) {
      copy = Arrays.copyOfRange(bytes, offset, offset + length);
    }
    Bytes.putLong(copy, Envelope.EXPIRATION, 0);
    copy[Envelope.FLAGS] = (byte) (copy[Envelope.FLAGS] & ~Envelope.HINTS);
    return copy;
  }

  private byte[] copyWith(Set<String> removed, Map<String, Object> added) {
    Encoder out = new Encoder(Envelope.bodyOffset(bytes, offset) + ROOM_FOR_PROPERTIES);
    Sections.atProperties(in, bytes, offset);
    out.putRaw(bytes, offset, in.position() - offset);
    while (in.remaining() > 0) {
      int start = in.position();
      String name = in.getText();
      Values.skip(in);
      if (!added.containsKey(name) && !removed.contains(name)) {
        out.putRaw(bytes, start, in.position() - start);
      }
    }
    added.forEach((name, value) -> Values.write(out.putString(name), value));
    Bytes.putInt(out.array(), Envelope.BODY_OFFSET, out.size());
    // The body may be large, so it is copied only once.
    int body = offset + length - in.position();
    byte[] copy = Arrays.copyOf(out.array(), out.size() + body);
    System.arraycopy(bytes, in.position(), copy, out.size(), body);
    return copy;
  }
}
