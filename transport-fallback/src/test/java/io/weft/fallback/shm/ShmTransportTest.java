package io.weft.fallback.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.access.UserAccount;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PendingLink;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShmTransportTest {
  private static final String NODE_NAME = "weft-1-1-0123456789abcdef";

  private static final String RANDOM = "0123456789abcdef0123456789abcdef";

  private final ShmTransport transport = new ShmTransport();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private Acceptor acceptor;

  @TempDir Path folder;

  @BeforeEach
  void serve() throws IOException {
    acceptor = newAcceptor();
  }

  @AfterEach
  void close() {
    opened.forEach(Quietly::close);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void filesAreTheOwnersAloneAndALinksIsGoneOnceBothEndsHaveIt() throws IOException {
    PendingLink pendingLink = prepareLink();
    Path file = fileOf(pendingLink);
    assertThat(permissions(file)).isEqualTo("rw-------");
    assertThat(permissions(file.getParent())).isEqualTo("rwx------");

    connect(pendingLink.offer());
    keep(pendingLink.complete());

    assertThat(file).doesNotExist();
  }

  @Test
  void anOfferWithAnotherNonceIsRefusedAndNothingIsWritten() throws IOException {
    PendingLink pendingLink = prepareLink();
    Path file = fileOf(pendingLink);
    byte[] before = Files.readAllBytes(file);

    assertThatThrownBy(() -> connect(offerOf(file))).hasMessageContaining("not the link");
    assertThat(Files.readAllBytes(file)).isEqualTo(before);
  }

  @Test
  void whoeverFindsALinksFileWithoutItsOfferCannotTakeUpTheLink() throws IOException {
    PendingLink pendingLink = prepareLink();
    Path file = fileOf(pendingLink);
    byte[] nonce = Arrays.copyOf(Files.readAllBytes(file), 16);

    connect(new Encoder(16).putString(file.toString()).putBytes(nonce).putLong(1).toArray());

    assertThatThrownBy(pendingLink::complete).hasMessageContaining("has not opened");
  }

  @Test
  void oneFilesNameSaysNothingOfAnothers() throws IOException {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      Region ring = acceptor.allocate(4096);
      opened.push(ring::release);
      names.add(ring.file().getFileName().toString());
    }

    assertThat(names).map(name -> name.substring(0, "ring-".length() + 16)).doesNotHaveDuplicates();
  }

  @Test
  void anOfferIsGoodForOneClient() throws IOException {
    PendingLink pendingLink = prepareLink();
    connect(pendingLink.offer());

    assertThatThrownBy(() -> connect(pendingLink.offer())).hasMessageContaining("not the link");
  }

  @ParameterizedTest
  @CsvSource({"documents/link-, 0", NODE_NAME + "/ring-, 0", NODE_NAME + "/link-, -1"})
  void aFileThatIsNotALinkIsLeftAloneEvenIfTheNodeKnowsItsContent(String name, int sizeChange)
      throws IOException {
    byte[] zeros = new byte[(int) Files.size(fileOf(prepareLink())) + sizeChange];
    Path file = write(name + RANDOM, zeros);

    assertThatThrownBy(() -> connect(offerOf(file))).isInstanceOf(IOException.class);
    assertThat(Files.readAllBytes(file)).isEqualTo(zeros);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aSymbolicLinkDoesNotMakeAFileALink() throws IOException {
    Path file =
        write("documents/link-" + RANDOM, new byte[(int) Files.size(fileOf(prepareLink()))]);
    Path disguise = Files.createSymbolicLink(folder.resolve(NODE_NAME), file.getParent());

    assertThatThrownBy(() -> connect(offerOf(disguise.resolve("link-" + RANDOM))))
        .hasMessageContaining("not the link");
  }

  @Test
  void aViewOpensOnlyRingsBesideItsLink() throws IOException {
    write("ring-" + RANDOM, new byte[Ring.DATA_OFFSET + 64]);
    ClientLink client = connect(prepareLink().offer());

    for (String name : List.of("../ring-" + RANDOM, "lock", "ring-" + RANDOM)) {
      assertThatThrownBy(() -> client.view(name.getBytes(StandardCharsets.US_ASCII)))
          .isInstanceOf(IOException.class);
    }
  }

  @Test
  void aRingWithNoFileIsNotShared() throws IOException {
    PendingLink pendingLink = prepareLink();
    connect(pendingLink.offer());
    NodeLink node = keep(pendingLink.complete());

    assertThat(node.share(new Ring(1, Region.allocate(Ring.DATA_OFFSET + 64)))).isNull();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aViewIsReadOnlyOutlivesTheNodeAndIsTheLastToBeUnmapped() throws IOException {
    PendingLink pendingLink = prepareLink();
    ClientLink client = connect(pendingLink.offer());
    NodeLink node = pendingLink.complete();
    Ring ring = new Ring(1, acceptor.allocate(Ring.DATA_OFFSET + 64));
    ring.publish(7);
    RingShare share = node.share(ring);
    RingView view = client.view(share.descriptor());

    List.of(client, node, share, ring.region()::release, acceptor).forEach(Quietly::close);

    assertThat(folder).isEmptyDirectory();
    assertThat(view.head()).isEqualTo(7);
    assertThat(mappings()).singleElement().asString().contains(" r--s ");
    view.close();
    assertThat(mappings()).isEmpty();
    assertThat(view.head()).isZero();
  }

  @Test
  void filesAreMadeAndMappedUnderARainOfInterrupts() throws Exception {
    FutureTask<Boolean> work =
        new FutureTask<>(
            () -> {
              Thread.currentThread().interrupt();
              for (int i = 0; i < 200; i++) {
                acceptor.allocate(4096).release();
              }
              return Thread.interrupted();
            });
    Thread worker = new Thread(work);
    worker.start();
    for (int i = 0; i < 20_000 && !work.isDone(); i++) {
      worker.interrupt();
      Thread.yield();
    }

    assertThat(work.get()).as("the interrupt is kept").isTrue();
  }

  @Test
  void aNewNodeSweepsOnlyTheFoldersOfDeadNodes() throws IOException {
    Path dead = write(NODE_NAME + "/lock", new byte[0]).getParent();
    write(NODE_NAME + "/ring-1", new byte[8]);
    Path starting = write("weft-2-2-0123456789abcdef/starting", new byte[0]);
    Path unrelated = write("weft-notes/lock", new byte[0]);
    Path live = fileOf(prepareLink());

    newAcceptor();

    assertThat(dead).doesNotExist();
    assertThat(List.of(starting, unrelated, live)).allMatch(Files::exists);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  @DisabledOnOs(OS.WINDOWS)
  void aDeletedFolderIsMadeAgainForNewLinksAndOldOnes(int depth) throws IOException {
    PendingLink pendingLink = prepareLink();
    Path own = fileOf(pendingLink).getParent();
    ClientLink client = connect(pendingLink.offer());
    NodeLink node = keep(pendingLink.complete());
    for (Path each : List.of(own.resolve("lock"), own, folder).subList(0, depth + 1)) {
      Files.delete(each);
    }

    connect(prepareLink().offer());
    Ring ring = newRing();
    ring.publish(7);

    assertThat(keep(client.view(keep(node.share(ring)).descriptor())).head()).isEqualTo(7);
    assertThat(permissions(own)).isEqualTo("rwx------");
    assertThat(own.resolve("lock")).exists();
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aSymbolicLinkInPlaceOfTheFolderIsNotUsed() throws IOException {
    Path own = fileOf(prepareLink()).getParent();
    Files.createSymbolicLink(own, Files.move(own, folder.resolve("elsewhere")));

    assertThatThrownBy(this::prepareLink)
        .hasMessageContaining("taken the place of the node's folder");
  }

  @Test
  void aClosedFolderIsNotMadeAgain() {
    acceptor.close();

    assertThatThrownBy(this::newRing).hasMessageContaining("stopping");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void ringsAreRefusedLongBeforeTheSystemsLimitAndLinksAreStillMade() throws IOException {
    PendingLink pendingLink = prepareLink();
    ClientLink client = connect(pendingLink.offer());
    byte[] descriptor = keep(keep(pendingLink.complete()).share(newRing())).descriptor();
    byte[] missing = ("ring-" + RANDOM).getBytes(StandardCharsets.US_ASCII);
    assertThatThrownBy(() -> client.view(missing)).isInstanceOf(IOException.class);
    RingView first = keep(client.view(descriptor));
    for (int mapped = 2; mapped < FileKind.MOST_MAPPED; mapped++) {
      keep(client.view(descriptor));
    }

    assertThatThrownBy(() -> client.view(descriptor)).hasMessageContaining("vm.max_map_count");
    assertThatThrownBy(this::newRing).hasMessageContaining("vm.max_map_count");
    connect(prepareLink().offer());
    first.close();
    keep(client.view(descriptor));
  }

  private Ring newRing() throws IOException {
    Region region = acceptor.allocate(Ring.DATA_OFFSET + 64);
    opened.push(region::release);
    return new Ring(1, region);
  }

  private Acceptor newAcceptor() throws IOException {
    return keep(
        transport.serve(Settings.DEFAULTS.with(NodeSettings.SHM_FOLDER, folder.toString()), 1));
  }

  private PendingLink prepareLink() throws IOException {
    PendingLink pendingLink = acceptor.prepareLink(keep(SocketChannel.open()), UserAccount.TRUSTED);
    opened.push(pendingLink::cancel);
    return pendingLink;
  }

  private ClientLink connect(byte[] offer) throws IOException {
    return keep(transport.connect(offer, keep(SocketChannel.open()), Deadline.NEVER));
  }

  private <T extends AutoCloseable> T keep(T resource) {
    opened.push(resource);
    return resource;
  }

  private Path write(String name, byte[] content) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.write(file, content);
  }

  private List<String> mappings() throws IOException {
    String name = folder.getFileName().toString();
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains(name))
        .toList();
  }

  private static Path fileOf(PendingLink pendingLink) {
    return Path.of(new Decoder(pendingLink.offer()).getText());
  }

  private static byte[] offerOf(Path file) {
    return new Encoder(16).putString(file.toString()).putBytes(new byte[16]).putLong(1).toArray();
  }

  private static String permissions(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }
}
