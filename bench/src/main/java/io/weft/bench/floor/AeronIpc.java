package io.weft.bench.floor;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import io.weft.bench.measure.CpuMeter;
import io.weft.bench.measure.Crew;
import io.weft.bench.measure.JvmFlags;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Probe;
import io.weft.bench.measure.Schedule;
import io.weft.bench.measure.Undo;
import io.weft.cli.demo.NumberedMessages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.YieldingIdleStrategy;

/**
 * Aeron between two processes that spin, over shared memory only. The far one holds the driver, and
 * streams or echoes. The near one checks the order of the messages, but not their content.
 */
public final class AeronIpc {
  private static final String CHANNEL = "aeron:ipc?term-length=4m";
  private static final int TO_NEAR = 1;
  private static final int TO_FAR = 2;
  private static final int FRAGMENTS = 256;
  private static final String STREAM = "stream";
  private static final String ECHO = "echo";

  private final UnsafeBuffer body =
      new UnsafeBuffer(ByteBuffer.allocateDirect(NumberedMessages.SIZE));
  private final ExclusivePublication out;
  private final Subscription in;
  private final FragmentHandler check = (buffer, at, length, header) -> check(buffer.getLong(at));
  private long sent;
  private long received;
  private boolean disordered;

  private AeronIpc(String folder, int outStream, int inStream) {
    Aeron aeron = Aeron.connect(new Aeron.Context().aeronDirectoryName(folder));
    out = aeron.addExclusivePublication(CHANNEL, outStream);
    in = aeron.addSubscription(CHANNEL, inStream);
  }

  public static Outcome stream(Undo undo, Schedule schedule)
      throws IOException, InterruptedException {
    return measure(undo, schedule, STREAM);
  }

  public static Outcome roundTrip(Undo undo, Schedule schedule)
      throws IOException, InterruptedException {
    return measure(undo, schedule, ECHO);
  }

  private static Outcome measure(Undo undo, Schedule schedule, String mode)
      throws IOException, InterruptedException {
    List<String> flags = new ArrayList<>(JvmFlags.of(schedule));
    flags.add("--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED");
    flags.add("--add-opens=java.base/java.util.zip=ALL-UNNAMED");
    flags.add("-Dagrona.disable.bounds.checks=true");
    String folder = undo.newMemoryFolder().resolve("aeron").toString();
    Probe probe = new Probe(undo, schedule, flags);
    return probe.run(probe.serve(AeronIpc.class, mode, folder).address(), AeronIpc.class, mode);
  }

  /** Takes the mode and, in the far process, the driver's folder. */
  public static void main(String[] arguments) throws IOException {
    boolean stream = arguments[0].equals(STREAM);
    if (arguments.length > 1) {
      serve(arguments[1], stream);
    } else {
      Probe.answer(
          (folder, schedule) -> {
            AeronIpc near = new AeronIpc(folder, TO_FAR, TO_NEAR);
            return stream
                ? Crew.rateOf(schedule, near::receive)
                : Crew.timesOf(schedule, CpuMeter.NONE, near::roundTrip);
          });
    }
  }

  private static void serve(String folder, boolean stream) throws IOException {
    MediaDriver.launch(
        new MediaDriver.Context().aeronDirectoryName(folder).threadingMode(ThreadingMode.SHARED));
    AeronIpc far = new AeronIpc(folder, TO_NEAR, TO_FAR);
    System.out.println(Probe.READY + folder);
    while (true) {
      if (stream || far.receive() > 0) {
        far.send();
      }
    }
  }

  private void roundTrip() throws IOException {
    send();
    while (received < sent) {
      receive();
    }
  }

  private void send() throws IOException {
    body.putLong(0, sent++);
    for (long result = out.offer(body); result < 0; result = out.offer(body)) {
      if (result == Publication.CLOSED || result == Publication.MAX_POSITION_EXCEEDED) {
        throw new IOException("Aeron's publication has ended");
      }
      // The driver, which makes room, needs one of the cores.
      YieldingIdleStrategy.INSTANCE.idle();
    }
  }

  private int receive() throws IOException {
    int count = in.poll(check, FRAGMENTS);
    if (disordered) {
      throw new IOException("Aeron's messages came out of order");
    }
    if (count == 0) {
      Thread.onSpinWait();
    }
    return count;
  }

  /** Aeron would swallow an exception from here. */
  private void check(long number) {
    disordered |= number != received++;
  }
}
