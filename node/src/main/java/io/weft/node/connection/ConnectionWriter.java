package io.weft.node.connection;

import io.weft.core.codec.Capabilities;
import io.weft.core.codec.Encoder;
import io.weft.core.protocol.AnswerFrame;
import io.weft.core.protocol.DeliverFrame;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.LogFrame;
import io.weft.core.protocol.NoticeFrame;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.protocol.Reply;
import io.weft.core.transport.Link;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.turn.DeferredTask;
import io.weft.node.turn.DeliverySink;
import io.weft.node.turn.Scheduler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * Buffers the frames for one client connection, which are sent together at the end of a turn. For
 * the node's thread.
 */
final class ConnectionWriter implements DeliverySink {
  /** Deliveries stop at this many waiting bytes. */
  private static final int FULL = 128 * 1024;

  /** Deliveries of large messages stop at this many waiting bytes. */
  private static final int FULL_OF_LARGE_MESSAGES = 8 << 20;

  /**
   * What {@link #FULL} comes down to while all connection writers together take much of the heap.
   */
  private static final int FULL_WHEN_SHORT = 4 * 1024;

  /**
   * A longer message is sent in fragments whatever the client asks, since a frame is a second copy.
   */
  private static final int LARGEST_IN_A_FRAME = 256 * 1024;

  /** So many bytes of answers may be added to a writer that stays full. */
  private static final int UNREAD_ANSWERS = 1 << 20;

  private final FrameWriter writer = new FrameWriter();
  private final List<DeferredTask> stalled = new ArrayList<>();

  /** The tasks of {@link #stalled}, in a set that allocates nothing for each. */
  private final Set<DeferredTask> known = Collections.newSetFromMap(new IdentityHashMap<>(2));

  /** What to run as each large message leaves, oldest first. */
  private final ArrayDeque<Runnable> largeMessages = new ArrayDeque<>(1);

  private final Runnable onLargeMessageSent = this::onLargeMessageGone;
  private final MemoryAccount account;
  private final Scheduler scheduler;
  private final DeferredTask flush;
  private final boolean knowsPolicies;
  private final boolean takesNoticeRecords;
  private int largeSize = LARGEST_IN_A_FRAME;
  private int charged;
  private boolean closed;
  private boolean hasMoved;
  private long unreadAnswers;

  /** {@code flush} is run at the end of each turn that wrote something. */
  ConnectionWriter(
      Scheduler scheduler, MemoryAccount account, Capabilities client, Runnable flush) {
    knowsPolicies = client.has(Capabilities.IDIOMS);
    takesNoticeRecords = client.has(Capabilities.NOTICE_RECORDS);
    this.account = account;
    this.scheduler = scheduler;
    this.flush = new DeferredTask(flush);
  }

  FrameWriter write() {
    scheduler.soon(flush);
    return writer;
  }

  void answer(int call, Reply reply) {
    int before = writer.pending();
    AnswerFrame.write(write(), call, reply);
    unreadAnswers += before < FULL ? 0 : writer.pending() - before;
  }

  /** Whether the client has left too many answers unread to be given more. */
  boolean hasTooManyUnreadAnswers() {
    return unreadAnswers > UNREAD_ANSWERS;
  }

  /**
   * Returns the writer without scheduling a flush, to add to frames that are about to leave anyway.
   */
  FrameWriter append() {
    return writer;
  }

  int pending() {
    return writer.pending();
  }

  boolean isEmpty() {
    return writer.isEmpty();
  }

  void setLargeSize(int size) {
    largeSize = Math.min(Math.max(size, FrameWriter.MIN_LARGE_MESSAGE), LARGEST_IN_A_FRAME);
  }

  @Override
  public boolean isLarge(int length) {
    return length >= FrameWriter.MIN_LARGE_MESSAGE && (length >= largeSize || isShort());
  }

  @Override
  public boolean isShort() {
    return account.used(MemoryUse.OUTPUT) > account.heap() / 16;
  }

