package io.weft.node.direct;

import io.weft.core.message.Envelope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;

/** Puts one producer's messages, which took different paths, back in the order of sending. */
final class SendOrder {
  private SendOrder() {}

  /**
   * Merges lists that are each in that order. Clocks cannot tell it, but each session numbers its
   * messages, so a message may be next only if it is the first that is left of its session.
   */
  static List<DirectPath.Copy> merge(List<List<DirectPath.Copy>> lists) {
    Map<Long, PriorityQueue<Long>> left = new HashMap<>();
    List<ArrayDeque<DirectPath.Copy>> rests = new ArrayList<>();
    for (List<DirectPath.Copy> list : lists) {
      list.forEach(
          copy ->
              left.computeIfAbsent(session(copy), name -> new PriorityQueue<>())
                  .add(sequence(copy)));
      rests.add(new ArrayDeque<>(list));
    }
    List<DirectPath.Copy> merged = new ArrayList<>();
    while (rests.removeIf(ArrayDeque::isEmpty) || !rests.isEmpty()) {
      for (int i = 0; i < rests.size(); i++) {
        DirectPath.Copy next = rests.get(i).element();
        PriorityQueue<Long> numbers = Objects.requireNonNull(left.get(session(next)));
        // Only a producer that misnumbers its messages leaves no better choice than the last.
        if (numbers.element() == sequence(next) || i == rests.size() - 1) {
          numbers.remove();
          merged.add(rests.get(i).remove());
          break;
        }
      }
    }
    return merged;
  }

  private static long session(DirectPath.Copy copy) {
    return Envelope.session(copy.message().bytes(), 0);
  }

  private static long sequence(DirectPath.Copy copy) {
    return Envelope.sequence(copy.message().bytes(), 0);
  }
}
