package io.weft.it.fabric;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.Link;
import io.weft.core.transport.RingView;
import io.weft.it.TestNode;
import io.weft.rdma.link.RdmaClientLink;
import io.weft.rdma.verbs.PostTap;
import io.weft.rdma.verbs.PostTap.Kind;
import io.weft.rdma.verbs.PostTap.Post;
import jakarta.jms.Destination;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts the work requests that messages of the JMS API make the driver post. */
@Tag("rdma")
class WorkRequestTest {
  private static final int LONE = 20;
  private static final int BODY = 700;

  /** Acknowledgements, credit and the like are shorter. */
  private static final int LONGEST_CONTROL = 100;

  private static final int REPEATS_OF_A_NOTICE = 3;
  private static final int ALLOWED = Traffic.STREAM / 16;

  @AutoClose private final PostTap tap = new PostTap();

  WorkRequestTest() throws IOException {}

  @Test
  void aSaturatedQueueTakesAtMostOneRequestForSixteenMessagesOnEachLink() throws Exception {
    Traffic.saturating(
        queue("stream"),
        traffic -> {
          // The consumer connects first, and both ends of its link have sent before the other's.
          List<Long> consumers =
              tap.take().stream().map(Post::queuePair).distinct().limit(2).toList();
          traffic.streamUntilSteady(
              () -> {
                List<Post> posts = tap.take();
                long out = count(posts, post -> consumers.contains(post.queuePair()));
                long in = posts.size() - out;
                assertThat(List.of(in, out)).allMatch(count -> count > 0 && count <= ALLOWED);
                report("queue: %d requests on the producer's link, %d on the consumer's", in, out);
              });
        });
  }

  @Test
  void aSaturatedTopicTakesAtMostOneSendOneNoticeAndOneReadForSixteenMessages() throws Exception {
    Traffic.saturating(
        topic("stream"),
        traffic ->
            traffic.streamUntilSteady(
                () -> {
                  List<Post> posts = tap.take();
                  int sends = only(Kind.SEND, posts).size();
                  int notices = only(Kind.NOTICE, posts).size();
                  int reads = only(Kind.READ, posts).size();
                  assertThat(List.of(sends, notices, reads))
                      .allMatch(count -> count > 0 && count <= ALLOWED);
                  report("topic: %d sends, %d notices, %d Reads", sends, notices, reads);
                }));
  }

  @Test
  void aLoneQueueMessageTakesOneSendToTheNodeAndOneFromIt() throws Exception {
    List<Post> posts = postsOfLoneMessages(queue("lone"));

    assertThat(posts).extracting(Post::kind).containsOnly(Kind.SEND);
    assertOneSendForEachMessage(posts, 2);
  }

  @Test
  void aLoneTopicMessageTakesOneSendOneNoticeAndOneRead() throws Exception {
    List<Post> posts = postsOfLoneMessages(topic("lone"));

    assertOneSendForEachMessage(posts, 1);
    assertThat(only(Kind.READ, posts)).hasSize(LONE);
    assertThat(only(Kind.NOTICE, posts).stream().collect(Collectors.groupingBy(Post::head)))
        .as("the notices of each head, which are repeated while the topic is quiet")
        .hasSize(LONE)
        .allSatisfy((head, all) -> assertThat(all).hasSizeBetween(1, 1 + REPEATS_OF_A_NOTICE));
  }

  @Test
  void whereNoticesGoOverTheLinkALoneTopicMessageGoesWithItsNotice() throws Exception {
    List<Post> posts = postsOfLoneMessages(topic("lone"), "notices=link");

    assertThat(posts).extracting(Post::kind).containsOnly(Kind.SEND);
    assertOneSendForEachMessage(posts, 2);
  }

  @Test
  void multicastThatHasNeverArrivedIsNotWaitedForEvenByTheFirstMessage() throws Exception {
    ThisGuest.assumeInside();
    ThisGuest.run(ThisGuest.DROP_MULTICAST);
    try (Traffic traffic = new Traffic(topic("lone"))) {
      for (int i = 0; i < LONE; i++) {
        traffic.lone(BODY);
      }
      List<Post> posts = tap.take();

      assertThat(only(Kind.READ, posts)).isEmpty();
      assertThat(count(only(Kind.SEND, posts), post -> post.length() > BODY)).isEqualTo(2 * LONE);
    } finally {
      ThisGuest.run(ThisGuest.PASS_MULTICAST);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"multicast", "udp"})
  void underItsPolicyALoneTopicMessageGoesInItsMulticastNotice(String way, @TempDir Path folder)
      throws Exception {
    List<Post> posts =
        postsOfLoneMessages(
            topic("lone"), "notices=" + way, RdmaDirectTest.recordsInNotices(folder));

    assertOneSendForEachMessage(posts, 1);
    assertThat(only(Kind.READ, posts)).isEmpty();
  }

