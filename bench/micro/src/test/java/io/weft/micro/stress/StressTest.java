package io.weft.micro.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StressTest {
  /** Too brief to find a rare race. It keeps the suite running, and catches a common one. */
  @Test
  void noForbiddenOutcomeShowsInABriefRun(@TempDir Path folder) throws Exception {
    assumeTrue(Runtime.getRuntime().availableProcessors() >= 2, "each test has two actors");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Stress.class.getName()));
    command.addAll(List.of("-m", "sanity", "-time", "200", "-sc", "false", "-af", "NONE"));
    command.addAll(List.of("-jvmArgs", "-XX:+UseSerialGC"));
    Path log = folder.resolve("log");

    Process run =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      int status = run.waitFor();

      String output = Files.readString(log);
      assertThat(status).as(output).isZero();
      assertThat(output).containsPattern("([1-9]\\d*) planned; \\1 passed");
    } finally {
      run.destroy();
    }
  }
}
