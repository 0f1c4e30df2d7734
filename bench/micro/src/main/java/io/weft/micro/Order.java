package io.weft.micro;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;

/** The message that the benchmarks use: three properties and a body of 128 bytes. */
final class Order {
  private static final Address QUEUE = new Address(Address.Kind.QUEUE, "orders");
  private static final byte[] BODY = new byte[128];

  private Order() {}

  static Encoder write(Encoder out, long number) {
    return new MessageWriter(out, BodyType.BYTES, QUEUE)
        .id(1, number)
        .property("region", "emea")
        .property("symbol", "WEFT.L")
        .property("quantity", 100)
        .body()
        .putRaw(BODY, 0, BODY.length);
  }

  static byte[] encoded() {
    return write(new Encoder(256), 1).toArray();
  }
}
