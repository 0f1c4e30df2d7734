package io.weft.it.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import com.code_intelligence.jazzer.sanitizers.Constants;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Fuzzes each target in a JVM of its own: for a fixed number of runs from a fixed seed, or from a
 * random one for {@code -Dweft.fuzz.seconds}. {@code -Dweft.fuzz.targets} is a pattern of names.
 */
@EnabledOnOs({OS.LINUX, OS.MAC})
@Tag("computing")
class FuzzTest {
  private static final int SECONDS = Integer.getInteger("weft.fuzz.seconds", 0);
  private static final Path OUT = Path.of("target", "fuzz").toAbsolutePath();

  @TempDir Path corpus;

  static Stream<Fuzzer.Kind> targets() {
    String wanted = System.getProperty("weft.fuzz.targets", ".*");
    return Stream.of(Fuzzer.Kind.values()).filter(kind -> kind.name().matches("(?i)" + wanted));
  }

  @ParameterizedTest
  @MethodSource("targets")
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void noInputThrowsHangsOrFillsTheHeap(Fuzzer.Kind kind) throws Exception {
    List<String> seeds = new ArrayList<>();
    for (byte[] seed : kind.newTarget().seeds()) {
      seeds.add(Files.write(corpus.resolve("" + seeds.size()), seed).toString());
    }
    Path log = Files.createDirectories(OUT).resolve(kind + ".log");
    Process jazzer =
        new ProcessBuilder(command(kind, seeds))
            .directory(OUT.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      int status = jazzer.waitFor();
      String output = Files.readString(log, StandardCharsets.ISO_8859_1);
      String end = output.substring(Math.max(0, output.length() - 8000));
      // A long run goes on after a finding, and then ends with status 0.
      assertThat(output.lines())
          .as("the findings in " + log)
          .noneMatch(line -> line.startsWith("== Java"));
      assertThat(status).as("Jazzer's status, after:%n%s", end).isZero();
      assertThat(end).containsPattern("DONE +cov: [1-9]");
    } finally {
      jazzer.destroyForcibly();
    }
  }

  private static List<String> command(Fuzzer.Kind kind, List<String> seeds) {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(Collectors.joining(File.pathSeparator));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-Xmx256m", "-ea", "-XX:+UseSerialGC", "-XX:-OmitStackTraceInFastThrow"));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", classPath, Jazzer.class.getName()));
    command.addAll(List.of("--target_class=" + Fuzzer.class.getName(), "--target_args=" + kind));
    command.addAll(
        List.of("--instrumentation_includes=io.weft.**", "--custom_hook_includes=io.weft.**"));
    command.addAll(
        List.of(
            "--instrumentation_excludes=io.weft.it.**"
                + File.pathSeparator
                + "io.weft.node.broker.Simulated**",
            "-artifact_prefix=" + kind + "-"));
    // They look for injections into APIs that Weft does not call, and take seconds to start.
    command.add(
        "--disabled_hooks=" + String.join(File.pathSeparator, Constants.SANITIZER_HOOK_NAMES));
    // The limit is in real time, and the first input pays for instrumenting the classes. At the
    // idle priority of .ci/run that can take minutes.
    command.addAll(
        List.of(SECONDS > 0 ? "-timeout=60" : "-timeout=600", "-reload=0", "-max_len=8192"));
    if (SECONDS > 0) {
      command.addAll(List.of("-max_total_time=" + SECONDS, "--keep_going=10"));
    } else {
      command.addAll(List.of("-seed=1", "-runs=" + kind.runs));
      // Identity hashes would steer each run another way.
      command.addAll(1, List.of("-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2"));
    }
    // Unlike a folder, a list has an order.
    command.add("-seed_inputs=" + String.join(",", seeds));
    return command;
  }
}
