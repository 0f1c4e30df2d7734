package io.weft.it.faults;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Five machines with eight partitions, and with transactions and messages that cross them. See
 * {@link FaultRun}.
 */
class ClusterFaultTest {
  @Test
  @Timeout(value = 365, unit = TimeUnit.DAYS)
  void nothingConfirmedIsLostRepeatedOrReorderedWhenMachinesFailOrChange(@TempDir Path folder)
      throws Exception {
    new FaultRun(Shape.CLUSTER, 2, folder).assertClean();
  }
}
