package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.WeftProcess;
import io.weft.examples.QueueExample;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs an application on a JVM that has neither java.management nor jdk.httpserver. */
class SmallJvmTest {
  private static WeftProcess example(String url) throws IOException {
    return example("java.naming,java.transaction.xa,jdk.unsupported", url);
  }

  private static WeftProcess example(String modules, String url) throws IOException {
    return WeftProcess.java(
        List.of("--limit-modules", modules), WeftProcess.TEST_CLASS_PATH, QueueExample.class, url);
  }

  @Test
  void anEmbeddedNodeRunsWithoutAWord() throws Exception {
    try (WeftProcess run = example("vm://small")) {
      assertThat(run.success()).contains("3 apples");
      assertThat(run.err()).doesNotContain("Error", "JMX");
    }
  }

  @Test
  void anEndpointIsRefusedWithTheModulesName() throws Exception {
    try (WeftProcess run = example("vm://small?httpPort=0")) {
      assertThat(run.status()).isNotZero();
      assertThat(run.err()).contains("httpPort needs the module jdk.httpserver");
    }
  }

  @Test
  void anEmbeddedNodeNamesTheModuleThatItLacks() throws Exception {
    try (WeftProcess run = example("java.naming", "vm://small")) {
      assertThat(run.status()).isNotZero();
      assertThat(run.err()).contains("vm://small", "needs the module java.transaction.xa");
    }
  }
}
