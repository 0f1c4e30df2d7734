package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Runs {@link FabricSuite} where there is RDMA: on a named device, or else in guests. A guest has
 * one processor, so there is one for each tag, and they run side by side.
 */
class FabricTest {
  private static final String DEVICE = System.getProperty("weft.rdma.address", "");
  private static final String ALL = ".*";
  private static final String CLASSES = System.getProperty("weft.fabric.classes", ALL);

  @Test
  @Timeout(value = 25, unit = TimeUnit.MINUTES)
  void everySchemesTestsAndTheRdmaOnlyTestsPassOnRealRdma() throws Exception {
    Guests.assumeWanted();
    if (DEVICE.isEmpty()) {
      Guests.assumeAvailable();
    }
    int atOnce = DEVICE.isEmpty() ? Runtime.getRuntime().availableProcessors() : 1;
    ExecutorService threads = Executors.newFixedThreadPool(atOnce);
    List<String> report = new ArrayList<>();
    try {
      List<Future<String>> outputs =
          FabricSuite.TAGS.stream().map(tag -> threads.submit(() -> run(tag))).toList();
      for (Future<String> output : outputs) {
        output
            .get()
            .lines()
            .filter(line -> line.startsWith(FabricSuite.PREFIX))
            .forEach(report::add);
      }
    } finally {
      threads.shutdownNow();
    }

    report.forEach(System.out::println);
    assertThat(FabricSuite.TAGS)
        .as("the tags of which tests have passed")
        .filteredOn(tag -> report.stream().anyMatch(line -> line.contains(tag + "=")))
        .hasSizeGreaterThanOrEqualTo(CLASSES.equals(ALL) ? FabricSuite.TAGS.size() : 1);
  }

  private static String run(String tag) throws Exception {
    String host = DEVICE.isEmpty() ? Guests.FIRST : DEVICE;
    List<String> arguments = new ArrayList<>(List.of(tag));
    arguments.addAll(FabricSuite.find(tag, CLASSES));
    List<String> suite =
        GuestJvm.command(
            FabricSuite.class,
            List.of("-Dweft.schemes=rdma", "-Dweft.host=" + host),
            arguments.toArray(String[]::new));

    String output =
        Guests.run(DEVICE.isEmpty() ? Guests.one(suite) : new ProcessBuilder(suite)).orFail();

    assertThat(output).contains(FabricSuite.PASSED);
    return output;
  }
}
