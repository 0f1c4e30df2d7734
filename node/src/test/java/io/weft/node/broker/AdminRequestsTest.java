package io.weft.node.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Reply.Progress;
import io.weft.core.protocol.Request;
import io.weft.core.ring.Region;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.admin.AdminHandler;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.Destination;
import io.weft.node.destination.RefusedException;
import io.weft.node.journal.FileDisk;
import io.weft.node.queue.StoredMessage;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Drives a broker by hand, so that the disk does nothing until the test lets it. */
class AdminRequestsTest {
  private static final Settings SMALL =
      Settings.DEFAULTS
          .with(NodeSettings.MEMORY_LIMIT, "256k")
          .with(NodeSettings.SEGMENT_SIZE, "64k")
          .with(NodeSettings.DISK_LIMIT, "8m");
  private static final NamedQueue FROM = new NamedQueue("from", false, "");
  private static final Request.Move MOVE = new Request.Move(FROM, "", Long.MAX_VALUE, "to", true);

  @TempDir Path folder;

  /** A broker on a real folder, whose jobs wait in a list. */
  private static final class Stepped implements Host, AutoCloseable {
    final Deque<Runnable> jobs = new ArrayDeque<>();
    final List<Reply> answers = new ArrayList<>();
    final Broker broker;
    final AdminHandler management;
    Runnable afterEachJob = () -> {};
    int reads;

    Stepped(Path data) throws IOException {
      broker = new Broker(SMALL, this, 1, FileDisk.open(data));
      management = newHandler();
      settle();
    }

    AdminHandler newHandler() {
      return new AdminHandler(
          broker.destinations, broker.router, broker.heap, broker.store, broker.guard);
    }

    @Override
    public long millis() {
      return 1;
    }

    @Override
    public <T> void offload(Line line, Job<T> job, Consumer<T> done, Consumer<IOException> failed) {
      reads += line == Line.PAGING ? 1 : 0;
      jobs.add(
          () -> {
            try {
              done.accept(job.run());
            } catch (IOException e) {
              failed.accept(e);
            }
          });
    }

    @Override
    public Region allocate(int size) {
      throw new UnsupportedOperationException();
    }

    void settle() {
      for (broker.endTurn(); !jobs.isEmpty(); broker.endTurn()) {
        jobs.remove().run();
        afterEachJob.run();
      }
    }

    void fill(int count, int size) throws RefusedException {
      Address address = new Address(Address.Kind.QUEUE, FROM.name());
      Destination queue = broker.destinations.find(address);
      for (int i = 0; i < count; i++) {
        MessageWriter writer = new MessageWriter(new Encoder(256), BodyType.BYTES, address);
        Encoder bytes = writer.persistent(true).id(1, i).property("n", i).body();
        bytes.putRaw(new byte[size], 0, size);
        StoredMessage message = broker.heap.store(bytes.array(), 0, bytes.size());
        broker.router.publish(queue, message, new ClientIdentity(1, ""), false);
        broker.heap.release(message);
      }
      settle();
    }

    Reply call(Request.Managing request) throws RefusedException {
      management.handle(request, ClientIdentity.NODE, answers::add);
      settle();
      return answers.remove(0);
    }

    /** The last answer. */
    Reply finish(Request.Managing request) throws RefusedException {
      Reply reply = call(request);
      while (reply instanceof Progress progress && !progress.isOver()) {
        reply = call(new Request.Proceed());
      }
      return reply;
    }

    long purge(String queue, String selector) throws RefusedException {
      broker.destinations.find(new Address(Address.Kind.QUEUE, queue));
      NamedQueue source = new NamedQueue(queue, false, "");
      return ((Progress) finish(new Request.Purge(source, selector, Long.MAX_VALUE))).taken();
    }

    @Override
    public void close() {
      settle();
      broker.close();
    }
  }

  static Stream<Request.Managing> changes() {
    return Stream.of(new Request.Purge(FROM, "", 5), MOVE, new Request.Delete(FROM));
  }

