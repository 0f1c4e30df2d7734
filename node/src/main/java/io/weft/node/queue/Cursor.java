package io.weft.node.queue;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far one consumer has looked along one lane: nothing before it is for that consumer.
 *
 * <p>When a message group comes free, the cursor goes back for that group alone. As soon as it has
 * no more to find there it leaps to where it was, so that closing a group does not cost a second
 * pass over the backlog.
 */
final class Cursor {
  /** With more groups to look for at once, it simply passes over everything again. */
  private static final int MOST_SOUGHT = 16;

  final QueueConsumer owner;

  /** A chunk at or before the position; null means the lane's first. */
  @Nullable Chunk chunk;

  long position;

  private final int priority;

  /** The groups for which it has gone back. */
  private final List<MessageGroups.Group> sought = new ArrayList<>(0);

  /** Up to here, only the messages of those groups can be for it. */
  private long resumeAt;

  private @Nullable Chunk resumeChunk;

  Cursor(QueueConsumer owner, int priority) {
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

  /** A chunk is about to leave the lane. */
  void onUnlink(Chunk leaving) {
    chunk = chunk == leaving ? leaving.previous : chunk;
    resumeChunk = resumeChunk == leaving ? leaving.previous : resumeChunk;
  }
}
