package io.weft.node.direct;

/**
 * Limits how many destinations get direct paths in one tick. A grant that fails costs its producer
 * a wait, and on a busy host that wait makes other grants fail. So the rate rises slowly while
 * grants last, and is halved when one does not. For the node's thread.
 */
final class GrantRate {
  private static final int FIRST = 4;
  private static final int STEP = 2;

  private int allowed = FIRST;
  private int granted;
  private boolean hasFailed;

  /** Counts a grant, unless this tick has had its share. */
  boolean tryTake() {
    boolean hasRoom = granted < allowed;
    granted += hasRoom ? 1 : 0;
    return hasRoom;
  }

  /** A grant has ended before it was worth its cost. */
  void onFailed() {
    hasFailed = true;
  }

  void tick() {
    if (hasFailed) {
      allowed = Math.max(1, allowed / 2);
    } else if (granted == allowed || allowed < FIRST) {
      allowed += STEP;
    }
    granted = 0;
    hasFailed = false;
  }
}
