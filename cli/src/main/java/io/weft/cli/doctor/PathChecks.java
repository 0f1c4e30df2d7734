package io.weft.cli.doctor;

import io.weft.cli.doctor.Measurement.Kind;
import io.weft.cli.doctor.TimeLimit.StepException;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.Printable;
import io.weft.rdma.Checkup.Finding;
import io.weft.rdma.link.LinkFacts;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Checks and measures what a connection carries, from the smallest message up. It stops at the
 * first failure, which has usually ended the link.
 */
final class PathChecks {
  /** One that a notice or the link may carry, and one that a subscriber has to read. */
  private static final List<MessageSize> TOPIC_SIZES =
      List.of(MessageSize.INLINE, MessageSize.SEVERAL_BUFFERS);

  private final List<Measurement> measurements = new ArrayList<>();
  private final ProbeConnection node;
  private final @Nullable LinkFacts link;
  private final DoctorReport report;
  private final Times times;

  /** What a failure now would be reported under, and with which remedy. */
  private String subject = "";

  private String remedy = "";

  /** Without a link's facts the connection is on TCP, and only its messages are checked. */
  PathChecks(ProbeConnection node, @Nullable LinkFacts link, DoctorReport report, Times times) {
    this.node = node;
    this.link = link;
    this.report = report;
    this.times = times;
  }

  /** Reports its findings, and returns the figures that it got before any failure. */
  List<Measurement> run() throws IOException {
    try {
      Echo queue = openEcho(Kind.QUEUE);
      checkSizes(queue);
      if (link != null) {
        checkRing();
      }
      measurePing();
      measure(Kind.QUEUE, queue, List.of(MessageSize.values()));
      measure(Kind.TOPIC, openEcho(Kind.TOPIC), TOPIC_SIZES);
      checkNodeMemory();
    } catch (StepException e) {
      report.add(Finding.failed(subject, e.reason(), remedy));
      report.skip("the other checks", "they need what has just failed");
    }
    measurements.sort(Comparator.comparing(Measurement::kind));
    return measurements;
  }

  private Echo openEcho(Kind kind) throws StepException {
    begin("a temporary " + kind.label(), PathFindings.NO_DESTINATION_REMEDY);
    return step(
        () -> {
          Session session = node.createSession();
          return new Echo(
              session,
              kind == Kind.QUEUE ? session.createTemporaryQueue() : session.createTemporaryTopic());
        });
  }

  private void checkSizes(Echo queue) throws IOException, StepException {
    int pathMtu = link == null ? -1 : link.pathMtu();
    int passed = 0;
    for (MessageSize size : MessageSize.values()) {
      begin(
          "messages of " + Printable.size(size.bytes),
          PathFindings.remedyForSize(passed, size.bytes, pathMtu));
      if (size.bytes > node.largestBody()) {
        report.skip(subject, "the node's maxMessageSize is too small");
      } else {
        checkSize(queue, size);
        passed = size.bytes;
      }
    }
    if (pathMtu > 0 && passed > pathMtu) {
      report.add(PathFindings.mtu(pathMtu));
    } else if (link != null) {
      report.skip("MTU", pathMtu > 0 ? "no message filled a packet" : "the device does not tell");
    }
  }

  private void checkSize(Echo queue, MessageSize size) throws IOException, StepException {
    long read = ProcessMetric.LARGE_BYTES_READ.get();
    long sent = ProcessMetric.LARGE_BYTES_IN_FRAGMENTS.get();
    TimeLimit.perform(times.limitMillis(), () -> queue.roundTrip(size.bytes));
    String how = link == null ? "over TCP" : size.carriage;
    report.add(Finding.ok(subject, "intact to the node and back (" + how + ")"));
    if (link != null && size == MessageSize.LARGE) {
      report.add(
          PathFindings.largeMessages(
              size.bytes,
              ProcessMetric.LARGE_BYTES_READ.get() - read,
              ProcessMetric.LARGE_BYTES_IN_FRAGMENTS.get() - sent));
    }
  }

  private void checkRing() throws IOException, StepException {
    begin("ring", PathFindings.TRANSFER_REMEDY);
    long refusals = ProcessMetric.PIN_REFUSALS.get();
    RingProbe ring;
    try {
      ring = step(() -> new RingProbe(node));
    } catch (StepException e) {
      if (ProcessMetric.PIN_REFUSALS.get() == refusals) {
        throw e;
      }
      report.add(PathFindings.ringNotPinned(e.reason()));
      report.skip("multicast", "it needs a ring");
      return;
    }
    if (ring.isShared()) {
      checkReads(ring);
      begin("multicast", PathFindings.TRANSFER_REMEDY);
      boolean hasJoined = step(ring::hasJoinedGroup);
      boolean hasHeard =
          hasJoined
              && TimeLimit.run(times.limitMillis() + RingProbe.NOTICE_MILLIS, ring::hearsNotice);
      report.add(PathFindings.multicast(hasJoined, hasHeard));
    } else {
      report.add(PathFindings.ringNotShared());
      report.skip("multicast", "it needs a ring");
    }
    TimeLimit.perform(times.limitMillis(), ring::close);
  }

  private void checkReads(RingProbe ring) throws IOException, StepException {
    int length = step(ring::publishAndRead);
    for (int size : RingProbe.READ_SIZES) {
      if (size <= length) {
        RoundTrips trips = time(() -> ring.readAgain(size));
        measurements.add(new Measurement(Kind.READ, size, trips, trips.perSecond()));
      }
    }
    report.add(PathFindings.ringRead(length, ring.capacity()));
  }

  private void measurePing() throws StepException {
    begin("pings", PathFindings.TRANSFER_REMEDY);
    RoundTrips trips = time(node::ping);
    measurements.add(new Measurement(Kind.PING, MessageSize.INLINE.bytes, trips, Double.NaN));
  }

  private void measure(Kind kind, Echo echo, List<MessageSize> sizes)
      throws IOException, StepException {
    begin("a " + kind.label() + " under load", PathFindings.LOAD_REMEDY);
    for (MessageSize size : sizes) {
      if (size.bytes <= node.largestBody()) {
        RoundTrips trips = time(() -> echo.roundTrip(size.bytes));
        double rate = timedStep(() -> echo.rate(size.bytes, times.figureMillis()));
        measurements.add(new Measurement(kind, size.bytes, trips, rate));
      }
    }
    report.add(Finding.ok(subject, "every message came back intact and in order"));
  }

  private void checkNodeMemory() throws IOException, StepException {
    begin("the node's metrics", "See the node's log.");
    Map<String, Long> metrics = step(node::nodeMetrics);
    if (metrics.isEmpty()) {
      report.skip("locked memory at the node", "only a user with the right manage on # sees it");
    } else {
      report.add(PathFindings.nodeMemory(metrics));
      report.appendCounters("The node's metrics", metrics);
    }
  }

  private void begin(String nextSubject, String nextRemedy) {
    subject = nextSubject;
    remedy = nextRemedy;
  }

  private RoundTrips time(RoundTrips.Trip trip) throws StepException {
    return timedStep(() -> RoundTrips.measure(times.figureMillis(), trip));
  }

  private <T> T timedStep(Callable<T> work) throws StepException {
    return TimeLimit.run(times.limitMillis() + times.figureMillis(), work);
  }

  private <T> T step(Callable<T> work) throws StepException {
    return TimeLimit.run(times.limitMillis(), work);
  }
}
