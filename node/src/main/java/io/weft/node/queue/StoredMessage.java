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

  /** How many writes to the spill file are reading its array. */
  int spilling;

  /**
   * Whether it is charged to {@code MemoryUse.MESSAGES}. This is a flag and not an enum reference,
   * which would cost a write barrier.
   */
  boolean chargedAsMessage;

  /** Whether it is charged to {@code MemoryUse.CACHE}. */
  boolean chargedAsCache;

  /** A hash of the message's group, read once since each consumer would ask; 0 if it has none. */
  long group;

  /** Whose {@link StoredBytes} it counts for. */
  long sender;

  /** Its array has one of the sizes of {@link ArrayPool}. */
  boolean reusable;

  /**
   * Whether the memory account admitted it when it was read from disk, so that it need not be
   * admitted again to be sent.
   */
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

  public long sender() {
    return sender;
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
