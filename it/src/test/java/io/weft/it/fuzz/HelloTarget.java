package io.weft.it.fuzz;

import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.hello.Steps;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** A step of the hello, from either end, is understood or is a {@link MalformedException}. */
final class HelloTarget implements Target {
  @Override
  public List<byte[]> seeds() {
    return IntStream.range(0, 16)
        .mapToObj(
            kind ->
                new Encoder(0)
                    .putByte(kind)
                    .putString("tcp")
                    .putBytes(new byte[kind])
                    .putInt(1)
                    .toArray())
        .toList();
  }

  @Override
  public void run(byte[] input) {
    try {
      Steps.decode(input);
    } catch (MalformedException refused) {
      Objects.requireNonNull(refused.getMessage());
    }
  }
}
