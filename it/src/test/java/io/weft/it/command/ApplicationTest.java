package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Main;
import io.weft.cli.WeftProcess;
import io.weft.examples.QueueExample;
import io.weft.examples.TopicExample;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Runs the examples as a user would: on what {@code weft classpath} prints. */
class ApplicationTest {
  private static String printed;

  @BeforeAll
  static void askForTheClassPath() throws Exception {
    try (WeftProcess classpath = WeftProcess.weft("classpath")) {
      printed = classpath.success();
    }
  }

  @Test
  void theClassPathIsOneLineOfAbsolutePathsWithoutTheCommandLine() throws Exception {
    Path commandLine =
        Path.of(Main.class.getProtectionDomain().getCodeSource().getLocation().toURI());

    assertThat(printed).hasLineCount(1).contains("jakarta.jms-api").doesNotContain("picocli");
    assertThat(Stream.of(printed.strip().split(File.pathSeparator)).map(Path::of))
        .allMatch(path -> path.isAbsolute() && Files.exists(path))
        .doesNotContain(commandLine);
  }

  @Test
  void theExamplesRunWithNothingSetUp() throws Exception {
    runExamples();
  }

  @Test
  void theExamplesRunAgainstANode() throws Exception {
    try (WeftProcess node = WeftProcess.weft("node", "--in-memory", "--port", "0")) {
      runExamples(node.url());
    }
  }

  private static void runExamples(String... arguments) throws Exception {
    try (WeftProcess queue = WeftProcess.java(printed.strip(), QueueExample.class, arguments)) {
      assertThat(queue.success().lines()).containsExactly("3 apples", "5 pears");
    }
    try (WeftProcess topic = WeftProcess.java(printed.strip(), TopicExample.class, arguments)) {
      assertThat(topic.success().lines())
          .hasSize(4)
          .containsSubsequence("screen: gold 2410", "screen: silver 29")
          .containsSubsequence("audit: gold 2410", "audit: silver 29");
    }
  }
}
