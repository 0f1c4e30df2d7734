package io.weft.it.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Maven's assembly and shade plugins keep only one file of each name, unless told to merge. */
class FatJarTest {
  @Test
  void noTwoModulesShipAResourceOfTheSameName() throws IOException {
    List<Path> names = new ArrayList<>();
    for (Path parent : List.of(Path.of(".."), Path.of("../integration"))) {
      try (Stream<Path> modules = Files.list(parent)) {
        for (Path module : modules.toList()) {
          names.addAll(filesUnder(module.resolve("src/main/resources")));
        }
      }
    }

    assertThat(names)
        .contains(Path.of("META-INF/services/io.weft.core.transport.Transport"))
        .doesNotHaveDuplicates();
  }

  private static List<Path> filesUnder(Path root) throws IOException {
    if (!Files.isDirectory(root)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(root)) {
      return files.filter(Files::isRegularFile).map(root::relativize).toList();
    }
  }
}
