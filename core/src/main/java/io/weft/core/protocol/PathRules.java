package io.weft.core.protocol;

import io.weft.core.codec.Added;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Envelope;
import io.weft.core.message.UserStamp;
import java.util.Arrays;

/**
 * Which messages may take a direct path. The producer sends others through the node, and the
 * consumer and the node take no others from the ring.
 *
 * @param longest the longest message
 * @param longestHead the longest headers and properties
 * @param persistent whether persistent messages may, since no store would keep them
 * @param destination the encoded destination that each message must name; empty if its sender may
 *     send anywhere
 * @param origin the producer's connection, for {@code noLocal}; 0 on a queue's path
 * @param user the producer's user, whose {@link UserStamp} each message gets as it leaves the ring;
 *     empty on a node without users
 */
@SuppressWarnings("ArrayRecordComponent")
public record PathRules(
    int longest,
    int longestHead,
    boolean persistent,
    byte[] destination,
    long origin,
    @Added String user) {
  /** Whether a message may take the path. Its fixed header must be sane. */
  public boolean admits(byte[] bytes, int offset, int length) {
    int head = Envelope.bodyOffset(bytes, offset);
    int start = offset + Envelope.SIZE;
    return length <= longest
        && head <= longestHead
        && isOrdinary(bytes, offset, persistent)
        && (destination.length == 0
            || (Envelope.SIZE + destination.length <= head
                && Arrays.equals(
                    bytes, start, start + destination.length, destination, 0, destination.length)));
  }

  /** Like {@link #admits}, for bytes that have not been checked at all. */
  public boolean admitsUnchecked(byte[] bytes, int offset, int length) {
    try {
      Envelope.check(bytes, offset, length);
    } catch (MalformedException e) {
      return false;
    }
    return admits(bytes, offset, length);
  }

  /** Whether the node would do nothing with a message but pass it on. */
  public static boolean isOrdinary(byte[] bytes, int offset, boolean mayBePersistent) {
    return !Envelope.hasHints(bytes, offset)
        && (mayBePersistent || !Envelope.isPersistent(bytes, offset))
        && Envelope.deliveryTime(bytes, offset) <= Envelope.timestamp(bytes, offset);
  }
}
