package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.TestNode;
import jakarta.jms.InvalidSelectorRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code unlike-types-format-1.zip} is a journal with the durable subscription "audit" of the
 * client "shop", which has {@link #SELECTOR} and one message. No later version can write it.
 */
class StoredSelectorTest {
  private static final String SELECTOR = "TRUE = 5 OR zone = 'north'";
  private static final Topic ORDERS = TestNode.topic("orders");

  @TempDir Path folder;

  private void unpack() throws IOException {
    try (ZipInputStream zip =
        new ZipInputStream(
            StoredSelectorTest.class.getResourceAsStream("/unlike-types-format-1.zip"))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Files.copy(zip, folder.resolve(entry.getName()));
      }
    }
  }

  @Test
  void aStoredSubscriptionKeepsASelectorThatANewOneMayNotHave() throws IOException {
    unpack();
    try (TestNode node = TestNode.start("tcp", "data=" + folder);
        JMSContext context = node.factory("clientID=shop").createContext()) {
      context.createProducer().setProperty("zone", "south").send(ORDERS, "passed over");
      context.createProducer().setProperty("zone", "north").send(ORDERS, "selected");

      assertThatThrownBy(() -> context.createDurableConsumer(ORDERS, "new", SELECTOR, false))
          .isInstanceOf(InvalidSelectorRuntimeException.class);
      assertThatThrownBy(() -> context.createDurableConsumer(ORDERS, "audit", "TRUE = 6", false))
          .isInstanceOf(InvalidSelectorRuntimeException.class);
      JMSConsumer audit = context.createDurableConsumer(ORDERS, "audit", SELECTOR, false);

      assertThat(audit.receiveBody(String.class, TestNode.PATIENCE_MILLIS)).isEqualTo("stored");
      assertThat(audit.receiveBody(String.class, TestNode.PATIENCE_MILLIS)).isEqualTo("selected");
    }
  }
}
