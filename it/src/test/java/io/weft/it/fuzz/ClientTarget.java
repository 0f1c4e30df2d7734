package io.weft.it.fuzz;

import static io.weft.it.fuzz.Samples.QUEUE;
import static io.weft.it.fuzz.Samples.TOPIC;

import io.weft.client.ClientException;
import io.weft.client.engine.ClientMemory;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Failure;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.ProducerRoute;
import io.weft.client.engine.SendStream;
import io.weft.core.codec.Capabilities;
import io.weft.core.message.Envelope;
import io.weft.core.protocol.AnswerFrame;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.DeliverFrame;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.SendFrame;
import io.weft.core.settings.Settings;
import io.weft.node.broker.SimulatedBroker;
import io.weft.node.broker.SimulatedInput;
import io.weft.node.broker.SimulatedInput.Action;
import io.weft.node.broker.SimulatedLink;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Whatever a node sends, a client drops the link or fails with a reason, and trips over nothing.
 */
final class ClientTarget implements Target {
  @Override
  public void run(byte[] input) {
    try {
      new Application().play(input);
    } catch (ClientException pastTheNodesLimits) {
      Objects.requireNonNull(pastTheNodesLimits.getMessage());
    }
  }

  @Override
  public List<byte[]> seeds() throws IOException, ClientException {
    List<byte[]> seeds = new ArrayList<>();
    for (Reply reply : Samples.oneOfEach(Reply.class)) {
      seeds.add(
          record(8)
              .frames(0, out -> AnswerFrame.write(out, 0, reply))
              .add(Action.TICK, 0)
              .toBytes());
    }
    byte[] message = Samples.message(QUEUE, 9);
    Consumer<FrameWriter> largeMessage =
        out -> {
          DeliverFrame.beginLarge(
              out, 0, 0, 4, 9, 1, message.length + FrameWriter.MIN_LARGE_MESSAGE);
          out.end();
        };
    seeds.add(record(8).frames(0, largeMessage).piece(0, message).toBytes());
    seeds.add(record(16).toBytes());
    return seeds;
  }

  /** What a real node says to the application, in so many exchanges. The ninth is on a new link. */
  static SimulatedInput record(int rounds) throws IOException, ClientException {
    SimulatedBroker node = new SimulatedBroker(SimulatedBroker.newDisk());
    Application application = new Application();
    SimulatedInput heard = new SimulatedInput();
    for (int round = 0; round < rounds; round++) {
      if (round == 8) {
        node.play(new SimulatedInput().add(Action.CUT, 0).toBytes());
        application.play(new SimulatedInput().add(Action.CUT, 0).toBytes());
        heard.add(Action.CUT, 0);
      }
      for (byte[] frame : application.pipe.takeFrames()) {
        node.play(new SimulatedInput().add(Action.FRAME, 0, frame).toBytes());
      }
      for (byte[] frame : node.pipe(0).takeFrames()) {
        application.play(new SimulatedInput().add(Action.FRAME, 0, frame).toBytes());
        heard.add(Action.FRAME, 0, frame);
      }
    }
    node.stop();
    return heard;
  }

  /** Sends to a queue and a topic, consumes from both, and reconnects. */
  private static final class Application {
    private static final int SENDS = 6;

    private final List<Inbox> inboxes = new ArrayList<>();
    private final Engine engine;
    private SendStream outbox;
    private SimulatedLink pipe;
    private long nanos;
    private int taken;

    Application() {
      engine =
          new Engine(
              Settings.DEFAULTS,
              1,
              Clock.fixed(Instant.EPOCH, ZoneOffset.UTC),
              () -> nanos,
              new ClientMemory(1 << 20));
      reconnect();
    }

    private void reconnect() {
      if (engine.link() == null) {
        pipe = new SimulatedLink();
        engine.connect(pipe, false, Capabilities.OWN);
      }
      engine.flushAll();
    }

    void play(byte[] script) throws ClientException {
      for (SimulatedInput.Step step : SimulatedInput.parse(script)) {
        switch (step.action()) {
          case TICK -> {
            nanos += Engine.TICK_NANOS << step.who();
            engine.tick();
          }
          case CUT -> pipe.close();
          default -> pipe.feed(step.bytes());
        }
        do {
          engine.poll();
        } while (pipe.hasInput());
        Failure failure = engine.failure();
        if (failure != null) {
          if (failure.cause() != null) {
            throw new AssertionError("The engine has tripped", failure.cause());
          }
          return;
        }
        if (engine.isUp()) {
          act();
        }
        reconnect();
      }
    }

    private void act() throws ClientException {
      if (outbox == null) {
        outbox = new SendStream(engine, 1);
        inboxes.add(engine.inboxes().consume(QUEUE, "", ConsumeMode.AT_LEAST_ONCE));
        inboxes.add(engine.inboxes().subscribe(TOPIC, MessageTarget.SELECTOR, false));
      }
      int sequence = (int) outbox.nextSequence();
      ProducerRoute route = engine.routes().to(sequence > SENDS / 2 ? TOPIC : QUEUE);
      if (sequence <= SENDS && route.isOpen() && outbox.isReady()) {
        byte[] message = Samples.message(QUEUE, sequence);
        outbox.send(route, SendFrame.CONFIRMED, out -> out.putRaw(message, 0, message.length));
      }
      for (Inbox inbox : inboxes) {
        if (inbox.opening().isDone() && inbox.failure() == null) {
          receive(inbox);
        }
      }
    }

    private void receive(Inbox inbox) {
      Delivery delivery = inbox.peek();
      if (delivery != null) {
        Envelope.check(delivery.message(), 0, delivery.message().length);
        DeliveryRange receipt = inbox.take(delivery, null);
        if (++taken % 4 == 0) {
          receipt.fail();
        } else {
          receipt.acknowledge();
        }
      }
    }
  }
}
