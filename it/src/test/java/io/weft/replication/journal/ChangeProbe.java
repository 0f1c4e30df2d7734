package io.weft.replication.journal;

import io.weft.node.journal.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/** Lets tests of other packages apply a change. */
public final class ChangeProbe {
  private ChangeProbe() {}

  /** See {@link Change#apply}. The buffers stay as they are. */
  public static boolean apply(List<ByteBuffer> change, Journal journal, boolean isNext)
      throws IOException {
    Queue<ByteBuffer> copy = new ArrayDeque<>();
    change.forEach(each -> copy.add(each.duplicate()));
    return Change.apply(copy, journal, isNext);
  }
}
