package io.weft.node.memory;

/** What a part of the heap is used for. */
public enum MemoryUse {
  /** Messages that are only in the heap: non-persistent, uncommitted, or not yet synced. */
  MESSAGES(Kind.BACKLOG),
  /** Frames and large messages that have arrived in part. */
  ARRIVING(Kind.BACKLOG),
  /** What accepted messages will take once they are committed or synced. Not allocated yet. */
  PROMISED(Kind.BACKLOG),

  /** Each waiting message's place, timer, last-value key and slot in the journal's index. */
  INDEX(Kind.FIXED),
  /** Which consumer has each message group. */
  GROUPS(Kind.FIXED),
  /** Which journal entry counts each message's failed deliveries. */
  FAILURES(Kind.FIXED),
  DUPLICATE_IDS(Kind.FIXED),
  /** The producer sequences, by which a reconnected session's repeated sends are recognized. */
  SESSION_RECORDS(Kind.FIXED),
  DESTINATIONS(Kind.FIXED),
  /** Which partition has each destination and subscription. */
  PLACEMENTS(Kind.FIXED),
  /** The commits that other partitions have yet to be told of. */
  DECISIONS(Kind.FIXED),
  /** Connections, with their sessions, routes and consumers. */
  CONNECTIONS(Kind.FIXED),
  /** Frames that wait for their links, and the pages that they are cut from. */
  OUTPUT(Kind.FIXED),
  /** Kept free for the messages that the node takes over when a direct path ends. */
  PATHS(Kind.FIXED),
  /** The pages of topics that have left their rings. */
  OVERFLOW(Kind.FIXED),

  /** Messages that are on disk too. */
  CACHE(Kind.EVICTABLE),
  /** Arrays that are kept for reuse. */
  SPARES(Kind.EVICTABLE),

  /** Reserved for a read from disk, or for a message that does not fit in {@link #ARRIVING}. */
  RESERVED(Kind.TRANSFER),
  /** Large messages that links are reading. One that is not on disk is in {@link #MESSAGES} too. */
  LEAVING(Kind.TRANSFER),
  /** Bytes on their way to a spill file. */
  SPILLING(Kind.TRANSFER);

  /** How the memory of a use comes free. */
  enum Kind {
    /** When clients consume or commit, or the node pages it out. */
    BACKLOG,
    /** Only when clients consume or close; the disk cannot take it over. */
    FIXED,
    /** Whenever the node needs it. */
    EVICTABLE,
    /** Soon, when a disk or a link has done its work. */
    TRANSFER
  }

  final Kind kind;

  MemoryUse(Kind kind) {
    this.kind = kind;
  }
}
