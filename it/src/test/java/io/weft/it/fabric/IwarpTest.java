package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.codec.Bytes;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.InProcess;
import io.weft.core.wait.Deadline;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.verbs.CompletionChannel;
import io.weft.rdma.verbs.Device;
import io.weft.rdma.verbs.MemoryRegion;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is particular to iWARP, whose connections are TCP connections. */
@Tag("iwarp")
class IwarpTest {
  /** Where the port of an offer's one IPv4 address is. */
  private static final int PORT_IN_OFFER = 22;

  @AutoClose private Rig rig;

  @BeforeEach
  void start() throws IOException {
    Kernel.awaitIdle();
    rig = new Rig();
  }

  @Test
  void listenersTakeTheFirstFreePortsOfTheRangeAndSayWhenNoneIsLeft() throws Exception {
    rig.own(new ServerSocket(7653));

    assertThat(portOf(rig)).isEqualTo(7652);
    assertThat(portOf(rig.own(new Rig()))).isEqualTo(7654);
    assertThatThrownBy(() -> new Rig(Settings.DEFAULTS.with(NodeSettings.RDMA_PORTS, "7652-7654")))
        .hasMessageContaining("no port of rdmaPorts (7652-7654) is free");
  }

  private static int portOf(Rig listening) throws IOException {
    return Bytes.getInt(listening.prepareLink().offer(), PORT_IN_OFFER);
  }

  /** Each takes one page, so one of them would be mapped where Soft-iWARP's library refuses it. */
  @Test
  void queuesCanBeMadeAtEveryOffsetOfTheDevicesMappings() throws Exception {
    Device device =
        ((SharedDomain) BrokenLinkTest.follow(rig.pair().node(), "wire", "domain")).device();
    CompletionChannel channel = rig.own(device.newChannel());

    for (int i = 0; i < 200; i++) {
      assertThat(rig.own(device.newQueue(channel, 1, () -> {}))).isNotNull();
    }
  }

  @Test
  void aSilentNodeHoldsUpNoOtherConnect() throws Exception {
    try (ServerSocket silent = new ServerSocket(0)) {
      assertTimesOutAlone(silent.getLocalPort());
    }
  }

  @Test
  void aFilteredPortTakesNoLongerThanTheTimeOut() throws Exception {
    ThisGuest.assumeInside();
    ThisGuest.run(
        "tc qdisc add dev lo ingress; tc filter add dev lo ingress protocol ip u32 match ip dport 7999 0xffff action drop");
    try {
      assertTimesOutAlone(7999);
    } finally {
      ThisGuest.run("tc qdisc del dev lo ingress");
    }
  }

  /**
   * The kernel is still at the connect when it has timed out, and when another link has been made
   * and freed.
   */
  private void assertTimesOutAlone(int port) throws Exception {
    rig.pair();
    byte[] offer = rig.prepareLink().offer();
    Bytes.putInt(offer, PORT_IN_OFFER, port);

    assertThatThrownBy(
            () ->
                rig.transport.connect(
                    offer, rig.own(SocketChannel.open()), Deadline.afterMillis(1000)))
        .hasMessageContaining("connecting to TCP port " + port + " timed out");

    long pinned = ProcessMetric.PINNED_BYTES.get();
    InProcess.Pair pair = rig.pair();
    Rig.assertCarries(pair.client(), pair.node());
    pair.client().close();
    pair.node().close();
    Rig.until(() -> ProcessMetric.PINNED_BYTES.get() <= pinned);
    assertThat(Thread.getAllStackTraces().keySet())
        .extracting(Thread::getName)
        .contains("weft-rdma-connect");
  }

  @Test
  void aPeerCannotWriteToALinksSendAndReceiveBuffers() throws Exception {
    InProcess.Pair pair = rig.pair();
    MemoryRegion buffers =
        (MemoryRegion) BrokenLinkTest.follow(pair.node(), "wire", "sendBuffers", "own");
    buffers.buffer().put(0, (byte) 1);

    // iWARP completes a write before its target has seen it.
    catchThrowable(
        () -> RdmaAccessTest.intruder(pair.client()).write(buffers.address(), buffers.remoteKey()));

    assertThatThrownBy(() -> Rig.until(() -> pair.node().poll(ByteBuffer.allocate(1)) > 0))
        .isInstanceOf(IOException.class);
    assertThat(buffers.buffer().get(0)).isOne();
  }
}
