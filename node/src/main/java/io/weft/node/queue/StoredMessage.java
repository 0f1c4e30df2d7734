package io.weft.node.queue;

/** A message's bytes in the node's heap, shared by all the queues that hold it. */
public final class StoredMessage {
  byte[] bytes;
  int length;
  int references;

  /** How many of the references are the cache's, which can be dropped at any time. */
  int cachedReferences;

  /** How many links are reading its array, which must not be reused meanwhile. */
  int leaving;

  /** The same, for writes to the spill file. */
  int spilling;

  /** It is charged to {@code Use.MESSAGES}. Not a reference, which would cost a write barrier. */
  boolean chargedAsMessage;

  /** It is charged to {@code Use.CACHE}. */
  boolean chargedAsCache;

  /** A hash of the message's group, read once since each consumer would ask; 0 if it has none. */
  long group;

  /** Its array has one of the sizes of {@link ArrayPool}. */
  boolean reusable;

  /** It has had its turn at the account to be read, and needs no second turn to be sent. */
  boolean admitted;

  StoredMessage(byte[] bytes) {
    this.bytes = bytes;
  }

  /** The message starts at offset 0. */
  public byte[] bytes() {
    return bytes;
  }

  public int length() {
    return length;
  }

  /** The heap that it takes. */
  public int footprint() {
    return bytes.length + 64;
  }

  public StoredMessage retain() {
    references++;
    return this;
  }
}
