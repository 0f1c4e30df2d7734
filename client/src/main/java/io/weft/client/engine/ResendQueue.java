package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.SendFrame;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Printable;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Queues one session's sends that the node is known to lack, and sends them again. */
final class ResendQueue {
  private final ArrayDeque<UnconfirmedSends.Send> sends = new ArrayDeque<>();
  private final Engine engine;
  private final SendStream sendStream;
  private long waitedTicks;
  private long bytes;

  /** The route that the next send is waiting for. */
  private @Nullable ProducerRoute route;

  ResendQueue(Engine engine, SendStream sendStream) {
    this.engine = engine;
    this.sendStream = sendStream;
  }

  boolean isEmpty() {
    return sends.isEmpty();
  }

  void add(UnconfirmedSends.Send send) {
    sends.add(send);
    bytes += footprint(send);
  }

  private long footprint(UnconfirmedSends.Send send) {
    return engine.memory.footprint(send.length());
  }

  long bytes() {
    return bytes;
  }

  List<UnconfirmedSends.Send> list() {
    return List.copyOf(sends);
  }

  List<UnconfirmedSends.Send> takeAll() {
    List<UnconfirmedSends.Send> all = list();
    sends.clear();
    bytes = 0;
    route = null;
    return all;
  }

  /** Resends the messages in order, until one must wait for its route. */
  void send() {
    while (!sends.isEmpty() && !sendStream.isUploading() && trySend(sends.element())) {
      bytes -= footprint(sends.remove());
      route = null;
      waitedTicks = 0;
    }
  }

  private boolean trySend(UnconfirmedSends.Send send) {
    byte[] message = send.message();
    try {
      if (route != null && route.binding.isDone()) {
        route.binding.get();
      }
      ProducerRoute next = engine.routes.to(send.destination());
      route = next;
      ByteBuffer body = send.body();
      if (!next.isOpen()) {
        return false;
      }
      engine.direct.leaveIfJoined(next, "a producer had to repeat a send");
      if (body == null) {
        sendStream.send(next, send.flags(), out -> out.putRaw(message, 0, message.length));
      } else {
        sendStream.sendLarge(next, send.flags(), message, body);
      }
    } catch (ClientException e) {
      ErrorCode code =
          e.code() == ErrorCode.INVALID_DESTINATION || e.code() == ErrorCode.FORBIDDEN
              ? e.code()
              : ErrorCode.LIMIT;
      sendStream.drop(send, new Failure(code, Printable.reason(e), null));
    }
    return true;
  }

  /**
   * After {@code sendTimeout} without room, fails the sends that a caller or a completion listener
   * waits for, and returns true.
   */
  boolean tick(boolean paused) {
    waitedTicks = paused || sends.isEmpty() ? 0 : waitedTicks + 1;
    long timeout = engine.settings.get(ClientSettings.SEND_TIMEOUT);
    if (timeout == 0 || waitedTicks <= Engine.ticks(timeout)) {
      return false;
    }
    Failure why =
        new Failure(
            ErrorCode.LIMIT,
            "The destination had no room for " + timeout + " ms (sendTimeout)",
            null);
    sends.stream()
        .filter(send -> send.has(SendFrame.CONFIRMED))
        .forEach(send -> sendStream.drop(send, why));
    sends.removeIf(send -> send.has(SendFrame.CONFIRMED));
    bytes = sends.stream().mapToLong(this::footprint).sum();
    route = null;
    return true;
  }
}
