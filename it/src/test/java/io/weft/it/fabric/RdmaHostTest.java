package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.hello.Dialer;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.Link;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.transport.Services;
import io.weft.it.Schemes;
import io.weft.node.access.Users;
import io.weft.node.hello.HandshakeListener;
import io.weft.rdma.Checkup;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the transport finds on its host, takes from it and gives back. */
@Tag("rdma")
class RdmaHostTest {
  @Test
  void theCheckupFindsAllWell() {
    List<Checkup.Finding> findings = Checkup.run();

    assertThat(findings)
        .filteredOn(each -> each.status() != Checkup.Status.OK)
        .filteredOn(each -> !each.subject().startsWith("port ")) // A card may have a spare one.
        .isEmpty();
    assertThat(findings)
        .extracting(Checkup.Finding::subject)
        .contains("libraries", "devices", "addresses", "locked memory")
        .contains("RC at " + Schemes.host(), "multicast at " + Schemes.host())
        .contains("large messages at " + Schemes.host(), "ring at " + Schemes.host());
  }

  @Test
  void weftChoosesRdmaWhenSharedMemoryIsNotToBeHad() throws Exception {
    Settings settings =
        Settings.DEFAULTS
            .with(NodeSettings.ALLOW_ANONYMOUS, "true")
            .with(NodeSettings.SHM_FOLDER, "/dev/null/nowhere");
    Settings patient =
        Settings.DEFAULTS.with(ClientSettings.CONNECT_TIMEOUT, "" + Rig.PATIENCE.toMillis());
    BlockingQueue<NodeLink> arrived = new LinkedBlockingQueue<>();
    try (HandshakeListener port =
            new HandshakeListener(
                new InetSocketAddress(Schemes.host(), 0),
                settings,
                Users.NONE,
                (link, caller) -> arrived.add(link));
        Link client =
            Dialer.dial(new Endpoint("weft", Schemes.host(), port.address().getPort()), patient);
        Link node = arrived.take()) {
      assertThat(List.of(client, node)).extracting(Link::scheme).containsOnly("rdma");
      Rig.assertCarries(client, node);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "198.51.100.7", "localhost", "192.0.2.999"})
  void anRdmaAddressThatIsNotOneIsNamed(String address) {
    Settings settings = Settings.DEFAULTS.with(NodeSettings.RDMA_ADDRESS, address);

    assertThatThrownBy(() -> Services.transport("rdma").serve(settings, 1))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("rdmaAddress", address, "weft doctor");
  }

  @Test
  void noResourceThreadOrDescriptorIsLeftAfterAnyOrderOfClosing() throws Exception {
    Kernel.awaitIdle();
    Map<String, Integer> resources = Kernel.resourceCounts();
    try (Rig rig = new Rig()) {
      rig.pair(); // Also has librdmacm open the device, which it does once and for good.
      assertThat(Kernel.resourceCounts())
          .allSatisfy((kind, count) -> assertThat(count).isGreaterThan(resources.get(kind)));
    }
    Kernel.awaitIdle();
    List<String> descriptors = Kernel.descriptors();

    for (int seed = 1; seed <= 20; seed++) {
      openAndClose(new Random(seed));
    }

    Kernel.awaitIdle();
    assertThat(Kernel.resourceCounts()).isEqualTo(resources);
    assertThat(Kernel.descriptors())
        .hasSizeLessThanOrEqualTo(descriptors.size())
        .noneMatch(each -> each.endsWith("rdma_cm"));
    assertThat(Files.readString(Path.of("/proc/self/status"))).containsPattern("VmPin:\\s+0 kB");
    assertThat(Files.readString(Path.of("/proc/net/igmp"))).doesNotContain("76C0EF");
  }

  private static void openAndClose(Random random) throws Exception {
    try (Rig rig = new Rig()) {
      InProcess.Pair pair = rig.pair();
      RingShare share = pair.node().share(rig.ring(1 << 16));
      RingView view = pair.client().view(share.descriptor());
      rig.connect(rig.prepareLink().offer());
      view.read(0, ByteBuffer.allocate(1 << 16));
      pair.node().offer(ByteBuffer.allocate(50_000));
      pair.client().arm(true);

      List<AutoCloseable> parts =
          Arrays.asList(rig.acceptor, pair.client(), pair.node(), share, view);
      Collections.shuffle(parts, random);
      for (AutoCloseable part : parts) {
        share.announcer().announce(1);
        part.close();
      }
    }
  }

  /** With a budget above the limit, it is the kernel that refuses. */
  @ParameterizedTest
  @ValueSource(strings = {"0", "1g"})
  void twentyConnectionsFitEightMegabytesAndPastTheLimitTheErrorNamesIt(String budget)
      throws Exception {
    assertThat(runUnderEightMegabytes(UnderALimit.class, List.of("-Dweft.pinnedMemory=" + budget)))
        .contains("Cannot register 8 MiB", "the locked-memory limit is 8 MiB", "ulimit -l");
  }

  /** Runs a class with that locked-memory limit and no privilege to pass it. */
  static String runUnderEightMegabytes(Class<?> main, List<String> flags) throws Exception {
    List<String> command = new ArrayList<>(List.of("prlimit", "--memlock=" + (8 << 20)));
    if (System.getProperty("user.name").equals("root")) {
      command.addAll(List.of("setpriv", "--bounding-set=-ipc_lock"));
    }
    List<String> allFlags = new ArrayList<>(flags);
    allFlags.add("-Dweft.host=" + Schemes.host());
    command.addAll(GuestJvm.command(main, allFlags));
    return Guests.run(new ProcessBuilder(command)).orFail();
  }

  /** Holds both ends of the connections, and so has only half the limit for each side. */
  static final class UnderALimit {
    private UnderALimit() {}

    public static void main(String[] none) throws IOException {
      try (Rig rig = new Rig()) {
        for (int i = 1; i < 20; i++) {
          rig.pair();
        }
        InProcess.Pair last = rig.pair();
        try {
          last.node().share(rig.ring(8 << 20));
        } catch (IOException e) {
          System.out.println(e.getMessage());
        }
        Rig.assertCarries(last.client(), last.node());
      }
    }
  }
}
