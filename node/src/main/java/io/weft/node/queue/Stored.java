package io.weft.node.queue;

import org.jspecify.annotations.Nullable;

/** A message's bytes in the node's heap, shared by all the queues that hold it. */
public final class Stored {
  final byte[] bytes;
  int length;
  int references;

  /** How many links are reading its array, which must not be reused meanwhile. */
  int leaving;

  /** It is in the journal too, so it counts against the cache and not the budget. */
  boolean cached;

  /** The message's group, read once since each consumer would ask. */
  @Nullable String group;

  Stored(byte[] bytes) {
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

  public Stored retain() {
    references++;
    return this;
  }
}
