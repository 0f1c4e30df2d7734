package io.weft.client.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Capabilities;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import java.lang.reflect.Proxy;
import java.time.Clock;
import org.junit.jupiter.api.Test;

class HeartbeatTest {
  static final ClientLink SILENT =
      (ClientLink)
          Proxy.newProxyInstance(
              HeartbeatTest.class.getClassLoader(),
              new Class<?>[] {ClientLink.class},
              (self, method, arguments) -> method.getName().equals("scheme") ? "tcp" : null);

  @Test
  void aReplicaIsAskedForASignOfLifeWhileItsWelcomeIsAwaitedAndIsGivenUpAfterTwoSeconds() {
    Engine engine =
        new Engine(Settings.DEFAULTS, 1, Clock.systemUTC(), () -> 0, ClientMemory.PROCESS);
    engine.connect(SILENT, true, Capabilities.OWN);
    int withoutPing = engine.pending();

    engine.tick();
    assertThat(engine.pending()).isGreaterThan(withoutPing);

    for (int tick = 0; tick < 4; tick++) {
      assertThat(engine.link()).isNotNull();
      engine.tick();
    }
    assertThat(engine.lastLoss()).hasMessageContaining("silent for 2 s");
  }
}
