package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where a node keeps persistent messages when nobody names a folder. */
class DefaultFolderTest {
  @TempDir Path folder;

  /** Prints the message that waits, leaves another, and ends without closing its factory. */
  public static final class Application {
    private Application() {}

    public static void main(String[] arguments) {
      WeftConnectionFactory factory = new WeftConnectionFactory(arguments[0]);
      System.out.print(swap(factory, "persistent", DeliveryMode.PERSISTENT, "a"));
      swap(factory, "volatile", DeliveryMode.NON_PERSISTENT, "b");
      System.out.print(" " + swap(factory, "volatile", DeliveryMode.NON_PERSISTENT, "b"));
    }
  }

  private static String swap(WeftConnectionFactory factory, String text, int mode, String name) {
    factory.setOption("receiveGrace", "60000");
    try (JMSContext context = factory.createContext()) {
      Queue queue = context.createQueue(name);
      String found;
      try (var consumer = context.createConsumer(queue)) {
        found = String.valueOf(consumer.receiveBodyNoWait(String.class));
      }
      context.createProducer().setDeliveryMode(mode).send(queue, text);
      return found;
    }
  }

  private static String swap(WeftConnectionFactory factory) {
    return swap(factory, "kept", DeliveryMode.PERSISTENT, "q");
  }

  private String application(String url) throws Exception {
    try (WeftProcess run = WeftProcess.in(folder, Application.class, url)) {
      return run.success();
    }
  }

  @Test
  void aNodeKeepsThemInItsWorkingFolderWhichASecondNodeCannotShare() throws Exception {
    try (WeftProcess node = WeftProcess.in(folder, Main.class, "node", "--port", "0")) {
      swap(new WeftConnectionFactory(node.url()));
      assertThat(node.err()).contains("The data folder is");
      try (WeftProcess second = WeftProcess.in(folder, Main.class, "node", "--port", "0")) {
        assertThat(second.status()).isOne();
        assertThat(second.err()).contains("in use");
      }
      assertThat(application("vm://localhost")).as("beside the node").isEqualTo("null volatile");
      node.process.destroyForcibly().waitFor();
    }

    try (WeftProcess node = WeftProcess.in(folder, Main.class, "node", "--port", "0")) {
      assertThat(swap(new WeftConnectionFactory(node.url()))).isEqualTo("kept");
    }
    assertThat(folder.resolve("weft-data")).isNotEmptyDirectory();
  }

  @Test
  void aNodeInMemoryWritesNothing() throws Exception {
    try (WeftProcess node =
        WeftProcess.in(folder, Main.class, "node", "--in-memory", "--port", "0")) {
      swap(new WeftConnectionFactory(node.url()));
      assertThat(folder).isEmptyDirectory();
    }
  }

  @Test
  void classicsEmbeddedNodeKeepsThemForTheNextProcess() throws Exception {
    assertThat(application("vm://localhost")).isEqualTo("null volatile");
    assertThat(application("vm://localhost?broker.persistent=true"))
        .isEqualTo("persistent volatile");
    assertThat(folder.resolve("weft-data-localhost")).isNotEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"vm://localhost?broker.persistent=false, null null", "vm://0, null volatile"})
  void otherEmbeddedNodesWriteNothing(String url, String found) throws Exception {
    assertThat(application(url)).isEqualTo(found);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void classicsVolatileNodeStartsEmptyAgainAfterItsLastConnection() {
    var factory = new WeftConnectionFactory("vm://localhost?broker.persistent=false");
    try (JMSContext first = factory.createContext()) {
      try (JMSContext second = factory.createContext()) {
        second.createProducer().send(second.createQueue("q"), "taken");
        second.createProducer().send(second.createQueue("q"), "left");
      }
      assertThat(first.createConsumer(first.createQueue("q")).receiveBodyNoWait(String.class))
          .isEqualTo("taken");
    }

    try (JMSContext next = factory.createContext()) {
      assertThat(next.createConsumer(next.createQueue("q")).receiveNoWait()).isNull();
    }
  }

  @Test
  void aPlainUrlJoinsClassicsNodeAsItWasStarted() {
    try (JMSContext first =
            new WeftConnectionFactory("vm://localhost?broker.persistent=false").createContext();
        var plain = new WeftConnectionFactory("vm://localhost");
        var durable = new WeftConnectionFactory("vm://localhost?broker.persistent=true")) {
      swap(plain);

      assertThat(first.createConsumer(first.createQueue("q")).receiveBody(String.class, 60_000))
          .isEqualTo("kept");
      assertThatThrownBy(durable::createContext).hasMessageContaining("broker.persistent=false");
    }
  }

  @Test
  void classicsDataDirectoryHoldsTheFolder() {
    try (var factory = new WeftConnectionFactory("vm://localhost")) {
      factory.setOption("broker.dataDirectory", folder.toString());
      swap(factory);
    }

    assertThat(folder.resolve("weft-data-localhost")).isNotEmptyDirectory();
  }
}
