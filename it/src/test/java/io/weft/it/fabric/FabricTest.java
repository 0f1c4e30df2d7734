package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs {@link FabricSuite} where there is RDMA: on a named device, or else in one guest. */
class FabricTest {
  @Test
  @Timeout(value = 25, unit = TimeUnit.MINUTES)
  void everySchemesTestsAndTheRdmaOnlyTestsPassOnRealRdma() throws Exception {
    Guests.assumeWanted();
    String device = System.getProperty("weft.rdma.address", "");
    if (device.isEmpty()) {
      Guests.assumeAvailable();
    }
    List<String> suite =
        Guests.java(
            FabricSuite.class,
            List.of(
                "-Dweft.schemes=rdma", "-Dweft.host=" + (device.isEmpty() ? Guests.FIRST : device)),
            System.getProperty("weft.fabric.classes", ".*"));

    String output =
        Guests.run(device.isEmpty() ? Guests.one(suite) : new ProcessBuilder(suite)).orFail();

    assertThat(output).contains(FabricSuite.PASSED);
    output.lines().filter(line -> line.startsWith(FabricSuite.PREFIX)).forEach(System.out::println);
  }
}
