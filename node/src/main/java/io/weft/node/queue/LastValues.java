package io.weft.node.queue;

import io.weft.node.memory.IndexShare;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A last-value queue's index: the place of the newest message for each value of one property. */
final class LastValues {
  /** The heap that a message's entries take, apart from the characters of its key. */
  private static final int ENTRY_BYTES = 160;

  final String property;
  private final IndexShare share;
  private final Map<String, Slot> newest = new HashMap<>();
  private final Map<Slot, String> keys = new HashMap<>();

  LastValues(String property, IndexShare share) {
    this.share = share;
    this.property = property;
  }

  /** Records a message, and returns the one that it replaces. */
  @Nullable Slot put(String key, Slot slot) {
    keys.put(slot, key);
    share.charge(footprint(key));
    return newest.put(key, slot);
  }

  boolean isReplaced(Slot slot) {
    String key = keys.get(slot);
    return key != null && !slot.equals(newest.get(key));
  }

  void forget(Slot slot) {
    String key = keys.remove(slot);
    if (key != null) {
      newest.remove(key, slot);
      share.charge(-footprint(key));
    }
  }

  /** Gives back its memory. It is not used afterwards. */
  void discard() {
    keys.values().forEach(key -> share.charge(-footprint(key)));
  }

  private static long footprint(String key) {
    return ENTRY_BYTES + 2L * key.length();
  }
}
