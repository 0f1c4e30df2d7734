package io.weft.node.transit;

import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.DeliveryOutcome;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.LogOnce;
import io.weft.node.destination.Transit;
import io.weft.node.memory.MemoryUse;
import io.weft.node.partition.PartId;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Sender;
import io.weft.node.queue.ConsumerOptions;
import io.weft.node.queue.QueueConsumer;
import io.weft.node.turn.DeferredTask;
import io.weft.node.turn.DeliverySink;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Empties one transit queue, a batch at a time and in order. A batch is a transaction: it is
 * prepared as consumed here, and the destination's partition commits it as it takes the messages.
 * So they arrive once, whichever partition fails at whichever step. For the node's thread.
 */
final class Shipper implements DeliverySink {
  private static final int BATCH_BYTES = 256 << 10;
  private static final int UNKNOWN = -1;

  private final Transit transit;
  private final Shipments.Context node;
  private final QueueConsumer consumer;
  private final DeferredTask ship = new DeferredTask(this::ship);

  /** The deliveries that have not been prepared, up to {@link #delivered}. */
  private List<byte[]> batch = new ArrayList<>();

  private final List<Sender> senders = new ArrayList<>();
  private long delivered;
  private long batchBytes;
  private State state = State.PAUSED;
  private int partition = UNKNOWN;

  /** The run of that partition which has said that it has room. */
  private long incarnation;

  private enum State {
    /** Until the next tick. */
    PAUSED,
    GATHERING,
    SHIPPING
  }

  Shipper(Transit transit, Shipments.Context node) {
    this.transit = transit;
    this.node = node;
    consumer =
        new QueueConsumer(
            0, this, new ConsumerOptions(ConsumeMode.AT_LEAST_ONCE, false, 0, 0, null));
    consumer.read(transit.queue(), null);
    transit.watch(consumer::detach);
  }

  /** Takes the next batch, unless an earlier one is in doubt and might be overtaken. */
  void resume() {
    if (state == State.PAUSED && !transit.queue().hasClaims()) {
      state = State.GATHERING;
      consumer.acknowledge(0, BATCH_BYTES);
    }
  }

  private void ship() {
    state = State.SHIPPING;
    consumer.giveBack(delivered);
    if (partition == UNKNOWN) {
      node.locator().locate(transit.target(), this::onLocated);
      return;
    }
    int coordinator = partition;
    List<byte[]> messages = batch;
    batch = new ArrayList<>();
    PartId part =
        node.parts()
            .prepareShipment(coordinator, work -> consumer.yieldTo(0, delivered, work::claim));
    PartitionCall call =
        new PartitionCall.Ship(
            transit.target(),
            part.transaction(),
            node.partitions().self(),
            incarnation,
            messages,
            List.copyOf(senders));
    node.store()
        .whenSynced(
            () -> node.partitions().call(coordinator, call, reply -> onShipped(part, reply)));
  }

  private void onLocated(Reply reply) {
    if (reply instanceof Reply.Located located) {
      int found = located.partitions().get(0);
      node.partitions()
          .call(found, new PartitionCall.HasRoom(transit.target()), room -> onRoom(found, room));
    } else {
      pause(reply);
    }
  }

  private void onRoom(int found, Reply reply) {
    if (reply instanceof Reply.Room room) {
      partition = found;
      incarnation = room.incarnation();
      ship();
    } else {
      pause(reply);
    }
  }

  private void onShipped(PartId part, Reply reply) {
    if (reply instanceof Reply.Done) {
      node.parts().finish(part.toBranchId(), true);
      endBatch();
      resume();
    } else {
      node.parts().doubt(part);
      pause(reply);
    }
  }

  private void pause(Reply why) {
    partition = UNKNOWN;
    consumer.settle(0, delivered, DeliveryOutcome.UNSEEN);
    endBatch();
    if (why instanceof Reply.Failed failed && !Reply.hasCode(why, ErrorCode.ROLLED_BACK)) {
      LogOnce.warn(
          "Messages for the %s wait in partition %d. %s"
              .formatted(transit.address(), node.partitions().self(), failed.reason()));
    }
  }

  private void endBatch() {
    state = State.PAUSED;
    batch = new ArrayList<>();
    senders.clear();
    node.account().charge(MemoryUse.LEAVING, -batchBytes);
    batchBytes = 0;
  }

  @Override
  public void deliver(
      int id, int epoch, long delivery, long messageId, int count, byte[] message, int length) {
    add(delivery, ByteBuffer.wrap(message, 0, length));
  }

  private void add(long delivery, ByteBuffer stored) {
    if (transit.target().keepsSenders()) {
      senders.add(Sender.takeTrailer(stored));
    }
    byte[] message = new byte[stored.remaining()];
    stored.get(message);
    batch.add(message);
    delivered = delivery;
    node.account().charge(MemoryUse.LEAVING, -batchBytes);
    batchBytes += node.account().footprint(message.length);
    node.account().charge(MemoryUse.LEAVING, batchBytes);
    node.scheduler().soon(ship);
  }

  @Override
  public void deliverLarge(
      int id,
      int epoch,
      long delivery,
      long messageId,
      int count,
      ByteBuffer message,
      Runnable onSent) {
    add(delivery, message.slice());
    onSent.run();
  }

  /** A large message thus takes its turn at the memory for transfers. */
  @Override
  public boolean isLarge(int length) {
    return length >= BATCH_BYTES;
  }

  @Override
  public boolean hasRoom(DeferredTask retry) {
    return true;
  }

  @Override
  public boolean hasRoomForLargeMessage(DeferredTask retry) {
    return true;
  }

  @Override
  public boolean isShort() {
    return false;
  }

  @Override
  public boolean takesNoticeRecords() {
    return false;
  }

  @Override
  public void pushLog(int id, long head, long position, int length, LogSource source) {
    throw new UnsupportedOperationException("A shipper reads no log");
  }

  @Override
  public void pushNotice(int id, long head, int length, LogSource source) {
    throw new UnsupportedOperationException("A shipper reads no log");
  }

  @Override
  public void markLarge() {}

  @Override
  public void tellPolicy(int id, RedeliveryPolicy policy) {}

  @Override
  public void tell(Reply notification) {}
}
