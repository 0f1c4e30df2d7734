package io.weft.replication.call;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.UnknownCodeException;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.replication.journal.Threads;
import io.weft.replication.layout.Directory;
import io.weft.replication.layout.Gossip;
import io.weft.replication.layout.Layout;
import io.weft.replication.wire.PeerDialer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes each call of this machine's partitions to the leader that it is for, here or elsewhere. A
 * call is sent on only while it is certain that nobody has carried it out. A reply is a message of
 * its own, so a call that takes long keeps no link busy. Any thread may call, and nothing blocks.
 *
 * <pre>
 * a call:       0 (1) | its number (8) | the partition (4) | a PartitionCall
 * a reply:      1 (1) | that number (8) | a Reply
 * not led here: 2 (1) | that number (8) | the last known leader's term (8) | its name
 * </pre>
 */
public final class PartitionCalls implements AutoCloseable {
  private static final int CALL = 0;
  private static final int REPLY = 1;
  private static final int NOT_LED_HERE = 2;
  private static final long SWEEP_MILLIS = 50;

  /** How long a call looks for a leader, which is time for an election or two. */
  private static final long SEARCH_MILLIS = 2000;

  /** How long a call waits for its reply, besides the time that its bytes may take. */
  private static final long PATIENCE_MILLIS = 5000;

  private static final long BYTES_PER_MILLI = 10_000;

  /** The brokers of the partitions that are led here. */
  public interface Leaders {
    /** Returns false, and never answers, if the partition is not led here. */
    boolean deliver(int partition, PartitionCall call, Consumer<Reply> answer);
  }

