package io.weft.jms.engine;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.frame.FrameKind;
import io.weft.core.frame.FrameReader;
import io.weft.core.frame.FrameWriter;
import io.weft.core.frame.IdTable;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One connection's end of the protocol: frames in and out of its link, and calls and their answers.
 */
public final class Engine {
  /** How often {@link #tick} is to be called. */
  public static final long TICK_NANOS = 500_000_000;

  final FrameWriter writer = new FrameWriter();
  final IdTable<Outbox> outboxes = new IdTable<>("session");
  final Inboxes inboxes = new Inboxes(this);
  final Routes routes = new Routes(this);
  final Settings settings;
  final java.time.Clock wallClock;
  final LongSupplier nanoClock;
  final long origin;

  private final FrameReader reader = new FrameReader();
  private final Map<Integer, Call> calls = new HashMap<>();
  private final ClientLink link;
  private final String node;
  private Reply.@Nullable Opened terms;
  private @Nullable Failure failure;
  private int lastCall;
  private boolean blocked;
  private boolean unfinished;

  /**
   * Takes over a link.
   *
   * @param node how errors name the other end
   * @param origin a random number that names this connection
   */
  public Engine(
      ClientLink link,
      String node,
      Settings settings,
      long origin,
      java.time.Clock wallClock,
      LongSupplier nanoClock) {
    this.link = link;
    this.node = node;
    this.settings = settings;
    this.origin = origin;
    this.wallClock = wallClock;
    this.nanoClock = nanoClock;
  }

  /** The first call; nothing else may be asked before its answer. */
  public Call open() {
    return call(
        new Request.Open(origin),
        reply -> {
          if (reply instanceof Reply.Opened opened) {
            terms = opened;
            reader.allowMessagesOf(opened.maxMessageSize());
          }
        });
  }

  Reply.Opened terms() {
    return Objects.requireNonNull(terms);
  }

  public ClientLink link() {
    return link;
  }

  public Inboxes inboxes() {
    return inboxes;
  }

  public Routes routes() {
    return routes;
  }

  public Call call(Request request) {
    return call(request, reply -> {});
  }

  /** {@code onAnswer} runs as the answer is read, before any frame that follows it. */
  Call call(Request request, Consumer<Reply> onAnswer) {
    Call call = new Call(onAnswer);
    if (failure == null) {
      lastCall = lastCall == Integer.MAX_VALUE ? 1 : lastCall + 1;
      calls.put(lastCall, call);
      inboxes.writeAcks();
      writer.call(lastCall, request);
    } else {
      call.fail(failure);
    }
    return call;
  }

  /** Makes a request that cannot be refused, and so needs no answer. */
  void tell(Request request) {
    if (failure == null) {
      inboxes.writeAcks();
      writer.call(0, request);
    }
  }

  static int freeId(IdTable<?> table, String kind) throws JMSException {
    if (table.freeId() >= IdTable.LIMIT) {
      throw new ResourceAllocationException(
          "A connection can have at most " + IdTable.LIMIT + " " + kind);
    }
    return table.freeId();
  }

  /** Handles one batch of frames, and tells whether there was anything to do. */
  public boolean poll() {
    if (failure != null) {
      return false;
    }
    boolean worked = unfinished;
    unfinished = false;
    try {
      if (reader.poll(link) == 0) {
        return worked;
      }
      while (failure == null) {
        FrameKind kind = reader.next();
        if (kind == null) {
          break;
        }
        handle(kind, reader.body());
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      lose(e);
    }
    return true;
  }

  /** Says that some work was cut short, so that nobody sleeps on it. */
  void markUnfinished() {
    unfinished = true;
  }

  public boolean isUnfinished() {
    return unfinished;
  }

  private void handle(FrameKind kind, Decoder frame) {
    switch (kind) {
      case DELIVER, LOG -> inboxes.table.get(frame.getInt()).onFrame(kind, frame);
      case ALLOWANCE -> routes.onAllowance(frame.getInt(), frame.getInt());
      case CONFIRM -> outboxes.get(frame.getInt()).onConfirm(frame.getLong());
      case ANSWER -> onAnswer(frame.getInt(), Reply.CODEC.read(frame));
      default -> throw new MalformedException("a " + kind + " frame, which only a client sends");
    }
  }

  private void onAnswer(int id, Reply reply) {
    Call call = calls.get(id);
    if (call != null) {
      call.answer(reply);
      calls.remove(id);
    } else if (reply instanceof Reply.RouteClosed closed) {
      routes.onClosed(closed.route());
    } else if (reply instanceof Reply.SendRejected rejected) {
      outboxes.get(rejected.session()).onRejected(rejected.sequence(), Failure.of(rejected.why()));
    } else if (reply instanceof Reply.ConsumerFailed failed) {
      inboxes.table.get(failed.consumer()).failure = Failure.of(failed.why());
    } else if (reply instanceof Reply.Disconnected disconnected) {
      lose(new IOException(Printable.quote(disconnected.reason())));
    } else {
      throw new MalformedException("an answer to no call");
    }
  }

  /** Bytes that the link has yet to take. */
  public int pending() {
    return writer.pending();
  }

  /** Whether the link refused some of the last flush. */
  public boolean isBlocked() {
    return blocked;
  }

  /** Sends the frames that are waiting, if any, and with them the acknowledgements. */
  public boolean flush() {
    if (writer.pending() == 0) {
      return false;
    }
    inboxes.writeAcks();
    if (failure != null) {
      writer.discard();
      return false;
    }
    try {
      int taken = writer.flush(link);
      blocked = writer.pending() > 0;
      return taken > 0;
    } catch (IOException e) {
      // What the node said before it went, such as why, is still to be read.
      for (int batches = 0; batches < 1000 && poll(); batches++) {
        writer.discard();
      }
      lose(e);
      return true;
    }
  }

  /** Sends everything, even acknowledgements that have nothing to ride on. */
  public void flushAll() {
    inboxes.writeAcks();
    flush();
  }

  /** Asks the link to ring its bell at the next news; poll once more before sleeping. */
  public void arm() {
    try {
      link.arm(blocked);
    } catch (IOException e) {
      lose(e);
    }
  }

  public void tick() {
    inboxes.table.all().forEach(Inbox::tick);
    reader.trim();
    writer.trim();
  }

  void lose(Throwable cause) {
    String what = cause instanceof MalformedException ? "it sent " : "";
    fail(
        new Failure(
            null,
            "The connection to " + node + " is lost: " + what + Printable.reason(cause),
            cause));
  }

  /** Ends the connection for good, unless it has ended already. */
  public void fail(Failure why) {
    if (failure == null) {
      failure = why;
      blocked = false;
      writer.discard();
      inboxes.table.all().forEach(Inbox::onLinkClosing);
      link.close();
      calls.values().forEach(call -> call.fail(why));
      calls.clear();
    }
  }

  public @Nullable Failure failure() {
    return failure;
  }

  public void checkAlive() throws JMSException {
    if (failure != null) {
      throw failure.toException();
    }
  }
}
