package io.weft.client.engine;

import io.weft.core.protocol.Reply;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The calls on the current link that the node has yet to answer. */
final class PendingCalls {
  private final Map<Integer, Open> open = new LinkedHashMap<>();
  private int last;

  private record Open(Consumer<Reply> onAnswer, boolean mayTakeLong, long madeAt) {}

  /**
   * Returns the new call's id. {@code now} counts the ticks in which a node could have answered.
   */
  int add(Consumer<Reply> onAnswer, boolean mayTakeLong, long now) {
    last = last == Integer.MAX_VALUE ? 1 : last + 1;
    open.put(last, new Open(onAnswer, mayTakeLong, now));
    return last;
  }

  /** Passes a reply to its call. Returns false if there is no such call. */
  boolean answer(int id, Reply reply) {
    Open call = open.remove(id);
    if (call != null) {
      call.onAnswer().accept(reply);
    }
    return call != null;
  }

  boolean hasAnyFromBefore(long tick) {
    return open.values().stream().anyMatch(call -> !call.mayTakeLong() && call.madeAt() < tick);
  }

  void loseAll() {
    List<Open> lost = List.copyOf(open.values());
    open.clear();
    lost.forEach(call -> call.onAnswer().accept(PendingCall.LOST));
  }
}
