package io.weft.it.faults;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Three replicas with one partition. See {@link FaultRun}. */
class FaultTest {
  @Test
  @Timeout(value = 365, unit = TimeUnit.DAYS)
  void nothingConfirmedIsLostRepeatedOrReorderedWhenReplicasFail(@TempDir Path folder)
      throws Exception {
    new FaultRun(Shape.GROUP, 6, folder).assertClean();
  }
}