  @Override
  public void deliver(
      int consumer, int epoch, long delivery, long id, int count, byte[] message, int length) {
    DeliverFrame.begin(write(), consumer, epoch, delivery, id, count).putRaw(message, 0, length);
    writer.end();
  }

  @Override
  public void deliverLarge(
      int consumer,
      int epoch,
      long delivery,
      long id,
      int count,
      ByteBuffer message,
      Runnable onSent) {
    DeliverFrame.beginLarge(write(), consumer, epoch, delivery, id, count, message.remaining());
    largeMessages.add(onSent);
    writer.endLargeMessage(message, onLargeMessageSent);
  }

  @Override
  public void pushLog(int consumer, long head, long position, int length, LogSource source) {
    endWithLog(LogFrame.begin(write(), consumer, head, position), position, length, source);
  }

  @Override
  public boolean takesNoticeRecords() {
    return takesNoticeRecords;
  }

  @Override
  public void pushNotice(int consumer, long head, int length, LogSource source) {
    endWithLog(NoticeFrame.begin(write(), consumer, head), head - length, length, source);
  }

  private void endWithLog(Encoder out, long position, int length, LogSource source) {
    if (length > 0) {
      int offset = out.reserve(length);
      source.read(position, out.array(), offset, length);
    }
    writer.end();
  }

  @Override
  public void markLarge() {
    writer.markLarge();
  }

  @Override
  public void tell(Reply notification) {
    AnswerFrame.write(write(), 0, notification);
  }

  @Override
  public void tellPolicy(int consumer, RedeliveryPolicy policy) {
    tellIfUnderstood(new Reply.Redelivery(consumer, policy));
  }

  /**
   * Sends a notification, unless the client is of a release from before policies. Such a client
   * drops its link at one that it does not know.
   */
  void tellIfUnderstood(Reply notification) {
    if (knowsPolicies) {
      tell(notification);
    }
  }

  private void onLargeMessageGone() {
    largeMessages.remove().run();
  }

  /** Whether a large message is waiting, and the link has taken nothing since the last call. */
  boolean takeIsStuck() {
    boolean isStuck = !largeMessages.isEmpty() && !hasMoved;
    hasMoved = false;
    return isStuck;
  }

  @Override
  public boolean hasRoomForLargeMessage(DeferredTask retry) {
    return largeMessages.isEmpty()
        || (!account.isContended()
            && writer.largeMessageBytes() < Math.min(FULL_OF_LARGE_MESSAGES, account.heap() / 128))
        || stall(retry);
  }

  @Override
  public boolean hasRoom(DeferredTask retry) {
    charge();
    int pending = writer.pending();
    return pending < FULL_WHEN_SHORT || (pending < FULL && !isShort()) || stall(retry);
  }

  private void charge() {
    int size = closed ? 0 : writer.capacity();
    if (size != charged) {
      account.charge(MemoryUse.OUTPUT, size - charged);
      charged = size;
    }
  }

  private boolean stall(DeferredTask retry) {
    if (known.add(retry)) {
      stalled.add(retry);
    }
    return false;
  }

  /** Returns how many bytes the link took. */
  int flush(Link link) throws IOException {
    int taken = writer.flush(link);
    hasMoved |= taken > 0;
    unreadAnswers = writer.pending() < FULL ? 0 : unreadAnswers;
    if (taken > 0 && !stalled.isEmpty() && writer.pending() < FULL) {
      for (int i = 0; i < stalled.size(); i++) {
        scheduler.soon(stalled.get(i));
        known.remove(stalled.get(i));
      }
      stalled.clear();
    }
    return taken;
  }

  void trim() {
    writer.trim();
    charge();
  }

  /** Frees what was waiting for a link that has been closed. */
  void close() {
    closed = true;
    writer.discard();
    while (!largeMessages.isEmpty()) {
      onLargeMessageGone();
    }
    // Trim twice: the first call only forgets that the buffer was in use.
    writer.trim();
    trim();
  }
}
