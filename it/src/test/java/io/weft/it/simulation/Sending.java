package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.client.OutgoingMessage;
import io.weft.client.ProducerChannel;
import io.weft.client.ProducerChannel.SendListener;
import io.weft.client.ProducerChannel.SendOptions;
import io.weft.client.engine.Engine;
import io.weft.client.engine.EngineProbe;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import java.nio.ByteBuffer;

/** One send of a message of any size, now and then with a delay, an expiry or a priority. */
final class Sending implements OutgoingMessage {
  private final Application application;
  private final Work work;
  private final Address to;
  private final int size;
  private final SendOptions options;
  private byte[] encoded;

  Sending(Application application, Work work, Address to, boolean persistent) {
    this.application = application;
    this.work = work;
    this.to = to;
    World world = application.world;
    size = world.upTo(world.oneIn(30) ? 40_000 : 3000);
    options =
        new SendOptions(
            persistent,
            world.oneIn(10) ? 9 : 4,
            world.oneIn(25) ? world.upTo(3000) : 0,
            world.oneIn(25) ? world.upTo(2000) : 0,
            false);
  }

  /** A non-persistent message without a delay, which may now and then be large or expire. */
  Sending(Application application, Work work, Address to) {
    this.application = application;
    this.work = work;
    this.to = to;
    World world = application.world;
    size = world.upTo(world.oneIn(100) ? 20_000 : 1000);
    options = new SendOptions(false, 4, world.oneIn(100) ? world.upTo(300) : 0, 0, false);
  }

  /** Returns the name of the session that it was sent in. */
  long through(ProducerChannel producer, SendListener listener) throws ClientException {
    application.chooseRoute(to);
    producer.send(to, this, options, listener);
    return session();
  }

  long session() {
    return Envelope.session(encoded, 0);
  }

  long sequence() {
    return Envelope.sequence(encoded, 0);
  }

  @Override
  public long bodySize() {
    return size;
  }

  @Override
  public void stamp(
      SendOptions given,
      long timestamp,
      long expiration,
      long deliveryTime,
      long session,
      long sequence) {
    Engine engine = EngineProbe.engineOf(application.engines(), session);
    Sent message =
        new Sent(
            application.history.nextNumber(),
            work,
            session,
            to,
            given.persistent(),
            size,
            engine.partition(),
            engine.parameters().incarnation(),
            timestamp,
            (int) (deliveryTime - timestamp),
            expiration == 0 ? 0 : (int) (expiration - timestamp),
            given.priority());
    application.history.onSent(message);
    Encoder out = new Encoder(0);
    message.encode(out, sequence);
    encoded = out.toArray();
  }

  @Override
  public void encode(Encoder out) {
    out.putRaw(encoded, 0, encoded.length);
  }

  @Override
  public void encodeHead(Encoder out) {
    out.putRaw(encoded, 0, Envelope.bodyOffset(encoded, 0));
  }

  @Override
  public ByteBuffer frozenBody() {
    return ByteBuffer.wrap(encoded).position(Envelope.bodyOffset(encoded, 0));
  }
}
