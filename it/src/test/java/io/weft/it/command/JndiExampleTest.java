package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.WeftProcess;
import io.weft.examples.JndiExample;
import io.weft.it.TestNode;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the JNDI example with its sample file, over each scheme. */
@Tag("everyScheme")
class JndiExampleTest {
  @ParameterizedTest
  @MethodSource("io.weft.it.Schemes#all")
  void theExampleRunsWithOnlyItsUrlChanged(String scheme, @TempDir Path folder) throws Exception {
    try (TestNode node = TestNode.start(scheme)) {
      String sample = Files.readString(Path.of("../examples/jndi/weft/jndi.properties"));
      String saved =
          "\uFEFF"
              + sample.replace("weft://localhost:7650", node.url() + "  ").replace("\n", "\r\n");
      Files.writeString(folder.resolve("jndi.properties"), saved);

      try (WeftProcess example =
          WeftProcess.java(
              folder + File.pathSeparator + WeftProcess.TEST_CLASS_PATH, JndiExample.class)) {
        assertThat(example.success().lines()).containsExactly("sold one loom");
      }
    }
  }
}
