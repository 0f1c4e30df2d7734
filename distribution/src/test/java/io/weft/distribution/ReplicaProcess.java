package io.weft.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A replica with the settings of {@code make-secrets}, on loopback, and with only the modules of
 * the container image.
 */
final class ReplicaProcess {
  final String name;
  final String host;

  private final Installation installation;
  private final Shell shell;
  private final Path folder;
  private final List<Integer> ports;
  private Process process;

  ReplicaProcess(Installation installation, Path folder, String name, String host)
      throws IOException {
    this.installation = installation;
    this.folder = folder;
    this.name = name;
    this.host = host;
    shell = new Shell(folder);
    ports = FreePorts.on(host, 3);
  }

  /** Its part of the setting {@code replicas}. */
  String entry() {
    return name + "=" + host + ":" + ports.get(0);
  }

  String url() {
    return "tcp://%s:%d?sslEnabled=true&trustStorePath=%s"
        .formatted(host, ports.get(1), authority().toString().replace(" ", "%20"));
  }

  private Path authority() {
    return installation.secrets().resolve("ca.pem");
  }

  void start(String replicas) throws IOException {
    ProcessBuilder builder =
        shell.prepare(
            installation.weft(),
            "node",
            "--config=" + installation.config(),
            "--name=" + name,
            "--replicas=" + replicas,
            "--data=" + name,
            "--bind=" + host,
            "--port=" + ports.get(1),
            "--http-bind=" + host,
            "--http-port=" + ports.get(2));
    builder.environment().put("WEFT_JAVA_OPTS", "-Xmx256m " + installation.modulesOfTheImage());
    process = builder.redirectErrorStream(true).redirectOutput(log().toFile()).start();
  }

  private Path log() {
    return folder.resolve(name + ".log");
  }

  void awaitReady() throws IOException {
    String ready = "weft node ready";
    await()
        .atMost(Shell.PATIENCE)
        .until(() -> !process.isAlive() || Files.readString(log()).contains(ready));
    assertThat(Files.readString(log())).contains(ready);
  }

  /** Runs the image's health check. */
  Shell.Outcome health() throws IOException, InterruptedException {
    return shell.run(
        "env",
        "WEFT_HTTP_BIND=" + host,
        "WEFT_HTTP_PORT=" + ports.get(2),
        installation.share("container/health"));
  }

  /** Asks as the sample {@code prometheus.yml} does. The answer is empty if there is none. */
  String metrics() throws IOException, InterruptedException {
    Shell.Outcome answer =
        shell.run(
            "curl",
            "--silent",
            "--fail",
            "--noproxy",
            "*",
            "--cacert",
            authority(),
            "--user",
            "monitor:" + installation.password("monitor"),
            "https://" + host + ":" + ports.get(2) + "/metrics");
    return answer.status() == 0 ? answer.out() : "";
  }

  void kill() throws InterruptedException {
    if (process != null) {
      process.destroyForcibly().waitFor();
    }
  }
}