  @ParameterizedTest
  @MethodSource("changes")
  void aChangeIsAnsweredOnlyOnceItIsOnTheDisk(Request.Managing change) throws Exception {
    try (Stepped node = new Stepped(folder)) {
      node.fill(5, 10);

      node.management.handle(change, ClientIdentity.NODE, node.answers::add);
      node.broker.endTurn();

      assertThat(node.answers).isEmpty();
      assertThatThrownBy(
              () -> node.management.handle(change, ClientIdentity.NODE, node.answers::add))
          .hasMessageContaining("not been answered");
      node.settle();
      assertThat(node.answers).singleElement().hasFieldOrPropertyWithValue("taken", 5L);
      assertThatThrownBy(() -> node.call(new Request.Proceed())).hasMessageContaining("nothing");
    }
  }

  @Test
  void aCrashAfterAnyStepOfAMoveLeavesEachMessageInExactlyOneQueue() throws Exception {
    Path data = folder.resolve("data");
    List<Path> images = new ArrayList<>();
    try (Stepped node = new Stepped(data)) {
      node.fill(2500, 10);
      node.afterEachJob = () -> images.add(copy(data, folder.resolve("" + images.size())));
      node.finish(MOVE);
      assertThat(node.reads).as("reads of what was paged out").isPositive();
    }

    Set<Long> seen = new HashSet<>();
    for (Path image : images) {
      try (Stepped node = new Stepped(image)) {
        long moved = node.purge("to", "");
        assertThat(node.purge("from", "n >= " + moved)).isEqualTo(2500 - moved);
        assertThat(node.purge("from", "")).isZero();
        seen.add(moved);
      }
    }
    assertThat(seen).hasSizeGreaterThan(2).contains(0L, 2500L);
  }

  private static Path copy(Path data, Path image) {
    try (Stream<Path> files = Files.list(data)) {
      Files.createDirectory(image);
      for (Path file : files.filter(each -> !each.endsWith("journal.reserve")).toList()) {
        Files.copy(file, image.resolve(file.getFileName()));
      }
      return image;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aSliceIsBoundedAndAPurgeReadsNothingAndSparesLaterMessages() throws Exception {
    try (Stepped node = new Stepped(folder)) {
      node.fill(3000, 10);

      assertThat(node.call(new Request.Purge(FROM, "", Long.MAX_VALUE)))
          .isEqualTo(new Progress(1024, 0, 0, false, false));
      node.fill(7, 10);

      assertThat(node.finish(new Request.Proceed())).hasFieldOrPropertyWithValue("taken", 3000L);
      assertThat(node.reads).isZero();
      assertThat(node.purge("from", "")).isEqualTo(7);
    }
  }

  @Test
  void aSliceOfLargeMessagesIsBoundedByTheirBytes() throws Exception {
    try (Stepped node = new Stepped(folder)) {
      node.fill(30, 100_000);

      assertThat(node.call(new Request.Purge(FROM, "n >= 0", Long.MAX_VALUE)))
          .isEqualTo(new Progress(11, 0, 0, false, false));
    }
  }

  @Test
  void aWalkGoesOnWhenAnotherHasEmptiedAndRefilledWhatWasAroundIt() throws Exception {
    try (Stepped node = new Stepped(folder)) {
      node.fill(3000, 10);
      node.call(new Request.Purge(FROM, "n >= 1000", Long.MAX_VALUE));

      node.newHandler().handle(new Request.Purge(FROM, "", 1010), ClientIdentity.NODE, reply -> {});
      node.fill(2000, 10);

      assertThat(node.finish(new Request.Proceed())).hasFieldOrPropertyWithValue("taken", 1990L);
      assertThat(node.purge("from", "")).isEqualTo(2000);
    }
  }

  @Test
  void aMoveOnAFullDiskIsRefusedAndLosesNothing() throws Exception {
    try (Stepped node = new Stepped(folder)) {
      int count = 0;
      for (; node.broker.store.hasRoomFor(50_000); count++) {
        node.fill(1, 100_000);
      }

      assertThat(node.finish(MOVE)).asString().contains("LIMIT", "diskLimit");
      assertThat(node.purge("from", "")).isEqualTo(count);
    }
  }
}
