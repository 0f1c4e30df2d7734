package io.weft.micro;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageView;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameReader;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.transport.InProcess;
import io.weft.fallback.local.LocalLinks;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** Writing and reading one message, and the frame that carries it. */
public class CodecBenchmark extends Nanoseconds {
  private static final int BATCH = 64;

  private final Encoder out = new Encoder(256);
  private final byte[] message = Order.encoded();
  private final MessageView view = new MessageView();
  private final InProcess.Pair link = new LocalLinks().newPair();
  private final FrameWriter writer = new FrameWriter();
  private final FrameReader reader = new FrameReader();
  private long number;

  @Benchmark
  public int encode() {
    out.truncate(0);
    return Order.write(out, number++).size();
  }

  /** Measures the header check and the fields that the node reads from each message. */
  @Benchmark
  public long checkHeader() {
    Envelope.check(message, 0, message.length);
    return Envelope.priority(message, 0) + Envelope.expiration(message, 0);
  }

  @Benchmark
  public @Nullable Object decodeLastProperty() {
    return view.wrap(message, 0, message.length).property("quantity");
  }

  /**
   * Writes frames, passes them through a memory link's byte ring, and parses them, on one thread.
   */
  @Benchmark
  @OperationsPerInvocation(BATCH)
  public int frameAndUnframe() throws IOException {
    for (int i = 0; i < BATCH; i++) {
      writer.begin(FrameKind.DELIVER).putRaw(message, 0, message.length);
      writer.end();
    }
    int bytes = 0;
    for (int frames = 0; frames < BATCH; ) {
      writer.flush(link.node());
      reader.poll(link.client());
      for (; reader.next() != null; frames++) {
        bytes += reader.body().remaining();
      }
    }
    return bytes;
  }
}
