package io.weft.node.queue;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the newest message for each value of one property is, in a last-value queue. */
final class LastValues {
  final String property;
  private final Map<String, Slot> newest = new HashMap<>();
  private final Map<Slot, String> keys = new HashMap<>();

  LastValues(String property) {
    this.property = property;
  }

  /** Records a message, and returns the one that it replaces. */
  @Nullable Slot put(String key, Slot slot) {
    keys.put(slot, key);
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
    }
  }
}
