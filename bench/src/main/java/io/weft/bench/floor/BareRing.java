package io.weft.bench.floor;

import io.weft.bench.measure.CpuMeter;
import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Probe;
import io.weft.bench.measure.Schedule;
import io.weft.bench.workload.Workload;
import io.weft.cli.demo.NumberedMessages;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Envelope;
import io.weft.core.settings.Settings;
import io.weft.jms.WeftQueue;
import io.weft.jms.message.ClassFilter;
import io.weft.jms.message.MessageContext;
import io.weft.jms.message.Messages;
import io.weft.jms.message.WeftBytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Weft's own message classes between two processes over a {@link SpinningRing} each way, with no
 * node, lock or acknowledgement. Every message is made, encoded, decoded and checked as in the
 * workloads. The far process streams or echoes, and the near one measures.
 */
public final class BareRing {
  /** What crosses the ring. */
  public enum Mode {
    ROUND_TRIP(NumberedMessages.SIZE, 1, 1 << 20),
    STREAM(NumberedMessages.SIZE, 256, 1 << 20),
    LARGE(Workload.LARGE_SIZE, 1, 8 << 20);

    private final int bodySize;
    private final int batch;
    private final int ringSize;

    Mode(int bodySize, int batch, int ringSize) {
      this.bodySize = bodySize;
      this.batch = batch;
      this.ringSize = ringSize;
    }

    public String settings() {
      return "spinning, a ring of " + (ringSize >> 20) + " MiB, published in batches of " + batch;
    }
  }

  private static final String TO_NEAR = ".to-near";
  private static final String TO_FAR = ".to-far";

  private final MessageContext context =
      new MessageContext(ClassFilter.from(Settings.DEFAULTS), null);
  private final WeftQueue queue = new WeftQueue("bench.queue0");
  private final Encoder head = new Encoder(256);
  private final NumberedMessages numbered;
  private final int batch;
  private final SpinningRing out;
  private final SpinningRing in;
  private long sent;
  private long received;

  private BareRing(Mode mode, String outFile, String inFile) throws IOException {
    numbered = new NumberedMessages(mode.bodySize);
    batch = mode.batch;
    out = new SpinningRing(Path.of(outFile), mode.ringSize);
    in = new SpinningRing(Path.of(inFile), mode.ringSize);
  }

  public static Outcome measure(Probe probe, Mode mode) throws IOException, InterruptedException {
    String files = probe.newSharedFile().toString();
    String address = probe.serve(BareRing.class, mode.name(), files).address();
    return probe.run(address, BareRing.class, mode.name());
  }

  /** Takes the mode and, in the far process, what the paths of the rings' files start with. */
  public static void main(String[] arguments) throws IOException, JMSException {
    Mode mode = Mode.valueOf(arguments[0]);
    if (arguments.length > 1) {
      serve(mode, arguments[1]);
    } else {
      Probe.answer(
          (files, schedule) -> {
            BareRing near = new BareRing(mode, files + TO_FAR, files + TO_NEAR);
            return mode == Mode.ROUND_TRIP ? near.time(schedule) : near.count(schedule);
          });
    }
  }

  private static void serve(Mode mode, String files) throws IOException, JMSException {
    BareRing far = new BareRing(mode, files + TO_NEAR, files + TO_FAR);
    System.out.println(Probe.READY + files);
    while (true) {
      if (mode == Mode.ROUND_TRIP) {
        far.receive();
      }
      far.sendBatch();
    }
  }

  private Figures count(Schedule schedule) throws Exception {
    return Crew.rateOf(
        schedule,
        () -> {
          receive();
          return 1;
        });
  }

  private Figures time(Schedule schedule) throws Exception {
    return Crew.timesOf(
        schedule,
        CpuMeter.NONE,
        () -> {
          sendBatch();
          receive();
        });
  }

  private void sendBatch() throws JMSException {
    for (int index = 0; index < batch; index++) {
      WeftBytesMessage message = Messages.createBytes(context);
      numbered.fill(message, sent);
      message.stamp(queue, false, Message.DEFAULT_PRIORITY, 0, 0, 0, 1, sent++);
      head.truncate(0);
      message.encodeHead(head);
      out.write(head.array(), head.size(), message.frozenBody());
    }
    out.publish();
  }

  private void receive() throws JMSException {
    byte[] encoded = in.read();
    Envelope.check(encoded, 0, encoded.length);
    numbered.check(Messages.decode(encoded, context), received++);
  }
}
