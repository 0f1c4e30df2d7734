package io.weft.it.fuzz;

import static io.weft.it.fuzz.Samples.QUEUE;
import static io.weft.it.fuzz.Samples.TOPIC;
import static io.weft.it.fuzz.Samples.XID;

import io.weft.core.message.Address;
import io.weft.core.protocol.AckFrame;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.ConsumerPreferences;
import io.weft.core.protocol.DeliveryNumbers;
import io.weft.core.protocol.DeliveryOutcome;
import io.weft.core.protocol.FetchFrame;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.node.broker.SimulatedBroker;
import io.weft.node.broker.SimulatedInput;
import io.weft.node.broker.SimulatedInput.Action;
import io.weft.node.journal.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAResource;

/**
 * Whatever clients send, nothing is thrown out of the node's turn, and the node starts again from
 * the journal that they leave.
 */
final class NodeTarget implements Target {
  private static final SubscriptionSpec DURABLE =
      new SubscriptionSpec(TOPIC, "n > 0", false, true, true);
  private static final List<DeliveryNumbers> FIRST = List.of(new DeliveryNumbers(0, 1, 1));

  @Override
  public void run(byte[] input) throws IOException {
    SimulatedDisk disk = SimulatedBroker.newDisk();
    SimulatedBroker node = new SimulatedBroker(disk);
    node.play(input);
    node.stop();
    disk.revive();
    new SimulatedBroker(disk).stop();
  }

  @Override
  public List<byte[]> seeds() {
    List<SimulatedInput> seeds = new ArrayList<>();
    for (Request request : Samples.oneOfEach(Request.class)) {
      seeds.add(busy(new SimulatedInput(), 0).calls(0, request).add(Action.TICK, 0));
    }
    seeds.add(
        busy(busy(busy(new SimulatedInput(), 0), 1), 2).add(Action.CUT, 0).add(Action.TICK, 9));
    seeds.add(prepared().calls(0, new Request.XaCommit(0, 9, XID)));
    seeds.add(prepared().add(Action.CUT, 0).calls(1, open(1), new Request.XaRollback(XID)));
    seeds.add(
        send(busy(new SimulatedInput(), 0), 0, 0, SendFrame.TRANSACTED, 7)
            .calls(
                0,
                new Request.Commit(0, 8, FIRST),
                new Request.Settle(0, 2, 2, DeliveryOutcome.FAILED))
            .calls(0, new Request.Detach(0, 2), new Request.Release(0), new Request.Goodbye()));
    for (int route = 0; route < 2; route++) {
      seeds.add(
          largeMessage(busy(new SimulatedInput(), 0), route)
              .frames(0, out -> FetchFrame.write(out, 1, 0, 0, 9000)));
    }
    Address temporary = new Address(Address.Kind.TEMPORARY_QUEUE, "x");
    seeds.add(
        send(
                busy(new SimulatedInput(), 0)
                    .calls(
                        0, new Request.CreateTemporary(temporary), new Request.Bind(2, temporary))
                    .calls(0, new Request.Subscribe(3, new Address(Address.Kind.TOPIC, "#"), 0, 0)),
                0,
                2,
                SendFrame.CONFIRMED,
                7)
            .calls(0, new Request.DeleteTemporary(temporary)));
    return seeds.stream().map(SimulatedInput::toBytes).toList();
  }

  private static Request open(int who) {
    return new Request.Open(who + 1, 60_000, 0);
  }

  /** A connection with a session, routes 0 and 1, consumers 0 to 2, and messages for all. */
  static SimulatedInput busy(SimulatedInput script, int who) {
    script
        .calls(who, open(who), new Request.OpenSession(0, who + 1))
        .calls(who, new Request.Bind(0, QUEUE), new Request.Bind(1, TOPIC))
        .calls(who, new Request.Consume(0, QUEUE, "", ConsumeMode.AT_LEAST_ONCE))
        .calls(who, new Request.Subscribe(1, TOPIC, 0, 0))
        .calls(
            who,
            new Request.Join(2, "s", DURABLE, ConsumeMode.AT_LEAST_ONCE, ConsumerPreferences.NONE))
        .add(Action.TICK, 0);
    for (int sequence = 1; sequence <= 6; sequence++) {
      send(script, who, sequence > 4 ? 1 : 0, sequence % 2, sequence);
    }
    return script
        .frames(who, out -> AckFrame.write(out, 0, 0, 100_000))
        .frames(who, out -> FetchFrame.write(out, 1, 0, 0, 4096))
        .add(Action.TICK, 0);
  }

  /** Leaves an entry of nearly every kind in the journal. */
  static SimulatedInput prepared() {
    SimulatedInput script =
        busy(new SimulatedInput(), 0).calls(0, new Request.XaStart(0, XID, 0, 0));
    return send(script, 0, 0, SendFrame.TRANSACTED, 7)
        .calls(0, new Request.Settle(0, 3, 3, DeliveryOutcome.FAILED))
        .calls(
            0, new Request.XaEnd(0, XID, XAResource.TMSUCCESS, FIRST), new Request.XaPrepare(XID));
  }

  private static SimulatedInput send(
      SimulatedInput script, int who, int route, int flags, int sequence) {
    byte[] message = Samples.message(route == 0 ? QUEUE : TOPIC, sequence);
    return script.frames(
        who,
        out -> {
          SendFrame.begin(out, 0, route, flags).putRaw(message, 0, message.length);
          out.end();
        });
  }

  private static SimulatedInput largeMessage(SimulatedInput script, int route) {
    byte[] message = Samples.message(QUEUE, 7);
    return script
        .frames(
            0,
            out -> {
              SendFrame.beginLarge(
                  out, 0, route, 0, message.length + FrameWriter.MIN_LARGE_MESSAGE);
              out.end();
            })
        .piece(0, message);
  }
}
