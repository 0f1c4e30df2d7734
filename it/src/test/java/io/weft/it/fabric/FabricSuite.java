package io.weft.it.fabric;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs, in one JVM, the tests that need RDMA. Its arguments are their tag, and their classes. It
 * prints as it goes, so that a crash or a hang shows where it happened.
 */
final class FabricSuite implements TestExecutionListener {
  static final String PREFIX = "On RDMA: ";
  static final String PASSED = PREFIX + "all passed";

  /** The tag of tests that pass over every transport, and so on every device. */
  static final String EVERY_SCHEME = "everyScheme";

  /** The tag of tests that run on RoCE only. */
  static final String RDMA = "rdma";

  /** The tag of tests that run on iWARP only. A test with both tags runs on both. */
  static final String IWARP = "iwarp";

  private static final List<String> TAGS = List.of(EVERY_SCHEME, RDMA, IWARP);

  private record Started(String name, Set<String> tags, long nanos) {}

  private final Map<String, Integer> passedByTag = new TreeMap<>();
  private final Map<String, Started> started = new HashMap<>();
  private final List<String> failures = new ArrayList<>();

  private FabricSuite() {}

  public static void main(String[] arguments) {
    System.exit(run(arguments[0], List.of(arguments).subList(1, arguments.length)) ? 0 : 1);
  }

  /**
   * The classes that have tests with the tag, and the pattern in their names. It loads every test
   * class, so it is for the host to call.
   */
  static List<String> find(String tag, String pattern) throws URISyntaxException {
    Path classes =
        Path.of(FabricSuite.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    TestPlan plan =
        LauncherFactory.create()
            .discover(
                request(tag)
                    .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(classes)))
                    .filters(ClassNameFilter.includeClassNamePatterns(".*(" + pattern + ").*"))
                    .build());
    return plan.getRoots().stream()
        .flatMap(engine -> plan.getChildren(engine).stream())
        .map(test -> ((ClassSource) test.getSource().orElseThrow()).getClassName())
        .distinct()
        .toList();
  }

  /** Returns whether all have passed. */
  static boolean run(String tag, List<String> classes) {
    FabricSuite suite = new FabricSuite();
    LauncherFactory.create()
        .execute(
            request(tag)
                .selectors(classes.stream().map(DiscoverySelectors::selectClass).toList())
                .build(),
            suite);

    suite.failures.forEach(failure -> System.out.println(PREFIX + "FAILED " + failure));
    if (suite.failures.isEmpty()) {
      System.out.println(PASSED + " " + suite.passedByTag);
    }
    return suite.failures.isEmpty();
  }

  private static LauncherDiscoveryRequestBuilder request(String tag) {
    return LauncherDiscoveryRequestBuilder.request()
        .filters(TagFilter.includeTags(tag))
        .configurationParameter("junit.jupiter.execution.timeout.default", "3m")
        .configurationParameter("jqwik.database", "")
        .configurationParameter("jqwik.reporting.onlyFailures", "true");
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    Started parent = test.getParentId().map(started::get).orElse(null);
    String name = parent == null ? "" : (parent.name + " " + test.getDisplayName()).strip();
    // The tests of a parameterized class do not report its tags as their own.
    Set<String> tags = new HashSet<>(parent == null ? Set.of() : parent.tags);
    test.getTags().forEach(tag -> tags.add(tag.getName()));
    started.put(test.getUniqueId(), new Started(name, tags, System.nanoTime()));
    if (test.isTest()) {
      System.out.println("> " + name);
    }
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    Started start = started.remove(test.getUniqueId());
    String name = start.name;
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      Throwable cause = result.getThrowable().orElseThrow();
      failures.add(name + ": " + cause.toString().strip().replaceAll("\\s+", " "));
      print(cause);
    } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      System.out.println(PREFIX + "skipped " + name);
    } else if (test.isTest()) {
      start.tags.stream()
          .filter(TAGS::contains)
          .forEach(tag -> passedByTag.merge(tag, 1, Integer::sum));
    } else if (test.getSource().orElse(null) instanceof ClassSource && !name.contains(" ")) {
      long nanos = System.nanoTime() - start.nanos;
      System.out.println(PREFIX + name + " took " + TimeUnit.NANOSECONDS.toSeconds(nanos) + " s");
    }
  }

  private static void print(Throwable failure) {
    for (Throwable each = failure; each != null; each = each.getCause()) {
      System.out.println((each == failure ? "FAILED: " : "Caused by: ") + each);
      Stream.of(each.getStackTrace())
          .filter(frame -> frame.getClassName().startsWith("io.weft"))
          .forEach(frame -> System.out.println("    at " + frame));
    }
  }
}
