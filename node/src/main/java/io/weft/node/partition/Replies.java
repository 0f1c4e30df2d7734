package io.weft.node.partition;

import io.weft.core.protocol.Reply;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Waits for the replies to several calls. For one partition's thread. */
public final class Replies {
  private Replies() {}

  /** Asks about each item at once, and hands over the replies, in no order, when all have come. */
  public static <T> void gather(
      Collection<T> items, BiConsumer<T, Consumer<Reply>> ask, Consumer<List<Reply>> onAll) {
    List<T> asked = List.copyOf(items);
    List<Reply> replies = new ArrayList<>();
    if (asked.isEmpty()) {
      onAll.accept(replies);
    }
    for (T item : asked) {
      ask.accept(
          item,
          reply -> {
            replies.add(reply);
            if (replies.size() == asked.size()) {
              onAll.accept(replies);
            }
          });
    }
  }

  /** The first failure among the replies, or else the given reply. */
  public static Reply failureOr(List<Reply> replies, Reply otherwise) {
    return replies.stream().filter(Reply.Failed.class::isInstance).findFirst().orElse(otherwise);
  }
}
