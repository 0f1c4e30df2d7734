package io.weft.client.engine;

import io.weft.core.path.PathWriter;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The paths that one batch takes: one to a queue's consumer, or one to each of a topic's
 * subscribers. Its caller holds the connection's lock.
 */
final class PathGroup {
  private final PathWriter[] writers;

  PathGroup(List<PathWriter> writers) {
    this.writers = writers.toArray(new PathWriter[0]);
  }

  /** See {@link PathWriter#hasRoomAfter}. */
  boolean hasRoomAfter(int records, int bytes) {
    for (PathWriter writer : writers) {
      if (!writer.hasRoomAfter(records, bytes)) {
        return false;
      }
    }
    return true;
  }

  void requestRoom() {
    for (PathWriter writer : writers) {
      if (!writer.hasRoomAfter(0, 0)) {
        writer.requestRoom();
      }
    }
  }

  /**
   * Publishes records, of which the last may end in a {@code body}. The first path decides: if it
   * takes them, the node makes sure that they reach the others' subscribers too.
   *
   * @return false if the node has ended the paths, in which case nobody gets any of them
   */
  boolean publish(int count, ByteBuffer records, @Nullable ByteBuffer body) {
    for (int i = 0; i < writers.length; i++) {
      int bytes = records.remaining();
      writers[i].put(0, records);
      if (body != null) {
        writers[i].put(bytes, body);
        bytes += body.remaining();
      }
      if (!writers[i].publish(count, bytes) && i == 0) {
        return false;
      }
    }
    return true;
  }
}
