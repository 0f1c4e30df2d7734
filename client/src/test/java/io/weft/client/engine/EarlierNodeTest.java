package io.weft.client.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.client.ClientException;
import io.weft.core.codec.Capabilities;
import io.weft.core.message.Address;
import io.weft.core.settings.Settings;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EarlierNodeTest {
  private final Engine engine =
      new Engine(Settings.DEFAULTS, 1, java.time.Clock.systemUTC(), () -> 0, ClientMemory.PROCESS);

  @BeforeEach
  void connect() {
    engine.connect(HeartbeatTest.SILENT, false, new Capabilities(Set.of()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,b",
        "a::b",
        "queue:///a",
        "a?exclusive=true",
        "Consumer.A.VirtualTopic.X",
        "a,b?last-value=true"
      })
  void aNameThatItWouldTakeAsWrittenIsRefused(String name) {
    assertThatThrownBy(() -> engine.routes().to(new Address(Address.Kind.QUEUE, name)))
        .isInstanceOf(ClientException.class)
        .hasMessageContaining("Upgrade the node");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "a?last-value=true"})
  void aNameThatItKnowsGetsARoute(String name) throws ClientException {
    assertThat(engine.routes().to(new Address(Address.Kind.QUEUE, name)).address.name())
        .isEqualTo(name);
  }
}
