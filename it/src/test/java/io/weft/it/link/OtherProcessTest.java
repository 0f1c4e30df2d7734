package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.hello.Dialer;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Services;
import io.weft.core.wait.Quietly;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a node in another process can show: its death, its files' fate, and its limits. */
class OtherProcessTest {
  @TempDir Path folder;
  @TempDir Path logs;

  private Process process;
  private BufferedReader output;
  private int port;

  @AfterEach
  void stop() throws InterruptedException {
    if (process != null) {
      process.destroyForcibly().waitFor();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  void whatAKilledNodeHadSentIsStillReadAndThenItsDeathRingsTheBell(String scheme)
      throws Exception {
    start(List.of());
    try (LinkEnd<ClientLink> client = new LinkEnd<>(dial(scheme))) {
      assertThat(output.readLine()).isEqualTo("welcomed");
      assertThat(errors()).isEmpty();

      stop();

      assertThat(client.receive(1)).containsExactly(PortProcess.WELCOME);
      assertThatThrownBy(() -> client.receive(1)).isInstanceOf(EOFException.class);
    }
  }

  @Test
  void theFolderOfAKilledNodeIsSweptAndThatOfALiveOneIsNot() throws Exception {
    start(List.of());
    dial("shm").close();
    File[] theirs = folder.toFile().listFiles();
    assertThat(theirs).hasSize(1);

    runAnotherNode();
    assertThat(theirs[0].toPath().resolve("lock")).exists();

    stop();
    runAnotherNode();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void twoNodesInOneProcessDoNotUndoEachOthersLocks() throws Exception {
    try (Port first = Port.onLoopback(settings())) {
      first.dial("shm");
      runAnotherNode();

      start(List.of());
      dial("shm").close();

      assertThat(first.dial("shm").scheme()).isEqualTo("shm");
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aNodeThatRunsOutOfDescriptorsWarnsOnceAndGoesOnServing() throws Exception {
    start(underLimit("-n 200"));
    List<Socket> silent = new ArrayList<>();
    try {
      for (int i = 0; i < 300; i++) {
        silent.add(new Socket("127.0.0.1", port));
      }
      try (LinkEnd<ClientLink> client = new LinkEnd<>(dial("tcp"))) {
        assertThat(client.receive(1)).containsExactly(PortProcess.WELCOME);
      }
    } finally {
      silent.forEach(Quietly::close);
    }
    assertThat(errors()).containsOnlyOnce("ulimit -n").doesNotContain("\tat ");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aNodeThatCannotWriteOutALinksFileIsReachedAnotherWay() throws Exception {
    start(underLimit("-f 128"));

    try (ClientLink link = dial("weft")) {
      assertThat(link.scheme()).isNotEqualTo("shm");
    }
    assertThatThrownBy(() -> dial("shm")).hasMessageContaining("Free some space");
    assertThat(folder.toFile().listFiles()[0].list()).containsExactly("lock");
  }

  private static List<String> underLimit(String limit) {
    return List.of("sh", "-c", "ulimit " + limit + " && exec \"$@\"", "sh");
  }

  private void start(List<String> prefix) throws IOException {
    List<String> command = new ArrayList<>(prefix);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx64m", "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(PortProcess.class.getName(), folder.toString()));
    ProcessBuilder builder = new ProcessBuilder(command);
    // The JVM would report these on its standard error.
    builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    process = builder.redirectError(logs.resolve("errors").toFile()).start();
    output = process.inputReader();
    port = Integer.parseInt(output.readLine());
  }

  private String errors() throws IOException {
    return Files.readString(logs.resolve("errors"));
  }

  private ClientLink dial(String scheme) throws IOException {
    return Dialer.dial(new Endpoint(scheme, "127.0.0.1", port), settings());
  }

  private void runAnotherNode() throws IOException {
    Services.transport("shm").serve(settings(), 2).close();
  }

  private Settings settings() {
    return Settings.DEFAULTS
        .with(NodeSettings.SHM_FOLDER, folder.toString())
        .with(ClientSettings.CONNECT_TIMEOUT, "" + LinkEnd.PATIENCE_MILLIS);
  }
}
