package io.weft.node.journal;

import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * The store for a node's durable entries: a {@link Journal} of its own, or one that a group of
 * replicas keeps. For the node's thread, except that {@link #close} may block.
 */
public interface EntryStore extends AutoCloseable {
  /** Replays the entries that are held, and returns the open store. */
  interface Source {
    EntryStore open(Host host, ReplayListener replay) throws IOException;
  }

  /** A random number other than 0, which identifies this store for all its life. */
  long identity();

  /** Copies head and body into one entry with consecutive ids, and returns the first of them. */
  long add(int holds, byte[] head, int headLength, byte[] body, int bodyLength);

  void release(long id);

  /** Ends an atomic group, and starts whatever write is due. Call it at the end of every turn. */
  void flush();

  /**
   * Whether the last flush held a batch back for group commit, so that another flush must follow
   * soon.
   */
  boolean isHeldBack();

  /** Whether syncs are quick and follow each other closely, as of this {@link Host#nanos} time. */
  boolean areSyncsFast(long nanos);

  /** Runs a callback, after all earlier ones, once everything so far is durable. */
  void whenSynced(Runnable callback);

  /** False while so much waits to be synced that producers should wait too. */
  boolean isKeepingUp();

  /**
   * The heap that is held for what has been added and is not yet in this node's files. It is cheap
   * to ask. On a replica it falls a little after the last callback, with no event to say so.
   */
  long heapBytes();

  JournalUsage usage();

  /** Whether this many more bytes leave the space that releases and compaction need. */
  boolean hasRoomFor(long bytes);

  /**
   * Answers later with the entries of a prefix of the ids: at least one, and no more once they add
   * up to {@code maxBytes}. If the heap has no room for an entry the answer ends before it, and so
   * may be empty. The ids must be ascending, and held and synced now.
   */
  void read(long[] ids, int maxBytes, Consumer<List<byte[]>> onRead);

  /**
   * Runs a job, off the node's thread, on an image that has at least all that has been confirmed.
   * Then it runs {@code onDone}. A job that throws stops the node.
   */
  void inspect(JournalImage.Job job, Runnable onDone);

  /** Call about once a second. */
  void tick();

  /** Closes the store. Call it when the host's jobs are done. No callback runs. */
  @Override
  void close();
}
