package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.it.fabric.Guests.Device;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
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
 * Runs {@link FabricSuite} where there is RDMA: on a named device, or else in guests with Soft-RoCE
 * and Soft-iWARP. A guest has one processor, so the tests are dealt to several, which run side by
 * side.
 */
class FabricTest {
  private static final String ADDRESS = System.getProperty("weft.rdma.address", "");
  private static final boolean IN_GUESTS = ADDRESS.isEmpty();
  private static final String PATHS = System.getProperty("weft.paths", "AFTER_STEADY_TRAFFIC");
  private static final String ALL = ".*";
  private static final String CLASSES = System.getProperty("weft.fabric.classes", ALL);

  /** For a named device, this only chooses the tests: those for RoCE, or those for iWARP. */
  private static final String DEVICES =
      System.getProperty("weft.fabric.devices", IN_GUESTS ? "rxe,siw" : "rxe");

  /** These get a short share of their own, which fills a processor while a longer one goes on. */
  private static final Predicate<String> LAST =
      Pattern.compile("RdmaFailoverTest|BrokenLinkTest").asPredicate();

  /** It leaves devices behind. */
  private static final Predicate<String> ALONE = Pattern.compile("FabricEventTest").asPredicate();

  /** What one guest runs. */
  private record Share(Device device, String tag, List<String> classes) {
    Share only(Predicate<String> wanted) {
      return new Share(device, tag, classes.stream().filter(wanted).toList());
    }
  }

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void everySchemesTestsAndTheRdmaOnlyTestsPassOnRealRdma() throws Exception {
    Guests.assumeWanted();
    List<Device> devices =
        Stream.of(DEVICES.toUpperCase(Locale.ROOT).split("[,|]")).map(Device::valueOf).toList();
    if (IN_GUESTS) {
      for (Device device : devices) {
        Guests.assumeAvailable(device);
      }
    }
    List<Share> shares = shares(devices);
    assertThat(shares).as("tests that match " + CLASSES + " for " + DEVICES).isNotEmpty();

    int atOnce = IN_GUESTS ? Runtime.getRuntime().availableProcessors() : 1;
    ExecutorService threads = Executors.newFixedThreadPool(atOnce);
    List<Throwable> failures = new ArrayList<>();
    List<Share> proven = new ArrayList<>();
    try {
      List<Future<Boolean>> runs =
          shares.stream().map(share -> threads.submit(() -> run(share))).toList();
      for (int i = 0; i < runs.size(); i++) {
        try {
          if (runs.get(i).get()) {
            proven.add(shares.get(i));
          }
        } catch (ExecutionException e) {
          failures.add(e.getCause());
        }
      }
    } finally {
      threads.shutdownNow();
    }

    if (!failures.isEmpty()) {
      failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
      throw new AssertionError(failures.size() + " of the shares failed", failures.get(0));
    }
    assertThat(proven).as("the shares in which tests have passed").isNotEmpty();
    if (CLASSES.equals(ALL)) {
      assertThat(proven).as("the shares in which tests have passed").isEqualTo(shares);
      for (Device device : devices) {
        assertThat(proven)
            .filteredOn(share -> share.device() == device)
            .extracting(Share::tag)
            .contains(FabricSuite.EVERY_SCHEME);
      }
      if (devices.contains(Device.RXE)) {
        assertThat(proven).extracting(Share::tag).contains(FabricSuite.RDMA);
      }
    }
  }

  /** The longest come first, so that the processors finish together. */
  private static List<Share> shares(List<Device> devices) throws URISyntaxException {
    Share rdma = share(Device.RXE, FabricSuite.RDMA);
    Share everyScheme = share(Device.RXE, FabricSuite.EVERY_SCHEME);
    return Stream.of(
            rdma.only(LAST.or(ALONE).negate()),
            everyScheme,
            new Share(Device.SIW, everyScheme.tag(), everyScheme.classes()),
            rdma.only(LAST),
            rdma.only(ALONE),
            share(Device.SIW, FabricSuite.IWARP))
        .filter(share -> devices.contains(share.device()) && !share.classes().isEmpty())
        .toList();
  }

  private static Share share(Device device, String tag) throws URISyntaxException {
    return new Share(device, tag, FabricSuite.find(tag, CLASSES));
  }

  /** Prints the share's report, and returns whether any of its tests ran rather than skipped. */
  private static boolean run(Share share) throws Exception {
    String host = IN_GUESTS ? Guests.FIRST : ADDRESS;
    List<String> arguments = new ArrayList<>(List.of(share.tag()));
    arguments.addAll(share.classes());
    List<String> suite =
        GuestJvm.command(
            FabricSuite.class,
            List.of(
                "-Dweft.schemes=rdma",
                "-Dweft.host=" + host,
                "-Dweft.paths=" + PATHS,
                "-Dweft.partitions=" + TestNode.PARTITIONS),
            arguments.toArray(String[]::new));

    long start = System.nanoTime();
    Guests.Outcome outcome =
        Guests.run(IN_GUESTS ? Guests.one(share.device(), suite) : new ProcessBuilder(suite));
    long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);

    String name = "The " + share.tag() + " tests on " + (IN_GUESTS ? share.device() : ADDRESS);
    List<String> report =
        outcome.output().lines().filter(line -> line.startsWith(FabricSuite.PREFIX)).toList();
    System.out.println(name + " took " + seconds + " s:\n" + String.join("\n", report));
    if (outcome.status() != 0 || !outcome.output().contains(FabricSuite.PASSED)) {
      throw new AssertionError(
          name + " ended with status " + outcome.status() + ":\n" + outcome.output());
    }
    return report.stream().anyMatch(line -> line.contains(share.tag() + "="));
  }
}
