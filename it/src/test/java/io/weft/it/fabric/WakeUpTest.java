package io.weft.it.fabric;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.RingShare;
import io.weft.core.wait.Sleeper;
import io.weft.it.Schemes;
import io.weft.it.TestNode;
import io.weft.it.jms.Background;
import io.weft.rdma.verbs.PostTap;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts what it takes to wake the thread that waits for a message. */
@Tag("rdma")
class WakeUpTest {
  private static final int LONE = 20;
  private static final int TURNS = 50;
  private static final int MANY_LINKS = Integer.getInteger("weft.fabric.links", 1000);

  /** A node's end has 52 requests, and a completion queue of Soft-RoCE holds 32,767. */
  private static final int LINKS_OF_A_QUEUE = 630;

  @BeforeEach
  void awaitIdle() {
    Kernel.awaitIdle();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noThreadOfTheTransportWakesForALoneMessage(boolean toTopic) throws Exception {
    try (Traffic traffic = new Traffic(toTopic ? topic("lone") : queue("lone"))) {
      traffic.warmUp(100);
      long before = sleepsOfTransport();
      for (int i = 0; i < LONE; i++) {
        LockSupport.parkNanos(20_000_000); // Long enough for every waiter to fall asleep.
        traffic.lone(100);
      }

      assertThat(sleepsOfTransport() - before).isZero();
    }
  }

  private static long sleepsOfTransport() throws IOException {
    List<Path> threads = threadsNamed("weft-rdma");
    assertThat(threads).isNotEmpty();
    long sleeps = 0;
    for (Path thread : threads) {
      sleeps +=
          Long.parseLong(
              Files.readString(thread.resolve("status"))
                  .replaceFirst("(?s).*\\nvoluntary_ctxt_switches:\\s*(\\d+).*", "$1"));
    }
    return sleeps;
  }

  private static List<Path> threadsNamed(String prefix) throws IOException {
    List<Path> found = new ArrayList<>();
    for (File thread : new File("/proc/self/task").listFiles()) {
      try {
        if (Files.readString(thread.toPath().resolve("comm")).startsWith(prefix)) {
          found.add(thread.toPath());
        }
      } catch (IOException ended) {
        // It was none of those.
      }
    }
    return found;
  }

  @Test
  void theCompletionThreadWakesSubscribersPastTheFirstFewConnections() throws Exception {
    try (Rig rig = new Rig()) {
      Ring ring = rig.ring(4096);
      List<Sleeper> sleepers = new ArrayList<>();
      Announcer announcer = null;
      for (int i = 0; i < 6; i++) {
        InProcess.Pair pair = rig.pairWithControlSocket();
        RingShare share = rig.own(pair.node().share(ring));
        sleepers.add(rig.own(new Sleeper()));
        pair.client().attach(sleepers.get(i).newBell(() -> {}));
        rig.own(pair.client().view(share.descriptor()));
        pair.client().arm(false);
        announcer = share.announcer();
      }
      Background<Boolean> last =
          Background.start(
              () -> {
                Rig.until(() -> sleepers.get(5).sleep(Rig.PATIENCE.toMillis()) > 0);
                return true;
              });
      announcer.announce(1);

      assertThat(last.result()).isTrue();
      assertThat(threadsNamed("weft-rdma-compl")).hasSize(1);
    }
  }

  @Test
  void aNodesTurnPollsAndArmsOncePerCompletionQueueHoweverManyLinksAreBusy() throws Exception {
    try (PostTap tap = new PostTap(true);
        Rig rig = new Rig()) {
      Sleeper sleeper = rig.own(new Sleeper());
      List<InProcess.Pair> pairs = new ArrayList<>();
      for (int count : List.of(10, MANY_LINKS)) {
        while (pairs.size() < count) {
          InProcess.Pair pair = rig.pairWithNodeOn(sleeper);
          pairs.add(pair);
        }
        long queues = (count + LINKS_OF_A_QUEUE - 1) / LINKS_OF_A_QUEUE;
        ByteBuffer byteOfEach = ByteBuffer.allocate(count);
        for (InProcess.Pair pair : pairs) {
          assertThat(pair.client().offer(ByteBuffer.allocate(1))).isOne();
        }
        Rig.until(() -> turn(sleeper, pairs, byteOfEach));
        tap.takePolls();
        tap.takeArms();

        for (int i = 0; i < TURNS; i++) {
          turn(sleeper, pairs, byteOfEach);
        }
        long polls = tap.takePolls();
        assertThat(polls).isEqualTo(TURNS * queues);
        assertThat(tap.takeArms()).isZero();
        for (InProcess.Pair pair : pairs) {
          pair.node().arm(false);
        }
        sleeper.sleep(1);
        long arms = tap.takeArms();
        assertThat(arms).isLessThanOrEqualTo(queues);
        System.out.printf(
            "%s%d links: %d polls a turn, %d arms before a sleep%n",
            FabricSuite.PREFIX, count, polls / TURNS, arms);
      }
    }
  }

  /** Does what a node's turn does with its links, and tells whether the buffer is full. */
  private static boolean turn(Sleeper sleeper, List<InProcess.Pair> pairs, ByteBuffer into)
      throws IOException {
    sleeper.runTasks();
    for (InProcess.Pair pair : pairs) {
      pair.node().poll(into);
    }
    return !into.hasRemaining();
  }

  @Test
  void aSpinningNodeAndConsumerMakeNoSystemCallForAMessage() throws Exception {
    ThisGuest.assumeInside();
    List<String> flags = List.of("-XX:ActiveProcessorCount=8", "-Dweft.host=" + Schemes.host());

    Guests.run(new ProcessBuilder(GuestJvm.command(Spinning.class, flags)))
        .orFail()
        .lines()
        .filter(line -> line.startsWith(FabricSuite.PREFIX))
        .forEach(System.out::println);
  }

  /** Traces the node's thread and a consumer's with the kernel's own tracer. */
  static final class Spinning {
    private static final Path TRACER = Path.of("/sys/kernel/tracing");
    private static final int WRITE = 1;
    private static final int FUTEX = 202;
    private static final int EPOLL_WAIT = 232;

    private Spinning() {}

    public static void main(String[] none) throws Exception {
      ClientGuest.exitOnFailure();
      ThisGuest.run("mountpoint -q %1$s || mount -t tracefs tracefs %1$s".formatted(TRACER));
      try (PostTap tap = new PostTap();
          TestNode node = TestNode.start("rdma", "waitStrategy=spin");
          JMSContext sending = node.factory("direct=false").createContext();
          JMSContext receiving = node.factory("waitStrategy=spin").createContext()) {

        AtomicInteger count = new AtomicInteger();
        receiving
            .createConsumer(queue("q"))
            .setMessageListener(
                message -> {
                  if (count.get() == 0) {
                    Thread.currentThread().setName("spinning-listener");
                  }
                  count.incrementAndGet();
                });
        JMSProducer producer =
            sending.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        Runnable lone =
            () -> {
              int before = count.get();
              producer.send(queue("q"), "x");
              await()
                  .pollInSameThread()
                  .pollDelay(Duration.ZERO)
                  .pollInterval(Duration.ofMillis(10))
                  .atMost(Rig.PATIENCE)
                  .until(() -> count.get() > before);
            };
        IntStream.range(0, 3).forEach(unused -> lone.run());
        tap.take();

        long start = System.nanoTime();
        Map<Integer, Long> calls =
            trace(() -> IntStream.range(0, LONE).forEach(unused -> lone.run()));
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);

        System.out.printf(
            "%ssystem calls by number, of spinning threads in %d ms: %s%n",
            FabricSuite.PREFIX, millis, calls);
        // Soft-RoCE rings its doorbell by a write, a thread may wait for the connection's lock, and
        // the node looks for dead clients ten times a second.
        assertThat(calls)
            .allSatisfy(
                (call, times) ->
                    assertThat(Set.of(WRITE, FUTEX, EPOLL_WAIT).contains(call) || times < LONE / 2)
                        .as("call %d, which is the JVM's own only if it is rare", call)
                        .isTrue());
        assertThat(calls.get(WRITE)).isBetween((long) LONE, (long) tap.take().size());
        assertThat(calls.getOrDefault(EPOLL_WAIT, 0L)).isLessThanOrEqualTo(millis / 100 + 1);
      }
      System.exit(0);
    }

    private static Map<Integer, Long> trace(Runnable work) throws Exception {
      List<Path> threads = new ArrayList<>(threadsNamed("weft-node\n"));
      threads.addAll(threadsNamed("spinning-listen"));
      assertThat(threads).hasSize(2);
      Path event = TRACER.resolve("events/raw_syscalls/sys_enter");
      // An emulated processor has no clock that can be read without the kernel.
      Files.writeString(event.resolve("filter"), "id != 228 && id != 96");
      Files.writeString(
          TRACER.resolve("set_event_pid"),
          threads.stream()
              .map(each -> each.getFileName().toString())
              .collect(Collectors.joining(" ")));
      Files.writeString(TRACER.resolve("trace"), "");
      Files.writeString(event.resolve("enable"), "1");
      try {
        work.run();
      } finally {
        Files.writeString(event.resolve("enable"), "0");
      }
      return Pattern.compile("sys_enter: NR (\\d+)")
          .matcher(Files.readString(TRACER.resolve("trace")))
          .results()
          .collect(
              Collectors.groupingBy(
                  call -> Integer.valueOf(call.group(1)), TreeMap::new, Collectors.counting()));
    }
  }
}
