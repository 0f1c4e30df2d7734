package io.weft.client.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Capabilities;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

class HeartbeatTest {
  static final ClientLink SILENT = silentBeside(() -> 0);

  private static ClientLink silentBeside(LongSupplier otherPartitions) {
    return (ClientLink)
        Proxy.newProxyInstance(
            HeartbeatTest.class.getClassLoader(),
            new Class<?>[] {ClientLink.class},
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "scheme" -> "tcp";
                  case "signsOfProcess" -> otherPartitions.getAsLong();
                  default -> null;
                });
  }

  @Test
  void aPartitionThatIsSilentWhileItsLinkIsNotRunsIntoCallTimeoutInstead() {
    Engine engine =
        new Engine(Settings.DEFAULTS, 1, Clock.systemUTC(), () -> 0, ClientMemory.PROCESS);
    engine.connect(silentBeside(new AtomicLong()::incrementAndGet), true, Capabilities.OWN);

    for (int tick = 0; tick < 10_000 && engine.link() != null; tick++) {
      engine.tick();
    }
    assertThat(engine.lastLoss()).hasMessageContaining("callTimeout");
  }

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
