package io.weft.replication.call;

import io.weft.core.codec.Encoder;
import io.weft.core.settings.Printable;
import io.weft.replication.journal.Threads;
import io.weft.replication.wire.PeerClient;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages to one other machine, over a link that Ratis does not use. It takes turns among
 * them, so a large one holds up no small one. It has a thread and a link only while it is in use.
 * Any thread may call, and nothing blocks.
 *
 * <pre>
 * a frame:     the sender's name, then any number of fragments
 * a fragment:  the message's number (8) | its length (4) | offset (4) | length (4) | bytes
 * </pre>
 */
final class CallSender {
  private static final int FRAGMENT = 64 << 10;
  private static final int FRAME = 256 << 10;

  /** One message. Only the sender's thread calls its methods. */
  abstract static class Outgoing {
    private final long number;
    private final Encoder bytes;
    private int sent;

    Outgoing(long number, Encoder bytes) {
      this.number = number;
      this.bytes = bytes;
    }

    /** False once nobody waits for the message. */
    abstract boolean isWanted();

    abstract void onFailure(String reason, boolean mayHaveArrived);
  }

  private final BlockingQueue<Outgoing> waiting = new LinkedBlockingQueue<>();
  private final AtomicBoolean isRunning = new AtomicBoolean();
  private final String self;
  private final long cluster;
  private final long idleMillis;
  private final Supplier<PeerClient> clients;
  private volatile @Nullable Thread thread;
  private volatile boolean isClosed;

  /** {@code idleMillis} must be less than the time after which the other machine closes a link. */
  CallSender(String self, long cluster, long idleMillis, Supplier<PeerClient> clients) {
    this.self = self;
    this.cluster = cluster;
    this.idleMillis = idleMillis;
    this.clients = clients;
  }

  void send(Outgoing message) {
    waiting.add(message);
    wake();
  }

  private void wake() {
    if (!isClosed && !waiting.isEmpty() && !isRunning.getAndSet(true)) {
      Thread next = Threads.daemon("weft-replica-calls", this::run);
      thread = next;
      next.start();
    }
  }

  private void run() {
    try (PeerClient client = clients.get()) {
      Outgoing first;
      while (!isClosed && (first = waiting.poll(idleMillis, TimeUnit.MILLISECONDS)) != null) {
        if (connect(client, first)) {
          sendFrame(client, first);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      isRunning.set(false);
      wake();
    }
  }

  private boolean connect(PeerClient client, Outgoing first) {
    try {
      client.connect();
      return true;
    } catch (IOException e) {
      List<Outgoing> unsent = new ArrayList<>(List.of(first));
      waiting.drainTo(unsent);
      unsent.forEach(each -> each.onFailure(Printable.reason(e), false));
      return false;
    }
  }

  private void sendFrame(PeerClient client, Outgoing first) {
    List<Outgoing> carried = new ArrayList<>();
    try {
      client.call(RpcKind.PARTITION_CALLS, cluster, frame -> fill(frame, first, carried));
      carried.stream().filter(each -> each.sent < each.bytes.size()).forEach(waiting::add);
    } catch (IOException e) {
      for (Outgoing each : carried.isEmpty() ? List.of(first) : carried) {
        each.onFailure(Printable.reason(e), each.sent == each.bytes.size());
      }
    }
  }

  private void fill(Encoder frame, Outgoing first, List<Outgoing> carried) {
    frame.putString(self);
    for (Outgoing next = first; next != null; next = frame.size() < FRAME ? waiting.poll() : null) {
      if (next.isWanted()) {
        int most = waiting.isEmpty() ? FRAME : FRAGMENT;
        int length = Math.min(most, next.bytes.size() - next.sent);
        frame.putLong(next.number).putInt(next.bytes.size()).putInt(next.sent).putInt(length);
        frame.putRaw(next.bytes.array(), next.sent, length);
        next.sent += length;
        carried.add(next);
      }
    }
  }

  /** Drops what waits. Its callers find out by their time-outs. */
  void close() {
    isClosed = true;
    Thread running = thread;
    if (running != null) {
      running.interrupt();
    }
  }
}
