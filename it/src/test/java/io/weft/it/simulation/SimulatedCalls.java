package io.weft.it.simulation;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.RecordCodec;
import io.weft.core.protocol.Reply;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The network between partitions. A call and its reply each travel as bytes, and are delayed,
 * overtaken or lost. A call whose caller has given up may still arrive.
 */
final class SimulatedCalls {
  private static final int PATIENCE_MILLIS = 3000;

  private final List<Packet> underway = new ArrayList<>();
  private final List<SimulatedPartition> partitions;
  private final World world;
  private final long identity;
  private final int slowestMillis;
  private final int troubleOneIn;
  private int isolated;
  private long isolatedUntil;

  private record Packet(long due, Runnable arrival) {}

  /** The list may grow. */
  SimulatedCalls(World world, List<SimulatedPartition> partitions) {
    this.world = world;
    this.partitions = partitions;
    identity = world.random.nextLong() | 1;
    slowestMillis = world.anyOf(2, 20, 100);
    troubleOneIn = world.anyOf(10, 50, 1000);
  }

  /** Loses all that goes between one partition and the others for a while. */
  void isolate(SimulatedPartition partition) {
    isolated = partition.number;
    isolatedUntil = world.millis() + world.between(100, 4000);
    world.note(Event.PARTITION_ISOLATED, isolated);
  }

  void step() {
    for (int i = 0; i < underway.size(); i++) {
      if (underway.get(i).due() <= world.millis()) {
        underway.remove(i--).arrival().run();
      }
    }
  }

  private void after(int millis, Runnable arrival) {
    underway.add(new Packet(world.millis() + millis, arrival));
  }

  private static <T> T copy(RecordCodec<T> codec, T value) {
    Encoder out = new Encoder(0);
    codec.write(value, out);
    return codec.read(new Decoder(out.toArray()));
  }

  /** One broker's view of the partitions. */
  final class View implements Partitions {
    private final List<Call> unanswered = new ArrayList<>();
    private final int self;
    private final Consumer<Runnable> atNextTurn;

    View(int self, Consumer<Runnable> atNextTurn) {
      this.self = self;
      this.atNextTurn = atNextTurn;
    }

    @Override
    public int self() {
      return self;
    }

    @Override
    public int count() {
      return partitions.size();
    }

    @Override
    public long identity() {
      return identity;
    }

    @Override
    public void call(int partition, PartitionCall request, Consumer<Reply> onReply) {
      Call call = new Call(partition, copy(PartitionCall.CODEC, request), onReply);
      unanswered.add(call);
      call.travel(Event.CALL_LOST, call::arrive);
    }

    /** Fails the calls that have waited too long, or all of them. Call it in a turn. */
    void expire(boolean all) {
      while (!unanswered.isEmpty() && (all || unanswered.get(0).deadline <= world.millis())) {
        unanswered.get(0).fail();
      }
    }

    private final class Call {
      final long deadline = world.millis() + PATIENCE_MILLIS;
      final int callee;
      final PartitionCall request;
      final Consumer<Reply> onReply;
      boolean isAnswered;
      boolean hasFailed;

      Call(int callee, PartitionCall request, Consumer<Reply> onReply) {
        this.callee = callee;
        this.request = request;
        this.onReply = onReply;
      }

      void travel(Event ifLost, Runnable arrival) {
        boolean isCutOff =
            world.millis() < isolatedUntil && (self == isolated) != (callee == isolated);
        if (isCutOff || (!world.quiet && world.oneIn(troubleOneIn))) {
          if (world.oneIn(2)) {
            failSoon();
          }
          if (isCutOff || world.oneIn(2)) {
            world.note(ifLost, this);
          } else {
            after(world.between(1, 5000), arrival);
          }
        } else {
          after(world.upTo(slowestMillis) - 1, arrival);
        }
      }

      void arrive() {
        BrokerRun leader = partitions.get(callee).anyServing().orElse(null);
        if (leader == null) {
          failSoon();
          return;
        }
        leader.atNextTurn(
            () -> {
              world.note(hasFailed ? Event.CALL_ARRIVED_LATE : Event.CALL_ARRIVED, this);
              leader.broker.onPartitionCall(request, this::onAnswer);
            });
      }

      void onAnswer(Reply answer) {
        world.check(!isAnswered, "A partition answered a call twice", this);
        isAnswered = true;
        world.commits.onAnswered(request, answer);
        Reply reply = copy(Reply.CODEC, answer);
        travel(Event.REPLY_LOST, () -> atNextTurn.accept(() -> finish(reply)));
      }

      void failSoon() {
        after(world.upTo(200), () -> atNextTurn.accept(this::fail));
      }

      void fail() {
        hasFailed = true;
        finish(Partitions.unreachable(callee, "the simulated call has no reply"));
      }

      void finish(Reply reply) {
        if (unanswered.remove(this)) {
          onReply.accept(reply);
        }
      }

      @Override
      public String toString() {
        return "from " + self + " to " + callee + ": " + request;
      }
    }
  }
}
