package io.weft.replication.call;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.LogOnce;
import io.weft.core.wait.Deadline;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Joins the fragments that other machines' {@link CallSender}s send. Any thread may call. */
final class CallAssembler {
  private static final long ABANDONED_MILLIS = 10_000;

  private record Key(String sender, long number) {}

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Unfinished(byte[] bytes, int filled, Deadline abandoned) {}

  private final Map<Key, Unfinished> unfinished = new ConcurrentHashMap<>();

  /** Reads a frame, and passes on each message that it completes, with the sender's name. */
  void read(Decoder frame, BiConsumer<String, Decoder> onMessage) {
    String sender = frame.getText();
    while (frame.remaining() > 0) {
      Key key = new Key(sender, frame.getLong());
      int total = frame.getInt();
      int offset = frame.getInt();
      int length = frame.getInt();
      if (offset < 0 || length < 0 || (long) offset + length > total) {
        throw new MalformedException("a fragment beyond its message");
      }
      int at = frame.skip(length);
      Unfinished begun = offset == 0 ? begin(total) : unfinished.remove(key);
      // Otherwise an earlier fragment was lost with a link, and the sender has given up.
      if (begun != null && begun.filled == offset && begun.bytes.length == total) {
        System.arraycopy(frame.array(), at, begun.bytes, offset, length);
        if (offset + length == total) {
          onMessage.accept(sender, new Decoder(begun.bytes));
        } else {
          Deadline abandoned = Deadline.afterMillis(ABANDONED_MILLIS);
          unfinished.put(key, new Unfinished(begun.bytes, offset + length, abandoned));
        }
      }
    }
  }

  /** Null if the heap has no room. The message is then lost, and its caller times out. */
  private static @Nullable Unfinished begin(int total) {
    try {
      return new Unfinished(new byte[total], 0, Deadline.NEVER);
    } catch (OutOfMemoryError e) {
      LogOnce.warn(
          "The heap has no room for a message from another partition. Raise it with -Xmx.");
      return null;
    }
  }

  void dropAbandoned() {
    unfinished.values().removeIf(each -> each.abandoned.hasPassed());
  }
}
