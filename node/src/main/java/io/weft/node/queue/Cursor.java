package io.weft.node.queue;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's position in one priority level. No ready message before it is for that consumer.
 *
 * <p>When a message group comes free, the cursor goes back for that group alone. As soon as it has
 * no more to find there it leaps to where it was, so that closing a group does not cost a second
 * pass over the backlog.
 */
final class Cursor {
  /** With more groups than this to look for at once, the cursor simply rescans everything. */
  private static final int MOST_SOUGHT = 16;

  final QueueReader owner;

  /** A chunk at or before the position; null means the priority level's first. */
  @Nullable Chunk chunk;

  long position;

  private final int priority;

  /** The groups for which the cursor has gone back. */
  private final List<MessageGroups.Group> sought = new ArrayList<>(0);

  /**
   * Where the cursor was before it went back. Up to here, only messages of the {@link #sought}
   * groups can be for its consumer.
   */
  private long resumeAt;

  private @Nullable Chunk resumeChunk;

  Cursor(QueueReader owner, int priority) {
    this.owner = owner;
    this.priority = priority;
  }

  int index() {
    return (int) position & (Chunk.SIZE - 1);
  }

  boolean hasPassed(long place) {
    return position > place || resumeAt > place;
  }

  void rewind() {
    chunk = null;
    position = 0;
    forgetResumePoint();
  }

  private void forgetResumePoint() {
    sought.clear();
    resumeAt = 0;
    resumeChunk = null;
  }

  /** Goes back to a place that it {@link #hasPassed}, and looks at everything from there on. */
  void returnTo(Chunk at, long place) {
    if (position > place) {
      chunk = at;
      position = place;
    }
    forgetResumePoint();
  }

  /** Goes back to a place that it {@link #hasPassed}, to look for one group's messages. */
  void returnFor(MessageGroups.Group group, @Nullable Chunk near, long place) {
    if (position > resumeAt) {
      sought.clear();
      resumeAt = position;
      resumeChunk = chunk;
    }
    if (position > place) {
      chunk = near;
      position = place;
    }
    if (sought.size() == MOST_SOUGHT) {
      forgetResumePoint();
    } else if (!sought.contains(group)) {
      sought.add(group);
    }
  }

  /** Returns to where it was, if it has gone back for groups that have nothing more for it. */
  void resumeIfDone() {
    if (resumeAt == 0) {
      return;
    }
    sought.removeIf(
        group -> group.isOwnedByOtherThan(owner) || group.lastPassed(priority) < position);
    if (sought.isEmpty() || position >= resumeAt) {
      if (position < resumeAt) {
        position = resumeAt;
        chunk = resumeChunk;
      }
      forgetResumePoint();
    }
  }

  /** Moves off a chunk that is about to leave the priority level. */
  void onUnlink(Chunk leaving) {
    chunk = chunk == leaving ? leaving.previous : chunk;
    resumeChunk = resumeChunk == leaving ? leaving.previous : resumeChunk;
  }
}