  private final Map<Long, Pending> pending = new ConcurrentHashMap<>();
  private final Map<Endpoint, CallSender> senders = new ConcurrentHashMap<>();
  private final AtomicLong numbers = new AtomicLong(new SecureRandom().nextLong());
  private final CallAssembler assembler = new CallAssembler();
  private final AtomicBoolean isSweeping = new AtomicBoolean();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          work -> Threads.daemon("weft-replica-call-timer", work));
  private final String self;
  private final Supplier<@Nullable Layout> layouts;
  private final Directory directory;
  private final PeerDialer dialer;
  private final long idleMillis;
  private final Leaders leaders;

  /** A call that has not been answered. */
  private final class Pending {
    final long number = numbers.incrementAndGet();
    final Deadline search = Deadline.afterMillis(SEARCH_MILLIS);
    final Set<String> tried = ConcurrentHashMap.newKeySet();
    final int partition;
    final PartitionCall call;
    final Consumer<Reply> onReply;

    /** The machine that has the call, or is being sent it. Empty while it waits for a leader. */
    final AtomicReference<String> holder = new AtomicReference<>(self);

    volatile Deadline patience = Deadline.afterMillis(PATIENCE_MILLIS);
    volatile long term;

    Pending(int partition, PartitionCall call, Consumer<Reply> onReply) {
      this.partition = partition;
      this.call = call;
      this.onReply = onReply;
    }

    void answer(Reply reply) {
      if (pending.remove(number, this)) {
        onReply.accept(reply);
      }
    }

    void fail(String why) {
      answer(Partitions.unreachable(partition, why));
    }

    /** Goes on to the next machine, since this one is certain not to have carried the call out. */
    void onRefusedBy(String machine) {
      String asked = holder.get();
      if (machine.equals(asked) && holder.compareAndSet(asked, self)) {
        route(this);
      }
    }
  }

  /** {@code idleMillis} is how long an unused link stays open. */
  public PartitionCalls(
      String self,
      Supplier<@Nullable Layout> layouts,
      Directory directory,
      PeerDialer dialer,
      long idleMillis,
      Leaders leaders) {
    this.self = self;
    this.layouts = layouts;
    this.directory = directory;
    this.dialer = dialer;
    this.idleMillis = idleMillis;
    this.leaders = leaders;
  }

  /** {@code onReply} runs once, on any thread. */
  public void call(int partition, PartitionCall call, Consumer<Reply> onReply) {
    Pending made = new Pending(partition, call, onReply);
    pending.put(made.number, made);
    startSweeping();
    route(made);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failures.
  private void startSweeping() {
    if (!isSweeping.get() && !isSweeping.getAndSet(true) && !timer.isShutdown()) {
      timer.scheduleWithFixedDelay(this::sweep, SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  /** Tries this machine, then the last known leader, then the holders, which know better. */
  private void route(Pending call) {
    Gossip.Leader leader = directory.leaderOf(call.partition);
    call.term = leader.term();
    if (leaders.deliver(call.partition, call.call, call::answer)) {
      return;
    }
    Layout layout = layouts.get();
    if (layout != null && call.partition >= 0 && call.partition < layout.count()) {
      List<String> machines = new ArrayList<>(layout.of(call.partition).holders());
      machines.add(0, leader.name());
      for (String each : machines) {
        if (!each.equals(self) && layout.machines().contains(each) && call.tried.add(each)) {
          send(call, each, layout);
          return;
        }
      }
    }
    call.tried.clear();
    call.holder.set("");
  }

  private void send(Pending call, String machine, Layout layout) {
    Encoder bytes = new Encoder(256).putByte(CALL).putLong(call.number).putInt(call.partition);
    try {
      PartitionCall.CODEC.write(call.call, bytes);
    } catch (OutOfMemoryError e) {
      call.fail("the heap has no room to send the call");
      return;
    }
    call.patience = Deadline.afterMillis(PATIENCE_MILLIS + bytes.size() / BYTES_PER_MILLI);
    call.holder.set(machine);
    senderTo(machine, layout)
        .send(
            new CallSender.Outgoing(numbers.incrementAndGet(), bytes) {
              @Override
              boolean isWanted() {
                return pending.containsKey(call.number);
              }

              @Override
              void onFailure(String reason, boolean mayHaveArrived) {
                if (mayHaveArrived) {
                  call.fail(reason);
                } else if (call.search.hasPassed()) {
                  call.fail("its leader cannot be reached. " + reason);
                } else {
                  call.onRefusedBy(machine);
                }
              }
            });
  }

  private CallSender senderTo(String machine, Layout layout) {
    return senders.computeIfAbsent(
        layout.machines().endpointOf(machine),
        address ->
            new CallSender(
                self, layout.cluster(), idleMillis, () -> dialer.newClient(machine, address)));
  }

  private void sweep() {
    try {
      assembler.dropAbandoned();
      pending.values().forEach(this::watch);
    } catch (RuntimeException | OutOfMemoryError e) {
      // The timer would swallow it, and no call would time out again.
      LogOnce.warn("A call between partitions has failed: " + Printable.reason(e));
    }
  }

  private void watch(Pending call) {
    String holder = Objects.requireNonNull(call.holder.get());
    Gossip.Leader leader = directory.leaderOf(call.partition);
    if (holder.isEmpty() && call.search.hasPassed()) {
      call.fail("it has no leader; a majority of its replicas must be up");
    } else if (holder.isEmpty()) {
      call.onRefusedBy("");
    } else if (call.patience.hasPassed()) {
      call.fail("the replica " + holder + " has been silent for seconds");
    } else if (leader.term() > call.term
        && !leader.name().equals(holder)
        && !holder.equals(self)
        && call.search.hasPassed()) {
      call.fail("its leader has changed");
    }
  }

  /** Takes in a frame from another machine of the cluster. */
  public void onFrame(Decoder frame) {
    startSweeping();
    assembler.read(frame, this::onMessage);
  }

  private void onMessage(String sender, Decoder message) {
    int kind = message.getByte();
    long number = message.getLong();
    Pending call = pending.get(number);
    if (kind == CALL) {
      onCall(sender, number, message);
    } else if (call != null && kind == REPLY) {
      call.answer(readReply(message));
    } else if (call != null && kind == NOT_LED_HERE) {
      directory.learn(new Gossip.Leader(call.partition, message.getLong(), message.getText()));
      call.onRefusedBy(sender);
    }
  }

  private static Reply readReply(Decoder message) {
    try {
      return Reply.CODEC.read(message);
    } catch (UnknownCodeException e) {
      return unsupported(e);
    }
  }

  private static Reply unsupported(UnknownCodeException cause) {
    return new Reply.Failed(
        ErrorCode.UNSUPPORTED,
        "A replica of an earlier release has met " + cause.getMessage() + ". Upgrade it");
  }

  private void onCall(String sender, long number, Decoder message) {
    int partition = message.getInt();
    Consumer<Reply> answer =
        reply -> {
          Encoder bytes = new Encoder(256).putByte(REPLY).putLong(number);
          Reply.CODEC.write(reply, bytes);
          answer(sender, bytes, true);
        };
    try {
      if (!leaders.deliver(partition, PartitionCall.CODEC.read(message), answer)) {
        Gossip.Leader leader = directory.leaderOf(partition);
        Encoder bytes = new Encoder(64).putByte(NOT_LED_HERE).putLong(number);
        // Not repeated: a second copy could pass for the refusal of a later attempt.
        answer(sender, bytes.putLong(leader.term()).putString(leader.name()), false);
      }
    } catch (UnknownCodeException e) {
      answer.accept(unsupported(e));
    }
  }

  /**
   * Sends an answer.
   *
   * @param mayRepeat whether to try once more, as is needed on a link to a machine's former process
   */
  private void answer(String caller, Encoder bytes, boolean mayRepeat) {
    Layout layout = layouts.get();
    if (layout == null || !layout.machines().contains(caller)) {
      return;
    }
    Deadline useless = Deadline.afterMillis(2 * PATIENCE_MILLIS);
    senderTo(caller, layout)
        .send(
            new CallSender.Outgoing(numbers.incrementAndGet(), bytes) {
              @Override
              boolean isWanted() {
                return !useless.hasPassed();
              }

              @Override
              void onFailure(String reason, boolean mayHaveArrived) {
                if (mayRepeat && mayHaveArrived) {
                  answer(caller, bytes, false);
                }
              }
            });
  }

  /** The brokers must have stopped. */
  @Override
  public void close() {
    timer.shutdownNow();
    senders.values().forEach(CallSender::close);
  }
}
