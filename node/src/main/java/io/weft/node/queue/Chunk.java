package io.weft.node.queue;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sixty-four consecutive places of a {@link PriorityLevel}, each for one message. Each set of
 * places is one bit mask, so that a backlog costs a few bytes for each message and a scan passes a
 * chunk in one step.
 */
final class Chunk {
  static final int SIZE = Long.SIZE;

  /** The heap that a chunk takes with its ids and lengths. */
  private static final int BYTES = 936;

  private static final int ARRAY_HEADER = 16;

  final PriorityLevel level;

  /** Each message's id: its hold in the journal, or a negative number if it has none. */
  final long[] ids = new long[SIZE];

  /** Each message's length, which must be known while its bytes are only on disk. */
  final int[] lengths = new int[SIZE];

  @Nullable Chunk previous;
  @Nullable Chunk next;

  /** The position of the first place within the priority level. */
  long base;

  int filled;

  /** Places whose message is still in the queue. */
  long live;

  /** Live places that are neither with a consumer nor waiting for their time. */
  long ready;

  /** Live places that wait for their time. */
  long delayed;

  /** Places whose bytes are both here and on disk. */
  long cached;

  /** Live places that are on their way to ExpiryQueue. */
  long expired;

  /** Live places that are on their way to DLQ. */
  long undeliverable;

  /** Live places without a hold whose bytes are in the spill file. */
  long paged;

  /** The list of spill-file extents that hold the {@link #paged} places. */
  @Nullable SpillExtent extents;

  /** Nothing here expires before this. */
  long soonestExpiry = Long.MAX_VALUE;

  private @Nullable StoredMessage @Nullable [] messages;
  private short @Nullable [] failures;
  private long @Nullable [] expirations;
  private long @Nullable [] groups;
  private @Nullable SelectorTags tags;

  /** The sender of the first place, and of all unless there are {@link #senders}. */
  private long firstSender;

  private long @Nullable [] senders;
  private long firstArrival;

  /** Whole seconds after the first arrival; a backlog that grows quickly never needs them. */
  private int @Nullable [] laterArrivals;

  /** The bytes that this chunk has charged to its queue's {@code IndexShare}. */
  private int footprint;

  Chunk(PriorityLevel level) {
    this.level = level;
    charge(BYTES);
  }

  MessageQueue queue() {
    return level.queue;
  }

  void charge(int bytes) {
    footprint += bytes;
    level.share.charge(bytes);
  }

  /** Gives back all that it has charged. It is not used afterwards. */
  void discard() {
    charge(-footprint);
  }

  private static int arrayOf(int elementBytes) {
    return ARRAY_HEADER + SIZE * elementBytes;
  }

  void reuse(long newBase) {
    base = newBase;
    filled = 0;
    soonestExpiry = Long.MAX_VALUE;
    charge(-(failures == null ? 0 : arrayOf(Short.BYTES)));
    charge(-(expirations == null ? 0 : arrayOf(Long.BYTES)));
    charge(-(groups == null ? 0 : arrayOf(Long.BYTES)));
    charge(-(senders == null ? 0 : arrayOf(Long.BYTES)));
    senders = null;
    failures = null;
    expirations = null;
    groups = null;
    next = null;
    if (tags != null) {
      tags.clear();
    }
  }

  boolean hasTags() {
    return tags != null;
  }

  SelectorTags tags() {
    if (tags == null) {
      tags = new SelectorTags();
      charge(SelectorTags.BYTES);
    }
    return tags;
  }

  /** Records when a message arrived. Call it for each place in order. */
  void setArrival(int index, long millis) {
    if (index == 0) {
      firstArrival = millis;
    } else if (laterArrivals == null && millis - firstArrival >= 1000) {
      laterArrivals = new int[SIZE];
      charge(arrayOf(Integer.BYTES));
    }
    if (laterArrivals != null) {
      laterArrivals[index] = (int) ((millis - firstArrival) / 1000);
    }
  }

  /** When the first message that is still here arrived, to within a second. */
  long oldestArrival() {
    return live == 0 ? Long.MAX_VALUE : arrival(Long.numberOfTrailingZeros(live));
  }

  /** When a message arrived, to within a second. */
  long arrival(int index) {
    return firstArrival + (laterArrivals == null ? 0 : 1000L * laterArrivals[index]);
  }

  /** The message at a place, or null if its bytes are only on disk. */
  @Nullable StoredMessage message(int index) {
    return messages == null ? null : messages[index];
  }

  void setMessage(int index, @Nullable StoredMessage message) {
    if (messages == null) {
      messages = new StoredMessage[SIZE];
      charge(arrayOf(Integer.BYTES));
    }
    messages[index] = message;
  }

  /** Lets go of the array of messages if it is empty. */
  void shrink() {
    if (messages != null && Arrays.stream(messages).allMatch(Objects::isNull)) {
      messages = null;
      charge(-arrayOf(Integer.BYTES));
    }
  }

  boolean isReady(int index) {
    return (ready & 1L << index) != 0;
  }

  int failures(int index) {
    return failures == null ? 0 : failures[index];
  }

  void setFailures(int index, int count) {
    if (failures == null) {
      failures = new short[SIZE];
      charge(arrayOf(Short.BYTES));
    }
    failures[index] = (short) Math.min(count, Short.MAX_VALUE);
  }

  /** The JMSXDeliveryCount of the next delivery. */
  int deliveryCount(int index) {
    return failures(index) + 1;
  }

  /**
   * The hash of a message's group, or 0. It must be known at a failure, when the message's bytes
   * may be only on disk.
   */
  long group(int index) {
    return groups == null ? 0 : groups[index];
  }

  void setGroup(int index, long group) {
    if (group != 0) {
      if (groups == null) {
        groups = new long[SIZE];
        charge(arrayOf(Long.BYTES));
      }
      groups[index] = group;
    }
  }

  /** Whose {@link StoredBytes} a message counts for. */
  long sender(int index) {
    return senders == null ? firstSender : senders[index];
  }

  /** A message's length if it is that sender's, and otherwise 0. */
  int bytesOf(long sender, int index) {
    return sender(index) == sender ? lengths[index] : 0;
  }

  /** Call it for each place in order. */
  void setSender(int index, long sender) {
    if (index == 0) {
      firstSender = sender;
    } else if (senders == null && sender != firstSender) {
      senders = new long[SIZE];
      Arrays.fill(senders, firstSender);
      charge(arrayOf(Long.BYTES));
    }
    if (senders != null) {
      senders[index] = sender;
    }
  }

  /** When a message expires, or {@link Long#MAX_VALUE} if it never does. */
  long expiration(int index) {
    return expirations == null || expirations[index] == 0 ? Long.MAX_VALUE : expirations[index];
  }

  void setExpiration(int index, long millis) {
    if (millis != 0) {
      if (expirations == null) {
        expirations = new long[SIZE];
        charge(arrayOf(Long.BYTES));
      }
      expirations[index] = millis;
      soonestExpiry = Math.min(soonestExpiry, millis);
    }
  }
}
