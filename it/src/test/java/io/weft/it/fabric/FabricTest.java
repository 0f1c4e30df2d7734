package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Runs {@link FabricSuite} where there is RDMA: on a named device, or else in guests. A guest has
 * one processor, so the tests are dealt to several, which run side by side.
 */
class FabricTest {
  private static final String DEVICE = System.getProperty("weft.rdma.address", "");
  private static final String PATHS = System.getProperty("weft.paths", "AFTER_STEADY_TRAFFIC");
  private static final String ALL = ".*";
  private static final String CLASSES = System.getProperty("weft.fabric.classes", ALL);

  /**
   * These run in a guest of their own after that of the shorter tag, so that no processor idles
   * while the longer one goes on.
   */
  private static final Predicate<String> LAST =
      Pattern.compile("RdmaFailoverTest|BrokenLinkTest").asPredicate();

  private record Share(String tag, List<String> classes) {}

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
          shares().stream().map(share -> threads.submit(() -> run(share))).toList();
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

  private static List<Share> shares() throws URISyntaxException {
    List<Share> first = new ArrayList<>();
    List<Share> last = new ArrayList<>();
    for (String tag : FabricSuite.TAGS) {
      List<String> classes = FabricSuite.find(tag, CLASSES);
      first.add(new Share(tag, classes.stream().filter(LAST.negate()).toList()));
      last.add(new Share(tag, classes.stream().filter(LAST).toList()));
    }
    return Stream.concat(first.stream(), last.stream())
        .filter(share -> !share.classes().isEmpty())
        .toList();
  }

  private static String run(Share share) throws Exception {
    String host = DEVICE.isEmpty() ? Guests.FIRST : DEVICE;
    List<String> arguments = new ArrayList<>(List.of(share.tag()));
    arguments.addAll(share.classes());
    List<String> suite =
        GuestJvm.command(
            FabricSuite.class,
            List.of("-Dweft.schemes=rdma", "-Dweft.host=" + host, "-Dweft.paths=" + PATHS),
            arguments.toArray(String[]::new));

    String output =
        Guests.run(DEVICE.isEmpty() ? Guests.one(suite) : new ProcessBuilder(suite)).orFail();

    assertThat(output).contains(FabricSuite.PASSED);
    return output;
  }
}
