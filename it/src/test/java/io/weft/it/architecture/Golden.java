package io.weft.it.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;

/** The checked-in files that hold what later releases must keep. */
final class Golden {
  private Golden() {}

  /** With {@code -Dweft.golden=write} it rewrites the file, whose changes are then for review. */
  static void assertMatches(String name, Collection<String> lines) throws IOException {
    Path file = Path.of("src/test/golden", name);
    if ("write".equals(System.getProperty("weft.golden"))) {
      Files.write(file, lines);
    }
    assertThat(lines)
        .as("%s, which CONTRIBUTING.md explains", file)
        .containsExactlyInAnyOrderElementsOf(Files.readAllLines(file));
  }
}
