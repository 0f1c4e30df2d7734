package io.weft.node.topic;

import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.control.Problem;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.frame.FrameKind;
import io.weft.core.settings.Printable;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.node.turn.Chore;
import io.weft.node.turn.Outlet;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The node's side of one plain subscription: the position that it still needs, and the range that
 * it has asked to have pushed. For the node's thread.
 */
public final class Reader {
  private final int id;
  private final TopicLog log;
  private final Outlet outlet;
  private final Chore serve = new Chore(this::serve);
  private @Nullable RingShare share;
  private @Nullable Announcer announcer;
  private boolean open = true;
  private boolean closed;
  private long keep;
  private long pushed;
  private long pushUntil;
  private long toldHead;
  private boolean owesNotice;

  /** The overflow page that is being pushed. */
  private byte @Nullable [] page;

  private long pagePosition = -1;

  /** Starts where the call asks if the ring still holds that, else at the log's head. */
  public Reader(Request.Subscribe call, TopicLog log, Outlet outlet) {
    id = call.consumer();
    this.log = log;
    this.outlet = outlet;
    boolean resumes =
        call.ring() == log.ring.id()
            && call.position() >= log.tail()
            && call.position() <= log.head();
    keep = resumes ? call.position() : log.head();
    toldHead = log.head();
    log.add(this);
  }

  /** Offers the client the ring if its link can, and then says where the subscription starts. */
  public void start(NodeLink link, Consumer<Reply> answer) {
    long position = keep;
    long head = log.head();
    long number = log.messages();
    long since = log.logs.agenda.stamp();
    Consumer<byte[]> reply =
        descriptor ->
            answer.accept(
                new Reply.Subscribed(
                    log.ring.id(), position, head, number, since, log.ring.capacity(), descriptor));
    log.logs
        .agenda
        .host()
        .offload(
            () -> Optional.ofNullable(link.share(log.ring)),
            shared -> {
              shared.ifPresent(this::adopt);
              reply.accept(shared.map(RingShare::descriptor).orElse(new byte[0]));
            },
            failure -> {
              System.getLogger("io.weft.node")
                  .log(
                      Level.WARNING,
                      "Pushing " + log.topic + " over the link: " + Printable.reason(failure));
              reply.accept(new byte[0]);
            });
  }

  private void adopt(RingShare shared) {
    if (closed) {
      log.logs.agenda.host().dispose(shared::close);
    } else {
      share = shared;
      announcer = shared.announcer();
      log.regroup();
    }
  }

  /** From now on, notices go over the link. */
  public void wantNotices() {
    announcer = null;
    log.regroup();
  }

  /** Takes in a {@code FETCH} frame. */
  public void fetch(long newKeep, long from, long until) {
    if (!open) {
      return;
    }
    if (newKeep < keep || newKeep > log.head() || (until > 0 && from < newKeep)) {
      throw new MalformedException("a fetch outside the log of " + log.topic);
    }
    keep = newKeep;
    pushed = Math.max(pushed, Math.max(keep, from));
    pushUntil = Math.max(pushUntil, until);
    log.trim();
    log.logs.agenda.soon(serve);
  }

  /** Names the head at once, for a subscriber that must know whether there is more. */
  public void tellHead() {
    if (open) {
      log.ring.publish(log.head());
      beginFrame();
      outlet.write().end();
    }
  }

  long keep() {
    return keep;
  }

  @Nullable Announcer announcer() {
    return announcer;
  }

  void onHead() {
    if (share != null && announcer == null) {
      notifyOverLink();
    } else if (pushed < pushUntil) {
      log.logs.agenda.soon(serve);
    }
  }

  void notifyOverLink() {
    owesNotice = true;
    log.logs.agenda.soon(serve);
  }

  private void serve() {
    boolean more = open;
    while (more && pushed < Math.min(pushUntil, log.head())) {
      more = outlet.hasRoom(serve) && pushPiece();
    }
    if (open && owesNotice && outlet.hasRoom(serve)) {
      owesNotice = false;
      if (toldHead < log.head()) {
        tellHead();
      }
    }
  }

  /** Pushes up to the end of one page; false if that page must first come from the disk. */
  private boolean pushPiece() {
    long start = pushed & -log.pageSize;
    int length = (int) (Math.min(Math.min(pushUntil, log.head()), start + log.pageSize) - pushed);
    if (pushed >= log.tail()) {
      page = null;
      Encoder out = beginFrame();
      int offset = out.reserve(length);
      log.ring.read(pushed, out.array(), offset, length);
    } else {
      byte[] bytes = overflowPage(start);
      if (bytes == null) {
        return false;
      }
      beginFrame().putRaw(bytes, (int) (pushed - start), length);
    }
    outlet.write().end();
    pushed += length;
    return true;
  }

  private byte @Nullable [] overflowPage(long start) {
    if (pagePosition != start) {
      pagePosition = start;
      page = null;
      log.overflow.load(
          start,
          loaded -> {
            if (pagePosition == start) {
              page = loaded;
              log.logs.agenda.soon(serve);
            }
          },
          failure -> fail("its backlog could not be read from disk: " + Printable.reason(failure)));
    }
    return page;
  }

  private Encoder beginFrame() {
    toldHead = log.head();
    return outlet.write().begin(FrameKind.LOG).putInt(id).putLong(toldHead).putLong(pushed);
  }

  void fail(String reason) {
    if (open) {
      String text = "A subscriber to " + log.topic + " has been cut off, because " + reason;
      System.getLogger("io.weft.node").log(Level.WARNING, text);
      outlet.write().answer(0, new Reply.ConsumerFailed(id, new Reply.Failed(Problem.LIMIT, text)));
      leaveLog();
    }
  }

  private void leaveLog() {
    open = false;
    page = null;
    log.remove(this);
  }

  /** Ends the subscription, once the client has stopped reading the ring or is gone. */
  public void close() {
    if (open) {
      leaveLog();
    }
    closed = true;
    if (share != null) {
      log.logs.agenda.host().dispose(share::close);
      share = null;
    }
  }
}
