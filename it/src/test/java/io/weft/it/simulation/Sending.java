package io.weft.it.simulation;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.jms.engine.Engine;
import io.weft.jms.engine.ProducerRoute;
import io.weft.jms.engine.SendStream;
import jakarta.jms.JMSException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** One session's sends, made as the JMS layer makes them. */
final class Sending {
  /** The most that a connection packs while its link has no credit. */
  private static final int BACKLOG = 256 * 1024;

  final SendStream outbox;

  private final Application application;
  private final World world;
  private final Engine engine;

  Sending(Application application) throws JMSException {
    this.application = application;
    world = application.world;
    engine = application.engine();
    outbox = new SendStream(engine, world.random.nextLong());
  }

  /**
   * Sends a message of any size, now and then with a delay, an expiry or a priority. False if it
   * must wait for room.
   */
  boolean trySend(Work work, Address to, boolean persistent, int flags) throws JMSException {
    if (!outbox.isReady() || engine.pending() >= BACKLOG) {
      return false;
    }
    ProducerRoute route = engine.routes().to(to);
    if (!route.isOpen()) {
      return false;
    }
    Sent message =
        new Sent(
            application.history.nextNumber(),
            work,
            outbox.name(),
            to,
            persistent,
            world.upTo(world.oneIn(30) ? 40_000 : 3000),
            engine.parameters().incarnation(),
            world.millis(),
            world.oneIn(25) ? world.upTo(2000) : 0,
            world.oneIn(25) ? world.upTo(3000) : 0,
            world.oneIn(10) ? 9 : 4);
    application.history.onSent(message);
    long sequence = outbox.nextSequence();
    Encoder encoded = new Encoder(0);
    message.encode(encoded, sequence);
    if (outbox.isLarge(encoded.size())) {
      int body = Envelope.bodyOffset(encoded.array(), 0);
      outbox.sendLarge(
          route,
          flags,
          Arrays.copyOf(encoded.array(), body),
          ByteBuffer.wrap(encoded.array(), body, encoded.size() - body));
    } else {
      outbox.send(route, flags, out -> message.encode(out, sequence));
    }
    return true;
  }
}
