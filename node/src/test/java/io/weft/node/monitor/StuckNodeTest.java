package io.weft.node.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.core.settings.MonitorSettings;
import io.weft.core.settings.Settings;
import io.weft.node.access.Users;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class StuckNodeTest {
  @Test
  void aNodeWhoseThreadDoesNotAnswerIsUnhealthyAndIsAskedOnlyOnce() throws Exception {
    List<Runnable> neverRun = new CopyOnWriteArrayList<>();
    Settings settings =
        Settings.DEFAULTS
            .with(MonitorSettings.HTTP_PORT, "0")
            .with(MonitorSettings.HTTP_TIMEOUT, "1000");

    try (Monitor monitor =
        new Monitor(
            "stuck", settings, Users.NONE, new SnapshotSource(neverRun::add, scope -> null))) {
      for (String path : List.of("health", "metrics")) {
        URI address = URI.create(monitor.url().orElseThrow() + path);
        // On a busy machine the request's own time can run out first.
        await()
            .pollDelay(Duration.ZERO)
            .ignoreExceptions()
            .until(
                () ->
                    ((HttpURLConnection) address.toURL().openConnection()).getResponseCode()
                        == 503);
      }
    }

    assertThat(neverRun).hasSize(1);
  }
}