  @Test
  void aLargeTopicMessageIsReadWithTenMicrosecondsOfAHundredGigabitsInFlight() throws Exception {
    try (Rig rig = new Rig()) {
      InProcess.Pair pair = rig.pair();
      RingView view =
          rig.own(pair.client().view(rig.own(pair.node().share(rig.ring(1 << 20))).descriptor()));
      view.read(0, ByteBuffer.allocate(1 << 18));

      assertFillsTheWire(only(Kind.READ, tap.take()));
    }
  }

  @Test
  void aLargeMessageHasSeveralFragmentsInFlightEachWay() throws Exception {
    try (Rig rig = new Rig()) {
      InProcess.Pair pair = rig.pair();
      for (List<Link> ends :
          List.<List<Link>>of(
              List.of(pair.client(), pair.node()), List.of(pair.node(), pair.client()))) {
        assertFillsTheWire(readsOfAWaitingMessage(ends.get(0), ends.get(1)));
      }
      assertThat(((RdmaClientLink) pair.client()).facts().readsInFlight())
          .isGreaterThanOrEqualTo(4);
    }
  }

  /**
   * Sends 1 MiB twice, and returns the Reads that one poll starts the second time, when both ends
   * have their buffers.
   */
  private List<Post> readsOfAWaitingMessage(Link from, Link to) throws IOException {
    List<Post> reads = List.of();
    for (int round = 0; round < 2; round++) {
      ByteBuffer out = ByteBuffer.allocate(1 << 20);
      Rig.until(
          () ->
              from.poll(ByteBuffer.allocate(0)) + from.offerLarge(out) >= 0 && !out.hasRemaining());
      tap.take();
      long read = ProcessMetric.LARGE_BYTES_READ.get();
      Rig.until(() -> to.poll(ByteBuffer.allocate(0)) == 0 && tap.hasRead());
      reads = only(Kind.READ, tap.take());
      Rig.until(
          () ->
              to.poll(ByteBuffer.allocate(0)) == 0
                  && ProcessMetric.LARGE_BYTES_READ.get() == read + out.capacity());
      assertThat(to.poll(out.clear())).isEqualTo(out.capacity());
    }
    return reads;
  }

  private static void assertFillsTheWire(List<Post> reads) {
    assertThat(reads).hasSizeGreaterThan(1);
    assertThat(reads.stream().mapToLong(Post::length).sum()).isGreaterThanOrEqualTo(125_000);
  }

  private List<Post> postsOfLoneMessages(Destination destination, String... settings)
      throws Exception {
    try (Traffic traffic = new Traffic(destination, TestNode.start("rdma", settings), "")) {
      traffic.warmUp(BODY);
      long oldHead = tap.take().stream().mapToLong(Post::head).max().orElseThrow();
      for (int i = 0; i < LONE; i++) {
        traffic.lone(BODY);
      }
      List<Post> posts = tap.take();
      posts.removeIf(post -> post.kind() == Kind.NOTICE && post.head() == oldHead);
      return posts;
    }
  }

  private static void assertOneSendForEachMessage(List<Post> posts, int hops) {
    List<Post> carriers =
        only(Kind.SEND, posts).stream().filter(post -> post.length() > LONGEST_CONTROL).toList();
    assertThat(carriers).allMatch(post -> post.length() > BODY);
    assertThat(carriers.stream().collect(Collectors.groupingBy(Post::queuePair)))
        .hasSize(hops)
        .allSatisfy((queuePair, sends) -> assertThat(sends).hasSize(LONE));
    assertThat(count(posts, post -> post.queuePair() == carriers.get(0).queuePair()))
        .as("all that the producer posts")
        .isEqualTo(LONE);
  }

  private static List<Post> only(Kind kind, List<Post> posts) {
    return posts.stream().filter(post -> post.kind() == kind).toList();
  }

  private static long count(List<Post> posts, Predicate<Post> which) {
    return posts.stream().filter(which).count();
  }

  private static void report(String format, Object... counts) {
    System.out.println(
        FabricSuite.PREFIX + Traffic.STREAM + " messages by " + format.formatted(counts));
  }
}
